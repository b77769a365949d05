import pMap, { pMapSkip } from 'p-map';
import type { CallOptions } from '../../common/deadline.js';
import { ignoring } from '../../common/errors.js';
import { normalizeDirectory } from '../../common/paths.js';
import { isAnotherFile } from '../files/lineage.js';
import { MoveLog, type SeenMove } from '../files/moves/move-log.js';
import { FileTracker, type Stay } from '../files/moves/tracker.js';
import { PastReader } from '../files/past/past-reader.js';
import type { Scope } from '../files/scope.js';
import { requireVersioning } from '../files/versioning.js';
import { VersionReader } from '../jobs/version-reader.js';
import { compareKeys } from '../storage/listing.js';
import type { VersionInfo } from '../storage/object-store.js';
import { type Period, type Scan, scanWritten } from './scan-written.js';

/** A file at one of the two times. */
export interface ListedFile extends VersionInfo {
  key: string;
}

/** One file at both times. With neither state, it came and went in between, or nothing is left of it. */
export interface TreeChange {
  /** Its later name, or else its earlier one. */
  path: string;
  before?: ListedFile;
  after?: ListedFile;
  /** It has the same name and bytes at both times, or is absent at both. */
  isUnchanged?: boolean;
  /** The earlier file was moved, and is not under that new name: it may be anywhere outside the comparison. */
  mayLiveOn?: boolean;
}

const READS_AT_ONCE = 32;

/**
 * Compares a directory at two times, from one pass over its versions, so it sees every program's writes. It holds only
 * the keys that were written in between, and makes no request for any other.
 */
export class TreeComparison {
  readonly written: Scan['written'];
  readonly reachesBack: boolean;
  readonly directories: Scan['directories'];
  private readonly past: PastReader;
  readonly tracker: FileTracker;
  private untraced?: Promise<Set<string | undefined>>;

  private constructor(
    private readonly scope: Scope,
    private readonly period: Period,
    { written, reachesBack, directories }: Scan,
    moves: MoveLog,
    private readonly options: CallOptions,
  ) {
    this.written = written;
    this.reachesBack = reachesBack;
    this.directories = directories;
    const { until = Infinity } = period;
    const isInPeriod = ({ modifiedAt }: VersionInfo) => modifiedAt.getTime() <= until;
    const scanned = new Map([...written].map(([key, versions]) => [key, versions.filter(isInPeriod)]));
    this.tracker = new FileTracker(scope, options, { scanned, moves });
    this.past = new PastReader(scope, options, this.tracker);
  }

  static async open(scope: Scope, period: Period, options: CallOptions): Promise<TreeComparison> {
    await requireVersioning(scope, options);
    const moves = new MoveLog(scope, options, { since: new Date(period.since) });
    return TreeComparison.fromScan(scope, period, await scanWritten(scope, period, options), moves, options);
  }

  /** `moves` must reach back to the period's start. */
  static async fromScan(scope: Scope, period: Period, scan: Scan, moves: MoveLog, options: CallOptions) {
    const comparison = new TreeComparison(scope, period, scan, moves, options);
    const directory = normalizeDirectory(period.directory);
    if (comparison.written.size > 0)
      await Promise.all([comparison.past.preload(directory), moves.preloadLeaving(directory)]);
    return comparison;
  }

  /** The files of the two times, each with its other self, in path order. It does not ask whether versions are gone. */
  async pairFiles(): Promise<TreeChange[]> {
    const changes = new Map<string, TreeChange>();
    const pair = (before: ListedFile | undefined, path: string, facts: Partial<TreeChange> = {}) => {
      const after = this.findFileAt(path);
      changes.set(path, { path, before, after, isUnchanged: !before && !after, ...facts });
    };
    // A path with the same bytes at both times counts as unchanged, whichever files have had it in between.
    const followIfChanged = async (before: ListedFile) => {
      if (!(await this.haveSameBytes(before, this.findFileAt(before.key)))) return this.follow(before);
      pair(before, before.key, { isUnchanged: true });
      return pMapSkip;
    };
    const earlier = [...this.written.keys()].flatMap((key) => this.findFileAt(key, this.period.since) ?? []);
    const ways = await pMap(earlier, followIfChanged, { concurrency: READS_AT_ONCE });
    const unpaired: typeof ways = [];
    // Where the ways of two files meet, the one that came last has replaced the other.
    for (const way of ways.sort((a, b) => a.distance - b.distance)) {
      if (way.to !== undefined && !changes.has(way.to)) pair(way.before, way.to);
      else unpaired.push(way);
    }
    const replaced: TreeChange[] = [];
    for (const { before, hasMoved: mayLiveOn } of unpaired) {
      if (changes.has(before.key)) replaced.push({ path: before.key, before, mayLiveOn });
      else pair(before, before.key, { mayLiveOn });
    }
    for (const key of this.written.keys()) {
      const isVacated = !this.findFileAt(key) && this.findFileAt(key, this.period.since);
      if (!changes.has(key) && !isVacated) pair(undefined, key);
    }
    return [...changes.values(), ...replaced].sort((a, b) => compareKeys(a.path, b.path));
  }

