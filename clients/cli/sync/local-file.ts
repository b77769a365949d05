import { createHash } from 'node:crypto';
import { closeSync, constants, createReadStream, fstatSync, openSync, readFileSync, type Stats } from 'node:fs';
import { isExecutableMode } from '../../../common/file-mode.js';
import { beingWrittenError, openBlob } from '../local-content.js';
import { isLarge } from './batch.js';

/** Windows has no such bit, so there it is neither sent nor applied. */
export const hasExecutableBit = (): boolean => process.platform !== 'win32';

/** Some disks keep times to two seconds. A later change within that span would leave them as they are. */
const COARSEST_TIME_MS = 2000;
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
  /** The state of a large file that has been at rest. While it stays the same, the file need not be hashed again. */
  state?: string;
}

export async function readLocalFile(file: string): Promise<LocalFile> {
  const { stats, bytes } = readIfSmall(file);
  const executable = isExecutableMode(stats.mode);
  if (bytes) return { content: bytes, size: bytes.length, sha256: hashBytes(bytes), executable };
  const state = stats.ctimeMs < Date.now() - COARSEST_TIME_MS ? describeState(stats) : undefined;
  // Opened first: should the file change after this, sending fails, so the hash is always that of what was sent.
  const content = await openBlob(file);
  const sha256 = await hashChunks(createReadStream(file, { highWaterMark: CHUNK_BYTES }));
  return { content, size: content.size, sha256, executable, state };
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
