import pMap from 'p-map';
import type { CallOptions } from '../../common/deadline.js';
import { AfsError, ignoring } from '../../common/errors.js';
import { LIMITS } from '../../common/limits.js';
import { normalizeDirectory } from '../../common/paths.js';
import { quote } from '../../common/quote.js';
import { createYielder } from '../core/yielder.js';
import { FileTracker } from '../files/moves/tracker.js';
import { PastReader } from '../files/past/past-reader.js';
import { isVisible, prefixesFor, type Scope } from '../files/scope.js';
import { requireVersioning } from '../files/versioning.js';
import { VersionReader } from '../jobs/version-reader.js';
import { compareKeys, scanVersions } from '../storage/listing.js';
import type { VersionInfo } from '../storage/object-store.js';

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
  /** The earlier file was moved, and is not under that new name: it may be anywhere outside the comparison. */
  mayLiveOn?: boolean;
}

interface Span {
  directory?: string;
  since: number;
  /** Default: now. */
  until?: number;
}

/** A move changes two names. */
const MAX_KEYS = LIMITS.jobFiles * 2;
const READS_AT_ONCE = 32;

/**
 * Compares a directory at two times, from one pass over its versions, so it sees every program's writes. It holds only
 * the keys that were written in between, and makes no request for any other.
 */
export class TreeComparison {
  readonly past: PastReader;
  private readonly tracker: FileTracker;

  /** `written` has those keys' versions, newest first, back to the one of the earlier time. */
  private constructor(
    private readonly scope: Scope,
    private readonly span: Span,
    readonly written: Map<string, VersionInfo[]>,
    private readonly options: CallOptions,
  ) {
    this.past = new PastReader(scope, options);
    const { until = Infinity } = span;
    const isInSpan = ({ modifiedAt }: VersionInfo) => modifiedAt.getTime() <= until;
    const scanned = new Map([...written].map(([key, versions]) => [key, versions.filter(isInSpan)]));
    this.tracker = new FileTracker(scope, options, { scanned });
  }

  static async open(scope: Scope, span: Span, options: CallOptions): Promise<TreeComparison> {
    await requireVersioning(scope, options);
    const comparison = new TreeComparison(scope, span, await scanWritten(scope, span, options), options);
    const directory = normalizeDirectory(span.directory);
    if (comparison.written.size > 0)
      await Promise.all([comparison.past.preload(directory), comparison.tracker.moves.preloadLeaving(directory)]);
    return comparison;
  }

  /** The files of the two times, each with its other self, in path order. `isGone` and `isUnchanged` say more of each. */
  async pairFiles(): Promise<TreeChange[]> {
    const earlier = [...this.written.keys()].flatMap((key) => this.findFileAt(key, this.span.since) ?? []);
    const ways = await pMap(earlier, (before) => this.follow(before), { concurrency: READS_AT_ONCE });
    const changes = new Map<string, TreeChange>();
    const pair = (before: ListedFile | undefined, path: string, mayLiveOn?: boolean) =>
      changes.set(path, { path, before, after: this.findFileAt(path), mayLiveOn });
    const unpaired: typeof ways = [];
    // Where the ways of two files meet, the one that came last has replaced the other.
    for (const way of ways.sort((a, b) => a.distance - b.distance)) {
      if (way.to !== undefined && !changes.has(way.to)) pair(way.before, way.to);
      else unpaired.push(way);
    }
    const replaced: TreeChange[] = [];
    for (const { before, hasMoved: mayLiveOn } of unpaired) {
      if (changes.has(before.key)) replaced.push({ path: before.key, before, mayLiveOn });
      else pair(before, before.key, mayLiveOn);
    }
    for (const key of this.written.keys()) {
      const isVacated = !this.findFileAt(key) && this.findFileAt(key, this.span.since);
      if (!changes.has(key) && !isVacated) pair(undefined, key);
    }
    return [...changes.values(), ...replaced].sort((a, b) => compareKeys(a.path, b.path));
  }

