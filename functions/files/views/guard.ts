// Keeps documents and images away from everything that treats a file's bytes as text.
import type { CallOptions } from '../../../common/deadline.js';
import { AfsError } from '../../../common/errors.js';
import { type FileKind, isPictureKind, isStoredAsText, kindByName } from '../../../common/file-kinds.js';
import { quote } from '../../../common/quote.js';
import { findRefusedFormat } from '../../../common/refused-formats.js';
import { detectKind, needsWholeFile } from '../../documents/kind.js';
import { DOCUMENT_LIMITS } from '../../documents/limits.js';
import type { ObjectStore, StoredObject } from '../../storage/object-store.js';

const NOUNS: Partial<Record<FileKind, string>> = {
  pdf: 'a PDF',
  docx: 'a Word document',
  doc: 'a Word document',
  xlsx: 'an Excel workbook',
  xlsb: 'an Excel workbook',
  xls: 'an Excel workbook',
  pptx: 'a PowerPoint presentation',
  ppt: 'a PowerPoint presentation',
  odt: 'an OpenDocument text',
  ods: 'an OpenDocument spreadsheet',
  odp: 'an OpenDocument presentation',
  rtf: 'an RTF document',
  epub: 'an EPUB book',
  eml: 'an e-mail',
  mbox: 'a mailbox',
  msg: 'an Outlook message',
  zip: 'a ZIP archive',
  'encrypted-office': 'an Office document',
};

export const CREATE_DOCUMENT = 'file_access_create_document';

export const nameKind = (kind: FileKind): string => NOUNS[kind] ?? findRefusedFormat(kind)?.noun ?? 'an image';

export const suggestNewFile = (path: string): string =>
  `Write the text to a new file, such as ${quote(`${path.replace(/\.[^./]*$/, '')}.md`)}, and tell the user`;

/** Throws if the bytes are a document's or an image's. Those of e-mail and RTF are text, and pass. */
export function refuseDocument(path: string, bytes: Uint8Array): void {
  const kind = detectKind(bytes, path);
  if (!kind || isStoredAsText(kind)) return;
  const cause = `The file ${quote(path)} is ${nameKind(kind)}, not text`;
  const hasText = !isPictureKind(kind) && !findRefusedFormat(kind);
  const read = hasText ? 'Get its text with GET /v1/text/{path} or a reading tool. ' : '';
  throw new AfsError('unsupported_encoding', `${cause}. ${read}Its bytes are at /v1/files/{path}.`, {
    forModel: ({ isOfferedWith }) => {
      const canMake = (kind === 'docx' || kind === 'xlsx') && isOfferedWith?.(CREATE_DOCUMENT);
      const otherWay = canMake ? ` Or make a new .${kind} file with ${CREATE_DOCUMENT}.` : '';
      return `${cause}, and writing text to it would destroy it, so it was left alone. ${suggestNewFile(path)}.${otherWay}`;
    },
  });
}

/** Given the start of a stored file, gives as much of it as the guards need. */
export async function readForGuards(store: ObjectStore, start: StoredObject, { signal }: CallOptions) {
  const { key, body, size } = start;
  const named = kindByName(key);
  const isPlainlyDocument = named && !isStoredAsText(named) && body.includes(0);
  if (body.length === size || isPlainlyDocument || !needsWholeFile(body)) return body;
  const range = { start: 0, end: DOCUMENT_LIMITS.fileBytes };
  return (await store.get(key, { range, signal }))?.body ?? body;
}
