import { isUtf8 } from 'node:buffer';
import type { WriteAnswer } from '../../../common/contract/files.js';
import { backOff } from '../../../common/deadline.js';
import { AfsError, ignoring } from '../../../common/errors.js';
import { quote } from '../../../common/quote.js';
import type { Client } from '../client.js';
import { isBinaryOrPdf, isUtf16, notTextError, TOOL_TEXT_BYTES } from './keep-documents.js';
import { fetchFile, isBinaryDocumentName, runTool } from './store-access.js';

const APPEND_TRIES = 20;

/** `previousEtag` is the state of the file that was added to. It is absent for a new file, or if it is not known. */
type AppendAnswer = WriteAnswer & { previousEtag?: string };

/** Makes the file if there is none. Text takes the file's own encoding and line ends. */
export async function appendAtomically(client: Client, path: string, content: Buffer): Promise<AppendAnswer> {
  return (await appendText(client, path, content)) ?? appendBytes(client, path, content);
}

/** Gives nothing if the content or the file is not text that the service can add to. */
async function appendText(client: Client, path: string, content: Buffer): Promise<AppendAnswer | undefined> {
  if (!isUtf8(content) || content.includes(0) || content.length > TOOL_TEXT_BYTES) return undefined;
  const args = { fileName: path, content: content.toString() };
  return runTool<AppendAnswer>(client, 'file_access_append', args).catch(ignoring('unsupported_encoding', 'too_large'));
}

async function appendBytes(client: Client, path: string, content: Buffer): Promise<AppendAnswer> {
  for (let attempt = 0; attempt < APPEND_TRIES; attempt++) {
    const file = await fetchFile(client, path).catch(ignoring('not_found'));
    const refusesText = file && (isUtf16(file.bytes) || (isBinaryDocumentName(path) && isBinaryOrPdf(file.bytes)));
    if (refusesText && isUtf8(content)) throw notTextError(path);
    const written = await client.files
      .write(path, file ? Buffer.concat([file.bytes, content]) : content, { ifMatch: file?.etag, overwrite: !!file })
      .catch(ignoring('precondition_failed', 'already_exists'));
    if (written) return { ...written, created: !file, previousEtag: file?.etag };
    await backOff(attempt);
  }
  throw new AfsError('unavailable', `Others kept changing ${quote(path)}, so nothing was added. Try again.`);
}
