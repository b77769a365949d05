// A model may write back the text that it read from a document. The service's tools refuse that, but an upload does not.
import { isUtf8 } from 'node:buffer';
import { AfsError, ignoring, isAfsError } from '../../../common/errors.js';
import { LIMITS } from '../../../common/limits.js';
import { quote } from '../../../common/quote.js';
import type { Client } from '../client.js';
import { fetchFile, isBinaryDocumentName, readSource, runTool } from './store-access.js';

const HEAD_BYTES = 8192;

/** The most text that is sure to fit in a tool call, since JSON may spell one byte with six. */
export const TOOL_TEXT_BYTES = LIMITS.requestBodyBytes / 8;

export const isUtf16 = (bytes: Buffer): boolean => ['fffe', 'feff'].includes(bytes.toString('hex', 0, 2));

/** Every document that must not be written as text is binary, but for a PDF, which may be all ASCII. */
export function isBinaryOrPdf(bytes: Buffer): boolean {
  const head = bytes.toString('latin1', 0, HEAD_BYTES);
  return !isUtf16(bytes) && (head.includes('\0') || head.startsWith('%PDF-'));
}

export const notTextError = (path: string): AfsError =>
  new AfsError(
    'unsupported_encoding',
    `The file ${quote(path)} is not UTF-8 text, so writing text to it would destroy its bytes. Write to another file, or delete it first.`,
  );

/** Throws if the stored file may be a document. */
export async function refuseStoredDocument(client: Client, path: string): Promise<void> {
  const head = await client.files.read(path, { range: { start: 0, end: HEAD_BYTES } }).catch(ignoring('not_found'));
  if (head && isBinaryOrPdf(Buffer.from(head.bytes))) throw notTextError(path);
}

/** Makes or replaces a text file of any size, but never a document. */
export async function writeText(client: Client, path: string, content: string): Promise<void> {
  if (Buffer.byteLength(content) <= TOOL_TEXT_BYTES) {
    const args = { fileName: path, content, overwrite: true };
    const upload = async () => client.files.write(path, content);
    await runTool(client, 'file_access_write', args).catch(orChangeSource(client, path, upload));
    return;
  }
  await refuseStoredDocument(client, path);
  await client.files.write(path, content);
}

/**
 * A handler for `.catch`. A tool may refuse to change e-mail or RTF, because the reading tools do not show its source.
 * An adapter does show that, so it then makes the change itself.
 */
export const orChangeSource =
  <T>(client: Client, path: string, change: () => Promise<T>) =>
  async (error: unknown): Promise<T> => {
    if (!isAfsError(error, 'unsupported_encoding') || isBinaryDocumentName(path)) throw error;
    if ((await readSource(client, path)) === undefined) throw error;
    return change();
  };

/** Replaces text in a UTF-8 source, in its own line ends, unless someone else changes the file meanwhile. */
export async function replaceInSource(client: Client, path: string, oldText: string, newText: string, all: boolean) {
  const { bytes, etag } = await fetchFile(client, path);
  if (!isUtf8(bytes)) throw notTextError(path);
  const source = bytes.toString();
  const fit = (text: string) => (source.includes('\r\n') ? text.replace(/\r?\n/g, '\r\n') : text);
  const pieces = source.split(source.includes(oldText) ? oldText : fit(oldText));
  const count = pieces.length - 1;
  if (count === 0) throw new AfsError('no_match', 'Read the file again.');
  if (count > 1 && !all) throw new AfsError('ambiguous_match', 'The text occurs more than once.');
  await client.files.write(path, pieces.join(fit(newText)), { ifMatch: etag });
  return { count };
}
