import { posix } from 'node:path';
import {
  type CopyOptions,
  DirectoryNotEmptyError,
  DirectoryNotFoundError,
  type FileContent,
  type FileEntry,
  FileExistsError,
  FileNotFoundError,
  type FileStat,
  type FilesystemGrepOptions,
  type FilesystemGrepResult,
  getMimeType,
  IsDirectoryError,
  type ListOptions,
  MastraFilesystem,
  type MastraFilesystemOptions,
  NotDirectoryError,
  type ProviderStatus,
  type ReadOptions,
  type RemoveOptions,
  StaleFileError,
  type WalkEntry,
  type WalkOptions,
  type WriteOptions,
} from '@mastra/core/workspace';
import { isAfsError } from '../../../../common/errors.js';
import { isStoredAsText, kindByName } from '../../../../common/file-kinds.js';
import { randomId } from '../../../../common/ids.js';
import { baseName } from '../../../../common/paths.js';
import type { Client } from '../../client.js';
import { GuardedFiles } from '../guarded-files.js';
import {
  type AdapterOptions,
  clientFor,
  deleteAll,
  entryAt,
  isBinaryDocumentName,
  listEntries,
  toStorePath,
} from '../store-access.js';
import { ChangeTimes } from './change-times.js';
import { withMastraErrors } from './errors.js';
import { grepFiles, toWalkEntries } from './find.js';
import { absentIgnoreFiles, IGNORE_FILE } from './ignore-files.js';

/** A Mastra workspace's filesystem over a tenant's files. Both `notes/a.md` and `/notes/a.md` start at their root. */
export class AgentFileStoreFilesystem extends MastraFilesystem {
  readonly id: string = `agent-file-store-${randomId()}`;
  override readonly name = 'AgentFileStoreFilesystem';
  readonly provider = 'agent-file-store';
  status: ProviderStatus = 'pending';
  private readonly client: Client;
  private readonly files: GuardedFiles;
  private readonly times = new ChangeTimes();
  /** What the last grep found missing. Each answers one read, and any call but a read empties it. */
  private absent = new Set<string>();

  constructor(client: Client, options: AdapterOptions & MastraFilesystemOptions = {}) {
    super({ ...options, name: 'AgentFileStoreFilesystem' });
    this.client = clientFor(client, options);
    this.files = new GuardedFiles(this.client);
  }

  getInstructions(): string {
    return 'Paths start at the root of the workspace. PDF, Office, OpenDocument and Outlook files are read and searched as text, and cannot be edited.';
  }

  override isTextFile(filename: string): boolean {
    return isBinaryDocumentName(filename) || isStoredAsText(kindByName(filename)) || super.isTextFile(filename);
  }

  /** As UTF-8, a document gives its text. Any other encoding, or none, gives the file's own bytes. */
  readFile(path: string, { encoding }: ReadOptions = {}): Promise<string | Buffer> {
    if (this.absent.delete(posix.normalize(`./${path}`))) return Promise.reject(new FileNotFoundError(path));
    return this.at(path, 'read', async (file) => {
      try {
        if (encoding === 'utf8' || encoding === 'utf-8') return await this.files.readText(file);
        const bytes = await this.files.readBytes(file);
        return encoding ? bytes.toString(encoding) : bytes;
      } catch (error) {
        // Mastra looks for these before it lists or searches, and gives up if the key may not read the root's.
        const isNoIgnoreFile = baseName(file) === IGNORE_FILE && isAfsError(error, 'not_found', 'forbidden');
        throw isNoIgnoreFile ? new FileNotFoundError(path) : error;
      }
    });
  }

  /** Throws `StaleFileError` if the file has changed since it was read here, or since `expectedMtime`. */
  writeFile(path: string, content: FileContent, options: WriteOptions = {}): Promise<void> {
    const { overwrite, recursive, expectedMtime } = options;
    return this.at(path, 'write', async (file) => {
      if (recursive === false) await this.requireDirectory(posix.dirname(path));
      const current = expectedMtime && overwrite !== false ? await entryAt(this.client, file) : undefined;
      if (expectedMtime && current?.etag && this.times.of(current).getTime() !== expectedMtime.getTime())
        throw new StaleFileError(path, expectedMtime, this.times.of(current));
      await this.files.write(file, Buffer.from(content), { overwrite, ifMatch: current?.etag });
    });
  }

  appendFile(path: string, content: FileContent): Promise<void> {
    return this.at(path, 'append', (file) => this.files.append(file, Buffer.from(content)));
  }

