// How deepagents' own back ends present a file's content.
import { posix } from 'node:path';
import { normalizeReadPagination, type ReadResult } from 'deepagents';

/** deepagents takes a file with one of these endings for binary, and any other for text. It does not export its list. */
const BINARY_TYPES = new Map(
  Object.entries({
    'image/png': '.png',
    'image/jpeg': '.jpg .jpeg',
    'image/gif': '.gif',
    'image/webp': '.webp',
    'image/heic': '.heic',
    'image/heif': '.heif',
    'audio/mpeg': '.mp3',
    'audio/wav': '.wav',
    'audio/aiff': '.aiff',
    'audio/aac': '.aac',
    'audio/ogg': '.ogg',
    'audio/flac': '.flac',
    'video/mp4': '.mp4',
    'video/webm': '.webm',
    'video/mpeg': '.mpeg .mpg',
    'video/quicktime': '.mov',
    'video/x-msvideo': '.avi',
    'video/x-flv': '.flv',
    'video/x-ms-wmv': '.wmv',
    'video/3gpp': '.3gpp',
    'application/pdf': '.pdf',
    'application/vnd.ms-powerpoint': '.ppt',
    'application/vnd.openxmlformats-officedocument.presentationml.presentation': '.pptx',
  }).flatMap(([type, endings]) => endings.split(' ').map((ending) => [ending, type] as const)),
);

export const TEXT_TYPE = 'text/plain';

/** The read tool knows an empty file by these very words. */
const EMPTY_FILE = 'System reminder: File exists but has empty contents';

export const binaryTypeOf = (path: string): string | undefined => BINARY_TYPES.get(posix.extname(path).toLowerCase());

/** The bytes that base64 or a data URL stands for, or nothing if the content is neither. */
export function decodeBase64(content: string): Buffer | undefined {
  const payload = content.replace(/^\s*data:[^,]*,|[\r\n]/g, '').trim();
  const bytes = Buffer.from(payload, 'base64');
  return bytes.toString('base64') === payload ? bytes : undefined;
}

/** `limit` lines, after the first `offset`. */
export function takePage(text: string, givenOffset: number, givenLimit: number): ReadResult {
  const mimeType = TEXT_TYPE;
  if (text.trim() === '') return { content: EMPTY_FILE, mimeType };
  const { offset, limit } = normalizeReadPagination(givenOffset, givenLimit);
  // A lone CR ends a line for the service's search, and a match's number must lead to its line.
  const lines = text.split(/\n|\r(?!\n)/);
  const totalLines = lines.at(-1) === '' ? lines.length - 1 : lines.length;
  if (offset >= totalLines) return { error: `Line offset ${offset} exceeds file length (${totalLines} lines)` };
  if (limit === 0) return { content: '', mimeType };
  const content = lines.slice(offset, offset + limit).join('\n');
  const endLine = Math.min(offset + limit, totalLines);
  const nextOffset = endLine < totalLines ? endLine : undefined;
  return { content, mimeType, totalLines, startLine: offset + 1, endLine, nextOffset };
}
