import pMap from 'p-map';
import { ignoring } from '../../common/errors.js';
import { groupBy } from '../core/group-by.js';
import { continues, hasId, isLeftover, isSameFile, isTransferred } from '../files/lineage.js';
import { type FileTracker, nameVersion, type VersionAt } from '../files/moves/tracker.js';
import { isSameVersion, type VersionReader } from '../jobs/version-reader.js';
import { type FileRun, findRuns, toVersion } from './file-runs.js';
import type { LandedWrite, WritesByFile } from './landed-writes.js';
import type { Edit, FileStates, PresentFile } from './merge/merge-file.js';

/* Gives the merge the three states of each file that a set worked on. To find `now`, it follows the file from each run. */

export interface UndoStates extends FileStates {
  writes: LandedWrite[];
  /** Others have moved the file since one of the set's writes to it. */
  isMovedByOthers: boolean;
}

/** What others' work led to after a run: the start of a later run, or the file as it is now. */
interface Sequel {
  run: FileRun;
  version?: VersionAt;
  isStandIn?: boolean;
  isOutOfReach?: boolean;
  /** How many versions lie between the last that was surely the file's and this one. */
  distance: number;
}

interface Sources {
  tracker: FileTracker;
  reader: VersionReader;
  readPresent(key: string): Promise<PresentFile | null>;
  /** All of the set's writes, with those that are undone already. */
  all: WritesByFile;
  isStrict?: boolean;
}

export class UndoStateFinder {
  private readonly runs: FileRun[];
  private readonly byStart: Map<string, FileRun>;

  constructor(
    private readonly writes: WritesByFile,
    private readonly sources: Sources,
  ) {
    this.runs = findRuns(writes);
    this.byStart = new Map(this.runs.flatMap((run) => (run.before ? [[nameVersion(run.before), run]] : [])));
  }

  /** The file that the set came to first is first. */
  async find(): Promise<UndoStates[]> {
    const found = await pMap(this.runs, (run) => this.findSequel(run), { concurrency: 16 });
    // Where the ways of two files meet, one has replaced the other.
    for (const rivals of groupBy(found, ({ version }) => version && nameVersion(version)).values()) {
      rivals.sort((a, b) => Number(a.isStandIn ?? false) - Number(b.isStandIn ?? false) || a.distance - b.distance);
      for (const loser of rivals.slice(1)) loser.version = undefined;
    }
    const sequels = new Map(found.map((sequel) => [sequel.run, sequel]));
    const findNext = ({ version }: Sequel) => version && sequels.get(this.byStart.get(nameVersion(version)) as FileRun);
    const followers = new Set(found.map(findNext));
    const describe = (first: Sequel) => {
      const thread = new Set([first]);
      for (const sequel of thread) thread.add(findNext(sequel) ?? sequel);
      return this.describe([...thread].reverse());
    };
    return pMap(
      found.filter((sequel) => !followers.has(sequel)),
      describe,
      { concurrency: 16 },
    );
  }

  /** The file itself is preferred to one that has taken its place. */
  private async findSequel(run: FileRun): Promise<Sequel> {
    const { tracker, readPresent } = this.sources;
    const { after } = run;
    if (!after) return { run, distance: 0 };
    if (isSameVersion(await readPresent(after.key), after)) return { run, version: after, distance: 0 };
    const { stays, isOutOfReach, isReplaced } = await tracker.follow(after);
    let standIn: Sequel | undefined;
    for (const stay of stays) {
      const present = stay === stays.at(-1) && !isOutOfReach ? await readPresent(stay.key) : null;
      // The list may be older than the present file.
      const ids = new Set([...stay.versions.map(({ versionId }) => versionId), present?.versionId]);
      for (const [distance, versionId] of [...ids].entries()) {
        const version = { key: stay.key, versionId: versionId ?? '' };
        const next = this.byStart.get(nameVersion(version));
        if (next ? next === run : !isSameVersion(version, present)) continue;
        if (!isReplaced && (await this.isStillOwn(run, stay, version))) return { run, version, distance };
        standIn ??= { run, version, distance, isStandIn: true };
      }
    }
    return isOutOfReach ? { run, isOutOfReach, distance: 0 } : (standIn ?? { run, distance: 0 });
  }

