import { type BigIntStats, lstatSync, readFileSync, statSync } from 'node:fs';
import { chmod, mkdir, open, rename, rm, stat, writeFile } from 'node:fs/promises';
import { AfsError, isAfsError } from '../../../common/errors.js';
import { withExecutableBit } from '../../../common/file-mode.js';
import { randomId } from '../../../common/ids.js';

export const errnoOf = (error: unknown): string => (error as NodeJS.ErrnoException | undefined)?.code ?? '';

/** A handler for `.catch` that turns "there is no such file" into `undefined`. */
export function ifAbsent(error: unknown): undefined {
  if (errnoOf(error) === 'ENOENT' || errnoOf(error) === 'ENOTDIR') return undefined;
  throw error;
}

/*
 * To look at a file or read one of its records takes microseconds, and each trip through the thread pool costs several
 * times that. So these calls block, and a loop of them lets other requests run in between.
 */

export function readBlocking(path: string): Buffer | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false }) && readFileSync(path);
  } catch (error) {
    return ifAbsent(error);
  }
}

export function statBlocking(path: string): BigIntStats | undefined {
  try {
    return lstatSync(path, { bigint: true, throwIfNoEntry: false });
  } catch (error) {
    return ifAbsent(error);
  }
}

/** Node's own messages hold absolute paths, which callers must not see. */
export function diskError(cause: unknown): AfsError {
  if (isAfsError(cause)) return cause;
  const code = errnoOf(cause);
  if (code === 'ENAMETOOLONG') return new AfsError('invalid_path', 'The path is too long for this disk.', { cause });
  const problem = ['ENOSPC', 'EDQUOT', 'EFBIG'].includes(code) ? 'The disk is full' : 'The disk refused the request';
  return new AfsError('unavailable', `${problem} (${code || 'no code'}). The operator should check the folder.`, {
    cause,
  });
}

/** Makes a folder with those above it, which others remove whenever they are empty. */
export async function makeFolder(path: string): Promise<void> {
  for (let attempt = 1; ; attempt++) {
    try {
      return void (await mkdir(path, { recursive: true }));
    } catch (error) {
      if (errnoOf(error) !== 'ENOENT' || attempt === 10) throw error;
    }
  }
}

export interface Permissions {
  /** By default, what the umask gives a new file. */
  mode?: number;
  /** Sets or clears that bit of the mode. */
  executable?: boolean;
}

export async function setPermissions(path: string, { mode, executable }: Permissions): Promise<void> {
  if (mode === undefined && !executable) return;
  const before = mode ?? (await stat(path)).mode;
  await chmod(path, executable === undefined ? before : withExecutableBit(before, executable));
}

export interface NewFileOptions extends Permissions {
  /** In microseconds. */
  modifiedAt?: number;
}

/** Writes a new file and flushes it to the disk. */
export async function writeDurably(
  path: string,
  body: Uint8Array | AsyncIterable<Uint8Array>,
  options: NewFileOptions = {},
): Promise<void> {
  const handle = await open(path, 'wx', options.mode);
  try {
    await setPermissions(path, options);
    await writeFile(handle, body);
    // The half microsecond keeps a rounded double from landing in the microsecond before.
    if (options.modifiedAt) await handle.utimes(new Date(), (options.modifiedAt + 0.5) / 1e6);
    await handle.sync();
  } finally {
    await handle.close();
  }
}

/** Makes a file by way of a scratch file beside it, so that it is either whole or as it was. */
export async function replaceWith(path: string, fill: (scratch: string) => Promise<void>): Promise<void> {
  const scratch = `${path}.${randomId(8)}.tmp`;
  try {
    await fill(scratch);
    await rename(scratch, path);
  } catch (error) {
    await rm(scratch, { force: true });
    throw error;
  }
}

/** Flushes a file, or a directory's entries, so that they survive a power cut. Windows cannot do so by name. */
export async function flush(path: string): Promise<void> {
  if (process.platform === 'win32') return;
  const handle = await open(path, 'r').catch(ifAbsent);
  try {
    await handle?.sync();
  } finally {
    await handle?.close();
  }
}
