import { AfsError, isAfsError } from '../../common/errors.js';
import { type FileKind, isStoredAsText, isWorkbookKind, type UnreadableKind } from '../../common/file-kinds.js';
import { findRefusedFormat } from '../../common/refused-formats.js';
import { decodeAs } from '../text/decode-as.js';
import { decodeText } from '../text/encoding.js';
import { detectKind } from './kind.js';
import { addFileName, checkFileSize, unreadable, unreadableKindError } from './refusals.js';
import type { TableFile, TableOptions } from './tables/found-table.js';
import { readTables } from './tables/read-tables.js';

/** All that a file's tables depend on besides its bytes. */
export interface TableReading extends TableOptions {
  name: string;
  encoding?: string;
  fallbackEncoding?: string;
}

/** Finds the tables of a workbook or a text file, and refuses any other document. */
export async function readTableFile({ bytes, ...reading }: TableReading & { bytes: Uint8Array }): Promise<TableFile> {
  const { name, encoding: _, fallbackEncoding: __, ...options } = reading;
  const kind = detectKind(bytes, name);
  // A CSV file's headings may look like a message's, as "From: ..." does.
  const isText = !kind || (isStoredAsText(kind) && /\.(csv|tsv)$/i.test(name));
  if (isText) return readTables(await decode(bytes, reading), name, options);
  if (!isWorkbookKind(kind)) return Promise.reject(explainWrongKind(kind)).catch(addFileName(name));
  checkFileSize(bytes.length, name);
  return readTables(bytes, name, options);
}

function explainWrongKind(kind: FileKind): AfsError {
  if (kind === 'encrypted-office' || findRefusedFormat(kind)) return unreadableKindError(kind as UnreadableKind);
  const advice = kind === 'zip' ? 'Unpack it first' : 'Read its text instead';
  return unreadable(`cannot be queried: its format is ${kind}, and not CSV, TSV, JSON Lines or a workbook. ${advice}`);
}

async function decode(bytes: Uint8Array, { name, encoding, fallbackEncoding }: TableReading): Promise<string> {
  try {
    return (await (encoding ? decodeAs(name, bytes, encoding) : decodeText(name, bytes, fallbackEncoding))).text;
  } catch (error) {
    if (!isAfsError(error) || !error.forModel) throw error;
    // Only a message can leave the thread. The one for a model names `encoding`, which every caller of a query has.
    throw new AfsError(error.code, error.forModel({ name: 'file_access_query', takes: () => true }));
  }
}
