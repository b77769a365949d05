import { collect } from '../../../common/collect.js';
import type { CallOptions } from '../../../common/deadline.js';
import { remember } from '../../core/remember.js';
import { allVersions } from '../../storage/listing.js';
import type { ObjectHead, VersionInfo } from '../../storage/object-store.js';
import { markOf } from '../../storage/write-trail.js';
import { continues, hasId, isAnotherFile, isSameFile, withId } from '../lineage.js';
import { SKEW_MS } from '../path-notes.js';
import type { Scope } from '../scope.js';
import { MoveLog, type SeenMove } from './move-log.js';

export interface VersionAt {
  key: string;
  versionId: string;
}

export const nameVersion = ({ key, versionId }: VersionAt): string => `${versionId} ${key}`;

/** A version of a file. The file's id, if that is known, still finds it once the version is gone. */
export interface KnownFile extends VersionAt {
  file?: string;
}

/** A file's time under one name. It begins with the version that the file was last known by. */
export interface Stay extends KnownFile {
  /** The name's versions from then on, oldest first, until the file left. Another file may have had some of them. */
  versions: VersionInfo[];
}

export interface Route {
  /** Never empty. The last stay has no end, unless the file went out of the caller's reach. */
  stays: Stay[];
  isOutOfReach?: boolean;
  /** What was followed is a file that had replaced the one asked about, as when an editor saves by a rename. */
  isReplaced?: boolean;
}

interface Departure extends Pick<Route, 'isReplaced'> {
  move: SeenMove;
  /** How many of the stay's versions come before it. */
  length: number;
}

const nameMove = ({ fromVersion, toVersion }: SeenMove): string => `${fromVersion} ${toVersion}`;

/** Follows files through their moves, for one request. It reads each list of versions and each head once. */
export class FileTracker {
  readonly moves: MoveLog;
  private readonly versions = new Map<string, Promise<VersionInfo[]>>();
  private readonly heads = new Map<string, Promise<ObjectHead | null>>();
  private readonly scanned?: Map<string, VersionInfo[]>;
  private readonly since?: Date;

  /**
   * A caller passes what it has read already. If it has `scanned` the versions, the tracker knows of no others. With
   * `since`, it knows of no move before that time, and of no version that had been replaced by then.
   */
  constructor(
    private readonly scope: Scope,
    private readonly options: CallOptions,
    known: { moves?: MoveLog; scanned?: Map<string, VersionInfo[]>; since?: Date } = {},
  ) {
    this.moves = known.moves ?? new MoveLog(scope, options, { since: known.since });
    this.since = known.since;
    this.scanned = known.scanned;
  }

  /** Newest first. */
  async listVersions(key: string): Promise<VersionInfo[]> {
    if (this.scanned) return this.scanned.get(key) ?? [];
    return remember(this.versions, key, async () => {
      const all = await collect(allVersions(this.scope.store, key, this.options));
      const earliest = (this.since?.getTime() ?? -Infinity) - SKEW_MS;
      return all.slice(0, all.findLastIndex(({ modifiedAt }) => modifiedAt.getTime() >= earliest) + 2);
    });
  }

  readHead({ key, versionId }: VersionAt): Promise<ObjectHead | null> {
    return remember(this.heads, nameVersion({ key, versionId }), () =>
      this.scope.store.head(key, { versionId, ...this.options }),
    );
  }

  /** The names that a version's file has had since. */
  async follow(start: KnownFile): Promise<Route> {
    const route: Route = { stays: [] };
    const taken = new Set<string>();
    for (let known = start; ; ) {
      const all = (await this.listVersions(known.key)).toReversed();
      const at = all.findIndex(({ versionId }) => versionId === known.versionId);
      // A version that is gone is older than all that are left.
      const stay = {
        key: known.key,
        versionId: known.versionId,
        file: known.file,
        versions: all.slice(Math.max(0, at)),
      };
      const departure = (at < 0 && (await this.findLostDeparture(stay, taken))) || (await this.findDeparture(stay));
      route.stays.push({ ...stay, versions: stay.versions.slice(0, departure?.length) });
      if (!departure || taken.has(nameMove(departure.move))) return route;
      const { to, toVersion, file } = departure.move;
      taken.add(nameMove(departure.move));
      route.isReplaced ||= departure.isReplaced;
      if (to === undefined) return { ...route, isOutOfReach: true };
      known = { key: to, versionId: toVersion, file };
    }
  }

