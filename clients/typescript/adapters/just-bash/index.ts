import { posix } from 'node:path';
import {
  type BufferEncoding,
  type Command,
  type CpOptions,
  type CreateExclusiveOptions,
  DefenseInDepthBox,
  type FileContent,
  type FsStat,
  type IFileSystem,
  InMemoryFs,
  type MkdirOptions,
  type RmOptions,
} from 'just-bash';
import type { FileEntry } from '../../../../common/contract/files.js';
import { isAfsError } from '../../../../common/errors.js';
import { baseName, parentOf } from '../../../../common/paths.js';
import type { Client } from '../../client.js';
import { GuardedFiles } from '../guarded-files.js';
import { type AdapterOptions, clientFor, deleteAll, entryAt, listEntries, toStorePath } from '../store-access.js';
import { shellError, toShellError } from './errors.js';
import { addDecodedLines, identityOf, searchingGrep } from './grep.js';
import { explainingSed } from './sed.js';
import { COMMAND_PATHS, isDevice } from './special-paths.js';

type EncodingOption = BufferEncoding | { encoding?: BufferEncoding | null };
type Dirent = Pick<FsStat, 'isFile' | 'isDirectory' | 'isSymbolicLink'> & { name: string };

const encodingOf = (option?: EncodingOption): BufferEncoding =>
  (typeof option === 'string' ? option : option?.encoding) ?? 'utf8';

const toBuffer = (content: FileContent, option?: EncodingOption): Buffer =>
  typeof content === 'string' ? Buffer.from(content, encodingOf(option)) : Buffer.from(content);

const typeOf = ({ type }: FileEntry) => ({
  isFile: type === 'file',
  isDirectory: type !== 'file',
  isSymbolicLink: false,
});

/** A just-bash filesystem over a tenant's files, with `/` as their root. Start the shell with `cwd: '/'`. */
export class AgentFileStoreFs implements IFileSystem {
  /** For the shell's `customCommands`: a `grep` that asks the service which files to read, and a `sed` that says why it failed. */
  readonly commands: Command[];
  private readonly client: Client;
  private readonly files: GuardedFiles;
  private readonly devices = new InMemoryFs({ '/dev/null': '', '/dev/stdin': '' });

  constructor(client: Client, options: AdapterOptions = {}) {
    this.client = clientFor(client, options);
    this.files = new GuardedFiles(this.client);
    this.commands = [searchingGrep(this.client), explainingSed];
  }

  /** As UTF-8, a document gives its text, and a BOM is left out. */
  async readFile(path: string, options?: EncodingOption): Promise<string> {
    const encoding = encodingOf(options);
    if (isDevice(path) || !encoding.startsWith('utf'))
      return Buffer.from(await this.readFileBuffer(path)).toString(encoding);
    const read = async (file: string) => addDecodedLines(this.client, file, await this.files.readText(file));
    return (await this.at(path, 'open', read)).replace(/^\ufeff/, '');
  }

  readFileBuffer(path: string): Promise<Uint8Array> {
    if (isDevice(path)) return this.devices.readFileBuffer(path);
    return this.at(path, 'open', (file) => this.files.readBytes(file));
  }

  async writeFile(path: string, content: FileContent, options?: EncodingOption): Promise<void> {
    if (!isDevice(path)) await this.at(path, 'write', (file) => this.files.write(file, toBuffer(content, options)));
    else if (path !== '/dev/null') await this.devices.writeFile(path, toBuffer(content, options));
  }

  async appendFile(path: string, content: FileContent, options?: EncodingOption): Promise<void> {
    if (!isDevice(path)) await this.at(path, 'write', (file) => this.files.append(file, toBuffer(content, options)));
    else if (path !== '/dev/null') await this.devices.appendFile(path, toBuffer(content, options));
  }

  createExclusive(path: string, { directory }: CreateExclusiveOptions): Promise<void> {
    if (directory) return this.mkdir(path);
    return this.at(path, 'open', (file) => this.files.write(file, new Uint8Array(), { overwrite: false }));
  }

  async exists(path: string): Promise<boolean> {
    return isDevice(path) ? this.devices.exists(path) : (await this.find(path)) !== undefined;
  }

  async stat(path: string): Promise<FsStat> {
    if (isDevice(path)) return this.devices.stat(path);
    const entry = await this.find(path);
    if (!entry) throw shellError('ENOENT', 'stat', path);
    const mode = entry.type === 'file' ? 0o644 : 0o755;
    const identity = identityOf(this.client, entry.path);
    return { ...typeOf(entry), mode, size: entry.size, mtime: new Date(entry.modifiedAt ?? 0), identity };
  }

