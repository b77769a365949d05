// What every adapter needs of the service: paths, lookups, text and tools.

import { isUtf8 } from 'node:buffer';
import { posix } from 'node:path';
import { collect } from '../../../common/collect.js';
import type { FileEntry, TreeAnswer } from '../../../common/contract/files.js';
import { AfsError, ignoring, isAfsError } from '../../../common/errors.js';
import {
  isMailKind,
  isOfficeKind,
  isOtherDocumentKind,
  isStoredAsText,
  kindByName,
} from '../../../common/file-kinds.js';
import { baseName, normalizeDirectory, parentOf } from '../../../common/paths.js';
import { quote } from '../../../common/quote.js';
import type { Client } from '../client.js';

export interface AdapterOptions {
  /** The change set that every write joins, so that one undo takes back the whole run. Default: the client's. */
  changeSet?: string;
}

export const clientFor = (client: Client, { changeSet }: AdapterOptions): Client =>
  changeSet === undefined ? client : client.with({ changeSet });

/** The store's path for a framework's, where `/`, `.` and `` all name the root. One that climbs out of it is refused. */
export function toStorePath(path: string): string {
  const relative = posix.normalize(path.replace(/^\/+/, ''));
  // The check gives the composed form, but a name that was listed in another form is found soonest as it stands.
  return normalizeDirectory(relative) && relative.replace(/\/$/, '');
}

/** The file or directory at a path. One that the key may not see counts as missing, as it does in a listing. */
export async function entryAt(client: Client, path: string): Promise<FileEntry | undefined> {
  if (path === '') return { path, type: 'directory', size: 0 };
  const file = await client.files.stat(path).catch(ignoring('forbidden'));
  if (file) return { path, type: 'file', size: file.size, etag: file.etag, modifiedAt: file.modifiedAt.toISOString() };
  return (await isDirectory(client, path)) ? { path, type: 'directory', size: 0 } : undefined;
}

/** It asks the parent, since an empty directory and a missing one have the same listing. */
async function isDirectory(client: Client, path: string): Promise<boolean> {
  if (path === '') return true;
  const name = baseName(path).normalize('NFC');
  const glob = name.replace(/[^\p{L}\p{N}._-]+/gu, '*');
  for await (const entry of client.files.list({ directory: parentOf(path), glob }))
    if (baseName(entry.path).normalize('NFC') === name) return entry.type === 'directory';
  return false;
}

export async function fetchFile(client: Client, path: string): Promise<{ bytes: Buffer; etag: string }> {
  const { bytes, etag } = await client.files.read(path);
  return { bytes: Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length), etag };
}

export const listEntries = (client: Client, directory: string, recursive = false): Promise<FileEntry[]> =>
  collect(client.files.list({ directory, recursive }));

/** Whether a name is that of a document which has text, but is not stored as text. Archives stay plain bytes. */
export function isBinaryDocumentName(path: string): boolean {
  const kind = kindByName(path);
  if (isStoredAsText(kind)) return false;
  return kind === 'pdf' || isOfficeKind(kind) || isOtherDocumentKind(kind) || isMailKind(kind);
}

/** The source of a file that is text, as e-mail and RTF are, or nothing. It is what a framework edits and writes back. */
export const readSource = (client: Client, path: string): Promise<string | undefined> =>
  client.files.text(path, { documents: false }).catch(ignoring('unsupported_encoding', 'too_large'));

/**
 * The text of a document, or of a file in UTF-16 or the tenant's fallback encoding, as the service reads it. It gives
 * nothing for other bytes, which the frameworks all read as UTF-8.
 */
export async function convertedText(client: Client, path: string, bytes: Uint8Array): Promise<string | undefined> {
  // Word opens RTF that is named .doc, and programs save it so.
  const isRtf = Buffer.from(bytes.subarray(0, 5)).toString() === '{\\rtf';
  if (isBinaryDocumentName(path) && !isRtf) return client.files.text(path);
  if (isUtf8(bytes)) return undefined;
  const source = bytes.includes(0) ? undefined : await readSource(client, path);
  return source ?? client.files.text(path).catch(ignoring('unsupported_encoding', 'too_large'));
}

/** Runs one of the service's tools, and throws if it failed. */
export async function runTool<Result = { count?: number }>(
  client: Client,
  name: string,
  args: object,
): Promise<Result> {
  const { result, error } = await client.tools.call(name, args);
  if (error) throw new AfsError(error.code, error.message);
  return Object(result);
}

/** Throws if a move, copy or delete left files alone, since no framework has a way to report part of a success. */
export function requireWhole({ skipped = [] }: TreeAnswer): void {
  if (skipped.length === 0) return;
  const names = quote(skipped.join(', '));
  throw new AfsError('conflict', `Others changed these files meanwhile, so they were left alone: ${names}.`);
}

/** Deletes a file, or a directory with all that it holds. The root is emptied. */
export async function deleteAll(client: Client, { path, type }: FileEntry): Promise<void> {
  if (type === 'file') return client.files.delete(path);
  if (path !== '') return requireWhole(await client.files.deleteTree(path));
  for (const entry of await listEntries(client, path)) await deleteAll(client, entry);
}

/** Whether a call for a file failed only because its path names a directory. */
export async function failedAsDirectory(client: Client, path: string, error: unknown): Promise<boolean> {
  if (path === '') return isAfsError(error, 'invalid_path');
  return isAfsError(error, 'not_found', 'conflict') && isDirectory(client, path);
}
