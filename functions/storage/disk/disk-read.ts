import { type BigIntStats, constants } from 'node:fs';
import { open } from 'node:fs/promises';
import { checkSize, type GetOptions } from '../object-store.js';
import { ifAbsent } from './disk-io.js';

/** A file's bytes and its state from one descriptor, so that they belong together. Only plain files are read. */
export async function readPlainFile(
  path: string,
  { range, maxBytes }: GetOptions,
): Promise<{ stats: BigIntStats; body: Uint8Array } | undefined> {
  // Without O_NONBLOCK, opening a named pipe would wait for a writer.
  const handle = await open(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK).catch(ifAbsent);
  if (!handle) return undefined;
  try {
    const stats = await handle.stat({ bigint: true });
    if (!stats.isFile()) return undefined;
    const start = range?.start ?? 0;
    const length = Math.max(0, Math.min(Number(stats.size), range?.end ?? Number.POSITIVE_INFINITY) - start);
    checkSize(length, maxBytes);
    const body = Buffer.alloc(length);
    let filled = 0;
    while (filled < length) {
      const { bytesRead } = await handle.read(body, filled, length - filled, start + filled);
      if (bytesRead === 0) break;
      filled += bytesRead;
    }
    return { stats, body: body.subarray(0, filled) };
  } finally {
    await handle.close();
  }
}

const COMPARED_BYTES = 1024 * 1024;

/** Compares two files of one size, piece by piece. False if either is missing. */
export async function haveSameBytes(first: string, second: string): Promise<boolean> {
  for (let start = 0; ; start += COMPARED_BYTES) {
    const range = { start, end: start + COMPARED_BYTES };
    const [one, other] = await Promise.all([first, second].map((path) => readPlainFile(path, { range })));
    if (!one || !other || Buffer.compare(one.body, other.body) !== 0) return false;
    if (one.body.length < COMPARED_BYTES) return true;
  }
}
