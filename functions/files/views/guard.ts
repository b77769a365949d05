// Keeps documents and images away from everything that treats a file's bytes as text.
import type { CallOptions } from '../../../common/deadline.js';
import { AfsError } from '../../../common/errors.js';
import { type FileKind, isImageKind } from '../../../common/file-kinds.js';
import { quote } from '../../../common/quote.js';
import { detectKind, isContainer } from '../../documents/kind.js';
import { DOCUMENT_LIMITS } from '../../documents/limits.js';
import type { ObjectStore, StoredObject } from '../../storage/object-store.js';

const NOUNS: Partial<Record<FileKind, string>> = {
  pdf: 'a PDF',
  docx: 'a Word document',
  doc: 'a Word document',
  xlsx: 'an Excel workbook',
  xls: 'an Excel workbook',
  pptx: 'a PowerPoint presentation',
  ppt: 'a PowerPoint presentation',
  'encrypted-office': 'an Office document',
  opendocument: 'an OpenDocument file',
};

/** Throws if the bytes are a document's or an image's. */
export function refuseDocument(path: string, bytes: Uint8Array): void {
  const kind = detectKind(bytes, path);
  if (!kind) return;
  const cause = `The file ${quote(path)} is ${NOUNS[kind] ?? 'an image'}, not text`;
  const read = isImageKind(kind) ? '' : 'Get its text with GET /v1/text/{path} or a reading tool. ';
  throw new AfsError('unsupported_encoding', `${cause}. ${read}Its bytes are at /v1/files/{path}.`, {
    forModel: () =>
      `${cause}, and writing text to it would destroy it, so it was left alone. ` +
      `Write the text to a new file, such as ${quote(`${path.replace(/\.[^./]*$/, '')}.md`)}, and tell the user.`,
  });
}

/** As `refuseDocument`, given the start of a stored file. The kind of a ZIP or an older Office file shows only in the rest. */
export async function refuseStoredDocument(store: ObjectStore, start: StoredObject, { signal }: CallOptions) {
  const { key, body, size } = start;
  refuseDocument(key, body);
  if (!isContainer(body) || body.length === size || size > DOCUMENT_LIMITS.fileBytes) return;
  const whole = await store.get(key, { maxBytes: DOCUMENT_LIMITS.fileBytes, signal });
  if (whole) refuseDocument(key, whole.body);
}
