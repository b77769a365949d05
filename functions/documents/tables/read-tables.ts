// Finds the tables in a file's cells. It keeps a processor busy, so call it in a worker thread.
import { formatRange } from '../sheets/addresses.js';
import { buildTable, readCells } from './build-table.js';
import type { FoundTable, TableFile, TableOptions } from './found-table.js';
import type { Grid } from './grid.js';
import { makeUnique, tidyName } from './layout/column-names.js';
import { readGrid } from './read-grid.js';
import { type CsvFile, readCsv } from './text-files/csv.js';
import { type JsonTable, readJsonLines } from './text-files/json-lines.js';

const JSON_NAME = /\.(?:jsonl?|ndjson)$/i;

/** It refers to none of the file's bytes or text, so their memory is free again while the tables are built. */
export type FileCells = { csv: CsvFile } | { json: JsonTable } | { sheets: Grid[] };

export const readTextCells = async (text: string, name: string): Promise<FileCells> =>
  JSON_NAME.test(name) || /^\s*\{\s*"/.test(text) ? { json: readJsonLines(text) } : { csv: readCsv(text) };

export function readTables(cells: FileCells, options: TableOptions): TableFile {
  if ('json' in cells) return { tables: readJson(cells.json, options) };
  if ('csv' in cells) {
    const { csv } = cells;
    const isPointUsual = /[, ]/.test(csv.delimiter) || csv.grid.width === 1;
    return { tables: readGrid(csv.grid, { ...options, isPointUsual }, csv) };
  }
  return {
    sheets: cells.sheets.map(({ sheet = '' }) => sheet),
    tables: cells.sheets.flatMap((grid) => readGrid(grid, { ...options, isPointUsual: false })),
  };
}

function readJson({ grid, names }: JsonTable, options: TableOptions): FoundTable[] {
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
