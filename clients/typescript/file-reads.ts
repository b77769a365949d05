import type { DownloadAnswer } from '../../common/contract/transfers.js';
import type { CallOptions } from '../../common/deadline.js';
import { AfsError, ignoring, isAfsError } from '../../common/errors.js';
import { LIMITS } from '../../common/limits.js';
import { type Connection, encodePath } from './connection.js';
import { encodeTime, type Time } from './time.js';

export interface FileInfo {
  size: number;
  etag: string;
  versionId?: string;
  modifiedAt: Date;
  /** Is set if the file has the executable bit. */
  executable?: boolean;
}

export interface PastOptions extends CallOptions {
  /** Look at the files as they were at this time. */
  at?: Time;
}

export interface ReadOptions extends PastOptions {
  version?: string;
  /** From `start` up to, but without, `end`. */
  range?: { start: number; end?: number };
}

const rangeHeader = (start: number, end: number) => `bytes=${start}-${end === Infinity ? '' : end - 1}`;

/** The request for a file's bytes: the present ones, a version's, or those of a time. */
function buildReadCall(path: string, { version, at, signal }: ReadOptions) {
  const query = { version, at: encodeTime(at, 'at') };
  return { method: 'GET', path: `/v1/files/${encodePath(path)}`, query, signal } as const;
}

export const etagOf = (headers: Headers): string => (headers.get('etag') ?? '').replace(/^W\/|"/g, '');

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

export async function statFile(connection: Connection, path: string, options: ReadOptions): Promise<FileInfo | null> {
  const call = { ...buildReadCall(path, options), method: 'HEAD' } as const;
  // The answer to a HEAD has no body, so a refusal is asked for again with a GET, which says why.
  const explain = async (error: unknown): Promise<never> => {
    if (isAfsError(error, 'unauthorized', 'forbidden', 'invalid_request'))
      await connection.send({ ...call, method: 'GET' }, (response) => response.body?.cancel());
    throw error;
  };
  return (await connection.send(call, parseFileInfo).catch(explain).catch(ignoring('not_found'))) ?? null;
}

export const readFile = (connection: Connection, path: string, options: ReadOptions) =>
  download(connection, path, options, async (response) => ({ bytes: new Uint8Array(await response.arrayBuffer()) }));

export async function createDownloadUrl(
  connection: Connection,
  path: string,
  options: ReadOptions & { expiresIn?: number },
): Promise<DownloadAnswer> {
  const { at, expiresIn, signal } = options;
  const version = at === undefined ? options.version : await findVersion(connection, path, options);
  return connection.json({
    method: 'POST',
    path: '/v1/downloads',
    kind: 'read',
    json: { path, version, expiresIn },
    signal,
  });
}

/** Reads one byte, since the answer to a HEAD cannot say why there is no such file. */
async function findVersion(connection: Connection, path: string, options: ReadOptions): Promise<string | undefined> {
  return pinVersion(await readFile(connection, path, { ...options, range: { start: 0, end: 1 } }), options.at);
}

/**
 * Asks the service for 4 MiB at most, because Lambda streams and bills a whole answer even after its client has left.
 * If the file's size shows that more is wanted, all of it comes by presigned URL, from the version that was found.
 */
export async function download<T>(
  connection: Connection,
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
    const { url, size, etag } = await createDownloadUrl(connection, path, { version: pinVersion(info, at), signal });
    const direct = {
      method: 'GET',
      path: url,
      headers: { Range: range && rangeHeader(start, end) },
      signal,
    } as const;
    return { ...info, size, etag, ...(await connection.send(direct, take)) };
  };
  return connection.send(call, takeOrPresign);
}
