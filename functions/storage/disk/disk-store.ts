import { rm } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import { type CallOptions, checkDeadline, untilAborted } from '../../../common/deadline.js';
import { ignoring } from '../../../common/errors.js';
import { systemClock } from '../../core/clock.js';
import { isStreamed } from '../bodies.js';
import { deleteEach } from '../delete-each.js';
import {
  type Body,
  checkMode,
  type DeleteOptions,
  type DeleteResult,
  type Deletion,
  type GetOptions,
  type HeadOptions,
  type KeyVersionsPage,
  type ListOptions,
  type ListPage,
  MAX_COUNTED_VERSIONS,
  MAX_PAGE,
  type ObjectHead,
  type ObjectStore,
  type OldVersions,
  type PurgeAllOptions,
  type PurgeOptions,
  type PutMode,
  type PutOptions,
  type ScanOptions,
  type StoredObject,
  type VersionInfo,
  type VersionsOptions,
  type VersionsPage,
  type Written,
} from '../object-store.js';
import type { LocalStoreOptions, Prunable, VersionCap } from '../retention.js';
import { DiskEntry } from './disk-entry.js';
import { getObject } from './disk-get.js';
import { DiskHistory, toVersionInfo } from './disk-history.js';
import { diskError, writeDurably } from './disk-io.js';
import { historyFolder, historyName, listHistoryFolders, lockName, PRIVATE_FOLDER } from './disk-layout.js';
import { withLock } from './disk-lock.js';
import { scanPage } from './disk-scan.js';
import { type Fill, pruneSpool, withSpooled } from './disk-spool.js';
import { type DiskTree, removeFilesUnder, resolveKey } from './disk-tree.js';
import { upgradeFolder } from './disk-upgrade.js';
import { listPage } from './disk-walk.js';

/** Each object is a plain file under `root`. Any number of processes may share the folder. */
export class DiskObjectStore implements ObjectStore, Prunable {
  readonly root: string;
  readonly location: string;
  readonly keepsPacks = true;
  readonly isRemote = false;
  private opening?: Promise<DiskTree>;
  private tree?: DiskTree;

  constructor(
    root: string,
    private readonly options: LocalStoreOptions = {},
  ) {
    this.root = resolve(root);
    this.location = `file://${this.root}/`;
  }

  get(key: string, options: GetOptions = {}): Promise<StoredObject | null> {
    return this.reading(key, options, (entry) => getObject(entry, options));
  }

  async head(key: string, options: HeadOptions = {}): Promise<ObjectHead | null> {
    if (options.versionId !== undefined) {
      const object = await this.get(key, { ...options, range: { start: 0, end: 0 } });
      if (!object) return null;
      const { body: _, ...head } = object;
      return head;
    }
    return this.reading(key, options, async (entry) => {
      const stats = await entry.stats();
      return stats ? entry.headOf(stats) : null;
    });
  }

  put(key: string, body: Body, mode: PutMode, options: PutOptions = {}): Promise<Written> {
    const write = (fill: Fill) => this.write(key, fill, mode, options);
    if (isStreamed(body)) return withSpooled(this.root, body.chunks(), write).catch(rethrow);
    return write((path, file) => writeDurably(path, body, file));
  }

  async delete(key: string, options: DeleteOptions = {}): Promise<{ versionId?: string }> {
    const result = await this.locked(key, options, async (entry) => {
      const old = await entry.stats();
      const { ifMatch } = options;
      if (ifMatch !== undefined) checkMode({ kind: 'update', etag: ifMatch }, old && entry.info(old).etag);
      if (!entry.isDirectory) return old ? entry.remove(old) : {};
      await Promise.all([entry.history.erase(), entry.removeDirectory()]);
      return {};
    });
    await this.removeEmptyParents(key);
    return result;
  }

  deleteMany(deletions: Deletion[], options?: CallOptions): Promise<DeleteResult[]> {
    return deleteEach(this, deletions, options);
  }

  async takeBackStrayDelete(): Promise<boolean> {
    return false;
  }

  findCopyAddress(): undefined {
    return undefined;
  }

  async list(options: ListOptions): Promise<ListPage> {
    return listPage(await this.open(options), options).catch(rethrow);
  }

  async listVersions(options: ScanOptions): Promise<KeyVersionsPage> {
    const tree = await this.open(options);
    const readVersions = async (key: string, isListedFile: boolean): Promise<VersionInfo[]> => {
      // No link leads to a file that a listing has found. A deleted file's path may pass through one by now.
      const path = isListedFile ? join(this.root, key) : await resolveKey(this.root, key).catch(ignoring('forbidden'));
      if (path === undefined) return [];
      const known = await this.entryAt(tree, key, path).listKnownVersions();
      return known ?? (await this.versions(key, { limit: Number.POSITIVE_INFINITY, signal: options.signal })).versions;
    };
    return scanPage(this.root, options, readVersions).catch(rethrow);
  }

  async keepsVersions(): Promise<boolean> {
    return true;
  }

  versions(key: string, { after, limit = MAX_PAGE, signal }: VersionsOptions = {}): Promise<VersionsPage> {
    return this.locked(key, { signal }, async (entry) => {
      if (entry.isDirectory) return { versions: [] };
      const { history } = entry;
      const newest = await entry.reconcile(await entry.stats());
      const first = after === undefined ? newest : await history.read((await history.read(after))?.previous);
      const versions: VersionInfo[] = [];
      for await (const version of history.from(first)) {
        if (versions.length === limit) return { versions, next: versions.at(-1)?.versionId };
        versions.push(toVersionInfo(version));
      }
      return { versions };
    });
  }

