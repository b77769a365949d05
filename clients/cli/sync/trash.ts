import {
  closeSync,
  constants,
  copyFileSync,
  existsSync,
  fsyncSync,
  lstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmdirSync,
  rmSync,
  type Stats,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { type Environment, readText } from '../../../common/environment.js';
import { AfsError } from '../../../common/errors.js';
import { tryParseJson } from '../../../common/parse-json.js';
import { quote } from '../../../common/quote.js';
import { describeState } from './local-file.js';
import type { Sides } from './open-ledger.js';

/*
 * The service's versions expire and can be purged, so they cannot be relied on to bring back what a pull has removed.
 * Each pull moves those files to a folder of its own on this machine: `pull.json` says where they came from, and
 * `files/` holds them under their paths.
 */

export const TRASH_DAYS = 30;
const RECORD = 'pull.json';
const PULL_ID = /^pull-[0-9a-z]+$/;

const findTrashRoot = (env: Environment): string =>
  join(readText(env, 'XDG_STATE_HOME') ?? join(homedir(), '.local', 'state'), 'afs', 'trash');

/** Between two disks it is a copy and a delete. It gives false, and leaves the file, if that changes meanwhile. */
export function moveFile(from: string, to: string, seen: Stats): boolean {
  mkdirSync(dirname(to), { recursive: true });
  try {
    renameSync(from, to);
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EXDEV') throw error;
  }
  copyFileSync(from, to, constants.COPYFILE_EXCL);
  let isMoved = false;
  try {
    utimesSync(to, seen.atime, seen.mtime);
    flush(to);
    if (describeState(lstatSync(from)) !== describeState(seen)) return false;
    rmSync(from);
    isMoved = true;
    return true;
  } finally {
    if (!isMoved) rmSync(to);
  }
}

/** Windows flushes only a file that is open for writing, which a read-only one cannot be. */
function flush(file: string): void {
  if (process.platform === 'win32') return;
  const descriptor = openSync(file, 'r');
  try {
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/** What one pull has removed from its folder. Nothing is stored until there is something to keep. */
export class Trash {
  /** Holds the files under the paths that they had. */
  readonly files: string;
  private readonly place: string;
  private isBegun = false;

  constructor(
    env: Environment,
    id: string,
    readonly sides: Sides,
  ) {
    this.place = join(findTrashRoot(env), id);
    this.files = join(this.place, 'files');
  }

  /** The trash of a pull that ran on this machine, if it is still there. */
  static find(env: Environment, id: string): Trash | undefined {
    const path = join(findTrashRoot(env), id, RECORD);
    if (!PULL_ID.test(id) || !existsSync(path)) return undefined;
    const record = tryParseJson(readFileSync(path, 'utf8')) as { format?: number; sides?: Sides } | undefined;
    if (record?.format === 1 && record.sides) return new Trash(env, id, record.sides);
    const advice = 'The files are in the folder beside it.';
    throw new AfsError('invalid_request', `${quote(path, 1024)} is not a record that this release reads. ${advice}`);
  }

  /** Removes for good what earlier pulls put there too long ago. */
  static prune(env: Environment): void {
    const root = findTrashRoot(env);
    const oldest = Date.now() - TRASH_DAYS * 86_400_000;
    for (const id of existsSync(root) ? readdirSync(root).filter((name) => PULL_ID.test(name)) : []) {
      const begunAt = lstatSync(join(root, id), { throwIfNoEntry: false })?.mtimeMs ?? oldest;
      if (begunAt < oldest) rmSync(join(root, id), { recursive: true, force: true });
    }
  }

  get isUsed(): boolean {
    return this.isBegun;
  }

  /** False if the file is no longer as it was seen, and so stays. */
  takeFile(path: string, seen: Stats): boolean {
    this.begin();
    return moveFile(join(this.sides.folder, path), join(this.files, path), seen);
  }

  /** It must be empty. */
  takeDirectory(path: string): void {
    this.begin();
    mkdirSync(join(this.files, path), { recursive: true });
    rmdirSync(join(this.sides.folder, path));
  }

  erase(): void {
    rmSync(this.place, { recursive: true, force: true });
  }

  private begin(): void {
    if (this.isBegun) return;
    mkdirSync(this.files, { recursive: true, mode: 0o700 });
    writeFileSync(join(this.place, RECORD), JSON.stringify({ format: 1, sides: this.sides }));
    this.isBegun = true;
  }
}
