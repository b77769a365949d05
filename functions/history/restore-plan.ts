import pMap, { pMapSkip } from 'p-map';
import type { RestoreTreeAnswer } from '../../common/contract/history.js';
import type { CallOptions } from '../../common/deadline.js';
import { AfsError } from '../../common/errors.js';
import { LIMITS } from '../../common/limits.js';
import { formatTime } from '../files/past/past-time.js';
import type { Scope } from '../files/scope.js';
import { ANY_STATE, type FileState, seenState } from '../jobs/steps.js';
import { toIndependentSteps } from './merge/independent-steps.js';
import { listActions } from './merge/list-actions.js';
import type { FileStates, MergedFile, PresentFile } from './merge/merge-file.js';
import { type PlannedFile, TreeMerger } from './merge/merge-trees.js';
import { type Period, tooManyError } from './scan-written.js';
import { type ListedFile, type TreeChange, TreeComparison, toContent } from './tree-comparison.js';

export type RestoredFiles = RestoreTreeAnswer['files'];

const READS_AT_ONCE = 32;

interface Goal extends Pick<Period, 'directory' | 'comparesBytes'> {
  at: number;
  /** When the restore began. A file that has been written since is spared. */
  startedAt: number;
}

/** The steps that put a directory back as it was at a time, and what they do to each file. It changes nothing. */
export async function planRestore(
  scope: Scope,
  { directory, at, startedAt, comparesBytes }: Goal,
  options: CallOptions,
) {
  const comparison = await TreeComparison.open(scope, { directory, since: at, comparesBytes }, options);
  const { since = 0 } = scope.retention ?? {};
  if (at < since && !comparison.reachesBack) {
    const cause = `The tenant was made at ${formatTime(since)}, so to go back to ${formatTime(at)} would only delete its files.`;
    throw new AfsError('invalid_request', `"at" is before what is kept. ${cause}`);
  }
  const changes = await comparison.pairFiles();
  if (changes.length > LIMITS.jobFiles) throw tooManyError();
  const isLate = (key: string) => (comparison.written.get(key)?.[0]?.modifiedAt.getTime() ?? 0) > startedAt;
  const actions = new Map<string, RestoredFiles[number]['action']>();
  const present = new Map<string, PresentFile>();
  const describe = async (change: TreeChange): Promise<FileStates | typeof pMapSkip> => {
    const { before, after, path, mayLiveOn } = change;
    const now = after ? { ...toContent(after), state: await readState(comparison, change, after) } : null;
    if (now) present.set(path, now);
    const names = [path, before?.key ?? path];
    const isGone = await comparison.isGone(change);
    if (!isGone && change.isUnchanged) return pMapSkip;
    const isPinned = isGone || names.some(isLate);
    if (isPinned) for (const name of names) actions.set(name, isGone ? 'gone' : 'conflict');
    const edit = { base: now, wanted: before ? toContent(before) : null, isRename: before?.etag === after?.etag };
    return { now, edits: [edit], mayLiveOn, isPinned };
  };
  const states = await pMap(changes, describe, { concurrency: READS_AT_ONCE });
  const merger = new TreeMerger(scope, comparison.directories);
  const { planned, blocked } = await mergeAround(merger, states, present, options);

  for (const path of blocked) if (!actions.has(path)) actions.set(path, 'conflict');
  for (const { key, action } of planned) {
    if (action === 'keep') continue;
    scope.policy.require('write', key.normalize('NFC'));
    actions.set(key, action === 'delete' ? action : 'restore');
  }
  const steps = await toIndependentSteps(scope, planned, options, (key) => present.get(key)?.versionId);
  return { files: listActions(actions), steps };
}

/**
 * A listing's ETag is enough to spare a changed file. The head of a new one has been read already, which saves the job
 * that.
 */
async function readState(comparison: TreeComparison, { before }: TreeChange, file: ListedFile): Promise<FileState> {
  const isNew = !before && comparison.written.get(file.key)?.length === 1;
  const head = isNew ? await comparison.tracker.readHead(file) : null;
  return head ? seenState(head) : { ...ANY_STATE, etag: file.etag, size: file.size };
}

/** A restore has no force. A file that cannot have its old name stays as it is, and the others go back around it. */
async function mergeAround(
  merger: TreeMerger,
  states: FileStates[],
  present: Map<string, PresentFile>,
  options: CallOptions,
) {
  const blocked = new Set<string>();
  // Each round but the last pins another file.
  for (;;) {
    const { files, planned } = await merger.merge(states, async (key) => present.get(key) ?? null, options);
    const doomed = new Set(planned.flatMap(({ key, action }) => (action === 'delete' ? key : [])));
    const isBarred = ({ inTheWay = [] }: PlannedFile) => inTheWay.some((key) => !doomed.has(key));
    const barred = new Set(planned.filter(isBarred).map(({ key }) => key));
    const isHeld = ({ states: file, conflict }: MergedFile) => file.isPinned || conflict;
    const reserved = new Set(files.filter(isHeld).map(({ states: file }) => file.edits[0]?.wanted?.key));
    // The name of a file that stays away is left as it is too, and not emptied.
    const isStuck = ({ now, result }: MergedFile) =>
      (result && barred.has(result.key)) || (now && reserved.has(now.key));
    const stuck = files.filter((file) => !isHeld(file) && isStuck(file));
    for (const { states: file } of [...stuck, ...files.filter(({ conflict }) => conflict)]) {
      file.isPinned = true;
      for (const state of [file.now, file.edits[0]?.wanted]) if (state) blocked.add(state.key);
    }
    if (stuck.length === 0) return { planned, blocked };
  }
}
