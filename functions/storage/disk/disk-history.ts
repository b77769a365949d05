import { constants } from 'node:fs';
import { appendFile, copyFile, readdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { collect } from '../../../common/collect.js';
import { randomId } from '../../../common/ids.js';
import { createYielder } from '../../core/yielder.js';
import type { VersionInfo } from '../object-store.js';
import { RecordKind } from '../records.js';
import { isPruned, type VersionCap } from '../retention.js';
import { flush, ifAbsent, makeFolder, readBlocking, replaceWith, writeDurably } from './disk-io.js';
import { removeEmptyFoldersAbove } from './disk-layout.js';

export interface DiskVersion {
  key: string;
  versionId: string;
  /** The next older version. */
  previous?: string;
  /** Which state of the plain file this is. Absent in a delete marker. */
  stamp?: string;
  etag: string;
  size: number;
  modifiedAt: number;
  metadata: Record<string, string>;
  /** The last ETag under which the plain file was known to hold these bytes. */
  seenAs?: string;
}

/** In format 2, the line of JSON is followed by a line for each ETag that was noted. */
const records = new RecordKind<DiskVersion>('disk version', 2, undefined, { 1: (record) => record });
const VERSION_ID = /^[0-9a-z]{1,40}$/;

/** Records are read by blocking calls, and one request may read thousands. */
const letOthersRun = createYielder();

export const toVersionInfo = ({ versionId, stamp, size, etag, modifiedAt }: DiskVersion): VersionInfo => ({
  versionId,
  deleted: !stamp,
  size,
  etag,
  modifiedAt: new Date(modifiedAt),
});

/**
 * One key's versions: a folder with a record and a copy of the bytes for each, linked from `newest` backwards.
 * The plain file is the truth. Whatever changed it last, us or an editor, `reconcile` brings the history in line.
 * Callers hold the key's lock for everything that writes.
 */
export class DiskHistory {
  constructor(readonly folder: string) {}

  contentPath(versionId: string): string {
    return join(this.folder, `${versionId}.bin`);
  }

  async read(versionId: string | undefined): Promise<DiskVersion | undefined> {
    if (versionId === undefined || !VERSION_ID.test(versionId)) return undefined;
    await letOthersRun();
    const body = readBlocking(join(this.folder, `${versionId}.json`));
    if (!body) return undefined;
    const [record = '', ...etags] = body.toString().split('\n');
    const [version, seenAs] = [records.decode(Buffer.from(record)), etags.at(-1)];
    return { ...version, etag: seenAs ?? version.etag, seenAs };
  }

  /** Needs no lock and no flush: a note that is lost or torn only costs a comparison. It never makes a record anew. */
  async noteEtag(version: DiskVersion, etag: string): Promise<DiskVersion> {
    const flag = constants.O_WRONLY | constants.O_APPEND;
    await appendFile(join(this.folder, `${version.versionId}.json`), `\n${etag}`, { flag }).catch(() => undefined);
    return { ...version, etag, seenAs: etag };
  }

  async newest(): Promise<DiskVersion | undefined> {
    return this.read(readBlocking(join(this.folder, 'newest'))?.toString());
  }

  async *from(first: DiskVersion | undefined): AsyncGenerator<DiskVersion> {
    const seen = new Set<string>();
    for (let version = first; version && !seen.has(version.versionId); version = await this.read(version.previous)) {
      seen.add(version.versionId);
      yield version;
    }
  }

  /** Stores a version, with a copy of the file at `source` if given. It joins the history with `advance`. */
  async prepare(version: DiskVersion, source?: string): Promise<void> {
    await makeFolder(this.folder);
    await Promise.all([
      source && replaceWith(this.contentPath(version.versionId), (to) => copyDurably(source, to)),
      replaceWith(join(this.folder, `${version.versionId}.json`), (to) =>
        writeDurably(to, records.encode(version).body),
      ),
    ]);
    if (source) await flush(this.folder);
  }

  /** Needs no flush: `reconcile` finds a prepared version again by the plain file's stamp. */
  async advance(versionId: string): Promise<void> {
    await replaceWith(join(this.folder, 'newest'), (scratch) => writeFile(scratch, versionId));
  }

  async discard(versionId: string): Promise<void> {
    await Promise.all(['bin', 'json'].map((end) => rm(join(this.folder, `${versionId}.${end}`), { force: true })));
  }

  /** Replaces the record of a version that is in the history. */
  async rewrite({ seenAs, ...version }: DiskVersion): Promise<void> {
    await this.prepare(version);
    if (seenAs !== undefined) await this.noteEtag(version, seenAs);
    await flush(this.folder);
  }

  /**
   * Removes the listed versions, except `newest`, and gives the version that then comes before it. The bytes go first,
   * then the links are led past the records, and then those go. So a crash leaves every other version in the history,
   * and no bytes outside it.
   */
  async removeOlder(newest: DiskVersion, versionIds: string[]): Promise<DiskVersion | undefined> {
    const doomed = new Set(versionIds.filter((id) => id !== newest.versionId && VERSION_ID.test(id)));
    const all = await collect(this.from(newest));
    const kept = all.filter(({ versionId }) => !doomed.has(versionId));
    for (const versionId of doomed) await rm(this.contentPath(versionId), { force: true });
    const relinked = kept.map((version, at) => ({ ...version, previous: kept[at + 1]?.versionId }));
    for (const [at, version] of relinked.entries()) {
      if (doomed.has(kept[at]?.previous ?? '')) await this.rewrite(version);
    }
    for (const versionId of doomed) await this.discard(versionId);
    return relinked[1];
  }

  async addMarker(key: string, previous: DiskVersion, modifiedAt: number): Promise<DiskVersion> {
    const marker = { key, versionId: randomId(20), previous: previous.versionId, etag: '', size: 0, modifiedAt };
    await this.prepare({ ...marker, metadata: {} });
    await this.advance(marker.versionId);
    return { ...marker, metadata: {} };
  }

  /** Removes the versions replaced before `before`, those over the cap, and whatever a dead process left behind. */
  async prune(before: Date, cap?: VersionCap): Promise<void> {
    const kept: DiskVersion[] = [];
    for await (const version of this.from(await this.newest())) {
      kept.push(version);
      // This version replaced the next one.
      if (isPruned(version.modifiedAt, kept.length - 1, before, cap)) break;
    }
    if (!kept.some((version) => version.stamp)) return this.erase();
    const names = new Set(kept.flatMap(({ versionId }) => [`${versionId}.json`, `${versionId}.bin`])).add('newest');
    for (const name of await readdir(this.folder)) {
      if (!names.has(name)) await rm(join(this.folder, name), { force: true });
    }
  }

  /** The key that this folder belongs to, even if its only version never joined the history. */
  async key(): Promise<string | undefined> {
    const name = (await readdir(this.folder).catch(ifAbsent))?.find((found) => found.endsWith('.json'));
    return (await this.read(name?.slice(0, -'.json'.length)))?.key;
  }

  async erase(): Promise<void> {
    await rm(this.folder, { recursive: true, force: true });
    await removeEmptyFoldersAbove(this.folder);
  }
}

export async function copyDurably(from: string, to: string): Promise<void> {
  await copyFile(from, to, constants.COPYFILE_FICLONE);
  await flush(to);
}
