import { createHash } from 'node:crypto';
import { createReadStream, existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { type Environment, readText } from '../../../functions/core/environment.js';

/** A file as it was when both sides last held the same bytes. */
export interface Agreement {
  etag: string;
  sha256: string;
}

/** What the ledger holds for an empty directory, under its path with a closing `/`. */
export const EMPTY_DIRECTORY: Agreement = { etag: '', sha256: '' };

export async function sha256Of(chunks: AsyncIterable<Uint8Array>): Promise<string> {
  const hash = createHash('sha256');
  for await (const chunk of chunks) hash.update(chunk);
  return hash.digest('hex');
}

export const sha256OfFile = (file: string): Promise<string> => sha256Of(createReadStream(file));

/** One ledger for each pairing of a folder with a directory, outside the folder. */
export function ledgerPath(env: Environment, pairing: unknown[]): string {
  const name = createHash('sha256').update(JSON.stringify(pairing)).digest('hex').slice(0, 32);
  return join(readText(env, 'XDG_CACHE_HOME') ?? join(homedir(), '.cache'), 'afs', `${name}.json`);
}

/**
 * Which content each ETag stood for, since an ETag is no checksum on disk, under KMS or after a multipart upload.
 * Without it, files of equal size are fetched and compared, and a push cannot tell that the service's file is newer,
 * or that a file which the service lacks was deleted there.
 */
export class Ledger {
  readonly files = new Map<string, Agreement>();

  /** A ledger that lies at `formerPath` is taken over, and moves to `path` when it is saved. */
  constructor(
    private readonly path: string,
    private readonly formerPath?: string,
  ) {
    try {
      const { format, files } = JSON.parse(readFileSync(existsSync(path) ? path : (formerPath ?? path), 'utf8'));
      if (format === 1) this.files = new Map(files);
    } catch {
      // Missing or damaged, it starts empty.
    }
  }

  /** False if it could not be kept. */
  save(): boolean {
    try {
      mkdirSync(dirname(this.path), { recursive: true, mode: 0o700 });
      writeFileSync(`${this.path}.${process.pid}`, JSON.stringify({ format: 1, files: [...this.files] }));
      renameSync(`${this.path}.${process.pid}`, this.path);
      if (this.formerPath) rmSync(this.formerPath, { force: true });
      return true;
    } catch {
      return false;
    }
  }
}
