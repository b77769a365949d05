import { isAfsError } from '../../../common/errors.js';
import { newChangeSet } from '../history/change-set-ids.js';
import { ask } from '../ui/dialogs.js';
import { createDiff, Diff } from '../ui/diff.js';
import { toast } from '../ui/toasts.js';
import type { Workspace } from '../workspace.js';
import { type LoadedFile, loadFile } from './contents.js';
import { offerUndo } from './file-actions.js';
import { decodeText } from './text-file.js';
import { isOwnText, type UnsavedEdit } from './unsaved-edits.js';

/** What was written, or that the edit is to be dropped, or nothing if the user goes on editing. */
type Outcome = UnsavedEdit | 'discard' | undefined;

const NO_ANSWER = 'No answer came, so the save may or may not have gone through. Your text is kept: press Save again.';

/** Writes over `etag` alone, or without one only where no file is. Gives the file as it now stands. */
async function write(
  workspace: Workspace,
  path: string,
  edit: UnsavedEdit,
  etag: string | undefined,
): Promise<UnsavedEdit> {
  const changeSet = newChangeSet();
  const bytes = edit.base.encode(edit.text);
  const written = await workspace.client.files.write(path, bytes, { ifMatch: etag, overwrite: !!etag, changeSet });
  offerUndo(workspace, 'Saved.', changeSet);
  return { text: edit.text, base: decodeText(bytes) ?? edit.base, etag: written.etag ?? edit.etag };
}

export async function save(workspace: Workspace, path: string, edit: UnsavedEdit, etag?: string): Promise<Outcome> {
  const { client, edits } = workspace;
  let isUnanswered: boolean;
  try {
    return await write(workspace, path, edit, etag);
  } catch (error) {
    if (!isAfsError(error, 'outcome_unknown', 'precondition_failed', 'not_found', 'already_exists')) throw error;
    isUnanswered = error.code === 'outcome_unknown';
  }
  if (isUnanswered)
    edits.keep(path, { ...(edits.get(path) ?? edit), unanswered: [...(edit.unanswered ?? []), edit.text] });
  const stored = await loadFile(client, path, AbortSignal.timeout(60_000)).catch((error) => {
    throw isUnanswered ? new Error(NO_ANSWER) : error;
  });
  workspace.changed();
  if (stored.kind === 'text' && stored.file.text === edit.text) {
    toast('Saved.');
    return { text: edit.text, base: stored.file, etag: stored.info.etag };
  }
  if (isUnanswered) throw new Error(NO_ANSWER);
  if (stored.kind === 'text' && stored.info.etag !== etag && isOwnText(edit, stored.file.text))
    return save(workspace, path, { ...edit, base: stored.file }, stored.info.etag);
  const choice = await askAboutConflict(stored, edit);
  if (choice === 'Save mine') return save(workspace, path, edit, stored.info?.etag);
  return choice ? 'discard' : undefined;
}

function askAboutConflict(theirs: LoadedFile, edit: UnsavedEdit): Promise<string | undefined> {
  const body =
    theirs.kind === 'text' ? (
      <>
        <p>Saving yours would make these changes to theirs. Their version would stay under Versions.</p>
        <div class="framed">
          <Diff diff={createDiff(theirs.file.text, edit.text)} />
        </div>
      </>
    ) : (
      <p>{theirs.info ? 'It is no longer text that can be edited here.' : 'It has been moved or deleted.'}</p>
    );
  const choices = [{ label: 'Discard mine' }, { label: 'Save mine', kind: 'primary' as const }];
  return ask({ title: 'Someone else changed this file first', body, choices, dismiss: 'Keep editing', wide: true });
}
