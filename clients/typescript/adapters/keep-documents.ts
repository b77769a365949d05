// A model may write back the text that it read from a document. The service's tools refuse that, but an upload does not.
import { AfsError, ignoring } from '../../../common/errors.js';
import { LIMITS } from '../../../common/limits.js';
import { quote } from '../../../common/quote.js';
import type { Client } from '../client.js';
import { runTool } from './store-access.js';

const HEAD_BYTES = 8192;

/** The most text that is sure to fit in a tool call, since JSON may spell one byte with six. */
export const TOOL_TEXT_BYTES = LIMITS.requestBodyBytes / 8;

export const isUtf16 = (bytes: Buffer): boolean => ['fffe', 'feff'].includes(bytes.toString('hex', 0, 2));

/** Every document is binary, but for a PDF, which may be all ASCII. */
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
    await runTool(client, 'file_access_write', { fileName: path, content, overwrite: true });
    return;
  }
  await refuseStoredDocument(client, path);
  await client.files.write(path, content);
}
