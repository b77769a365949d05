// Moving and copying a file or a folder, and deleting a folder.

import { collect } from '../../../common/collect.js';
import { advising } from '../../../common/errors.js';
import { baseName, isWithin } from '../../../common/paths.js';
import { listNames } from '../../../common/quote.js';
import type { Progress, TreeAnswer } from '../../typescript/index.js';
import { newChangeSet } from '../history/change-set-ids.js';
import { currentPlace, go } from '../place.js';
import { ask } from '../ui/dialogs.js';
import { count, shown } from '../ui/format.js';
import { Observable, useObserved } from '../ui/observable.js';
import { toast } from '../ui/toasts.js';
import type { Workspace } from '../workspace.js';
import { askForPath, NAME_TAKEN, offerUndo } from './file-actions.js';

type Kind = 'file' | 'folder';

const COUNTED_FILES = 1000;

/** How far the work of the open dialog has come, if it takes several requests. */
const progress = new Observable<Progress | undefined>(undefined);

function JobProgress() {
  const now = useObserved(progress);
  return now ? <progress aria-label="Done so far" value={now.done} max={now.total} /> : null;
}

type Job = (options: { changeSet: string; onProgress(progress: Progress): void }) => Promise<TreeAnswer>;

/** Runs a move, a copy or a delete, and tells what came of it. Gives the files that it left alone. */
async function runJob(workspace: Workspace, verb: string, job: Job): Promise<string[]> {
  const changeSet = newChangeSet();
  try {
    const { files, skipped = [] } = await workspace.job(job({ changeSet, onProgress: (now) => progress.set(now) }));
    const left = skipped.length > 0 ? ` Someone changed ${listNames(skipped)} meanwhile, which stayed as it was.` : '';
    if (files > 0) offerUndo(workspace, `${verb} ${count(files, 'file')}.${left}`, changeSet);
    else toast(left || `${verb} the empty folder.`);
    return skipped;
  } finally {
    progress.set(undefined);
    // Also after a failure, since some of the files may be done.
    workspace.changed();
  }
}

function askForTarget(title: string, label: string, from: string, kind: Kind, run: (to: string) => Promise<void>) {
  const taken =
    kind === 'file'
      ? NAME_TAKEN
      : 'A file of the same name is in the way there, so nothing was done. Choose another path.';
  return askForPath(
    title,
    label,
    from,
    (to) => run(to).catch(advising('already_exists', () => taken)),
    <JobProgress />,
  );
}

/** Unsaved edits go along, and so does the file that is open. */
export function move(workspace: Workspace, from: string, kind: Kind) {
  return askForTarget(`Rename or move a ${kind}`, 'Rename', from, kind, async (to) => {
    if (to === from) return;
    const skipped = await runJob(workspace, 'Moved', (options) => workspace.client.files.move(from, to, options));
    const wasMoved = (path: string) => isWithin(path, from) && !skipped.includes(path);
    const newPath = (path: string) => to + path.slice(from.length);
    for (const path of workspace.edits.paths.filter(wasMoved)) workspace.edits.move(path, newPath(path));
    workspace.tree.reveal(to);
    const open = currentPlace().path;
    if (open && wasMoved(open)) go({ path: newPath(open) });
  });
}

export function copy(workspace: Workspace, from: string, kind: Kind) {
  return askForTarget(`Copy a ${kind}`, 'Copy', from, kind, async (to) => {
    if (to === from) throw new Error('Give the copy a path of its own.');
    await runJob(workspace, 'Copied', (options) => workspace.client.files.copy(from, to, options));
    workspace.tree.reveal(to);
  });
}

export async function deleteFolder(workspace: Workspace, directory: string) {
  const { client, edits } = workspace;
  const entries = await collect(client.files.list({ directory, recursive: true }), COUNTED_FILES + 1);
  const files = entries.filter(({ type }) => type === 'file').length;
  const edited = edits.paths.filter((path) => isWithin(path, directory));
  const run = async () => {
    const skipped = await runJob(workspace, 'Deleted', (options) => client.files.deleteTree(directory, options));
    for (const path of edited) if (!skipped.includes(path)) edits.discard(path);
    if (isWithin(currentPlace().path ?? '', directory)) go({});
  };
  const body = (
    <>
      <p>
        It holds {entries.length > COUNTED_FILES ? `${count(files, 'file')} or more` : count(files, 'file')}.
        {files > 0 && ' You can undo this from History for as long as versions are kept.'}
        {edited.length > 0 && <strong> Your unsaved changes to {listNames(edited)} will be lost.</strong>}
      </p>
      <JobProgress />
    </>
  );
  const choices = [{ label: 'Delete', kind: 'danger' as const, run }];
  return ask({ title: `Delete the folder ${shown(baseName(directory))}?`, body, choices });
}
