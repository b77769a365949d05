// Finds the tables in a file. It keeps a processor busy, so call it in a worker thread.
import { detectKind } from '../kind.js';
import { addFileName, unreadableKindError, wrongKind } from '../refusals.js';
import { formatRange } from '../sheets/addresses.js';
import { buildTable, readCells } from './build-table.js';
import type { FoundTable, TableFile, TableOptions } from './found-table.js';
import { makeUnique, tidyName } from './layout/column-names.js';
import { readGrid } from './read-grid.js';
import { isSheetNamed } from './sheet-names.js';
import { readCsv } from './text-files/csv.js';
import { readJsonLines } from './text-files/json-lines.js';

const JSON_NAME = /\.(?:jsonl?|ndjson)$/i;

/** `source` is a workbook's bytes, or the text of a CSV, TSV or JSON Lines file. */
export async function readTables(source: Uint8Array | string, name: string, options: TableOptions): Promise<TableFile> {
  const read = async () =>
    typeof source === 'string' ? readText(source, name, options) : readSheets(source, name, options);
  return read().catch(addFileName(name));
}

function readText(text: string, name: string, options: TableOptions): TableFile {
  if (JSON_NAME.test(name) || /^\s*\{\s*"/.test(text)) return { tables: readJson(text, options) };
  const csv = readCsv(text);
  const isPointUsual = /[, ]/.test(csv.delimiter) || csv.grid.width === 1;
  return { tables: readGrid(csv.grid, { ...options, isPointUsual }, csv) };
}

function readJson(text: string, options: TableOptions): FoundTable[] {
  const { grid, names } = readJsonLines(text);
  if (names.length === 0) return [];
  const rows = grid.listIndexes();
  const notes = grid.trimmedCells > 0 ? ['Spaces around values were dropped.'] : [];
  const unique = makeUnique(
    names.map((it) => tidyName(it) || '_'),
    notes,
  );
  const columns = unique.map((name, at) => readCells(grid, name, at + 1, rows));
  const range = formatRange({ top: 1, left: 1, bottom: grid.numbers.at(-1) ?? 1, right: names.length });
  return [{ ...buildTable(columns, { ...options, isPointUsual: true }, notes), range }];
}

async function readSheets(bytes: Uint8Array, name: string, options: TableOptions): Promise<TableFile> {
  const kind = detectKind(bytes, name);
  if (kind === 'encrypted-office') throw unreadableKindError(kind);
  if (kind !== 'xlsx' && kind !== 'xls' && kind !== 'xlsb' && kind !== 'ods')
    throw wrongKind(kind, 'a workbook, or a CSV, TSV or JSON Lines file');
  const { readWorkbook } = await import('./workbook.js');
  const grids = await readWorkbook(bytes, kind, (sheet) => isSheetNamed(sheet, options.sheet));
  return {
    sheets: grids.map(({ sheet = '' }) => sheet),
    tables: grids.flatMap((grid) => readGrid(grid, { ...options, isPointUsual: false })),
  };
}
