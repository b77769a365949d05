import { isUtf8 } from 'node:buffer';
import { createHash } from 'node:crypto';
import pMap from 'p-map';
import { AfsError, ignoring } from '../../../common/errors.js';
import { isWithin } from '../../../common/paths.js';
import { quote } from '../../../common/quote.js';
import type { Client } from '../client.js';
import { fetchFile } from './store-access.js';

export const BOM = Buffer.from('\ufeff');

/** What the caller last saw of a file. */
export interface LastRead {
  /** Absent after a move, which may give the file another ETag. */
  etag?: string;
  /** Absent after an append, since the service chooses the bytes that are added. */
  hash?: string;
  hasBom: boolean;
  /** False if text made from the file cannot stand for its bytes: a document, a binary file, or another encoding. */
  isPlainText: boolean;
}

export const startsWithBom = (bytes: Uint8Array): boolean => BOM.equals(bytes.subarray(0, BOM.length));

export const hashOf = (bytes: Uint8Array): string => createHash('sha256').update(bytes).digest('hex');

const keyOf = (path: string): string => path.normalize('NFC');

const isAtOrIn = (key: string, path: string): boolean => path === '' || isWithin(key, keyOf(path));

/** Remembers what a caller has read, and where it found no file. */
export class SeenFiles {
  private readonly reads = new Map<string, LastRead>();
  private readonly missing = new Set<string>();

  constructor(private readonly client: Client) {}

  lastRead(path: string): LastRead | undefined {
    return this.reads.get(keyOf(path));
  }

  isMissing(path: string): boolean {
    return this.missing.has(keyOf(path));
  }

  /** The paths at or in `path` that were read, or found missing. */
  listWithin(path: string): string[] {
    return [...this.reads.keys(), ...this.missing].filter((key) => isAtOrIn(key, path));
  }

  noteRead(path: string, bytes: Uint8Array, known: Partial<LastRead>): void {
    this.missing.delete(keyOf(path));
    const found = { hash: hashOf(bytes), hasBom: startsWithBom(bytes), isPlainText: isUtf8(bytes) };
    this.reads.set(keyOf(path), { ...found, ...known });
  }

  noteMissing(path: string): void {
    this.reads.delete(keyOf(path));
    this.missing.add(keyOf(path));
  }

  forgetFile(path: string): void {
    this.reads.delete(keyOf(path));
    this.missing.delete(keyOf(path));
  }

  forgetTree(path: string): void {
    for (const key of this.listWithin(path)) this.forgetFile(key);
  }

  /** The ETag of the state that was read. For a moved file, it gives nothing unless the file still has those bytes. */
  async findEtag(path: string, read: LastRead): Promise<string | undefined> {
    const { etag, hash } = read;
    if (etag !== undefined) return etag;
    const file = await fetchFile(this.client, path).catch(ignoring('not_found'));
    if (!file || hashOf(file.bytes) !== hash) return undefined;
    read.etag ??= file.etag;
    return file.etag;
  }

  /** Runs a move, and takes what was read along to the new names, so that a move hides nobody's change. */
  async followMove(from: string, to: string, move: () => Promise<unknown>): Promise<void> {
    const moving = [...this.reads].filter(([key]) => isAtOrIn(key, from));
    const learnHash = async ([key, read]: [string, LastRead]) => {
      const file = read.hash === undefined && (await fetchFile(this.client, key).catch(ignoring('not_found')));
      if (file && file.etag === read.etag) read.hash = hashOf(file.bytes);
    };
    await pMap(moving, learnHash, { concurrency: 8 });
    await move();
    this.forgetTree(from);
    for (const [key, read] of moving) {
      const moved = keyOf(to) + key.slice(keyOf(from).length);
      this.missing.delete(moved);
      this.reads.set(moved, { ...read, etag: undefined });
    }
  }

  /** A deleted file cannot be read again, so the caller is told once, and may then make it anew. */
  async explainChange(path: string): Promise<AfsError> {
    const isDeleted = !(await this.client.files.stat(path));
    if (isDeleted) this.noteMissing(path);
    const advice = isDeleted
      ? 'has been deleted since it was read, so nothing was written. To make it anew, write it again'
      : 'has changed since it was read, so it was left alone. Read it again';
    return new AfsError('precondition_failed', `The file ${quote(path)} ${advice}.`);
  }
}
