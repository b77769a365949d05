import { useEffect, useLayoutEffect, useState } from 'preact/hooks';
import { formatBytes } from '../../../common/limits.js';
import { parentOf } from '../../../common/paths.js';
import { Versions } from '../history/versions.js';
import { go, type Place } from '../place.js';
import { Back, Button, IconButton } from '../ui/controls.js';
import { shown, when } from '../ui/format.js';
import { useAction, useLoaded } from '../ui/loading.js';
import { useObserved } from '../ui/observable.js';
import { PathName } from '../ui/path-name.js';
import { Await, Empty } from '../ui/states.js';
import { toast } from '../ui/toasts.js';
import { useFresh, useRights, useWorkspace } from '../workspace.js';
import { type LoadedFile, loadFile, movedTo } from './contents.js';
import { DiscardedNote, Editor } from './editor.js';
import { deleteFile, download } from './file-actions.js';
import { copy, move } from './jobs.js';
import { Bitmap, hasPreview, Preview } from './previews.js';
import { Pages, pagesIn, Reader } from './reader.js';

const NOT_EDITABLE: Partial<Record<LoadedFile['kind'], string>> = {
  document: 'this is the text of a document, as search and the agent see it',
  legacy: 'this file is in a legacy encoding, which a browser cannot write. The agent can edit it',
  large: 'this file is too large to edit here. The agent can edit it',
};

/** Takes an unsaved edit along when someone else moves its file. If that cannot be learned, the edit stays here. */
function useEditFollowsMove(path: string, isMissing: boolean): void {
  const { client, edits } = useWorkspace();
  useLoaded(
    async (signal) => {
      const to = isMissing && edits.has(path) && (await movedTo(client, path, signal));
      if (!to || signal.aborted || !edits.move(path, to)) return;
      go({ path: to });
      toast(`The file was moved to ${shown(to)}. Your unsaved edit went with it.`);
    },
    [isMissing],
  );
}

export function FileView({ path, place }: { path: string; place: Place }) {
  const workspace = useWorkspace();
  const rights = useRights();
  useObserved(workspace.edits.changes);
  const loaded = useFresh<LoadedFile>((client, signal, last) => loadFile(client, path, signal, last));
  const [busy, run] = useAction();
  const edit = workspace.edits.get(path);
  const line = Number(place.line) || undefined;
  const marked = line ? { first: line, last: Number(place.lastLine) || line } : undefined;
  const [chosen, setChosen] = useState<'preview' | 'source' | 'pages' | 'found'>(
    line ? 'found' : edit ? 'source' : 'preview',
  );
  useLayoutEffect(() => void (line && setChosen('found')), [line]);

  const contents = loaded.value;
  const info = contents?.info;
  useEditFollowsMove(path, contents?.kind === 'missing');
  const canWrite = rights.canWrite(path);
  const text = edit?.text ?? (contents?.kind === 'text' ? contents.file.text : undefined);
  useEffect(() => void (text === '' && setChosen('source')), [text]);
  const view = contents?.kind === 'text' ? contents.view : undefined;
  const offers = {
    preview: view !== undefined || (text !== undefined && hasPreview(path, text)),
    source: true,
    pages: contents?.kind === 'document' && pagesIn(contents.text) > 0,
  };
  const isText = text !== undefined || (contents !== undefined && 'text' in contents);
  // A search numbers the lines of the view, where a file has one.
  const wanted = chosen === 'found' ? (view === undefined ? 'source' : 'preview') : chosen;
  const mode = place.tab ?? (offers[wanted] ? wanted : 'source');
  const tab = (to: typeof mode, label: string) => {
    const choose = () => {
      if (to !== 'versions') setChosen(to);
      go({ ...place, tab: to === 'versions' ? to : undefined });
    };
    return (
      <button type="button" aria-pressed={mode === to} onClick={choose}>
        {label}
      </button>
    );
  };
  const save = () => run(() => download(workspace, path, info?.size ?? 0));
  const whyReadOnly = canWrite ? contents && NOT_EDITABLE[contents.kind] : rights.whyReadOnly(path);

  const body = (now: LoadedFile) => {
    const saved = now.kind === 'text' ? { base: now.file, etag: now.info.etag, text: now.file.text } : undefined;
    const preview = mode === 'preview' ? (current: string) => <Preview path={path} text={current} /> : undefined;
    if (view !== undefined && mode === 'preview') return <Reader path={path} text={view} marked={marked} />;
    const markedInSource = view === undefined ? marked : undefined;
    if (saved || edit) return <Editor path={path} saved={saved} marked={markedInSource} preview={preview} />;
    if (now.kind === 'image') return <Bitmap blob={now.blob} path={path} />;
    if ('text' in now) {
      const View = mode === 'pages' ? Pages : Reader;
      return <View key={now.info.etag} path={path} text={now.text} marked={marked} />;
    }
    return now.kind === 'other' ? (
      <Empty icon="file" title="No preview">
        <p>{now.reason}</p>
        <Button onClick={save}>Download it</Button>
      </Empty>
    ) : (
      <Empty icon="file" title="This file is not here">
        <p>It may have been moved or deleted.</p>
        <Button onClick={() => go({ path, tab: 'versions' })}>See its versions</Button>
      </Empty>
    );
  };

  return (
    <div class="detail" data-directory={parentOf(path)}>
      <div class="bar wraps">
        <Back to={{}} />
        <h2 class="title" aria-label={shown(path)}>
          <PathName path={path} />
        </h2>
        <div class="segments">
          {offers.preview && tab('preview', 'Preview')}
          {tab('source', text !== undefined && canWrite ? 'Edit' : isText ? 'Text' : 'View')}
          {offers.pages && tab('pages', 'Pages')}
          {!rights.isMounted(path) && tab('versions', 'Versions')}
        </div>
        <div class="row flush">
          <IconButton icon="download" label="Download" disabled={!info || busy} onClick={save} />
          {rights.canWriteIn('') && (
            <IconButton icon="copy" label="Copy" disabled={!info} onClick={() => copy(workspace, path, 'file')} />
          )}
          {canWrite && (
            <>
              <IconButton icon="pencil" label="Rename" disabled={!info} onClick={() => move(workspace, path, 'file')} />
              <IconButton
                icon="trash"
                label="Delete"
                disabled={!info}
                onClick={() => info && deleteFile(workspace, path, info)}
              />
            </>
          )}
        </div>
      </div>
      {info && whyReadOnly && (mode === 'source' || mode === 'preview') && (
        <p class="note">Read-only: {whyReadOnly}.</p>
      )}
      {mode === 'versions' ? <Versions path={path} /> : <Await loaded={loaded}>{body}</Await>}
      <DiscardedNote path={path} />
      {info && (
        <p class="status-line">
          <span class="grow">
            {formatBytes(info.size)} · {when(info.modifiedAt)}
          </span>
          {contents.kind === 'text' && contents.file.format}
        </p>
      )}
    </div>
  );
}
