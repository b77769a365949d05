import { Field, makeData, RecordBatch, RecordBatchStreamWriter, Schema, Struct } from 'apache-arrow';
import type { Cells, TypedColumn } from './columns/column.js';
import { makeTextColumn } from './columns/text-column.js';
import { typeColumns } from './columns/type-columns.js';
import { type FoundTable, SAMPLE_ROWS, type TableOptions } from './found-table.js';
import type { Grid } from './grid.js';
import { describeColumns } from './notes.js';

/** The engine takes a batch in at once, so each is small beside a large table. */
const BATCH_CELLS = 500_000;

export interface Reading extends TableOptions {
  /** The file's format is one in which programs write a decimal point whatever their language. */
  isPointUsual: boolean;
}

/** `rows` has, for each record, the row that holds its value. */
export const readCells = (grid: Grid, name: string, column: number, rows: number[]): Cells => ({
  name,
  length: rows.length,
  getKind: (at) => grid.getKind(rows[at] as number, column),
  getText: (at) => grid.getText(rows[at] as number, column),
  getNumber: (at) => grid.getNumber(rows[at] as number),
});

/** Gives columns their types and packs their values. `findDoubt` tells why a column cannot be trusted, if it cannot. */
export function buildTable(
  columns: Cells[],
  reading: Reading,
  notes: string[],
  findDoubt: (at: number) => string | undefined = () => undefined,
): Omit<FoundTable, 'range'> {
  const { typed: read, proven } = typeColumns(columns, reading, reading.isPointUsual);
  const typed = read.map((column, at): TypedColumn => {
    const doubt = findDoubt(at);
    return doubt ? { ...makeTextColumn(columns[at] as Cells), type: column.type, doubt } : column;
  });
  const names = columns.map(({ name }) => name);
  const rowCount = columns[0]?.length ?? 0;
  const batchRows = Math.ceil(BATCH_CELLS / columns.length);
  return {
    columns: typed.map(({ type, unit, isEmpty, doubt }, at) => ({
      name: names[at] as string,
      type,
      unit,
      isEmpty,
      doubt,
    })),
    rowCount,
    sample: Array.from({ length: Math.min(rowCount, SAMPLE_ROWS) }, (_, at) => typed.map((it) => it.getValue(at))),
    notes: [...notes, ...describeColumns(names, typed)],
    proven,
    needs: [...new Set(typed.flatMap(({ needs }) => needs ?? []))],
    batches: Array.from({ length: Math.max(1, Math.ceil(rowCount / batchRows)) }, (_, at) =>
      packBatch(typed, at * batchRows, Math.min(rowCount, (at + 1) * batchRows)),
    ),
  };
}

function packBatch(columns: TypedColumn[], from: number, to: number): Uint8Array {
  const children = columns.map((it) => it.toArrow(from, to));
  const fields = children.map(({ type }, at) => new Field(`c${at}`, type, true));
  const data = makeData({ type: new Struct(fields), length: to - from, nullCount: 0, children });
  return RecordBatchStreamWriter.writeAll([new RecordBatch(new Schema(fields), data)]).toUint8Array(true);
}
