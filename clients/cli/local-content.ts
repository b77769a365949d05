import { createWriteStream, mkdtempSync, openAsBlob, rmSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { AfsError } from '../../common/errors.js';
import { quote } from '../../common/quote.js';

const scratches = new Set<string>();

function removeScratches(): void {
  for (const path of scratches) rmSync(path, { recursive: true, force: true });
}

process.once('exit', removeScratches);

/** Makes Ctrl-C an ordinary exit, so that scratch files go with it. */
export function exitOnSignals(): void {
  process.once('SIGINT', () => process.exit(130));
  process.once('SIGTERM', () => process.exit(143));
}

/** Runs `work`, and removes `path` afterwards, or when the process exits first. */
export async function withScratch<T>(path: string, work: () => Promise<T>): Promise<T> {
  scratches.add(path);
  try {
    return await work();
  } finally {
    rmSync(path, { recursive: true, force: true });
    scratches.delete(path);
  }
}

export const beingWrittenError = (file: string): AfsError =>
  new AfsError('conflict', `${quote(file)} is being written. Try again when it is whole.`);

/** A file's content, read from disk as it is sent. Reading fails if the file changes meanwhile. */
export async function openBlob(file: string): Promise<Blob> {
  // `openAsBlob` does not say why it cannot open a file.
  const handle = await open(file);
  const { size } = await handle.stat().finally(() => handle.close());
  const blob = await openAsBlob(file);
  if (blob.size === size) return blob;
  throw size >= 2 ** 32
    ? new AfsError('too_large', `This release of Node cannot send ${quote(file)}, which holds 4 GiB or more.`)
    : beingWrittenError(file);
}

/** A handler for `.catch`. To `fetch`, a file that changed as it was sent looks like a failure of the network. */
export const explainIfChanged =
  (content: Blob) =>
  async (error: unknown): Promise<never> => {
    await content
      .slice(0, 1)
      .arrayBuffer()
      .catch(() => {
        throw new AfsError('conflict', 'The file changed on this machine while it was being sent. Try again.');
      });
    throw error;
  };

/** An upload needs its size first, so a pipe's content waits in a temporary file. */
export function withSpooled<T>(input: Readable, use: (content: Blob) => Promise<T>): Promise<T> {
  exitOnSignals();
  const folder = mkdtempSync(join(tmpdir(), 'afs-'));
  return withScratch(folder, async () => {
    await pipeline(input, createWriteStream(join(folder, 'input')));
    return use(await openBlob(join(folder, 'input')));
  });
}
