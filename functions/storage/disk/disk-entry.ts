import type { BigIntStats } from 'node:fs';
import { mkdir, rename, rm, rmdir, stat, unlink } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { collect } from '../../../common/collect.js';
import { AfsError } from '../../../common/errors.js';
import { isExecutableMode } from '../../../common/file-mode.js';
import { randomId } from '../../../common/ids.js';
import { executableAttribute, isExecutable } from '../executable.js';
import type { ObjectHead, ObjectInfo, PutOptions, VersionInfo, Written } from '../object-store.js';
import { copyDurably, type DiskHistory, type DiskVersion, toVersionInfo } from './disk-history.js';
import { type Identity, identify, type PlainFile, reconcile, stampOf } from './disk-identity.js';
import { errnoOf, flush, ifAbsent, makeFolder, type Permissions, statBlocking } from './disk-io.js';
import type { Fill } from './disk-spool.js';
import { dateOutsideDelete, describeOutsideWrite } from './disk-times.js';
import { type DiskTree, toObjectInfo } from './disk-tree.js';

const nameClash = (cause?: unknown) =>
  new AfsError('conflict', 'A file and a directory cannot share a name. Choose another path.', { cause });

const END_OF_TIME = new Date(8.64e15);

export const attributesOf = (stats: BigIntStats): Record<string, string> => ({
  mode: String(stats.mode & 0o777n),
  ...executableAttribute(isExecutableMode(Number(stats.mode))),
});

/**
 * A file keeps its permissions unless the attributes name others, and its executable bit unless there are attributes.
 */
function choosePermissions({ attributes }: PutOptions, old: BigIntStats | undefined): Permissions {
  const mode = attributes?.mode ?? (old && attributesOf(old).mode);
  return {
    mode: mode === undefined ? undefined : Number(mode),
    executable: attributes && isExecutable({ attributes }),
  };
}

/** One key on disk: its plain file or directory, and its history. Callers hold its lock for all that writes. */
export class DiskEntry {
  readonly isDirectory: boolean;

  constructor(
    private readonly tree: DiskTree,
    readonly key: string,
    readonly path: string,
    readonly history: DiskHistory,
    private readonly versioned: boolean,
    private readonly now: number,
  ) {
    this.isDirectory = key.endsWith('/');
  }

  async stats(): Promise<BigIntStats | undefined> {
    const stats = statBlocking(this.path);
    return (this.isDirectory ? stats?.isDirectory() : stats?.isFile()) ? stats : undefined;
  }

  info(stats: BigIntStats): ObjectInfo {
    return toObjectInfo(this.tree, this.key, stats);
  }

  async headOf(stats: BigIntStats): Promise<ObjectHead> {
    if (this.isDirectory) return { ...this.info(stats), metadata: {} };
    const { versionId, version, newest } = await this.findVersion(this.plainFile(stats));
    const metadata =
      version?.metadata ?? (this.versioned ? describeOutsideWrite(stats, newest, this.now).metadata : {});
    return { ...this.info(stats), versionId, metadata, attributes: attributesOf(stats) };
  }

  /**
   * All versions, newest first. It takes no lock and copies nothing, so it gives nothing if the history is out of date.
   */
  async listKnownVersions(): Promise<VersionInfo[] | undefined> {
    const stats = await this.stats();
    const newest = await this.history.newest();
    const listAll = async () => (await collect(this.history.from(newest))).map(toVersionInfo);
    if (this.isDirectory) return stats ? listAll() : [];
    if (!stats) return newest?.stamp ? undefined : listAll();
    const { etag, size } = this.info(stats);
    if (newest) return newest.seenAs === etag ? listAll() : undefined;
    const versionId = stampOf(stats);
    // A first write may not have advanced the history yet.
    if (await this.history.read(versionId)) return undefined;
    const modifiedAt = new Date(describeOutsideWrite(stats, undefined, this.now).modifiedAt);
    return [{ versionId, deleted: false, size, etag, modifiedAt }];
  }

  /** The newest version, after the history has taken in whatever other programs did to the file. */
  async reconcile(stats: BigIntStats | undefined): Promise<DiskVersion | undefined> {
    if (this.versioned && stats) return reconcile(this.history, this.key, this.plainFile(stats), this.now);
    const newest = await this.history.newest();
    if (!this.versioned || !newest?.stamp) return newest;
    return this.history.addMarker(this.key, newest, dateOutsideDelete(this.tree.root, newest, this.now));
  }

  /**
   * Removes the newest version, and makes the one before it current. If a crash comes between the plain file's change
   * and the history's, that change passes for another program's, and the same purge then finishes the work.
   */
  async revertTo(heir: DiskVersion, newest: DiskVersion): Promise<void> {
    if (heir.stamp) {
      const scratch = join(this.history.folder, `${randomId(8)}.tmp`);
      await copyDurably(this.history.contentPath(heir.versionId), scratch);
      await this.history.rewrite({ ...heir, stamp: stampOf(await stat(scratch, { bigint: true })) });
      await this.moveIntoPlace(scratch);
    } else if (newest.stamp) await rm(this.path, { force: true });
    await flush(dirname(this.path));
    await this.history.advance(heir.versionId);
    await flush(this.history.folder);
    await this.history.discard(newest.versionId);
  }

