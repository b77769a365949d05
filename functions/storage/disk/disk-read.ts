import { type BigIntStats, constants } from 'node:fs';
import { open } from 'node:fs/promises';
import { setTimeout } from 'node:timers/promises';
import { checkSize, type GetOptions } from '../object-store.js';
import { ifAbsent } from './disk-io.js';

/** File times advance in ticks: of 1 to 16 ms on most systems, and of up to 2 s where they are whole seconds. */
const TICK_MS = { fine: 20, coarse: 2020 };
/** A time that lies further ahead than this is not the work of a file server whose clock is a little fast. */
const MOST_SKEW_MS = 60_000;

/**
 * A second change within the tick of the first leaves the file's times as they are, and so perhaps its ETag (git calls
 * such a file "racily clean"). Bytes that are read once the tick is over have every change that the ETag can hide.
 */
function measureRestOfTick({ ctimeNs, mtimeNs }: BigIntStats, now: number): number {
  // Where a disk keeps no change time, that field may hold the time of the file's birth.
  const isCoarse = ctimeNs % 1_000_000_000n === 0n && mtimeNs % 1_000_000_000n === 0n;
  const tick = isCoarse ? TICK_MS.coarse : TICK_MS.fine;
  const leads = [ctimeNs, mtimeNs].map((time) => Number(time / 1_000_000n) - now).filter((ms) => ms <= MOST_SKEW_MS);
  return Math.min(tick, Math.max(...leads) + tick);
}

/** A file's bytes and its state from one descriptor, so that they belong together. Only plain files are read. */
export async function readPlainFile(
  path: string,
  { range, maxBytes, forCache }: GetOptions,
): Promise<{ stats: BigIntStats; body: Uint8Array } | undefined> {
  // Without O_NONBLOCK, opening a named pipe would wait for a writer.
  const handle = await open(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK).catch(ifAbsent);
  if (!handle) return undefined;
  try {
    const stats = await handle.stat({ bigint: true });
    if (!stats.isFile()) return undefined;
    const waitMs = forCache ? measureRestOfTick(stats, Date.now()) : 0;
    // If the file changes during the wait, its new bytes go with the old state, whose ETag no listing will show again.
    const { size } = waitMs > 0 ? await setTimeout(waitMs).then(() => handle.stat()) : stats;
    const start = range?.start ?? 0;
    const length = Math.max(0, Math.min(Number(size), range?.end ?? Number.POSITIVE_INFINITY) - start);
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
