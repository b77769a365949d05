import { groupBy } from '../core/group-by.js';
import type { VersionRef } from '../files/change-sets/records.js';
import { nameVersion, type VersionAt } from '../files/moves/tracker.js';
import type { LandedWrite, WritesByFile } from './landed-writes.js';

/* A set records writes by path. This turns them into what happened to each file, whichever names it had. */

/** Some of a set's work on one file, with nobody else's in between. `null` stands for no file. */
export interface FileRun {
  before: VersionAt | null;
  after: VersionAt | null;
  writes: LandedWrite[];
  /** All that it did was to move the file. */
  isRename?: boolean;
  /** The put of a move that the set did not finish, which is in effect a copy. */
  halfMove?: LandedWrite;
}

/** An object from before the bucket had versioning has no id of its own; S3 calls it "null". */
export const toVersion = (key: string, ref: VersionRef): VersionAt | null =>
  ref && { key, versionId: ref.versionId ?? 'null' };

/** The runs of a set's writes, in the order in which they began. */
export function findRuns(files: WritesByFile): FileRun[] {
  const moves = pairMoves(files);
  const ends = new Map([...moves].map(([end, put]) => [put, end]));
  const all = [...files.values()].flat();
  // A delete that a crash cut off, and its repeat, both have the one marker for their own.
  const twins = groupBy(all, (write) =>
    write.kind === 'delete' ? `${write.key} ${write.landed.before?.versionId}` : write,
  );
  const withTwins = new Map([...twins.values()].map((writes) => [writes[0] as LandedWrite, writes]));
  const steps = [...withTwins].flatMap(([write, writes]): FileRun[] => {
    // The file that was here has gone on with a move, if this write ends one.
    const before = moves.has(write) ? null : toVersion(write.key, write.landed.before);
    const after = write.kind === 'put' ? toVersion(write.key, write.landed) : null;
    const end = ends.get(write);
    if (!end) return before || after ? [{ before, after, writes, halfMove: write.movedFrom ? write : undefined }] : [];
    // An undo may change a file as it moves it.
    const move = {
      before: toVersion(end.key, end.landed.before),
      after,
      writes: [...(withTwins.get(end) ?? [end]), write],
      isRename: !write.reverts,
    };
    return before ? [{ before, after: null, writes }, move] : [move];
  });
  return joinRemade(chain(steps.sort((a, b) => startOf(a) - startOf(b))), files);
}

/** The key of a move's source. A record of format 1 names it in its canonical form, however it was stored. */
export const findSource = (files: WritesByFile, from: string): string =>
  [from, from.normalize('NFD')].find((key) => files.has(key)) ?? from;

const startOf = ({ writes }: FileRun): number => writes[0]?.at ?? 0;

/**
 * For each write that took a moved file from its old name, the put that gave it the new one. That write is a delete, or
 * in an undo it may be the put of another file.
 */
function pairMoves(files: WritesByFile): Map<LandedWrite, LandedWrite> {
  const moves = new Map<LandedWrite, LandedWrite>();
  const puts = [...files.values()].flat().filter((write) => write.movedFrom !== undefined);
  for (const put of puts.sort((a, b) => a.at - b.at)) {
    const atSource = files.get(findSource(files, put.movedFrom as string)) ?? [];
    const mayEnd = (write: LandedWrite) => write.landed.before && (write.kind === 'delete' || put.reverts);
    // A record of format 1 does not name the version, so there the time tells. An undo that swaps files has no order.
    const end = put.movedMark
      ? atSource.find((write) => write.base.mark === put.movedMark && mayEnd(write))
      : (atSource.find((write) => write.at > put.at) ?? (put.reverts && atSource.at(-1)));
    if (end && mayEnd(end)) moves.set(end, put);
  }
  return moves;
}

/** Joins each step to the one whose version it replaced. */
function chain(steps: FileRun[]): FileRun[] {
  const byStart = new Map(steps.flatMap((step) => (step.before ? [[nameVersion(step.before), step]] : [])));
  const findNext = ({ after }: FileRun) =>
    after && after.versionId !== 'null' ? byStart.get(nameVersion(after)) : undefined;
  const followers = new Set(steps.map(findNext));
  return steps
    .filter((step) => !followers.has(step))
    .map((first) => {
      const joined = new Set([first]);
      for (const step of joined) joined.add(findNext(step) ?? step);
      return join([...joined]);
    });
}

const join = (steps: FileRun[]): FileRun => ({
  before: steps[0]?.before ?? null,
  after: steps.at(-1)?.after ?? null,
  writes: steps.flatMap((step) => step.writes),
  isRename: steps.every((step) => step.isRename),
  halfMove: steps.findLast((step) => step.halfMove)?.halfMove,
});

/** To delete a file and make another of its name is to edit it, so others' later lines can be merged with that. */
function joinRemade(runs: FileRun[], files: WritesByFile): FileRun[] {
  const previous = new Map([...files.values()].flatMap((writes) => writes.map((write, at) => [write, writes[at - 1]])));
  const byDelete = new Map<LandedWrite | undefined, number>();
  const joined: FileRun[] = [];
  for (const run of runs) {
    const [first] = run.writes as [LandedWrite];
    const found = run.before || first.landed.before || run.halfMove ? undefined : byDelete.get(previous.get(first));
    const at = found ?? joined.length;
    const whole = found === undefined ? run : join([joined[at] as FileRun, run]);
    joined[at] = whole;
    const last = whole.writes.at(-1);
    if (!whole.after && last?.kind === 'delete' && last.key === whole.before?.key) byDelete.set(last, at);
  }
  return joined;
}
