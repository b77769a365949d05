import { mkdir, readdir, rename, rm, stat, utimes } from 'node:fs/promises';
import { join } from 'node:path';
import { randomId } from '../../../common/ids.js';
import { DAY_MS } from '../../core/clock.js';
import { flush, ifAbsent, type NewFileOptions, setPermissions, writeDurably } from './disk-io.js';
import { PRIVATE_FOLDER } from './disk-layout.js';

/** Puts content in a new file at `path`, and flushes it. */
export type Fill = (path: string, options: NewFileOptions & { modifiedAt: number }) => Promise<void>;

const spoolOf = (root: string): string => join(root, PRIVATE_FOLDER, 'uploads');

/** Takes in all the bytes first, so that a slow sender holds no lock. `use` then moves them into place. */
export async function withSpooled<T>(root: string, bytes: AsyncIterable<Uint8Array>, use: (fill: Fill) => Promise<T>) {
  const spooled = join(spoolOf(root), `${randomId()}.tmp`);
  await mkdir(spoolOf(root), { recursive: true });
  try {
    await writeDurably(spooled, bytes);
    return await use(async (path, { modifiedAt, ...permissions }) => {
      await rename(spooled, path);
      await utimes(path, new Date(), (modifiedAt + 0.5) / 1e6);
      await setPermissions(path, permissions);
      await flush(path);
    });
  } finally {
    await rm(spooled, { force: true });
  }
}

/** Removes what a process that died in the middle of an upload left behind. */
export async function pruneSpool(root: string): Promise<void> {
  for (const name of (await readdir(spoolOf(root)).catch(ifAbsent)) ?? []) {
    const path = join(spoolOf(root), name);
    const stats = await stat(path).catch(ifAbsent);
    if (stats && stats.mtimeMs < Date.now() - DAY_MS) await rm(path, { force: true });
  }
}
