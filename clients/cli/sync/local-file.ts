import { createHash } from 'node:crypto';
import { closeSync, constants, createReadStream, fstatSync, openSync, readFileSync, type Stats } from 'node:fs';
import { isExecutableMode } from '../../../common/file-mode.js';
import { beingWrittenError, openBlob } from '../local-content.js';
import { isLarge } from './batch.js';

/** Windows has no such bit, so there it is neither sent nor applied. */
export const hasExecutableBit = (): boolean => process.platform !== 'win32';

const CHUNK_BYTES = 1024 * 1024;

export const hashBytes = (bytes: Uint8Array): string => createHash('sha256').update(bytes).digest('hex');

export async function hashChunks(chunks: AsyncIterable<Uint8Array>): Promise<string> {
  const hash = createHash('sha256');
  for await (const chunk of chunks) hash.update(chunk);
  return hash.digest('hex');
}

/** It changes with a file's bytes and mode. A program can set the modification time back, but not the change time. */
export const describeState = (stats?: Stats): string =>
  `${stats?.ino} ${stats?.size} ${stats?.mtimeMs} ${stats?.ctimeMs}`;

export interface LocalFile {
  /** Those that were hashed. Sending a large file's fails if it has changed since. */
  content: Uint8Array | Blob;
  size: number;
  sha256: string;
  executable: boolean;
}

/** It always hashes the file. A write through a memory map, as databases make, may change none of its times. */
export async function readLocalFile(file: string): Promise<LocalFile> {
  const { stats, bytes } = readIfSmall(file);
  const executable = isExecutableMode(stats.mode);
  if (bytes) return { content: bytes, size: bytes.length, sha256: hashBytes(bytes), executable };
  // Opened first: should the file change after this, sending fails, so the hash is always that of what was sent.
  const content = await openBlob(file);
  const sha256 = await hashChunks(createReadStream(file, { highWaterMark: CHUNK_BYTES }));
  return { content, size: content.size, sha256, executable };
}

/** It blocks, since a trip through the thread pool costs several times what the read of a small file does. */
function readIfSmall(file: string): { stats: Stats; bytes?: Uint8Array } {
  const descriptor = openSync(file, constants.O_RDONLY | constants.O_NOFOLLOW);
  try {
    const stats = fstatSync(descriptor);
    if (isLarge(stats)) return { stats };
    const bytes = readFileSync(descriptor);
    if (describeState(fstatSync(descriptor)) !== describeState(stats)) throw beingWrittenError(file);
    return { stats, bytes };
  } finally {
    closeSync(descriptor);
  }
}
