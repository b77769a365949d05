import { collect } from '../../../common/collect.js';
import type { CallOptions } from '../../../common/deadline.js';
import { remember } from '../../core/remember.js';
import { allVersions } from '../../storage/listing.js';
import type { ObjectHead, VersionInfo } from '../../storage/object-store.js';
import { continues, isAnotherFile, withId } from '../lineage.js';
import type { Scope } from '../scope.js';
import { MoveLog, type SeenMove } from './move-log.js';

export interface VersionAt {
  key: string;
  versionId: string;
}

/** A file's time under one name. It begins with the version that the file was last known by. */
export interface Stay extends VersionAt {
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

/** Follows files through their moves, for one request. It reads each list of versions and each head once. */
export class FileTracker {
  readonly moves: MoveLog;
  private readonly versions = new Map<string, Promise<VersionInfo[]>>();
  private readonly heads = new Map<string, Promise<ObjectHead | null>>();
  private readonly scanned?: Map<string, VersionInfo[]>;

  /** A caller passes what it has read already. If it has `scanned` the versions, the tracker knows of no others. */
  constructor(
    private readonly scope: Scope,
    private readonly options: CallOptions,
    known: { moves?: MoveLog; scanned?: Map<string, VersionInfo[]> } = {},
  ) {
    this.moves = known.moves ?? new MoveLog(scope, options);
    this.scanned = known.scanned;
  }

  /** Newest first. */
  async listVersions(key: string): Promise<VersionInfo[]> {
    if (this.scanned) return this.scanned.get(key) ?? [];
    return remember(this.versions, key, () => collect(allVersions(this.scope.store, key, this.options)));
  }

  readHead({ key, versionId }: VersionAt): Promise<ObjectHead | null> {
    return remember(this.heads, `${versionId} ${key}`, () =>
      this.scope.store.head(key, { versionId, ...this.options }),
    );
  }

  /** The names that a version's file has had since. */
  async follow(start: VersionAt): Promise<Route> {
    const route: Route = { stays: [] };
    const passed = new Set<string>();
    for (let known = start; !passed.has(`${known.versionId} ${known.key}`); ) {
      passed.add(`${known.versionId} ${known.key}`);
      const all = (await this.listVersions(known.key)).toReversed();
      // A version that is gone is older than all that are left.
      const versions = all.slice(
        Math.max(
          0,
          all.findIndex(({ versionId }) => versionId === known.versionId),
        ),
      );
      const departure = await this.findDeparture({ ...known, versions });
      route.stays.push({ key: known.key, versionId: known.versionId, versions: versions.slice(0, departure?.length) });
      if (!departure) break;
      const { to, toVersion } = departure.move;
      route.isReplaced ||= departure.isReplaced;
      if (to === undefined) return { ...route, isOutOfReach: true };
      known = { key: to, versionId: toVersion };
    }
    return route;
  }

  /** The move that took this version away from its name, if one did. `next` is the version that came after it. */
  async findMoveOf(version: VersionAt, next: VersionInfo | undefined): Promise<SeenMove | undefined> {
    const move =
      next && (await this.moves.listLeaving(version.key)).findLast((it) => it.fromVersion === version.versionId);
    if (!move || next.deleted) return move;
    // An undo may put another file in its place with no delete. If the same file goes on there, the move came to nothing.
    const head = await this.readHead({ key: version.key, versionId: next.versionId });
    return head && isAnotherFile(head, withId(move.file)) ? move : undefined;
  }

  /** The first move of the stay's file, and how many of the stay's versions come before it. */
  private async findDeparture(stay: Stay): Promise<{ move: SeenMove; length: number; isReplaced?: true } | undefined> {
    const { key, versionId, versions } = stay;
    const leaving = new Set((await this.moves.listLeaving(key)).map((move) => move.fromVersion));
    if (leaving.has(versionId) && versions[0]?.versionId !== versionId) {
      const move = await this.findMoveOf(stay, versions[0]);
      if (move) return { move, length: 0 };
    }
    const firstDelete = versions.findIndex(({ deleted }) => deleted);
    let replacement: { move: SeenMove; length: number; isReplaced: true } | undefined;
    for (const [at, version] of versions.entries()) {
      const move = leaving.has(version.versionId) && (await this.findMoveOf({ ...version, key }, versions[at + 1]));
      if (!move) continue;
      const known = version.versionId === versionId ? undefined : await this.readHead(stay);
      const isUnbroken = firstDelete < 0 || at < firstDelete;
      // A file with no id is known by its path.
      const isSameFile = known && move.file !== undefined ? continues(withId(move.file), known) : isUnbroken;
      if (isSameFile) return { move, length: at + 1 };
      if (at + 1 === firstDelete) replacement = { move, length: at + 1, isReplaced: true };
    }
    return versions.at(-1)?.deleted ? replacement : undefined;
  }
}
