import { ignoring, isAfsError } from '../../common/errors.js';
import type { VersionRef } from '../files/change-sets/records.js';
import {
  continues,
  hasId,
  haveOtherIds,
  isAnotherFile,
  isLeftover,
  isSameFile,
  isTransferred,
} from '../files/lineage.js';
import type { Write } from '../jobs/steps.js';
import {
  isSameVersion,
  type PlannedContent,
  READ_AHEAD,
  type Version,
  type VersionReader,
} from '../jobs/version-reader.js';
import type { ObjectHead } from '../storage/object-store.js';
import type { LandedWrite, WritesByFile } from './landed-writes.js';
import { type Run, splitIntoRuns } from './runs.js';

/*
 * Works out what files must become for a set's writes to be taken out of them. It goes back through each file's runs,
 * newest first. A move is a run across two names: what the file holds under its new name, with others' later work, is
 * carried back to its old one. So files that moves connect are worked out together.
 */

export interface Reversal {
  /** What the file must hold. After a conflict, it is what a forced undo would write. */
  content: PlannedContent | null;
  /** The name under which that content is now. It has none if it was deleted, or replaced by a move. */
  movedFrom?: string;
  /** What the file holds now is the copy of an unfinished move, and its source is here. */
  keptAt?: Write['keptAt'];
  /** The content has others' later work in it. */
  merged?: boolean;
  conflict?: boolean;
  /** A version that is needed has expired or was purged. */
  gone?: boolean;
  /** A file that the set wrote has left this name. If it was moved, it still has the set's work in it. */
  hasLeft?: boolean;
  /** This file, or one that moves connect with it, has left or conflicts. So its old version's file may have another name now. */
  mayLiveOn?: boolean;
}

interface FileWork extends Reversal {
  key: string;
  /** The runs that are still to be reversed, oldest first. */
  runs: Run[];
  /** It is going back to what it was before the set, whatever others have done. */
  reset?: boolean;
  /** All that it has held on the way back, starting with what it holds now. */
  passed: Pick<Reversal, 'content' | 'movedFrom'>[];
}

/** The copy of a move that the set never finished, as it was before its put was reversed. */
interface HalfMove extends Pick<Reversal, 'movedFrom' | 'merged'> {
  put: LandedWrite;
  content: PlannedContent;
}

/** An object from before the bucket had versioning has no id of its own; S3 calls it "null". */
const versionOf = (key: string, ref: VersionRef): Version | null => ref && { key, versionId: ref.versionId ?? 'null' };

/** For each delete that ended a move, the put that began it: the last one that copied the version which was deleted. */
function movesIn(files: WritesByFile): Map<LandedWrite, LandedWrite> {
  const moves = new Map<LandedWrite, LandedWrite>();
  const puts = [...files.values()].flat().filter((write) => write.movedFrom !== undefined);
  for (const put of puts.sort((a, b) => a.at - b.at)) {
    // A record of format 1 does not name the version, so there the next write to the old name counts.
    const next = files
      .get(put.movedFrom as string)
      ?.find((write) =>
        put.movedMark ? write.kind === 'delete' && write.base.mark === put.movedMark : write.at > put.at,
      );
    if (next?.kind === 'delete') moves.set(next, put);
  }
  return moves;
}

export class Reverser {
  private readonly moves: Map<LandedWrite, LandedWrite>;
  private readonly movePuts: Set<LandedWrite>;
  /**
   * An undo may move a file away and bring another back under its name, with no delete in between. For each such name,
   * this is where its file went.
   */
  private readonly displaced = new Map<string, string>();
  private readonly files = new Map<string, FileWork>();
  /** For each move's put that has been reversed, what must go back to the old name. */
  private readonly carried = new Map<LandedWrite, Reversal>();
  private readonly halfMoves: HalfMove[] = [];

  constructor(
    private readonly reader: VersionReader,
    writes: WritesByFile,
    heads: Map<string, ObjectHead | null>,
  ) {
    this.moves = movesIn(writes);
    this.movePuts = new Set(this.moves.values());
    for (const write of [...writes.values()].flat()) {
      if (write.reverts && write.movedFrom !== undefined && !this.movePuts.has(write))
        this.displaced.set(write.movedFrom, write.key);
    }
    for (const [key, list] of writes) {
      const head = heads.get(key);
      const runs = splitIntoRuns(list, (write) => write.movedFrom !== undefined || this.moves.has(write));
      const content = head ? { ...(versionOf(key, head) as Version), head } : null;
      const held = { content, movedFrom: head ? key : undefined };
      this.files.set(key, { key, runs, ...held, passed: [held] });
    }
  }

