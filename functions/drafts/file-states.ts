import pMap from 'p-map';
import type { CallOptions } from '../../common/deadline.js';
import { ignoring } from '../../common/errors.js';
import { parentOf } from '../../common/paths.js';
import { remember } from '../core/remember.js';
import { hasId, isOnlyWrittenSince, isSameFile, withId } from '../files/lineage.js';
import { FileTracker } from '../files/moves/tracker.js';
import { findWhereabouts } from '../files/moves/whereabouts.js';
import type { Scope } from '../files/scope.js';
import type { FileStates, PresentFile } from '../history/merge/merge-file.js';
import type { NameBlockers } from '../history/merge/name-blockers.js';
import { seenState } from '../jobs/steps.js';
import { type PlannedContent, VersionReader } from '../jobs/version-reader.js';
import { isExecutable } from '../storage/executable.js';
import type { ObjectHead } from '../storage/object-store.js';
import { hasTrail, markOf, parseTrail } from '../storage/write-trail.js';
import type { Base, FileChange } from './changes.js';
import { toBaseVersion } from './merge-store.js';

const READS_AT_ONCE = 32;
/** A folder reads a whole directory to list one name in it, so it must not do that for each of thousands. */
const LISTED_NAMES_PER_DIRECTORY = 16;

const toContent = (head: ObjectHead): PlannedContent => ({ key: head.key, versionId: head.versionId ?? 'null', head });

const hasBaseBit = (base: Base, file: ObjectHead): boolean => isExecutable(file) === Boolean(base.executable);

export interface DraftFileStates extends FileStates {
  /** The present name of the base's file, if another of the draft's changes has that file. `now` is then `null`. */
  sharedAt?: string;
}

/** Finds the three states of each file that a draft changes. Its scope must read the draft's versions. */
export class StateFinder {
  private readonly present = new Map<string, Promise<PresentFile | null>>();
  private readonly listedNames = new Map<string, number>();
  private readonly tracker: FileTracker;
  private readonly reader: VersionReader;

  constructor(
    private readonly scope: Scope,
    private readonly options: CallOptions,
  ) {
    this.tracker = new FileTracker(scope, options);
    this.reader = new VersionReader(scope, options);
  }

  /** For a name that a file is to take, pass `blockers`. Their listing is needed anyway, and mostly saves the head. */
  readPresent(key: string, blockers?: NameBlockers): Promise<PresentFile | null> {
    return remember(this.present, key, async () => {
      if (blockers && this.mayList(key) && (await blockers.isFree(key, this.options))) return null;
      const head = await this.scope.store.head(key, this.options);
      return head && { ...toContent(head), state: seenState(head) };
    });
  }

  /** It leaves out a change that has come to nothing, such as an edit that was taken back. */
  async find(changes: FileChange[]): Promise<Map<FileChange, DraftFileStates>> {
    const findOne = async (change: FileChange) => {
      const states = await this.findStates(change);
      return states && { ...states, mayLiveOn: change.isSecondCopy };
    };
    const found = await pMap(changes, findOne, { concurrency: READS_AT_ONCE });
    const all = new Map<FileChange, DraftFileStates>(
      found.flatMap((states, at) => (states ? [[changes[at] as FileChange, states]] : [])),
    );
    // A draft shows a file that was moved beneath it under both names, and may change both. Only one change can have
    // the real file: first that which started from its present name, and last one for which it only stands in.
    const rank = ([{ base }, { now, isStandIn }]: [FileChange, FileStates]) =>
      isStandIn ? 2 : Number(now?.key !== base?.key);
    const owned = new Set<string>();
    for (const [, states] of [...all].sort((a, b) => rank(a) - rank(b))) {
      const key = states.now?.key;
      if (key === undefined) continue;
      if (owned.has(key)) Object.assign(states, { now: null, sharedAt: states.isStandIn ? undefined : key });
      owned.add(key);
    }
    return all;
  }

  private mayList(key: string): boolean {
    const count = (this.listedNames.get(parentOf(key)) ?? 0) + 1;
    this.listedNames.set(parentOf(key), count);
    return count <= LISTED_NAMES_PER_DIRECTORY;
  }

  private async findStates({ base, wanted: file }: FileChange): Promise<FileStates | undefined> {
    const wanted = file ? toContent(file) : null;
    if (!base) return { now: null, edits: [{ base: null, wanted }] };
    const [isRename, place] = await Promise.all([file && this.isAsBase(base, file), this.findNow(base)]);
    if (isRename && file?.key === base.key) return undefined;
    const { now } = place;
    const isUntouched = now?.head && now.key === base.key && now.head.etag === base.etag && hasBaseBit(base, now.head);
    if (isUntouched) return { ...place, edits: [{ base: now, wanted, isRename }] };
    const version = toBaseVersion(base);
    const isKept =
      base.kept !== undefined ||
      (base.etag !== undefined &&
        (await this.scope.store.head(base.key, { versionId: version.versionId, ...this.options })) !== null);
    // A delete is not merged by line, which would leave a file of only the lines that others have added.
    return {
      ...place,
      edits: [{ base: version, wanted, isRename, isWhole: !wanted, isBaseLost: !isKept, isNewWork: true }],
    };
  }

  private async isAsBase(base: Base, file: ObjectHead): Promise<boolean> {
    if (file.size !== base.size || !hasBaseBit(base, file)) return false;
    if (file.etag === base.etag) return true;
    // Equal bytes may have different ETags, on disk and under KMS.
    if (base.kept === undefined) return false;
    return (await this.reader.isSame(toBaseVersion(base), toContent(file)).catch(ignoring('not_found'))) ?? false;
  }

  /** The base's file as it is now, wherever it has been moved. Failing that, the one that has taken its place. */
  private async findNow(base: Base): Promise<Pick<FileStates, 'now' | 'isStandIn'>> {
    const { key, versionId, file } = base;
    const here = await this.readPresent(key);
    if (here?.head && (here.versionId === versionId || isSameFile(here.head, withId(file)))) return { now: here };
    if (here?.head && !hasId(here.head) && (await this.isWrittenOver(base, here.head))) return { now: here };
    const last = await findWhereabouts(this.tracker, { key, versionId, file });
    const now = last && last.fate !== 'deleted' ? await this.readPresent(last.key) : here;
    return { now, isStandIn: last?.fate !== 'present' };
  }

  /** Another program's file has no id, but its trail may show that only plain writes have come since the base. */
  private async isWrittenOver(base: Base, file: ObjectHead): Promise<boolean> {
    const { etag, versionId, kept } = base;
    if (base.file !== undefined || kept === undefined || etag === undefined || !hasTrail(file)) return false;
    const old = await this.reader.open(toBaseVersion(base)).catch(ignoring('not_found'));
    if (!old) return false;
    return isOnlyWrittenSince(file, old) && parseTrail(file).includes(markOf({ ...old, etag, versionId }));
  }
}
