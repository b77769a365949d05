import { isAfsError } from '../../../common/errors.js';
import { newChangeSet } from '../history/change-set-ids.js';
import { ask } from '../ui/dialogs.js';
import { Diff, diffOf } from '../ui/diff.js';
import { toast } from '../ui/toasts.js';
import type { Workspace } from '../workspace.js';
import { type Contents, loadContents } from './contents.js';
import { type Draft, isOwnText } from './drafts.js';
import { offerUndo } from './file-actions.js';
import { decodeText } from './text-file.js';

/** What was written, or that the edit is to be dropped, or nothing if the user goes on editing. */
type Outcome = Draft | 'discard' | undefined;

const NO_ANSWER = 'No answer came, so the save may or may not have gone through. Your text is kept: press Save again.';

/** Writes over `etag` alone, or without one only where no file is. Gives the file as it now stands. */
async function write(workspace: Workspace, path: string, draft: Draft, etag: string | undefined): Promise<Draft> {
  const changeSet = newChangeSet();
  const bytes = draft.base.encode(draft.text);
  const written = await workspace.client.files.write(path, bytes, { ifMatch: etag, overwrite: !!etag, changeSet });
  offerUndo(workspace, 'Saved.', changeSet);
  return { text: draft.text, base: decodeText(bytes) ?? draft.base, etag: written.etag ?? draft.etag };
}

export async function save(workspace: Workspace, path: string, draft: Draft, etag?: string): Promise<Outcome> {
  const { client, drafts } = workspace;
  let isUnanswered: boolean;
  try {
    return await write(workspace, path, draft, etag);
  } catch (error) {
    if (!isAfsError(error, 'outcome_unknown', 'precondition_failed', 'not_found', 'already_exists')) throw error;
    isUnanswered = error.code === 'outcome_unknown';
  }
  if (isUnanswered)
    drafts.keep(path, { ...(drafts.get(path) ?? draft), unanswered: [...(draft.unanswered ?? []), draft.text] });
  const stored = await loadContents(client, path, AbortSignal.timeout(60_000)).catch((error) => {
    throw isUnanswered ? new Error(NO_ANSWER) : error;
  });
  workspace.changed();
  if (stored.kind === 'text' && stored.file.text === draft.text) {
    toast('Saved.');
    return { text: draft.text, base: stored.file, etag: stored.info.etag };
  }
  if (isUnanswered) throw new Error(NO_ANSWER);
  if (stored.kind === 'text' && stored.info.etag !== etag && isOwnText(draft, stored.file.text))
    return save(workspace, path, { ...draft, base: stored.file }, stored.info.etag);
  const choice = await askAboutConflict(stored, draft);
  if (choice === 'Save mine') return save(workspace, path, draft, stored.info?.etag);
  return choice ? 'discard' : undefined;
}

function askAboutConflict(theirs: Contents, draft: Draft): Promise<string | undefined> {
  const body =
    theirs.kind === 'text' ? (
      <>
        <p>Saving yours would make these changes to theirs. Their version would stay under Versions.</p>
        <div class="framed">
          <Diff diff={diffOf(theirs.file.text, draft.text)} />
        </div>
      </>
    ) : (
      <p>{theirs.info ? 'It is no longer text that can be edited here.' : 'It has been moved or deleted.'}</p>
    );
  const choices = [{ label: 'Discard mine' }, { label: 'Save mine', kind: 'primary' as const }];
  return ask({ title: 'Someone else changed this file first', body, choices, dismiss: 'Keep editing', wide: true });
}
