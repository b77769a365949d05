import type { WriteAnswer } from '../../common/contract/files.js';
import type { UploadAnswer } from '../../common/contract/transfers.js';
import { AfsError, isAfsError } from '../../common/errors.js';
import { LIMITS } from '../../common/limits.js';
import { normalizePath } from '../../common/paths.js';
import { quote } from '../../common/quote.js';
import { type Connection, encodePath, type WriteCallOptions } from './connection.js';
import { etagOf } from './file-reads.js';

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

/** Long enough for 5 GiB on a slow line. */
const UPLOAD_MS = 6 * 3_600_000;

export const quoted = (etag: string | undefined) => etag && `"${etag.replaceAll('"', '')}"`;

export async function writeFile(
  connection: Connection,
  path: string,
  content: string | Uint8Array | Blob,
  options: PutOptions,
): Promise<WriteAnswer> {
  const url = `/v1/files/${encodePath(path)}`;
  const body = content instanceof Blob ? content : new Blob([content as BlobPart]);
  const creates = options.overwrite === false;
  const headers = { 'If-Match': quoted(options.ifMatch), 'If-None-Match': creates ? '*' : undefined };
  try {
    if (body.size > LIMITS.requestBodyBytes) return await upload(connection, path, body, options);
    const kind = creates && options.receipt === false ? 'guarded' : 'keyed';
    const query = { executable: options.executable };
    return await connection.json({ ...options, method: 'PUT', path: url, query, headers, body, kind });
  } catch (cause) {
    if (!creates || !isAfsError(cause, 'precondition_failed')) throw cause;
    throw new AfsError(
      'already_exists',
      `The file ${quote(path)} already exists. To replace it, set overwrite to true.`,
      { cause },
    );
  }
}

export function createUploadUrl(
  connection: Connection,
  path: string,
  size: number,
  options: PutOptions & { expiresIn?: number },
): Promise<UploadAnswer> {
  const { overwrite = true, ifMatch, executable, expiresIn } = options;
  return connection.json({
    ...options,
    method: 'POST',
    path: '/v1/uploads',
    kind: 'guarded',
    json: { path, size, overwrite, ifMatch, executable, expiresIn },
  });
}

async function upload(connection: Connection, path: string, body: Blob, options: PutOptions): Promise<WriteAnswer> {
  const { url, headers } = await createUploadUrl(connection, path, body.size, options);
  const call = {
    method: 'PUT',
    path: url,
    headers,
    body,
    kind: 'guarded',
    timeoutMs: UPLOAD_MS,
    signal: options.signal,
  } as const;
  return connection.send(call, async (response) => {
    await response.arrayBuffer();
    return { path: normalizePath(path), etag: etagOf(response.headers) || undefined };
  });
}
