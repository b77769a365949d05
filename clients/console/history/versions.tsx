import { useState } from 'preact/hooks';
import { collect } from '../../../common/collect.js';
import { isAfsError } from '../../../common/errors.js';
import { isDocumentName } from '../../../common/file-kinds.js';
import { formatBytes } from '../../../common/limits.js';
import type { Client, FileVersion } from '../../typescript/index.js';
import { TEXT_BYTES } from '../files/contents.js';
import { download, offerUndo } from '../files/file-actions.js';
import { Button, IconButton } from '../ui/controls.js';
import { DeliberateButton } from '../ui/deliberate-button.js';
import { createDiff, Diff } from '../ui/diff.js';
import { shown, when } from '../ui/format.js';
import { Icon } from '../ui/icon.js';
import { useAction, useLoaded } from '../ui/loading.js';
import { Await, Empty } from '../ui/states.js';
import { useFresh, useRights, useWorkspace } from '../workspace.js';
import { newChangeSet } from './change-set-ids.js';

const STEP = 50;

interface Step {
  /** The file's present name. */
  path: string;
  version: FileVersion;
  before?: FileVersion;
}

const TOO_LARGE = 'No diff: the file is too large.';

/** Compares the text that the tools see, so a document has a diff too. */
async function diffOfStep(client: Client, { path, version, before }: Step, signal: AbortSignal): Promise<string> {
  const isTooLarge = (state?: FileVersion) => state && state.size > TEXT_BYTES && !isDocumentName(state.path ?? path);
  if ([before, version].some(isTooLarge)) return TOO_LARGE;
  const fetchText = async (state?: FileVersion) => {
    if (!state || state.deleted) return '';
    const text = await client.files.text(state.path ?? path, { version: state.versionId, signal });
    return text.replace(/\r\n?/g, '\n');
  };
  try {
    const [old, fresh] = await Promise.all([fetchText(before), fetchText(version)]);
    return Math.max(old.length, fresh.length) > TEXT_BYTES ? TOO_LARGE : createDiff(old, fresh);
  } catch (error) {
    if (!isAfsError(error, 'too_large', 'unsupported_encoding')) throw error;
    if (error.code === 'too_large') return TOO_LARGE;
    const isDocument = isDocumentName(version.path ?? path);
    return isDocument ? `No diff: ${shown(error.message)}` : 'No diff: the file is not text.';
  }
}

function StepDiff(step: Step) {
  const { client } = useWorkspace();
  const loaded = useLoaded((signal) => diffOfStep(client, step, signal), []);
  return <Await loaded={loaded}>{(diff) => <Diff diff={diff} />}</Await>;
}

function Version({ newest, ...step }: Step & { newest?: FileVersion }) {
  const isNewest = step.version === newest;
  const workspace = useWorkspace();
  const [isOpen, setOpen] = useState(isNewest);
  const [busy, run] = useAction();
  const { path, version, before } = step;
  const mayRestore = useRights().canWrite(path);
  const from = version.path;
  const isMove = before?.path !== undefined && before.path !== from && !version.deleted;
  const facts = [
    from && `as ${from}`,
    isMove && `moved from ${before.path}`,
    !version.deleted && formatBytes(version.size),
    version.author,
  ];
  const restore = async () => {
    const changeSet = newChangeSet();
    await workspace.client.history.restore(path, version.versionId, { from, changeSet });
    offerUndo(workspace, `Restored the version of ${when(version.modifiedAt)}.`, changeSet);
  };
  return (
    <li class="framed changed-file">
      <div class="row tight">
        <button type="button" class="quiet grow disclosure" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
          <Icon name="right" />
          {when(version.modifiedAt)}
          <span class="muted small clip">{shown(facts.filter(Boolean).join(' · '))}</span>
        </button>
        {version.deleted && <span class="badge deleted">deleted</span>}
        {!version.deleted && isNewest && <span class="badge created">current</span>}
        {!version.deleted && !isNewest && (
          <>
            <IconButton
              icon="download"
              label="Download this version"
              onClick={() => run(() => download(workspace, from ?? path, version.size, version.versionId))}
            />
            {mayRestore && (
              <DeliberateButton action={`after ${newest?.versionId}`} disabled={busy} onClick={() => run(restore)}>
                Restore
              </DeliberateButton>
            )}
          </>
        )}
      </div>
      {isOpen && <StepDiff {...step} />}
    </li>
  );
}

/** A file's versions under all its names, each with what it changed in the one before. */
export function Versions({ path }: { path: string }) {
  const [limit, setLimit] = useState(STEP);
  const loaded = useFresh((client, signal) => collect(client.history.versions(path, { signal }), limit + 1), [limit]);
  return (
    <Await loaded={loaded}>
      {(versions) =>
        versions.length === 0 ? (
          <Empty icon="history" title="No versions are kept of this file" />
        ) : (
          <div class="scroll padded stack">
            <ol class="stack plain" aria-label="Versions">
              {versions.slice(0, limit).map((version, index) => (
                <Version
                  key={`${version.versionId} ${version.path}`}
                  path={path}
                  version={version}
                  before={versions[index + 1]}
                  newest={versions[0]}
                />
              ))}
            </ol>
            {versions.length > limit && <Button onClick={() => setLimit(limit + STEP)}>Show older</Button>}
          </div>
        )
      }
    </Await>
  );
}