  /**
   * Whether a later version is of the run's file. Another program's write drops the id, and if it came over a copy, it
   * may have been the move of the original.
   */
  private async isStillOwn({ before, after }: FileRun, known: VersionAt, later: VersionAt): Promise<boolean> {
    const { tracker } = this.sources;
    const [earlier, head] = await Promise.all([tracker.readHead(known), tracker.readHead(later)]);
    // The merge finds out for itself if it needs a version that is gone.
    if (!earlier || !head) return true;
    if (hasId(head)) return continues(head, earlier);
    const left = after && (!before || before.key === after.key) ? await tracker.readHead(after) : null;
    return !(left && isTransferred(left));
  }

  /** `thread` has the runs of one file, newest first. */
  private async describe(thread: Sequel[]): Promise<UndoStates> {
    const { readPresent, isStrict } = this.sources;
    const [{ run: last, version, isOutOfReach }] = thread as [Sequel];
    const now = version ? await readPresent(version.key) : null;
    const edits: Edit[] = [];
    let isStandIn = false;
    for (const { run, ...sequel } of thread) {
      isStandIn ||= Boolean(sequel.version && sequel.isStandIn);
      const isOfAnotherFile = isStandIn && !(await this.isEdit(run));
      edits.push({
        base: run.after,
        wanted: run.before,
        isRename: run.isRename,
        isWhole: !!run.halfMove,
        isOfAnotherFile,
      });
    }
    const writes = thread.flatMap(({ run }) => run.writes);
    const hasLeft = last.after !== null && (!now || isStandIn);
    return {
      now,
      edits,
      writes,
      isStandIn,
      isMovedByOthers: thread.some(({ run, version }) => version && version.key !== run.after?.key),
      isContested: isOutOfReach || (isStrict && hasLeft),
      goesIfEmpty: await this.wasLeftByUndo(now, writes),
      ...(now && (await this.checkHalfMoves(thread, now))),
    };
  }

  /** Whether a run changed a file that was there already, and did not make, copy or move one. */
  private async isEdit({ before, after }: FileRun): Promise<boolean> {
    if (!before || before.key !== after?.key) return false;
    const [old, fresh] = await Promise.all([before, after].map((version) => this.sources.tracker.readHead(version)));
    return !old || !fresh || continues(fresh, old);
  }

  /** Whether an earlier undo took out the write that made this file, and left the file for the sake of later lines. */
  private async wasLeftByUndo(now: PresentFile | null, standing: LandedWrite[]): Promise<boolean> {
    const first = this.sources.all.get(standing.at(-1)?.key ?? '')?.[0];
    if (!now?.head || !first || first.landed.before || first.movedFrom !== undefined) return false;
    if (this.writes.get(first.key)?.includes(first)) return false;
    const made = await this.sources.tracker.readHead(toVersion(first.key, first.landed) as VersionAt);
    return made !== null && isSameFile(now.head, made);
  }

  /**
   * The copy that an unfinished move made may go only if its source is still there, or the set itself took that away.
   */
  private async checkHalfMoves(thread: Sequel[], now: PresentFile): Promise<Partial<FileStates>> {
    const { tracker, reader, readPresent } = this.sources;
    const run = thread.find((sequel) => sequel.run.halfMove)?.run;
    if (!run?.halfMove || !run.after) return {};
    const { key, landed, at, movedFrom = '' } = run.halfMove;
    const version = toVersion(key, landed) as VersionAt;
    const [copy, left] = await Promise.all([tracker.readHead(version), tracker.readHead(run.after)]);
    // A move that is given up puts back what its copy replaced.
    if (!copy || (left && !continues(left, copy))) return {};
    const isOriginal = async (source: VersionAt | null) => {
      const head = source && (await tracker.readHead(source));
      return head && (isLeftover(copy, head) || (await reader.isSame(source, version).catch(ignoring('not_found'))));
    };
    // The copy itself may have been moved to the old name since, and is no proof that its source is there.
    const source = movedFrom === now.key ? null : await readPresent(movedFrom);
    if (source && (await isOriginal(source as VersionAt)))
      return { keptAt: { key: movedFrom, etag: source.state.etag } };
    for (const write of this.writes.get(movedFrom) ?? []) {
      const isOfSource = write.at > at && !thread.some((sequel) => sequel.run.writes.includes(write));
      if (isOfSource && (await isOriginal(toVersion(movedFrom, write.landed.before)))) return {};
    }
    return { isPinned: true, isContested: true };
  }
}