  /** The rename is the commit: before it nothing has changed, and after it the file is whole. */
  async write(fill: Fill, options: PutOptions, old: BigIntStats | undefined): Promise<Written> {
    const { metadata = {} } = options;
    const previous = await this.reconcile(old);
    await makeFolder(this.history.folder);
    const scratch = join(this.history.folder, `${randomId(8)}.tmp`);
    let version: DiskVersion | undefined;
    try {
      // File times are coarse, and ETags rest on them, so each write gets a later time than the last.
      const now = this.now * 1000 + Math.floor(Math.random() * 1000);
      const modifiedAt = Math.max(now, old ? Number(old.mtimeNs / 1000n) + 1 : 0);
      await fill(scratch, { modifiedAt, ...choosePermissions(options, old) });
      const stats = await stat(scratch, { bigint: true });
      const stamp = stampOf(stats);
      const { key, etag, size } = this.info(stats);
      const link = this.versioned ? previous?.versionId : undefined;
      version = { key, versionId: stamp, previous: link, stamp, etag, size, modifiedAt: this.now, metadata };
      await this.history.prepare(version, this.versioned ? scratch : undefined);
      await this.moveIntoPlace(scratch);
    } catch (error) {
      await Promise.all([rm(scratch, { force: true }), version && this.history.discard(version.versionId)]);
      throw error;
    }
    // The rename has given the file a new change time, and so its ETag.
    const placed = await this.stats().catch(() => undefined);
    const isOurs = placed !== undefined && stampOf(placed) === version.stamp;
    const etag = isOurs ? this.info(placed).etag : version.etag;
    await this.afterCommit(async () => {
      if (this.versioned && isOurs) await this.history.noteEtag(version, etag);
      await this.history.advance(version.versionId);
      if (!this.versioned && previous) await this.history.discard(previous.versionId);
    });
    return { etag, versionId: version.versionId };
  }

  async remove(old: BigIntStats): Promise<{ versionId?: string }> {
    const previous = await this.reconcile(old);
    await unlink(this.path);
    return this.afterCommit(async () => {
      if (this.versioned && previous) return this.history.addMarker(this.key, previous, this.now);
      await this.history.erase();
      return undefined;
    }).then((marker) => ({ versionId: marker?.versionId }));
  }

  /** Leaves the plain file and its record. What a dead process left in the history goes too. */
  async removeOldVersions(): Promise<void> {
    const stats = await this.stats();
    if (!stats) return this.history.erase();
    await this.reconcile(stats);
    await this.history.prune(END_OF_TIME);
  }

  /** A directory that was asked for has a record, which keeps it from going with its last file. */
  async makeDirectory(): Promise<Written> {
    const record = { key: this.key, versionId: 'kept', stamp: 'kept', etag: 'directory', size: 0, metadata: {} };
    await mkdir(this.path, { recursive: true }).catch((error) => {
      throw ['EEXIST', 'ENOTDIR'].includes(errnoOf(error)) ? nameClash(error) : error;
    });
    await this.history.prepare({ ...record, modifiedAt: this.now });
    await this.history.advance(record.versionId);
    await flush(dirname(this.path));
    return { etag: record.etag };
  }

  /** False if the directory still holds something. */
  async removeDirectory(): Promise<boolean> {
    return rmdir(this.path).then(
      () => true,
      (error) => (['ENOTEMPTY', 'EEXIST'].includes(errnoOf(error)) ? false : (ifAbsent(error) ?? true)),
    );
  }

  private plainFile(stats: BigIntStats): PlainFile {
    const { etag } = this.info(stats);
    const isCurrent = () => this.stats().then((now) => now !== undefined && this.info(now).etag === etag);
    return { path: this.path, stats, etag, isCurrent };
  }

  /** It takes no lock, and most often reads one record. If the history lacks the file, it gives `newest` too. */
  private async findVersion(file: PlainFile): Promise<Identity & { newest?: DiskVersion }> {
    const stamp = stampOf(file.stats);
    const named = await this.history.read(stamp);
    const byStamp = { versionId: stamp, version: named };
    if (!this.versioned || named?.seenAs === file.etag) return byStamp;
    const newest = await this.history.newest();
    const found = await identify(this.history, file, { named, newest });
    // If a write has replaced the file since it was read, the bytes cannot be compared, so its stamp names the version.
    return { ...(found.version || found.versionId === stamp || (await file.isCurrent()) ? found : byStamp), newest };
  }

  private async moveIntoPlace(scratch: string): Promise<void> {
    // A delete next door may remove the emptied parent between the two steps.
    for (let attempt = 1; ; attempt++) {
      try {
        const firstMade = await mkdir(dirname(this.path), { recursive: true });
        for (let made = dirname(this.path); firstMade && made.length >= firstMade.length; made = dirname(made)) {
          await flush(dirname(made));
        }
        return await rename(scratch, this.path);
      } catch (error) {
        if (['EEXIST', 'ENOTDIR', 'EISDIR', 'ENOTEMPTY'].includes(errnoOf(error))) throw nameClash(error);
        if (errnoOf(error) !== 'ENOENT' || attempt === 10) throw error;
      }
    }
  }

  /** The change has been made, so a failure from here on must not read as a refusal. */
  private async afterCommit<T>(bookkeeping: () => Promise<T>): Promise<T | undefined> {
    await flush(dirname(this.path)).catch((cause) => {
      throw new AfsError('outcome_unknown', 'The disk did not confirm the write.', { cause });
    });
    // The next `reconcile` makes up for bookkeeping that failed.
    return bookkeeping().catch(() => undefined);
  }
}
