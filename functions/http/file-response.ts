import { counted } from '../../common/counted.js';
import { AfsError, ignoring } from '../../common/errors.js';
import { formatBytes } from '../../common/limits.js';
import { baseName } from '../../common/paths.js';
import { quote } from '../../common/quote.js';
import type { Files } from '../file-api/files.js';
import type { Conditions } from '../files/write-options.js';
import { parseEtag } from '../files/write-options.js';
import { checkConditions } from '../files/writes.js';
import { PIECE_BYTES, readPieces } from '../storage/bodies.js';
import { isExecutable } from '../storage/executable.js';
import type { HeadOptions, ObjectHead, ObjectStore } from '../storage/object-store.js';
import { parseBoundedRange, resolveRange } from './byte-range.js';
import { errorResponse } from './errors.js';
import type { RouteContext } from './route.js';

/** Types that no browser runs. Everything else is sent as plain bytes. */
const PASSIVE = new Map<string, string>(
  Object.entries({
    'image/png': 'png',
    'image/jpeg': 'jpg jpeg',
    'image/gif': 'gif',
    'image/webp': 'webp',
    'image/avif': 'avif',
    'audio/mpeg': 'mp3',
    'audio/mp4': 'm4a',
    'audio/aac': 'aac',
    'audio/ogg': 'ogg oga opus',
    'audio/wav': 'wav',
    'text/plain': 'txt text log conf ini',
    'text/markdown': 'md markdown',
    'text/csv': 'csv',
    'application/json': 'json',
    'application/zip': 'zip',
  }).flatMap(([type, extensions]) => extensions.split(' ').map((extension) => [`.${extension}`, type] as const)),
);

export function parseConditions({ headers }: Request): Conditions {
  const etags = (name: string) =>
    headers
      .get(name)
      ?.split(',')
      .map((etag) => etag.trim().replace(/^(W\/)?"(.*)"$/, '$2'));
  return { ifMatch: etags('if-match'), ifNoneMatch: etags('if-none-match') };
}

/** Reads `overwrite` and `ifMatch` from a request's body. An `ifMatch` implies `overwrite`. */
export function parseOverwrite({ overwrite, ifMatch }: { overwrite?: boolean; ifMatch?: string }) {
  return {
    overwrite: overwrite || ifMatch !== undefined,
    ifMatch: ifMatch === undefined ? undefined : [parseEtag(ifMatch)],
  };
}

export const noSuchVersion = (path: string): AfsError =>
  new AfsError('not_found', `${quote(path)} has no such version. GET /v1/versions/{path} lists those it has.`);

/** To explain a missing file takes several listings, so only a request that asks for it gets that. */
export function explainIfAsked(files: Files, { method, headers }: Request): Files {
  const asked = headers.get('x-explain-missing')?.toLowerCase() ?? 'false';
  if (asked !== 'true' && asked !== 'false')
    throw new AfsError('invalid_request', 'X-Explain-Missing must be true or false.');
  return asked === 'true' && method !== 'HEAD' ? files : files.withPlainMisses();
}

/**
 * The files of the time that a read names. The query is read without a schema, which a cold start would have to load.
 */
export function chooseFiles(all: Files, request: Request): Files {
  const files = explainIfAsked(all, request);
  const query = new URL(request.url).searchParams;
  const at = query.get('at');
  if (at === null) return files;
  if (query.get('version')) throw new AfsError('invalid_request', 'Give "at" or "version", not both.');
  return files.at(at);
}

/** What a write's query says of the executable bit. It too is read without a schema. */
export function parseExecutable(request: Request): boolean | undefined {
  const given = new URL(request.url).searchParams.get('executable');
  if (given === null) return undefined;
  if (given === 'true' || given === 'false') return given === 'true';
  throw new AfsError('invalid_request', `"executable" must be true or false, and not ${quote(given)}.`);
}