  lstat(path: string): Promise<FsStat> {
    return this.stat(path);
  }

  async realpath(path: string): Promise<string> {
    await this.stat(path);
    return this.resolvePath('/', path);
  }

  mkdir(path: string, { recursive }: MkdirOptions = {}): Promise<void> {
    return this.at(path, 'mkdir', async (directory) => {
      const entry = await entryAt(this.client, directory);
      if (entry?.type === 'directory' && recursive) return;
      if (entry) throw shellError('EEXIST', 'mkdir', path);
      if (!recursive && !(await entryAt(this.client, parentOf(directory)))) throw shellError('ENOENT', 'mkdir', path);
      await this.client.files.createDirectory(directory);
    });
  }

  async readdir(path: string): Promise<string[]> {
    return (await this.readdirWithFileTypes(path)).map(({ name }) => name);
  }

  readdirWithFileTypes(path: string): Promise<Dirent[]> {
    return this.at(path, 'scandir', async (directory) => {
      const entries = await listEntries(this.client, directory);
      if (entries.length === 0 && (await this.stat(path)).isFile) throw shellError('ENOTDIR', 'scandir', path);
      const dirents = entries.map((entry) => ({ name: baseName(entry.path), ...typeOf(entry) }));
      return dirents.sort((a, b) => (a.name < b.name ? -1 : 1));
    });
  }

  rm(path: string, { recursive, force }: RmOptions = {}): Promise<void> {
    if (isDevice(path)) return this.devices.rm(path, { force });
    return this.at(path, 'rm', async (target) => {
      const entry = await entryAt(this.client, target);
      if (!entry && !force) throw shellError('ENOENT', 'rm', path);
      if (entry?.type === 'directory' && !recursive) {
        await this.client.files.deleteDirectory(target).catch((error) => {
          throw isAfsError(error, 'conflict') ? shellError('ENOTEMPTY', 'rm', path) : error;
        });
      } else if (entry) await deleteAll(this.client, entry);
      this.files.forget(target);
    });
  }

  async cp(src: string, dest: string, { recursive }: CpOptions = {}): Promise<void> {
    if (isDevice(src) || isDevice(dest)) return this.writeFile(dest, await this.readFileBuffer(src));
    if ((await this.stat(src)).isDirectory && !recursive) throw shellError('EISDIR', 'cp', src);
    await this.at(dest, 'cp', (to) => this.files.transfer('copy', this.storePath(src), to, true));
  }

  async mv(src: string, dest: string): Promise<void> {
    await this.stat(src);
    await this.at(dest, 'mv', (to) => this.files.transfer('move', this.storePath(src), to, true));
  }

  resolvePath(base: string, path: string): string {
    return posix.resolve('/', base, path);
  }

  /** It cannot wait for the service. The shell expands its globs through `readdir`. */
  getAllPaths(): string[] {
    return [];
  }

  /** The store keeps no modes, so this only checks that the file exists. */
  async chmod(path: string): Promise<void> {
    await this.stat(path);
  }

  /** A file's time is that of its last write, so this only checks that it exists. */
  async utimes(path: string): Promise<void> {
    await this.stat(path);
  }

  async symlink(_target: string, linkPath: string): Promise<void> {
    throw shellError('ENOTSUP', 'symlink', linkPath);
  }

  async link(_existingPath: string, newPath: string): Promise<void> {
    throw shellError('ENOTSUP', 'link', newPath);
  }

  async readlink(path: string): Promise<string> {
    await this.stat(path);
    throw shellError('EINVAL', 'readlink', path);
  }

  private storePath(path: string): string {
    return toStorePath(this.resolvePath('/', path));
  }

  /** A path that is not valid in the store counts as missing. */
  private async find(path: string): Promise<FileEntry | undefined> {
    if (COMMAND_PATHS.has(path)) return undefined;
    return this.at(path, 'stat', (target) => entryAt(this.client, target)).catch((error) => {
      if (error.code !== 'EINVAL') throw error;
      return undefined;
    });
  }

  /** Runs an operation on the store's path. The shell denies a script the timers and sockets that the client needs. */
  private at<T>(path: string, operation: string, run: (storePath: string) => Promise<T>): Promise<T> {
    return DefenseInDepthBox.runTrustedAsync(async () => {
      try {
        return await run(this.storePath(path));
      } catch (error) {
        throw await toShellError(this.client, error, operation, path);
      }
    });
  }
}