  /** The move that took this version away from its name, if one did. `next` is the version that came after it. */
  async findMoveOf(version: VersionAt, next: VersionInfo | undefined): Promise<SeenMove | undefined> {
    const move =
      next && (await this.moves.listLeaving(version.key)).findLast((it) => it.fromVersion === version.versionId);
    if (!move || next.deleted) return move;
    // Another file may have taken its place with no delete. If the same file goes on there, the move came to nothing.
    const head = await this.readHead({ key: version.key, versionId: next.versionId });
    return head && (markOf(head) === move.replacedBy || isAnotherFile(head, withId(move.file))) ? move : undefined;
  }

  /** A move of the stay's file whose source has been capped or purged, so that only its note tells of it. */
  private async findLostDeparture(
    { key, versionId, file, versions }: Stay,
    taken: Set<string>,
  ): Promise<Departure | undefined> {
    if (this.scanned) return undefined;
    const kept = new Set(versions.map((version) => version.versionId));
    const lost = (await this.moves.listLeaving(key)).filter(
      (it) => !kept.has(it.fromVersion) && !taken.has(nameMove(it)),
    );
    const move = lost.findLast((it) => it.fromVersion === versionId || (file !== undefined && it.file === file));
    if (!move) return undefined;
    // If the file's own later writes are the oldest that are left, the move came to nothing, or the file came back.
    const [oldest] = versions;
    const head = oldest && !oldest.deleted ? await this.readHead({ ...oldest, key }) : null;
    return head && isSameFile(head, withId(move.file)) ? undefined : { move, length: 0 };
  }

  /** The first move of the stay's file. */
  private async findDeparture(stay: Stay): Promise<Departure | undefined> {
    const { key, versionId, file, versions } = stay;
    // A move away leaves a version after the one that it takes.
    if (versions.length < 2) return undefined;
    const leaving = new Set((await this.moves.listLeaving(key)).map((move) => move.fromVersion));
    const firstDelete = versions.findIndex(({ deleted }) => deleted);
    let replacement: Departure | undefined;
    for (const [at, version] of versions.entries()) {
      const move = leaving.has(version.versionId) && (await this.findMoveOf({ ...version, key }, versions[at + 1]));
      if (!move) continue;
      if (version.versionId === versionId) return { move, length: at + 1 };
      const known = (await this.readHead(stay)) ?? (file !== undefined && withId(file));
      const isUnbroken = firstDelete < 0 || at < firstDelete;
      const fitsId = known && move.file !== undefined ? continues(withId(move.file), known) : isUnbroken;
      // A file with no id is known by its path, until a move brings another there.
      const isIdKnown = known && hasId(known) && move.file !== undefined;
      const isOwn = fitsId && (isIdKnown || !(await this.hasMovedIn(key, versions.slice(1, at + 1))));
      if (isOwn) return { move, length: at + 1 };
      if (at + 1 === firstDelete) replacement = { move, length: at + 1, isReplaced: true };
    }
    return versions.at(-1)?.deleted ? replacement : undefined;
  }

  /** Whether the file of the last of these versions came by a move that made one of them. */
  private async hasMovedIn(key: string, versions: VersionInfo[]): Promise<boolean> {
    const arrivals = new Set((await this.moves.listArriving(key)).map(({ toVersion }) => toVersion));
    return versions.findLast(({ deleted, versionId }) => deleted || arrivals.has(versionId))?.deleted === false;
  }
}
