import type { ObjectHead } from '../storage/object-store.js';

/** From `start` up to, but without, `end`. */
interface ByteRange {
  start: number;
  end: number;
}

/** HTTP lets a server ignore a Range header that it cannot use, such as one with several ranges. */
function parseRange(headers: Headers): { first?: number; last?: number } {
  const [, first, last] = /^bytes=(\d*)-(\d*)$/.exec(headers.get('range') ?? '') ?? [];
  if (first && last && Number(last) < Number(first)) return {};
  return { first: first ? Number(first) : undefined, last: last ? Number(last) : undefined };
}

/** The range that a request asks for, if that depends on neither the file's size nor its ETag. */
export function parseBoundedRange({ headers }: Request): ByteRange | undefined {
  const { first, last } = parseRange(headers);
  if (first === undefined || last === undefined || !Number.isSafeInteger(last + 1)) return undefined;
  return headers.has('if-range') ? undefined : { start: first, end: last + 1 };
}

/** The part of this file that a request asks for, or `undefined` for all of it. */
export function resolveRange({ headers }: Request, { size, etag }: ObjectHead): ByteRange | undefined {
  const { first, last } = parseRange(headers);
  if ((headers.get('if-range') ?? `"${etag}"`) !== `"${etag}"`) return undefined;
  // Clients ask for the start of every file, whatever its size, so an empty one is no error.
  if (size === 0 && first === 0) return undefined;
  if (first !== undefined) return { start: first, end: Math.min(size, (last ?? size) + 1) };
  return last === undefined ? undefined : { start: Math.max(0, size - last), end: size };
}