  /** Whether it is no longer known what one of the file's names held at one of the times. */
  async isGone({ path, before }: TreeChange): Promise<boolean> {
    const { since, until } = this.span;
    const questions = [this.isGoneAt(path, since), before && before.key !== path && this.isGoneAt(before.key, since)];
    return (await Promise.all([...questions, until !== undefined && this.isGoneAt(path, until)])).includes(true);
  }

  async isGoneAt(key: string, time: number): Promise<boolean> {
    return (await this.past.readState({ key, versions: this.written.get(key) ?? [] }, time)) === 'gone';
  }

  /** The name that a key's first file after the earlier time has at the later one. */
  async followFirst(key: string): Promise<string | undefined> {
    const first = this.written.get(key)?.findLast((it) => !it.deleted && it.modifiedAt.getTime() > this.span.since);
    return first && (await this.follow({ ...first, key })).to;
  }

  /** Whether it has the same name and bytes at both times, or is absent at both. */
  async isUnchanged({ before, after }: TreeChange): Promise<boolean> {
    if (!before || !after || before.key !== after.key) return before === after;
    // Equal bytes share an ETag on S3, unless KMS encrypts them. There it is not worth two more requests for each file.
    if (this.scope.store.keepsPacks) return before.etag === after.etag;
    const reader = new VersionReader(this.scope, this.options);
    return (await reader.isSame(toContent(before), toContent(after)).catch(ignoring('not_found'))) ?? false;
  }

  private findFileAt(key: string, time = this.span.until ?? Infinity): ListedFile | undefined {
    const version = this.written.get(key)?.find(({ modifiedAt }) => modifiedAt.getTime() <= time);
    return version && !version.deleted ? { ...version, key } : undefined;
  }

  /** `to` is the file's name at the later time, if it has had one without a break. */
  private async follow(before: ListedFile) {
    const { stays, isOutOfReach } = await this.tracker.follow(before);
    const { key = '', versions = [] } = stays.at(-1) ?? {};
    const isThere = !isOutOfReach && versions.length > 0 && !versions.some(({ deleted }) => deleted);
    return {
      before,
      to: isThere ? key : undefined,
      distance: versions.length,
      hasMoved: isOutOfReach || stays.length > 1,
    };
  }
}

/** A listed file as content whose head need not be read. */
export const toContent = ({ key, versionId, size, etag, modifiedAt }: ListedFile) => ({
  key,
  versionId,
  head: { key, versionId, size, etag, modifiedAt, metadata: {} },
});

async function scanWritten(scope: Scope, { directory, since, until = Infinity }: Span, options: CallOptions) {
  const written = new Map<string, VersionInfo[]>();
  const path = normalizeDirectory(directory);
  const yieldIfDue = createYielder(options.signal);
  let isFound = path === '';
  for (const prefix of prefixesFor(directory)) {
    for await (const { key, versions } of scanVersions(scope.store, { prefix, ...options })) {
      await yieldIfDue();
      if (!isVisible(scope, key)) continue;
      isFound = true;
      const [start, end] = [until, since].map((time) => versions.findIndex((it) => it.modifiedAt.getTime() <= time));
      if (key.endsWith('/') || start === end) continue;
      // A slice of a listing keeps all of its page in memory, so what is kept is copied away from that.
      const kept = structuredClone({ key, versions: versions.slice(0, end === -1 ? undefined : (end as number) + 1) });
      if (written.set(kept.key, kept.versions).size > MAX_KEYS) throw tooManyError();
    }
  }
  if (isFound) return written;
  if (isVisible(scope, path) && (await scope.store.versions(path, { limit: 1, ...options })).versions.length > 0)
    throw new AfsError('invalid_request', `${quote(path)} is a file, not a directory. Use its versions instead.`);
  throw new AfsError('not_found', `There is no directory ${quote(path)}, now or in the versions that are kept.`);
}

export const tooManyError = (): AfsError =>
  new AfsError(
    'too_large',
    `More than ${LIMITS.jobFiles} files have changed since then, the most for one call. Take one directory at a time.`,
  );
