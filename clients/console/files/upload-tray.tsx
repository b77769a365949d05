import { formatBytes } from '../../../common/limits.js';
import { Button, IconButton, once } from '../ui/controls.js';
import { count, shown } from '../ui/format.js';
import { useObserved } from '../ui/observable.js';
import { PathName } from '../ui/path-name.js';
import { useWorkspace } from '../workspace.js';
import { isPending, type Upload } from './uploads.js';

const LISTED = 20;

function Held({ upload }: { upload: Upload }) {
  const { uploads } = useWorkspace();
  const { path, file, status, problem } = upload;
  return (
    <fieldset class="held small" aria-label={shown(path)}>
      <PathName path={path} />
      <p>{status === 'exists' ? `A file of that name exists. Yours has ${formatBytes(file.size)}.` : problem}</p>
      <div class="row tight">
        <Button onClick={once(() => uploads.retry([upload]))}>{status === 'exists' ? 'Replace' : 'Try again'}</Button>
        <Button onClick={once(() => uploads.skip([upload]))}>Skip</Button>
      </div>
    </fieldset>
  );
}

export function UploadTray() {
  const { uploads } = useWorkspace();
  const list = useObserved(uploads.list).filter(({ isOutdated }) => !isOutdated);
  if (list.length === 0) return null;
  const having = (status: Upload['status']) => list.filter((upload) => upload.status === status);
  const [done, existing, failed] = [having('done'), having('exists'), having('failed')];
  const busy = list.some(isPending);
  const sent = list.reduce((sum, upload) => sum + upload.sent, 0);
  const total = list.reduce((sum, { file }) => sum + file.size, 0);
  const share = done.length < list.length ? `${done.length} of ` : '';
  return (
    <section class="tray" aria-label="Uploads">
      <div class="row tight">
        <strong class="grow" role="status">
          {busy ? 'Uploading' : 'Uploaded'} {busy ? '' : share}
          {count(list.length, 'file')}
        </strong>
        <IconButton icon="close" label={busy ? 'Cancel the uploads' : 'Close'} onClick={() => uploads.clear()} />
      </div>
      {busy && <progress aria-label="Sent so far" value={sent} max={total || 1} />}
      {busy && <span class="muted small">{`${formatBytes(sent)} of ${formatBytes(total)}`}</span>}
      {existing.length > 1 && (
        <Button onClick={() => uploads.retry(existing)}>Replace {count(existing.length, 'file')}</Button>
      )}
      {failed.length > 1 && (
        <Button onClick={() => uploads.retry(failed)}>Try {count(failed.length, 'file')} again</Button>
      )}
      {[...failed, ...existing].slice(0, LISTED).map((upload) => (
        <Held key={upload.path} upload={upload} />
      ))}
    </section>
  );
}
