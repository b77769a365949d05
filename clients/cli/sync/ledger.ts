import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { type Environment, readText } from '../../../common/environment.js';

/** A file as it was when both sides last held the same bytes. */
export interface Agreement {
  etag: string;
  sha256: string;
  /** The executable bit on each side. The two differ where a disk or a umask did not let it be copied. */
  executableHere?: boolean;
  executableThere?: boolean;
  /** The listed time under which the service's file was seen to have that bit. */
  modifiedAt?: string;
  /** Is set if the bytes went from here to a draft. `drafted.ts` says what follows from that. */
  drafted?: {
    size: number;
    /** The ETags of the files that the pushes to a draft wrote over, with null for no file. */
    replaced: (string | null)[];
  };
  /** Is set if a change of the bit went from here to a draft. `drafted-bit.ts` says what follows from that. */
  draftedBit?: {
    executable: boolean;
    /** The time of the file whose bit was changed. What older versions had does not count. */
    since: string;
  };
}

/** What the ledger holds for an empty directory, under its path with a closing `/`. */
export const EMPTY_DIRECTORY: Agreement = { etag: '', sha256: '' };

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

  /** `prefix` is where its folder lies within the widest pairing of the same files. It is empty, or ends in `/`. */
  constructor(
    private readonly path: string,
    private readonly prefix = '',
  ) {}

  /** Loads a saved ledger. For the directory that it covers, its entries replace those loaded so far. */
  load(path: string): void {
    try {
      const { format, files, prefix = this.prefix } = JSON.parse(readFileSync(path, 'utf8'));
      // Formats 1 and 2 have only ETags and hashes. No bit was copied then, which is what an absent one means.
      // Format 4 adds `drafted` and `draftedBit`, and no earlier one was written by a run in a draft.
      if (![1, 2, 3, 4].includes(format)) return;
      const saved = new Map<string, Agreement>(files);
      for (const own of this.files.keys()) if ((this.prefix + own).startsWith(prefix)) this.files.delete(own);
      for (const [name, agreement] of saved) {
        const whole = prefix + name;
        if (whole.startsWith(this.prefix) && whole !== this.prefix)
          this.files.set(whole.slice(this.prefix.length), agreement);
      }
    } catch {
      // A missing or damaged ledger counts as empty.
    }
  }

  /** False if it could not be kept. */
  save(): boolean {
    try {
      mkdirSync(dirname(this.path), { recursive: true, mode: 0o700 });
      writeFileSync(
        `${this.path}.${process.pid}`,
        JSON.stringify({ format: 4, prefix: this.prefix, files: [...this.files] }),
      );
      renameSync(`${this.path}.${process.pid}`, this.path);
      return true;
    } catch {
      return false;
    }
  }
}
