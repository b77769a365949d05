import type { FileEntry, ListRequest, TreeAnswer, WriteAnswer } from '../../common/contract/files.js';
import type { DownloadAnswer, UploadAnswer } from '../../common/contract/transfers.js';
import type { CallOptions } from '../../common/deadline.js';
import { AfsError, ignoring, isAfsError } from '../../common/errors.js';
import { LIMITS } from '../../common/limits.js';
import { normalizePath } from '../../common/paths.js';
import { quote } from '../../common/quote.js';
import { deleteFiles, type FileToDelete } from './batch/delete.js';
import { type ReadFile, type ReadManyOptions, readFiles } from './batch/read.js';
import type { FileResult } from './batch/run.js';
import { type FileToWrite, type WrittenFile, writeFiles } from './batch/write.js';
import { type Connection, encodePath, LONG_CALL_MS, type WriteCallOptions } from './connection.js';
import { encodeTime, type Time } from './time.js';

export interface FileInfo {
  size: number;
  etag: string;
  versionId?: string;
  modifiedAt: Date;
  /** Is set if the file has the executable bit. */
  executable?: boolean;
}

interface PastOptions extends CallOptions {
  /** Look at the files as they were at this time. */
  at?: Time;
}

interface ReadOptions extends PastOptions {
  version?: string;
  /** From `start` up to, but without, `end`. */
  range?: { start: number; end?: number };
}

interface TextOptions extends Omit<ReadOptions, 'range'> {
  documents?: boolean;
}

