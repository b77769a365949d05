import type { FileEntry, ListRequest, TreeAnswer, UnzipAnswer, WriteAnswer } from '../../common/contract/files.js';
import type { DownloadAnswer, UploadAnswer } from '../../common/contract/transfers.js';
import { deleteFiles, type FileToDelete } from './batch/delete.js';
import { type ReadFile, type ReadManyOptions, readFiles } from './batch/read.js';
import type { FileResult } from './batch/run.js';
import { type FileToWrite, type WrittenFile, writeFiles } from './batch/write.js';
import { type Connection, encodePath, LONG_CALL_MS, type WriteCallOptions } from './connection.js';
import {
  createDownloadUrl,
  download,
  type FileInfo,
  type PastOptions,
  type ReadOptions,
  readFile,
  statFile,
} from './file-reads.js';
import { createUploadUrl, type PutOptions, quoted, writeFile } from './file-writes.js';
import { encodeTime, type Time } from './time.js';

interface TextOptions extends Omit<ReadOptions, 'range'> {
  documents?: boolean;
}

interface UnzipOptions extends WriteCallOptions {
  /** Replace files that have the same names. Default false. */
  overwrite?: boolean;
  /** Of names that are not Unicode, such as `gbk` or `cp866`. */
  encoding?: string;
}

interface TransferOptions extends WriteCallOptions {
  /** Replace files that have the new names. Default false. */
  overwrite?: boolean;
  /** For one file: replace the file at the new name only if it has this ETag, or throw `precondition_failed`. */
  ifMatch?: string;
}

export interface ListOptions extends Omit<ListRequest, 'cursor' | 'limit' | 'at' | 'modifiedSince'>, PastOptions {
  modifiedSince?: Time;
}

const directoryRoute = (path: string): string => `/v1/directories/${encodePath(path.replace(/\/$/, ''))}`;

/** Files as bytes. Those over 4 MiB go by presigned URL, both ways. */
export class FilesClient {
  constructor(private readonly connection: Connection) {}

  /** Throws `not_found` if there is no such file. */
  read(path: string, options: ReadOptions = {}): Promise<FileInfo & { bytes: Uint8Array<ArrayBuffer> }> {
    return readFile(this.connection, path, options);
  }

  /** As `read`, without holding the file in memory. */
  open(path: string, options: ReadOptions = {}): Promise<FileInfo & { stream: ReadableStream<Uint8Array> }> {
    return download(this.connection, path, options, async (response) => ({
      stream: response.body ?? new Blob().stream(),
    }));
  }

  /**
   * What the tools see: a text file decoded, or a document's text. Never write a document's text back over it.
   * With `documents: false`, a document is refused.
   */
  async text(path: string, { documents, version, at, signal }: TextOptions = {}): Promise<string> {
    const query = { documents, version, at: encodeTime(at, 'at') };
    const call = { method: 'GET', path: `/v1/text/${encodePath(path)}`, query, signal } as const;
    const decoder = new TextDecoder('utf-8', { ignoreBOM: true });
    return this.connection.send(call, async (response) => decoder.decode(await response.arrayBuffer()));
  }

  stat(path: string, options: ReadOptions = {}): Promise<FileInfo | null> {
    return statFile(this.connection, path, options);
  }

  /** A string is stored as UTF-8. In Node, `fs.openAsBlob` gives a large file without reading it all. */
  write(path: string, content: string | Uint8Array | Blob, options: PutOptions = {}): Promise<WriteAnswer> {
    return writeFile(this.connection, path, content, options);
  }

  /** Throws `not_found` if there is no such file. */
  async delete(path: string, options: Omit<PutOptions, 'overwrite' | 'receipt' | 'executable'> = {}): Promise<void> {
    const headers = { 'If-Match': quoted(options.ifMatch) };
    await this.connection.json({ ...options, method: 'DELETE', path: `/v1/files/${encodePath(path)}`, headers });
  }

  /**
   * Writes any number of files in few requests, each under its own condition. Like `readMany` and `deleteMany`, it
   * gives a result for each file, in their order, with `error` if that file failed. It throws only if a whole request
   * fails and no file has succeeded.
   */
  writeMany(files: FileToWrite[], options: WriteCallOptions = {}): Promise<FileResult<WrittenFile>[]> {
    return writeFiles(this.connection, files, options, (...one) => this.write(...one));
  }

  readMany(paths: string[], options: ReadManyOptions = {}): Promise<FileResult<ReadFile>[]> {
    return readFiles(this.connection, paths, options, (...one) => this.read(...one));
  }

  deleteMany(files: FileToDelete[], options: WriteCallOptions = {}): Promise<FileResult[]> {
    return deleteFiles(this.connection, files, options);
  }

  /** Every entry, in path order, a page at a time. */
  async *list(options: ListOptions = {}): AsyncGenerator<FileEntry> {
    const { signal, directory, recursive, glob, deleted } = options;
    const modifiedSince = encodeTime(options.modifiedSince, 'modifiedSince');
    const query = { directory, recursive, glob, modifiedSince, deleted, at: encodeTime(options.at, 'at') };
    yield* this.connection.items({ method: 'GET', path: '/v1/files', query, signal }, 'entries');
  }

  async createDirectory(path: string, options: WriteCallOptions = {}): Promise<void> {
    await this.connection.json({ ...options, method: 'POST', path: '/v1/directories', json: { path } });
  }

  /** It must be empty. */
  async deleteDirectory(path: string, options: WriteCallOptions = {}): Promise<void> {
    await this.connection.json({ ...options, method: 'DELETE', path: directoryRoute(path) });
  }

  /** Deletes a directory with all that it holds. */
  async deleteTree(path: string, options: WriteCallOptions = {}): Promise<TreeAnswer> {
    return this.connection.json({
      ...options,
      method: 'DELETE',
      path: directoryRoute(path),
      query: { recursive: true },
    });
  }

  /** Moves a file or a directory to its whole new path. */
  move(from: string, to: string, options: TransferOptions = {}): Promise<TreeAnswer> {
    return this.transfer('/v1/move', from, to, options);
  }

  /** Copies a file or a directory to its whole new path. */
  copy(from: string, to: string, options: TransferOptions = {}): Promise<TreeAnswer> {
    return this.transfer('/v1/copy', from, to, options);
  }

  /** Unpacks a stored ZIP, or an e-mail's attachments, into a directory. */
  unzip(from: string, to: string, options: UnzipOptions = {}): Promise<UnzipAnswer> {
    const json = { from, to, overwrite: options.overwrite, encoding: options.encoding };
    return this.connection.json({ ...options, method: 'POST', path: '/v1/unzip', json, timeoutMs: LONG_CALL_MS });
  }

  /** A URL that takes this one file, from anyone who has it. */
  uploadUrl(path: string, size: number, options: PutOptions & { expiresIn?: number } = {}): Promise<UploadAnswer> {
    return createUploadUrl(this.connection, path, size, options);
  }

  /** A URL that gives this one version, to anyone who has it. */
  downloadUrl(path: string, options: ReadOptions & { expiresIn?: number } = {}): Promise<DownloadAnswer> {
    return createDownloadUrl(this.connection, path, options);
  }

  private transfer(path: string, from: string, to: string, options: TransferOptions): Promise<TreeAnswer> {
    const json = { from, to, overwrite: options.overwrite, ifMatch: options.ifMatch };
    return this.connection.json({ ...options, method: 'POST', path, json, timeoutMs: LONG_CALL_MS });
  }
}
