import type { GetOptions, StoredObject } from '../object-store.js';
import { attributesOf, type DiskEntry } from './disk-entry.js';
import { readPlainFile } from './disk-read.js';

/** Reads a key's plain file or, for another version than the file's, the copy in its history. */
export async function getObject(entry: DiskEntry, options: GetOptions): Promise<StoredObject | null> {
  if (options.versionId === undefined && !entry.isDirectory) {
    const file = await readPlainFile(entry.path, options);
    if (!file) return null;
    const head = options.forCache ? { ...entry.info(file.stats), metadata: {} } : await entry.headOf(file.stats);
    return { ...head, body: file.body };
  }
  const stats = await entry.stats();
  const head = stats && (await entry.headOf(stats));
  if (!head || head.versionId !== options.versionId) return getOldVersion(entry, options);
  if (entry.isDirectory) return { ...head, body: new Uint8Array() };
  const file = await readPlainFile(entry.path, options);
  return file && entry.info(file.stats).etag === head.etag
    ? { ...head, body: file.body }
    : getOldVersion(entry, options);
}

async function getOldVersion({ key, history }: DiskEntry, options: GetOptions): Promise<StoredObject | null> {
  const version = await history.read(options.versionId);
  const file = version && (await readPlainFile(history.contentPath(version.versionId), options));
  if (!version || !file) return null;
  const { versionId, etag, size, metadata } = version;
  const modifiedAt = new Date(version.modifiedAt);
  return { key, versionId, etag, size, metadata, modifiedAt, attributes: attributesOf(file.stats), body: file.body };
}