  /** Whether it is no longer known what the file, or one of its names, held at one of the times. */
  async isGone({ path, before }: TreeChange): Promise<boolean> {
    const { since, until } = this.period;
    this.untraced ??= this.findUntraced();
    if ((await this.untraced).has(path)) return true;
    const questions = [this.isGoneAt(path, since), before && before.key !== path && this.isGoneAt(before.key, since)];
    return (await Promise.all([...questions, until !== undefined && this.isGoneAt(path, until)])).includes(true);
  }

  private async isGoneAt(key: string, time: number): Promise<boolean> {
    return (await this.past.readState({ key, versions: this.written.get(key) ?? [] }, time)) === 'gone';
  }

  /** The later names of the files that were moved from a name whose past is gone. They would pass for new files. */
  private async findUntraced(): Promise<Set<string | undefined>> {
    const { directory, since } = this.period;
    const check = async ({ from = '', fromVersion, to, toVersion, at }: SeenMove) => {
      if (to === undefined || at <= since || !this.written.has(to)) return undefined;
      const isListed = this.written.get(from)?.some(({ versionId }) => versionId === fromVersion);
      const isKept = isListed || (await this.tracker.readHead({ key: from, versionId: fromVersion }));
      if (isKept && !(await this.isGoneAt(from, since))) return undefined;
      return (await this.tracker.follow({ key: to, versionId: toVersion })).stays.at(-1)?.key;
    };
    const moves = await this.tracker.moves.listLeavingUnder(normalizeDirectory(directory));
    return new Set(await pMap(moves, check, { concurrency: READS_AT_ONCE }));
  }

  private async haveSameBytes(before: ListedFile, after: ListedFile | undefined): Promise<boolean> {
    if (!after) return false;
    // Where reads go over the network, an ETag will do: on S3, equal bytes share one unless KMS encrypts them.
    const { isRemote } = this.scope.store;
    if (isRemote && !this.period.comparesBytes) return before.etag === after.etag;
    const reader = new VersionReader(this.scope, this.options);
    return (await reader.isSame(toContent(before), toContent(after)).catch(ignoring('not_found'))) ?? false;
  }

  private findFileAt(key: string, time = this.period.until ?? Infinity): ListedFile | undefined {
    const version = this.written.get(key)?.find(({ modifiedAt }) => modifiedAt.getTime() <= time);
    return version && !version.deleted ? { ...version, key } : undefined;
  }

  /** `to` is the file's name at the later time, if it has had one without a break. */
  private async follow(before: ListedFile) {
    const { stays, isOutOfReach, isReplaced } = await this.tracker.follow(before);
    const stay = stays.at(-1) as Stay;
    const hasMoved = isOutOfReach || stays.length > 1;
    const isUnbroken =
      !isOutOfReach && !isReplaced && stay.versions.length > 0 && !stay.versions.some(({ deleted }) => deleted);
    // Under its own name, a file that has taken its place is simply a change. Elsewhere it must not pass for a move.
    const isThere = isUnbroken && (stay.key === before.key || !(await this.endsInAnotherFile(stay)));
    return { before, to: isThere ? stay.key : undefined, distance: stay.versions.length, hasMoved };
  }

  private async endsInAnotherFile({ key, versions }: Stay): Promise<boolean> {
    if (versions.length === 1) return false;
    const read = (version?: VersionInfo) => version && this.tracker.readHead({ key, versionId: version.versionId });
    const [first, last] = await Promise.all([read(versions[0]), read(versions.at(-1))]);
    return Boolean(first && last && isAnotherFile(last, first));
  }
}

/** A listed file as content whose head need not be read. */
export const toContent = ({ key, versionId, size, etag, modifiedAt }: ListedFile) => ({
  key,
  versionId,
  head: { key, versionId, size, etag, modifiedAt, metadata: {} },
});
