// Keeps plain text out of files whose names promise a document or an image, which no program would then open.
import { AfsError, ignoring } from '../../common/errors.js';
import { type FileKind, isPictureKind, kindByName } from '../../common/file-kinds.js';
import { quote } from '../../common/quote.js';
import { detectKind } from '../documents/kind.js';
import type { Files } from '../file-api/files.js';
import { hasReachedWrite } from '../files/repeats.js';
import { CREATE_DOCUMENT, nameKind } from '../files/views/guard.js';
import type { WriteOptions } from '../files/write-options.js';

interface BinaryFormat {
  /** The ending that can be made in its place. */
  made?: string;
  /** The start of text that its program does open under this name. */
  source?: RegExp;
}

/** Word and Excel open HTML, their XML formats and RTF under their older endings. */
const MARKUP = /^\s*(<|\{\\rtf)/;

/** The endings that are left out, such as `.msg` and `.pages`, are also those of text files. */
const BINARY_FORMATS: Partial<Record<FileKind, BinaryFormat>> = {
  docx: { made: '.docx' },
  doc: { made: '.docx', source: MARKUP },
  odt: { made: '.docx' },
  pdf: { made: '.docx', source: /^%PDF-/ },
  epub: { made: '.docx' },
  xlsx: { made: '.xlsx' },
  xls: { made: '.xlsx', source: MARKUP },
  xlsb: { made: '.xlsx' },
  ods: { made: '.xlsx' },
  pptx: {},
  ppt: {},
  odp: {},
  zip: {},
};
const SNIFFED_BYTES = 8192;

function findBinaryFormat(path: string): (BinaryFormat & { noun: string }) | undefined {
  const kind = kindByName(path);
  const format = kind && (isPictureKind(kind) ? {} : BINARY_FORMATS[kind]);
  return format && { ...format, noun: nameKind(kind) };
}

/** Call it before a tool writes or appends text. */
export function refuseDocumentName(path: string, text: string): void {
  const format = findBinaryFormat(path);
  if (!format || format.source?.test(text)) return;
  const cause = `Nothing was written: ${quote(path)} is the name of ${format.noun}, and plain text under that name would not open.`;
  const asText = 'save the text under a name that ends in .md, .csv or .html.';
  throw new AfsError('unsupported_encoding', `${cause} Instead, ${asText}`, {
    forModel: ({ isOfferedWith }) => {
      if (!format.made) return `${cause} Instead, ${asText}`;
      const lead = isOfferedWith?.(CREATE_DOCUMENT) ? 'Call' : 'If you have it, call';
      return `${cause} ${lead} ${CREATE_DOCUMENT}, which makes a real ${format.made} file. Or ${asText}`;
    },
  });
}

/** Call it before a tool moves or copies, since a new name does not turn text into a document either. */
export async function refuseRenamedText(files: Files, from: string, to: string, options: WriteOptions): Promise<void> {
  if (!findBinaryFormat(to) || kindByName(from) === kindByName(to) || hasReachedWrite(options)) return;
  const call = { range: { start: 0, end: SNIFFED_BYTES }, signal: options.signal };
  // The move or the copy gives its own reason if the source is no file that the caller may read.
  const start = (await files.readBytes(from, call).catch(ignoring('forbidden', 'invalid_path')))?.body;
  if (!start || start.includes(0) || detectKind(start, to) === kindByName(to)) return;
  refuseDocumentName(to, Buffer.from(start).toString());
}
