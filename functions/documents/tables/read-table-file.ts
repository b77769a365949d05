import { AfsError, isAfsError } from '../../../common/errors.js';
import { type FileKind, isStoredAsText, isWorkbookKind, type UnreadableKind } from '../../../common/file-kinds.js';
import { findRefusedFormat } from '../../../common/refused-formats.js';
import { handOver, listOwnBuffer } from '../../core/threads/hand-over.js';
import { decodeAs } from '../../text/decode-as.js';
import { decodeText } from '../../text/encoding.js';
import { detectKind } from '../kind.js';
import { addFileName, checkFileSize, unreadable, unreadableKindError } from '../refusals.js';
import type { TableFile, TableOptions } from './found-table.js';
import { type FileCells, readTables, readTextCells } from './read-tables.js';
import { isSheetNamed } from './sheet-names.js';

/** All that a file's tables depend on besides its bytes. */
export interface TableReading extends TableOptions {
  name: string;
  encoding?: string;
  fallbackEncoding?: string;
}

/** Finds the tables of a workbook or a text file, and refuses any other document. The bytes are used up. */
export async function readTableFile({ bytes, ...reading }: TableReading & { bytes: Uint8Array }): Promise<TableFile> {
  const file = readTables(await readFileCells(bytes, reading), reading);
  for (const { batches } of file.tables) batches.forEach(handOver);
  return file;
}

async function readFileCells(bytes: Uint8Array, reading: TableReading): Promise<FileCells> {
  const { name, sheet } = reading;
  const kind = detectKind(bytes, name);
  // A CSV file's headings may look like a message's, as "From: ..." does.
  if (!kind || (isStoredAsText(kind) && /\.(csv|tsv)$/i.test(name))) {
    const text = await decode(bytes, reading);
    // The task's message still refers to the bytes, so only detaching them frees their memory.
    structuredClone(undefined, { transfer: listOwnBuffer(bytes) });
    return readTextCells(text, name).catch(addFileName(name));
  }
  if (!isWorkbookKind(kind)) return addFileName(name)(explainWrongKind(kind));
  checkFileSize(bytes.length, name);
  const { readWorkbook } = await import('./workbook.js');
  return { sheets: await readWorkbook(bytes, kind, (it) => isSheetNamed(it, sheet)).catch(addFileName(name)) };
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
