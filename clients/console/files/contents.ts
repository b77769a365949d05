import { ignoring, isAfsError } from '../../../common/errors.js';
import { isImageKind, isStoredAsText, kindByName } from '../../../common/file-kinds.js';
import { LIMITS } from '../../../common/limits.js';
import type { Client, FileInfo } from '../../typescript/index.js';
import { decodeText, type TextFile } from './text-file.js';

/** The text that the tools and search see, of a file that the editor cannot write back. */
interface Readable {
  kind: 'document' | 'legacy' | 'large';
  info: FileInfo;
  text: string;
}

export type LoadedFile =
  | { kind: 'missing'; info?: undefined }
  /** `view` is the text that the tools and search see, where that is not the file's own, as with e-mail and RTF. */
  | { kind: 'text'; info: FileInfo; file: TextFile; view?: string }
  | { kind: 'image'; info: FileInfo; blob: Blob }
  | Readable
  | { kind: 'other'; info: FileInfo; reason: string };

/** A text area grows slow beyond this. */
export const TEXT_BYTES = LIMITS.requestBodyBytes;
const IMAGE_BYTES = 32 * 1024 * 1024;

/** A PDF may be all ASCII, and an edit would still break it. */
const isPdf = (bytes: Uint8Array) => /^%PDF-\d\.\d/.test(String.fromCharCode(...bytes.subarray(0, 8)));

export async function loadFile(
  client: Client,
  path: string,
  signal: AbortSignal,
  last?: LoadedFile,
): Promise<LoadedFile> {
  const seen = await client.files.stat(path, { signal });
  if (!seen) return { kind: 'missing' };
  if (last?.info?.etag === seen.etag) return last;
  const asText = async (kind: Readable['kind'], info: FileInfo, plainReason?: string): Promise<LoadedFile> => {
    try {
      return { kind, info, text: (await client.files.text(path, { signal })).replace(/\r\n?/g, '\n') };
    } catch (error) {
      if (!isAfsError(error, 'too_large', 'unsupported_encoding')) throw error;
      return { kind: 'other', info, reason: plainReason ?? error.message };
    }
  };
  const image = /\.(png|jpe?g|gif|webp|avif|bmp|ico)$/i.exec(path)?.[1]?.toLowerCase();
  const named = kindByName(path);
  const isNamedDocument = named !== undefined;
  if (!image && isImageKind(named)) return loadConvertedImage(client, path, seen, signal);
  if (image && seen.size > IMAGE_BYTES)
    return { kind: 'other', info: seen, reason: 'This image is too large to show here.' };
  if (!image && seen.size > TEXT_BYTES) {
    return isNamedDocument
      ? asText('document', seen)
      : asText('large', seen, 'This file is not text, or is too large to show here.');
  }

  const { bytes, ...read } = await client.files.read(path, { signal });
  const info = { ...read, size: bytes.length };
  if (image) return { kind: 'image', info, blob: new Blob([bytes], { type: `image/${image.replace('jpg', 'jpeg')}` }) };
  if (isPdf(bytes)) return asText('document', info);
  const file = decodeText(bytes);
  if (file) {
    const mayHaveView =
      isStoredAsText(named) || /^(\{\\rtf|From |(Received|Return-Path|Delivered-To):)/.test(file.text);
    const view = mayHaveView
      ? await client.files.text(path, { signal }).catch(ignoring('too_large', 'unsupported_encoding'))
      : undefined;
    return { kind: 'text', info, file, view: view?.replace(/\r\n?/g, '\n') === file.text ? undefined : view };
  }
  if (isNamedDocument) return asText('document', info);
  return bytes.includes(0) ? asText('document', info, 'This file is not text.') : asText('legacy', info);
}

/** Most browsers cannot show TIFF or HEIC, so the service converts it, as it does for a model. */
async function loadConvertedImage(
  client: Client,
  path: string,
  info: FileInfo,
  signal: AbortSignal,
): Promise<LoadedFile> {
  const { images: [image] = [], error } = await client.tools.call('file_access_read', { fileName: path }, { signal });
  if (!image) return { kind: 'other', info, reason: error?.message ?? 'This file is not an image.' };
  const bytes = Uint8Array.from(atob(image.data), (character) => character.charCodeAt(0));
  return { kind: 'image', info, blob: new Blob([bytes], { type: image.mediaType }) };
}

/** Where a file that is gone was moved to, if a change set says so. */
export async function movedTo(client: Client, path: string, signal: AbortSignal): Promise<string | undefined> {
  const { value: newest } = await client.history.versions(path, { signal }).next();
  if (!newest?.deleted || !newest.changeSet) return undefined;
  const { files } = await client.history.changeSet(newest.changeSet, { diffs: false, signal });
  return files.find(({ from }) => from === path)?.path;
}
