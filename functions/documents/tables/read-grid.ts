// Reads the tables of one sheet or CSV file.
import { AfsError } from '../../../common/errors.js';
import { quote } from '../../../common/quote.js';
import { formatRange, parseRange } from '../sheets/addresses.js';
import { buildTable, type Reading, readCells } from './build-table.js';
import type { FoundTable } from './found-table.js';
import type { Grid } from './grid.js';
import { Area } from './layout/area.js';
import { findBody } from './layout/body.js';
import { makeUnique, nameColumns } from './layout/column-names.js';
import { fillDown } from './layout/fill-down.js';
import { findAreas } from './layout/find-areas.js';
import { findHeader, type Header } from './layout/header.js';
import { describeLayout } from './notes.js';
import { describeTitledParts, readSections } from './sections.js';
import type { CsvFile } from './text-files/csv.js';
import { checkRaggedRows } from './text-files/ragged-rows.js';

/** A sheet that falls into more parts is a form, or a report, whose parts `range` must name. The largest are kept. */
const MOST_TABLES = 100;

export function readGrid(grid: Grid, reading: Reading, csv?: CsvFile): FoundTable[] {
  const { range, headerRow } = reading;
  const bounded = takeRange(grid, reading);
  if (bounded.rows.length === 0) return [];
  const found = range ? [bounded] : findAreas(bounded);
  const areas = headerRow ? found.filter(({ rows }) => rows[0] === bounded.rows[0]) : found;
  if (headerRow && grid.getNumber(bounded.rows[0] as number) !== headerRow) return [];
  const largest = new Set(areas.toSorted((a, b) => b.rows.length - a.rows.length).slice(0, MOST_TABLES));
  return areas.flatMap((area) => {
    if (!largest.has(area)) return [];
    const header = headerRow === undefined ? findHeader(area) : { start: 0, end: Math.min(headerRow, 1) };
    const table = readArea(area, header, reading, csv);
    if (areas.length > MOST_TABLES) {
      table?.notes.push(
        `Not included: only the largest ${MOST_TABLES} of ${areas.length} tables were read. range picks any.`,
      );
    }
    return table ?? [];
  });
}

/** The cells that `range` and `headerRow` leave. The row of headings may lie above the range. */
function takeRange(grid: Grid, { range, headerRow }: Reading): Area {
  const { top = 1, left = 1, bottom = Number.POSITIVE_INFINITY, right = grid.width } = range ? parseBounds(range) : {};
  const rows = grid.listIndexes().filter((row) => {
    const number = grid.getNumber(row);
    return number === headerRow || (number >= top && number > (headerRow ?? 0) && number <= bottom);
  });
  const area = new Area(grid, rows, left, Math.min(right, grid.width));
  return range ? area.withColumns(area.left, area.right) : area;
}

/** As in `B3:F90`. A row may be left out, as in `B3:F` or `B:F`. */
function parseBounds(range: string) {
  const [, left, top = '1', right, bottom] =
    /^([A-Z]{1,3})(\d+)?:([A-Z]{1,3})(\d+)?$/i.exec(range.replace(/[$\s]/g, '')) ?? [];
  const bounds = left && right ? parseRange(`${left}${top}:${right}${bottom ?? top}`) : undefined;
  if (!bounds || bounds.top > bounds.bottom || bounds.left > bounds.right) {
    throw new AfsError(
      'invalid_request',
      `The range ${quote(range, 40)} is not like B3:F90, from the top left cell to the bottom right.`,
    );
  }
  return { ...bounds, bottom: bottom ? bounds.bottom : undefined };
}

function readArea(area: Area, header: Header, reading: Reading, csv?: CsvFile): FoundTable | undefined {
  const { grid, rows } = area;
  const body = findBody(area, header);
  const headings = rows.slice(header.start, header.end - Number(header.endsInUnits ?? 0));
  const used = area.withRows([...headings, ...body.records]);
  const columns = used.listColumns();
  if (columns.length === 0) return undefined;

  const notes = [...(csv?.notes ?? []), ...describeLayout(area, header, body, columns)];
  if (grid.trimmedCells > 0) notes.push('Spaces around values were dropped.');
  const own = nameColumns(area, headings, columns, notes);
  const names = makeUnique(body.sections.length > 0 ? [...own, 'section'] : own, notes);
  const sources = fillDown(
    grid,
    body.records,
    columns.map((column, at) => ({ column, name: names[at] as string })),
    notes,
  );
  const cells = columns.map((column, at) => readCells(grid, names[at] as string, column, sources[at] as number[]));
  if (body.sections.length > 0) cells.push(readSections(area, body, names.at(-1) as string));

  const heading = headings.at(-1);
  const ragged =
    csv && heading !== undefined && !reading.range
      ? checkRaggedRows(area, heading, body.records, csv.delimiter)
      : undefined;
  notes.push(...(ragged?.notes ?? []));
  const findDoubt = (at: number) =>
    ragged?.doubt && (columns[at] ?? 0) >= ragged.doubt.column ? ragged.doubt.reason : undefined;
  const [top, bottom] = [used.rows[0], used.rows.at(-1)].map((row) => grid.getNumber(row as number)) as [
    number,
    number,
  ];
  const title = rows.slice(0, header.start).findLast((row) => area.isLone(row));
  return {
    ...buildTable(cells, reading, notes, findDoubt),
    titledParts: reading.range ? undefined : describeTitledParts(area, body, columns),
    sheet: grid.sheet,
    isHidden: grid.isHidden || undefined,
    range: formatRange({ top, left: columns[0] as number, bottom, right: columns.at(-1) as number }),
    title: title === undefined ? undefined : area.listTexts(title)[0]?.slice(0, 80),
  };
}