  /** Nobody else has written to these files since the set's first write, so no version needs to be read. */
  get isPlain(): boolean {
    return [...this.files.values()].every(({ key, runs, content }) =>
      runs.every((run, at) => {
        const next = runs[at + 1];
        return isSameVersion(versionOf(key, run.after), next ? versionOf(key, next.before) : content);
      }),
    );
  }

  async reverse(): Promise<Map<string, Reversal>> {
    for (const file of this.files.values()) await this.reverseDownTo(file);
    // Work that was lifted from a new name and never put down under the old one must not be dropped in silence.
    for (const [put, { merged }] of this.carried) if (merged) (this.files.get(put.key) as FileWork).conflict = true;
    for (const half of this.halfMoves) await this.checkSource(half);
    const mayLiveOn = [...this.files.values()].some(({ hasLeft, conflict }) => hasLeft || conflict);
    for (const file of this.files.values()) {
      file.mayLiveOn = mayLiveOn;
      // A displaced file's return is recorded as a move, so that the next undo takes later work along with it.
      if ([undefined, file.key].includes(file.movedFrom)) file.movedFrom = this.displaced.get(file.key);
    }
    return this.files;
  }

  /** Reverses a file's runs until the one that begins with `write` is done, or until none is left. */
  private async reverseDownTo(file: FileWork, write?: LandedWrite): Promise<void> {
    while (file.runs.length > 0 && (!write || file.runs.some((run) => run.first === write))) {
      const run = file.runs.pop() as Run;
      if (file.gone) continue;
      await this.reverseRun(file, run).catch((error) => {
        if (!isAfsError(error, 'not_found')) throw error;
        file.gone = true;
      });
      file.passed.push({ content: file.content, movedFrom: file.movedFrom });
    }
  }

  /**
   * | What the file holds                              | Becomes                                                    |
   * |--------------------------------------------------|------------------------------------------------------------|
   * | What the run left                                | What was there before. After a move, it is carried back    |
   * | What was there before                            | It stays                                                   |
   * | Others' work on the file that the run moved here | What was there before, and it is carried back              |
   * | Others' work on the file that the run wrote      | That work without the run's lines, or else a conflict      |
   * | Another file, in place of one that the run made  | A conflict, even with the same bytes, which may be its original |
   */
  private async reverseRun(file: FileWork, run: Run): Promise<void> {
    const { reader } = this;
    const { key, content } = file;
    const [before, after] = [versionOf(key, run.before), versionOf(key, run.after)];
    const put = this.moves.get(run.first);
    if (put && !file.reset) return this.carryBack(file, before as Version, put);
    if (file.reset) return void Object.assign(file, { content: before });

    if (!isSameVersion(content, after)) {
      reader.readAhead(
        file.runs.slice(-READ_AHEAD).flatMap((it) => [versionOf(key, it.before), versionOf(key, it.after)]),
      );
      await Promise.all([before, after].map((version) => version && reader.open(version)));
    }
    const isReplaced = await this.isReplaced(content, after);
    if (after && (!content || isReplaced)) file.hasLeft = true;
    const mayBeAnother =
      isReplaced || (!this.movePuts.has(run.first) && (await this.mayBeOriginal(content, before, after)));
    const isEdit = mayBeAnother && (await this.isEdit(before, after));
    const hasSameBytes = await reader.isSame(content, after);
    const isAsLeft = hasSameBytes && (!mayBeAnother || isEdit);
    if (!isAsLeft && (await this.isAsBefore(file, before))) return;
    if (content && file.movedFrom !== undefined && run.first.movedFrom !== undefined && !this.movePuts.has(run.first))
      this.halfMoves.push({ put: run.first, content, movedFrom: file.movedFrom, merged: file.merged });
    if (content && this.movePuts.has(run.first) && (isAsLeft || !isReplaced)) {
      this.carried.set(run.first, { content, movedFrom: file.movedFrom, merged: !isAsLeft });
      return void Object.assign(file, { content: before, movedFrom: undefined, merged: false });
    }
    if (isAsLeft) return void Object.assign(file, { content: before }, !before && { movedFrom: undefined });

    // Merging half a move would leave others' lines under one name, and take the rest of their file to another.
    const isHalfAMove = run.first.movedFrom !== undefined || this.displaced.has(key);
    const mayMerge = !isHalfAMove && !hasSameBytes && (!mayBeAnother || isEdit);
    const merged = content && after && mayMerge && (await reader.revert({ before, after }, content));
    if (merged) Object.assign(file, { content: merged, merged: true });
    else Object.assign(file, { content: before, movedFrom: undefined, merged: false, conflict: true, reset: true });
  }