  async oldVersions(prefix: string, options: CallOptions = {}): Promise<OldVersions> {
    const old = { count: 0, bytes: 0, complete: false };
    let seen = 0;
    try {
      for await (const { history } of this.histories(prefix, options)) {
        const newest = await history.newest();
        for await (const version of history.from(newest)) {
          if (!version.key.startsWith(prefix)) break;
          if (++seen > MAX_COUNTED_VERSIONS) return old;
          if (version === newest || !version.stamp) continue;
          old.count++;
          old.bytes += version.size;
        }
      }
    } catch (error) {
      rethrow(error);
    }
    return { ...old, complete: true };
  }

  async purge(key: string, { versionIds, signal }: PurgeOptions = {}): Promise<void> {
    await this.locked(key, { signal }, async (entry) => {
      const newest = versionIds && (await entry.reconcile(await entry.stats()));
      if (newest) {
        const heir = await entry.history.removeOlder(newest, versionIds);
        if (!versionIds.includes(newest.versionId)) return;
        if (heir) return entry.revertTo(heir, newest);
      }
      await entry.history.erase();
      if (entry.isDirectory) await entry.removeDirectory();
      else if (await entry.stats()) await rm(entry.path, { force: true });
    });
    await this.removeEmptyParents(key);
  }

  async purgeAll(prefix: string, options: PurgeAllOptions = {}): Promise<void> {
    const spared = new Set(options.spare);
    try {
      for await (const { history, name } of this.histories(prefix, options)) {
        const key = await history.key();
        if (!key?.startsWith(prefix)) continue;
        if (spared.has(key)) await this.locked(key, options, (entry) => entry.removeOldVersions());
        else await this.lock(name, () => history.erase(), options.signal);
      }
      await removeFilesUnder(this.root, prefix, [...spared]);
      await this.removeEmptyParents(`${prefix}-`);
    } catch (error) {
      rethrow(error);
    }
  }

  async prune(before: Date, cap?: VersionCap): Promise<void> {
    await pruneSpool(this.root).catch(rethrow);
    for await (const { history, name } of this.histories('', {})) {
      const key = await history.key();
      await this.lock(name, async () => {
        // A write may have landed just before its process died. Reconciling first keeps its version from being pruned
        // as a leftover.
        const entry = key === undefined ? undefined : await this.entry(key).catch(() => undefined);
        if (entry && !entry.isDirectory) await entry.reconcile(await entry.stats());
        await history.prune(before, cap);
      }).catch(rethrow);
    }
  }

  private write(key: string, fill: Fill, mode: PutMode, options: PutOptions): Promise<Written> {
    return this.locked(key, options, async (entry) => {
      if (entry.isDirectory) return entry.makeDirectory();
      const old = await entry.stats();
      checkMode(mode, old && entry.info(old).etag);
      return entry.write(fill, options, old);
    });
  }

  /** As on S3, a directory goes with its last file, unless it was made on purpose. */
  private async removeEmptyParents(key: string): Promise<void> {
    const segments = key.replace(/\/$/, '').split('/');
    try {
      for (let depth = segments.length - 1; depth > 0; depth--) {
        const parent = await this.entry(`${segments.slice(0, depth).join('/')}/`);
        if ((await parent.history.newest()) || !(await parent.removeDirectory())) return;
      }
    } catch {
      // The delete itself is done, and an empty directory does no harm.
    }
  }

  /** The histories of the keys with a prefix, and perhaps of some others. */
  private async *histories(
    prefix: string,
    options: CallOptions,
  ): AsyncGenerator<{ history: DiskHistory; name: string }> {
    await this.open(options);
    for await (const folder of listHistoryFolders(this.root, prefix, options)) {
      yield { name: basename(folder), history: new DiskHistory(folder) };
    }
  }

  /** The first call upgrades the folder if it has to, and that goes on after a caller has given up. */
  private async open({ signal }: CallOptions = {}): Promise<DiskTree> {
    checkDeadline(signal);
    this.opening ??= upgradeFolder(this.root).then(
      (upgradedAt) => ({ root: this.root, upgradedAt }),
      (error) => {
        this.opening = undefined;
        return rethrow(error);
      },
    );
    this.tree ??= await untilAborted(this.opening, signal);
    return this.tree;
  }

  private async entry(key: string): Promise<DiskEntry> {
    return this.entryAt(await this.open(), key, await resolveKey(this.root, key));
  }

  private entryAt(tree: DiskTree, key: string, path: string): DiskEntry {
    const { versioned = () => true, clock = systemClock } = this.options;
    return new DiskEntry(tree, key, path, new DiskHistory(historyFolder(this.root, key)), versioned(key), clock());
  }

  private async reading<T>(key: string, { signal }: CallOptions, task: (entry: DiskEntry) => Promise<T>): Promise<T> {
    await this.open({ signal });
    return this.entry(key).then(task).catch(rethrow);
  }

  private async locked<T>(key: string, { signal }: CallOptions, task: (entry: DiskEntry) => Promise<T>): Promise<T> {
    await this.open({ signal });
    return this.lock(historyName(key), () => this.entry(key).then(task), signal).catch(rethrow);
  }

  private lock<T>(name: string, task: () => Promise<T>, signal?: AbortSignal): Promise<T> {
    return withLock(join(this.root, PRIVATE_FOLDER, 'locks'), lockName(name), task, signal);
  }
}

function rethrow(error: unknown): never {
  throw diskError(error);
}