  async deleteFile(path: string, { force }: RemoveOptions = {}): Promise<void> {
    try {
      await this.at(path, 'delete', (file) => this.client.files.delete(file));
    } catch (error) {
      if (!(force && error instanceof FileNotFoundError)) throw error;
    }
    this.files.forget(toStorePath(path));
  }

  async copyFile(src: string, dest: string, { overwrite, recursive }: CopyOptions = {}): Promise<void> {
    if ((await this.stat(src)).type === 'directory' && !recursive) throw new IsDirectoryError(src);
    await this.at(dest, 'copy', (to) => this.files.transfer('copy', toStorePath(src), to, overwrite !== false));
  }

  async moveFile(src: string, dest: string, { overwrite }: CopyOptions = {}): Promise<void> {
    await this.stat(src);
    await this.at(dest, 'move', (to) => this.files.transfer('move', toStorePath(src), to, overwrite !== false));
  }

  mkdir(path: string, { recursive = true }: { recursive?: boolean } = {}): Promise<void> {
    return this.at(path, 'mkdir', async (directory) => {
      const entry = await entryAt(this.client, directory);
      if (entry?.type === 'file') throw new FileExistsError(path);
      if (entry) return;
      if (!recursive) await this.requireDirectory(posix.dirname(path));
      await this.client.files.createDirectory(directory);
    });
  }

  rmdir(path: string, { recursive, force }: RemoveOptions = {}): Promise<void> {
    return this.at(path, 'rmdir', async (directory) => {
      const entry = await entryAt(this.client, directory);
      if (!entry && force) return;
      if (entry?.type !== 'directory') throw entry ? new NotDirectoryError(path) : new DirectoryNotFoundError(path);
      await (recursive ? deleteAll(this.client, entry) : this.client.files.deleteDirectory(directory)).catch(
        (error) => {
          throw !recursive && isAfsError(error, 'conflict') ? new DirectoryNotEmptyError(path) : error;
        },
      );
      this.files.forget(directory);
    });
  }

  async readdir(path: string, { recursive, maxDepth = 100, extension }: ListOptions = {}): Promise<FileEntry[]> {
    const entries = await this.walk(path, { includeHidden: true, maxDepth: recursive ? maxDepth + 1 : 1 });
    const endings = extension && [extension].flat().map((ending) => ending.replace(/^\.?/, '.'));
    return entries
      .filter(({ type, name }) => !endings || type === 'directory' || endings.includes(posix.extname(name)))
      .map(({ path, type, size }) => ({ name: path, type, size }));
  }

  walk(path: string, options: WalkOptions = {}): Promise<WalkEntry[]> {
    return this.at(path, 'list', async (directory) => {
      const entries = await listEntries(this.client, directory, options.maxDepth !== 1);
      if (entries.length === 0) await this.requireDirectory(path);
      return toWalkEntries(directory, entries, options);
    });
  }

  async grep(options: FilesystemGrepOptions): Promise<FilesystemGrepResult[]> {
    const results = await grepFiles(this.client, options, (path) => this.isTextFile(path));
    const matches = results.map(({ path }) => path);
    this.absent = await absentIgnoreFiles(this.client, toStorePath(options.path), matches);
    return results;
  }

  exists(path: string): Promise<boolean> {
    return this.at(path, 'access', async (file) => (await entryAt(this.client, file)) !== undefined);
  }

  stat(path: string): Promise<FileStat> {
    return this.at(path, 'access', async (file) => {
      const entry = await entryAt(this.client, file);
      if (!entry) throw new FileNotFoundError(path);
      const { type, size } = entry;
      const modifiedAt = this.times.of(entry);
      // The read tool asks for a file's text only if its type is one of text, or is not known.
      const mimeType = type === 'file' && !isBinaryDocumentName(file) ? getMimeType(file) : undefined;
      return { name: baseName(file), path: file, type, size, createdAt: modifiedAt, modifiedAt, mimeType };
    });
  }

  private async requireDirectory(path: string): Promise<void> {
    const entry = await entryAt(this.client, toStorePath(path));
    if (entry?.type !== 'directory') throw entry ? new NotDirectoryError(path) : new DirectoryNotFoundError(path);
  }

  private async at<T>(path: string, operation: string, run: (storePath: string) => Promise<T>): Promise<T> {
    if (operation !== 'read') this.absent.clear();
    await this.ensureReady();
    return withMastraErrors(this.client, path, operation, run);
  }
}