  /** An equal file does not stand in for a displaced one, which would lose its other name and not get this one. */
  private async isAsBefore({ key, content }: FileWork, before: Version | null): Promise<boolean> {
    if (!(await this.reader.isSame(content, before))) return false;
    if (!content || !before || !this.displaced.has(key)) return true;
    return !haveOtherIds(await this.reader.readHead(content), await this.reader.readHead(before));
  }

  /** Whether another file has taken the name since the set wrote `after`. */
  private async isReplaced(content: PlannedContent | null, after: PlannedContent | null): Promise<boolean> {
    if (!content || !after || isSameVersion(content, after)) return false;
    return isAnotherFile(await this.reader.readHead(content), await this.reader.readHead(after));
  }

  /**
   * Whether a file may be the original of a copy that the set made, where an id is missing. Another program's write
   * drops the id. An older release gave none, and did not mark its copies, so any file that it made may be one.
   */
  private async mayBeOriginal(
    content: PlannedContent | null,
    before: Version | null,
    after: Version | null,
  ): Promise<boolean> {
    if (!content || !after || isSameVersion(content, after)) return false;
    const [held, left] = [await this.reader.readHead(content), await this.reader.readHead(after)];
    return hasId(held) ? !before && !continues(held, left) : isTransferred(left);
  }

  /** Whether a run changed a file that was there already, and did not make or copy one. */
  private async isEdit(before: Version | null, after: Version | null): Promise<boolean> {
    return Boolean(
      before && after && isSameFile(await this.reader.readHead(after), await this.reader.readHead(before)),
    );
  }

  /** The copy of an unfinished move may go only if its source is still there. If not, it stays, even by force. */
  private async checkSource({ put, ...copy }: HalfMove): Promise<void> {
    const { reader } = this;
    const [file, key] = [this.files.get(put.key) as FileWork, put.movedFrom as string];
    const source = this.files.get(key);
    // An undo that put another file under the old name has finished its move without a delete.
    if (source && put.reverts) return;
    const isOriginal = async (content: PlannedContent) => {
      const [head, copyHead] = await Promise.all([reader.readHead(content), reader.readHead(copy.content)]);
      return isLeftover(copyHead, head) || reader.isSame(content, copy.content);
    };
    // The set may have moved the file away and back.
    if (file.content && (await reader.isSame(file.content, copy.content).catch(ignoring('not_found')))) return;
    for (const { content, movedFrom } of source?.passed ?? [{ content: await reader.current(key) }]) {
      // The copy itself may have been moved to the old name since, and is no proof that its source is there.
      if (!content || movedFrom === copy.movedFrom || !(await isOriginal(content).catch(ignoring('not_found'))))
        continue;
      if (content.head?.key === key) file.keptAt = { key, etag: content.head?.etag };
      return;
    }
    Object.assign(file, copy, { conflict: true });
  }

  /** Reverses the delete that ended a move. `before` is the file as it was when it left this name. */
  private async carryBack(file: FileWork, before: Version, put: LandedWrite): Promise<void> {
    const { reader } = this;
    await this.reverseDownTo(this.files.get(put.key) as FileWork, put);
    const carried = this.carried.get(put);
    const after = versionOf(put.key, put.landed) as Version;
    let content: PlannedContent | null | undefined = before;
    if (carried?.merged && carried.content) {
      // The redo of an undo may have changed the file as it moved it.
      const movedAsItWas = await reader.isSame(before, after);
      content = movedAsItWas ? carried.content : await reader.revert({ before, after }, carried.content);
    } else if (carried && file.runs.length === 0 && !put.reverts) {
      // The copy has the same bytes, and is at hand even when the old version has expired.
      content = carried.content;
    }
    if (content) this.carried.delete(put);
    const merged = Boolean(content && carried?.merged);
    if (file.content) {
      // Somebody has made a file of the old name. While the one that left is still there, not even an equal one stands in for it.
      const isBack =
        carried?.movedFrom === undefined &&
        !(await this.isReplaced(file.content, before)) &&
        (await reader.isSame(file.content, content ?? before));
      if (isBack) return;
      file.conflict = true;
    }
    Object.assign(file, { content: content ?? before, movedFrom: carried?.movedFrom, merged });
  }
}
