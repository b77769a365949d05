import { ByteReader } from '../byte-reader.js';
import type { FormField } from '../fields.js';

/** A form field's data follows a head that is as long as a picture's, and four bytes of a version. */
const HEAD_BYTES = 72;
const [CHECK_BOX, DROP_DOWN] = [1, 2];
/** Its format, two texts of help and two macros. */
const TEXTS_BEFORE_ENTRIES = 5;

/** Gives nothing for a text field, whose value is in the document's text. */
export function readFormField(data: Buffer, start: number): FormField | undefined {
  const reader = new ByteReader(data, start + HEAD_BYTES);
  const readText = () => reader.text(reader.uint16());
  const skipText = () => reader.skip(2 * reader.uint16() + 2);
  const flags = reader.uint16();
  const kind = flags & 3;
  if (kind !== CHECK_BOX && kind !== DROP_DOWN) return undefined;
  reader.skip(4);
  const field = { chosen: (flags >> 2) & 31, usual: skipText().uint16(), entries: [] };
  if (kind === CHECK_BOX) return field;
  reader.list(TEXTS_BEFORE_ENTRIES, skipText);
  const count = reader.skip(2).uint16();
  return { ...field, entries: reader.skip(2).list(count, readText) };
}