export interface PutOptions extends WriteCallOptions {
  /** `false` makes the write an atomic create, which throws `already_exists`. Default true. */
  overwrite?: boolean;
  /** Write only over this ETag, or throw `precondition_failed`. */
  ifMatch?: string;
  /** Sets or clears the executable bit. By default a file keeps the one that it has, and a new file has none. */
  executable?: boolean;
  /**
   * With `overwrite: false`, `false` sends no Idempotency-Key, which saves the service one request to storage. The
   * file is still made once, but a lost answer then ends in `outcome_unknown`. Default true.
   */
  receipt?: boolean;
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

/** Long enough for 5 GiB on a slow line. */
const UPLOAD_MS = 6 * 3_600_000;

const quoted = (etag: string | undefined) => etag && `"${etag.replaceAll('"', '')}"`;

const rangeHeader = (start: number, end: number) => `bytes=${start}-${end === Infinity ? '' : end - 1}`;

const directoryRoute = (path: string): string => `/v1/directories/${encodePath(path.replace(/\/$/, ''))}`;

/** The request for a file's bytes: the present ones, a version's, or those of a time. */
function buildReadCall(path: string, { version, at, signal }: ReadOptions) {
  const query = { version, at: encodeTime(at, 'at') };
  return { method: 'GET', path: `/v1/files/${encodePath(path)}`, query, signal } as const;
}

const etagOf = (headers: Headers): string => (headers.get('etag') ?? '').replace(/^W\/|"/g, '');

function parseFileInfo({ headers }: Response): FileInfo {
  // API Gateway may rename Content-Length.
  const size = headers.get('x-file-size');
  if (!size) throw new AfsError('unavailable', 'The answer has no X-File-Size. A proxy must let that header pass.');
  return {
    size: Number(size),
    etag: etagOf(headers),
    versionId: headers.get('x-version-id') ?? undefined,
    modifiedAt: new Date(headers.get('last-modified') ?? 0),
    ...(headers.get('x-executable') === 'true' && { executable: true }),
  };
}

/**
 * The version that a read has found. A read at a time must not go on without one, since it would get the present file.
 */
function pinVersion({ versionId }: FileInfo, at: Time | undefined): string | undefined {
  if (versionId !== undefined || at === undefined) return versionId;
  throw new AfsError('unavailable', 'The answer has no X-Version-Id. A proxy must let that header pass.');
}

/** Files as bytes. Those over 4 MiB go by presigned URL, both ways. */
export class FilesClient {
  constructor(private readonly connection: Connection) {}

  /** Throws `not_found` if there is no such file. */
  read(path: string, options: ReadOptions = {}): Promise<FileInfo & { bytes: Uint8Array<ArrayBuffer> }> {
    return this.download(path, options, async (response) => ({ bytes: new Uint8Array(await response.arrayBuffer()) }));
  }

  /** As `read`, without holding the file in memory. */
  open(path: string, options: ReadOptions = {}): Promise<FileInfo & { stream: ReadableStream<Uint8Array> }> {
    return this.download(path, options, async (response) => ({ stream: response.body ?? new Blob().stream() }));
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

  async stat(path: string, options: ReadOptions = {}): Promise<FileInfo | null> {
    const call = { ...buildReadCall(path, options), method: 'HEAD' } as const;
    // The answer to a HEAD has no body, so a refusal is asked for again with a GET, which says why.
    const explain = async (error: unknown): Promise<never> => {
      if (isAfsError(error, 'unauthorized', 'forbidden', 'invalid_request'))
        await this.connection.send({ ...call, method: 'GET' }, (response) => response.body?.cancel());
      throw error;
    };
    return (await this.connection.send(call, parseFileInfo).catch(explain).catch(ignoring('not_found'))) ?? null;
  }

  /** A string is stored as UTF-8. In Node, `fs.openAsBlob` gives a large file without reading it all. */
  async write(path: string, content: string | Uint8Array | Blob, options: PutOptions = {}): Promise<WriteAnswer> {
    const url = `/v1/files/${encodePath(path)}`;
    const body = content instanceof Blob ? content : new Blob([content as BlobPart]);
    const creates = options.overwrite === false;
    const headers = { 'If-Match': quoted(options.ifMatch), 'If-None-Match': creates ? '*' : undefined };
    try {
      if (body.size > LIMITS.requestBodyBytes) return await this.upload(path, body, options);
      const kind = creates && options.receipt === false ? 'guarded' : 'keyed';
      const query = { executable: options.executable };
      return await this.connection.json({ ...options, method: 'PUT', path: url, query, headers, body, kind });
    } catch (cause) {
      if (!creates || !isAfsError(cause, 'precondition_failed')) throw cause;
      throw new AfsError(
        'already_exists',
        `The file ${quote(path)} already exists. To replace it, set overwrite to true.`,
        { cause },
      );
    }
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

  /** A URL that takes this one file, from anyone who has it. */
  uploadUrl(path: string, size: number, options: PutOptions & { expiresIn?: number } = {}): Promise<UploadAnswer> {
    const { overwrite = true, ifMatch, executable, expiresIn } = options;
    return this.connection.json({
      ...options,
      method: 'POST',
      path: '/v1/uploads',
      kind: 'guarded',
      json: { path, size, overwrite, ifMatch, executable, expiresIn },
    });
  }

  /** A URL that gives this one version, to anyone who has it. */
  async downloadUrl(path: string, options: ReadOptions & { expiresIn?: number } = {}): Promise<DownloadAnswer> {
    const { at, expiresIn, signal } = options;
    const version = at === undefined ? options.version : await this.findVersion(path, options);
    return this.connection.json({
      method: 'POST',
      path: '/v1/downloads',
      kind: 'read',
      json: { path, version, expiresIn },
      signal,
    });
  }

  /** Reads one byte, since the answer to a HEAD cannot say why there is no such file. */
  private async findVersion(path: string, options: ReadOptions): Promise<string | undefined> {
    return pinVersion(await this.read(path, { ...options, range: { start: 0, end: 1 } }), options.at);
  }

  private transfer(path: string, from: string, to: string, options: TransferOptions): Promise<TreeAnswer> {
    const json = { from, to, overwrite: options.overwrite, ifMatch: options.ifMatch };
    return this.connection.json({ ...options, method: 'POST', path, json, timeoutMs: LONG_CALL_MS });
  }

  private async upload(path: string, body: Blob, options: PutOptions): Promise<WriteAnswer> {
    const { url, headers } = await this.uploadUrl(path, body.size, options);
    const call = {
      method: 'PUT',
      path: url,
      headers,
      body,
      kind: 'guarded',
      timeoutMs: UPLOAD_MS,
      signal: options.signal,
    } as const;
    return this.connection.send(call, async (response) => {
      await response.arrayBuffer();
      return { path: normalizePath(path), etag: etagOf(response.headers) || undefined };
    });
  }

  /**
   * Asks the service for 4 MiB at most, because Lambda streams and bills a whole answer even after its client has left.
   * If the file's size shows that more is wanted, all of it comes by presigned URL, from the version that was found.
   */
  private async download<T>(
    path: string,
    options: ReadOptions,
    take: (response: Response) => Promise<T>,
  ): Promise<FileInfo & T> {
    const { at, range, signal } = options;
    const { start = 0, end = Infinity } = range ?? {};
    // The service would ignore such a range, and send the whole file.
    if (!Number.isSafeInteger(start) || start < 0 || !(end > start) || (end < Infinity && !Number.isInteger(end)))
      throw new AfsError('invalid_request', 'A range needs a start of 0 or more, and an end that lies after it.');
    const askedEnd = Math.min(end, start + LIMITS.requestBodyBytes);
    const headers = { Range: rangeHeader(start, askedEnd) };
    const call = { ...buildReadCall(path, options), headers };
    const takeOrPresign = async (response: Response) => {
      const info = parseFileInfo(response);
      if (Math.min(end, info.size) <= askedEnd) return { ...info, ...(await take(response)) };
      await response.body?.cancel();
      const { url, size, etag } = await this.downloadUrl(path, { version: pinVersion(info, at), signal });
      const direct = {
        method: 'GET',
        path: url,
        headers: { Range: range && rangeHeader(start, end) },
        signal,
      } as const;
      return { ...info, size, etag, ...(await this.connection.send(direct, take)) };
    };
    return this.connection.send(call, takeOrPresign);
  }
}
