import { isAfsError } from '../../../common/errors.js';
import { listNames } from '../../../common/quote.js';
import type { UndoAnswer } from '../../typescript/index.js';
import { ask } from '../ui/dialogs.js';
import { count } from '../ui/format.js';
import { toast } from '../ui/toasts.js';
import type { Workspace } from '../workspace.js';

export type Direction = 'Undo' | 'Redo';

const pathsIn = ({ files }: UndoAnswer, ...actions: UndoAnswer['files'][number]['action'][]): string[] =>
  files.flatMap(({ path, action }) => (actions.includes(action) ? [path] : []));

const WRITES = ['restore', 'merge', 'delete', 'conflict'] as const;

const goneText = (paths: string[]) => `The old versions of ${listNames(paths)} were purged or have expired.`;

/** It asks only if later work would be replaced, or a file left out. */
async function mayGoOn(plan: UndoAnswer, direction: Direction, isSecondLook: boolean): Promise<boolean> {
  const [conflicts, gone] = [pathsIn(plan, 'conflict'), pathsIn(plan, 'gone')];
  if (conflicts.length + gone.length === 0) return true;
  const body = (
    <>
      {isSecondLook && <p class="note warn">Files have changed again in the meantime, so look once more.</p>}
      {conflicts.length > 0 && (
        <p>
          Later work overlaps in {listNames(conflicts)}. Going on replaces that work, which stays under each file's
          Versions.
        </p>
      )}
      {gone.length > 0 && <p>{goneText(gone)} Going on changes only the other files.</p>}
    </>
  );
  const [title, choice] =
    conflicts.length > 0
      ? [`${count(conflicts.length, 'file')} changed since`, { label: `${direction} anyway`, kind: 'danger' } as const]
      : [`${count(gone.length, 'file')} cannot go back`, { label: `${direction} the rest`, kind: 'primary' } as const];
  return (await ask({ title, body, choices: [choice] })) !== undefined;
}

/** Undoes the set `target`. It replaces later work only as the user saw it, and asks again if a file has changed since. */
async function carryOut(workspace: Workspace, target: string, direction: Direction, refused?: UndoAnswer) {
  const { history } = workspace.client;
  // With `force: []` no conflict is overridden, but files whose versions are gone are skipped.
  const plan = await history.undo(target, { dryRun: true, force: [] });
  const nothingLeft = `There is nothing left to ${direction.toLowerCase()}.`;
  if (pathsIn(plan, ...WRITES).length === 0) {
    const gone = pathsIn(plan, 'gone');
    return toast(gone.length > 0 ? `${nothingLeft} ${goneText(gone)}` : nothingLeft);
  }
  if (refused && JSON.stringify(refused.conflicts) === JSON.stringify(plan.conflicts)) {
    throw new Error(
      plan.conflicts
        ? `Another file or folder is in the way of ${listNames(pathsIn(plan, 'conflict'))}. Move it, and try again.`
        : 'Someone else is changing these files just now. Try again in a moment.',
    );
  }
  if (!(await mayGoOn(plan, direction, refused !== undefined))) return;
  try {
    const answer = await workspace.job(history.undo(target, { force: plan.conflicts ?? [] }));
    workspace.changed(...pathsIn(answer, ...WRITES));
    const gone = pathsIn(answer, 'gone');
    toast(
      `${direction === 'Undo' ? 'Undid' : 'Redid'} the changes${gone.length > 0 ? `, except in ${listNames(gone)}` : ''}.`,
    );
  } catch (error) {
    workspace.changed();
    if (!isAfsError(error, 'conflict')) throw error;
    await carryOut(workspace, target, direction, plan);
  }
}

/** Takes a change set back, or makes it again. It never goes the other way, whatever was done elsewhere meanwhile. */
export async function undo(workspace: Workspace, id: string, direction: Direction = 'Undo'): Promise<void> {
  const set = await workspace.client.history.changeSet(id, { diffs: false, limit: 1 });
  const target = set[`to${direction}`];
  if (target) return carryOut(workspace, target, direction);
  workspace.changed();
  toast(`That has been ${direction === 'Undo' ? 'undone' : 'redone'} already.`);
}