/** As the `filename*` of a Content-Disposition takes it. */
export const encodeFileName = (name: string): string =>
  encodeURIComponent(name).replace(/['()*]/g, (character) => `%${character.charCodeAt(0).toString(16)}`);

export function headersFor(file: ObjectHead): Record<string, string> {
  const { key, etag, size, modifiedAt, versionId } = file;
  return {
    'Content-Type': PASSIVE.get(key.slice(key.lastIndexOf('.')).toLowerCase()) ?? 'application/octet-stream',
    'Content-Disposition': `attachment; filename*=UTF-8''${encodeFileName(baseName(key))}`,
    'Content-Security-Policy': "sandbox; default-src 'none'",
    'Accept-Ranges': 'bytes',
    'Last-Modified': modifiedAt.toUTCString(),
    ETag: `"${etag}"`,
    // API Gateway may rename Content-Length.
    'X-File-Size': String(size),
    ...(versionId && { 'X-Version-Id': versionId }),
    ...(isExecutable(file) && { 'X-Executable': 'true' }),
  };
}

/** Reads the bytes at once where one request to storage can give them: a small file, or a short range of any file. */
async function readAtOnce(files: Files, path: string, request: Request, options: HeadOptions) {
  if (request.method !== 'GET') return undefined;
  if (!request.headers.has('range'))
    return files.readBytes(path, { ...options, maxBytes: PIECE_BYTES }).catch(ignoring('too_large'));
  const range = parseBoundedRange(request);
  return range && range.end - range.start <= PIECE_BYTES ? files.readBytes(path, { ...options, range }) : undefined;
}

/** Answers a GET or HEAD. */
export async function fileResponse(
  files: Files,
  path: string,
  { request, signal, platform }: Pick<RouteContext, 'request' | 'signal' | 'platform'>,
): Promise<Response> {
  const versionId = new URL(request.url).searchParams.get('version') || undefined;
  const read = await readAtOnce(files, path, request, { versionId, signal });
  const file = read === undefined ? await files.stat(path, { versionId, signal }) : read;
  if (!file && versionId) throw noSuchVersion(path);
  if (!file) throw await files.missing(path, { signal });
  const store: FoundFile['store'] = { get: (key, options) => files.readBytes(key, options) };
  return sendFile({ path, file, headers: headersFor(file), store, body: read?.body }, { request, platform });
}

interface FoundFile {
  /** Its name in messages. */
  path: string;
  file: ObjectHead;
  headers: Record<string, string>;
  store: Pick<ObjectStore, 'get'>;
  /** The bytes that the request asks for, if they have been read already. */
  body?: Uint8Array;
}

/** Sends a file that was found, under the request's conditions and range. */
export async function sendFile(
  { path, file, headers, store, body }: FoundFile,
  { request, platform }: Pick<RouteContext, 'request' | 'platform'>,
): Promise<Response> {
  const { ifMatch, ifNoneMatch } = parseConditions(request);
  checkConditions(path, file, { ifMatch });
  if (ifNoneMatch?.some((etag) => etag === '*' || etag === file.etag))
    return new Response(null, { status: 304, headers });

  const range = request.method === 'GET' ? resolveRange(request, file) : undefined;
  if (range && range.start >= range.end) {
    const error = new AfsError(
      'invalid_request',
      `The range is past the end: the file has ${counted(file.size, 'byte')}.`,
    );
    return errorResponse(error, 416, { 'Content-Range': `bytes */${file.size}` });
  }
  const { start, end } = range ?? { start: 0, end: file.size };
  headers['Content-Length'] = String(end - start);
  if (range) headers['Content-Range'] = `bytes ${start}-${end - 1}/${file.size}`;
  const init = { status: range ? 206 : 200, headers };
  if (request.method === 'HEAD') return new Response(null, init);
  if (body) return new Response(body as BodyInit, init);

  const { maxAnswerBytes = Infinity } = platform;
  if (end - start > maxAnswerBytes) {
    throw new AfsError(
      'too_large',
      `The gateway carries at most ${formatBytes(maxAnswerBytes)}, and ${formatBytes(end - start)} were asked for. ` +
        'Get a URL from POST /v1/downloads, or ask for a smaller Range.',
    );
  }
  return new Response(await openStream(readPieces(store, file, { start, end })), init);
}

/** The first piece is fetched before the status is sent, so that its failure is an ordinary error. */
async function openStream(pieces: AsyncGenerator<Uint8Array>): Promise<ReadableStream> {
  const first = await pieces.next();
  return new ReadableStream({
    start: (controller) => controller.enqueue(first.value ?? new Uint8Array()),
    pull: async (controller) => {
      const { done, value } = await pieces.next();
      return done ? controller.close() : controller.enqueue(value);
    },
  });
}
