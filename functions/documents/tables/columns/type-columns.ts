// Gives each column of a table the type that all its values have. A column with one value that does not fit stays
// text, so that a sum of it fails and does not leave that value out.
import { Bool, makeData } from 'apache-arrow';
import { counted } from '../../../../common/counted.js';
import type { FoundTable, TableOptions } from '../found-table.js';
import { Kind } from '../values/kinds.js';
import { type Cells, describeCell, describeCells, markPresent, type TypedColumn } from './column.js';
import { DateScan, makeTimeColumn } from './date-column.js';
import { NumberScan } from './number-scan.js';
import { findAgreed } from './settle.js';
import { compareSpellings, makeTextColumn } from './text-column.js';
import { type Conventions, typeDates, typeNumbers } from './type-figures.js';

type Family = 'text' | 'number' | 'date' | 'time' | 'boolean';

const FAMILIES: Partial<Record<Kind, Family>> = {
  [Kind.text]: 'text',
  [Kind.number]: 'number',
  [Kind.storedNumber]: 'number',
  [Kind.date]: 'date',
  [Kind.time]: 'time',
  [Kind.boolean]: 'boolean',
};

/** `isPointUsual` is set for the formats in which programs write a decimal point whatever their language. */
export function typeColumns(
  columns: Cells[],
  given: TableOptions,
  isPointUsual: boolean,
): { typed: TypedColumn[]; proven: FoundTable['proven'] } {
  const surveys = columns.map(surveyColumn);
  const scans = surveys.map(({ cells, family }) =>
    family === 'number' ? new NumberScan(cells) : family === 'date' ? new DateScan(cells) : undefined,
  );
  const clean = scans.filter((_, at) => surveys[at]?.strays.length === 0);
  const proven = {
    decimal: findAgreed(
      clean.flatMap((it) => (it instanceof NumberScan && it.codeLike === undefined ? [it.proves] : [])),
    ),
    dateOrder: findAgreed(clean.flatMap((it) => (it instanceof DateScan ? [it.proves] : []))),
  };
  const conventions = { given, proven, isPointUsual };
  return { typed: surveys.map((survey, at) => typeColumn(survey, scans[at], conventions)), proven };
}

interface Survey {
  cells: Cells;
  /** What most of its values are. */
  family?: Family;
  /** The cells of another family, unless that is text. */
  strays: number[];
  missing: number[];
  uncalculated: number[];
}

function surveyColumn(cells: Cells): Survey {
  const kinds = new Uint8Array(cells.length);
  const counts = new Array<number>(Kind.time + 1).fill(0);
  for (let at = 0; at < cells.length; at++) {
    const kind = cells.getKind(at);
    kinds[at] = kind;
    counts[kind] = (counts[kind] as number) + 1;
  }
  const countFamily = (family: Family) =>
    counts.reduce((sum, count, kind) => sum + (FAMILIES[kind as Kind] === family ? count : 0), 0);
  const families = (['number', 'date', 'time', 'boolean', 'text'] as const).filter(countFamily);
  const [family] = families.sort((a, b) => countFamily(b) - countFamily(a));
  const find = (isWanted: (kind: Kind) => boolean) =>
    counts.some((count, kind) => count > 0 && isWanted(kind as Kind))
      ? [...kinds.keys()].filter((at) => isWanted(kinds[at] as Kind))
      : [];
  return {
    cells,
    family,
    strays: family === 'text' ? [] : find((kind) => (FAMILIES[kind] ?? family) !== family),
    missing: find((kind) => kind === Kind.missing),
    uncalculated: find((kind) => kind === Kind.uncalculated),
  };
}

function typeColumn(survey: Survey, scan: NumberScan | DateScan | undefined, conventions: Conventions): TypedColumn {
  const { cells, family, strays, missing, uncalculated } = survey;
  const [formula] = uncalculated;
  if (formula !== undefined) {
    const count = counted(uncalculated.length, 'formula');
    const doubt = `it has ${count} whose result the file does not hold, such as ${describeCell(cells, formula)}. Work the values out from other columns, or have the file saved in a spreadsheet program.`;
    return { ...makeTextColumn(cells), type: family === 'text' ? 'VARCHAR' : 'DOUBLE', doubt };
  }
  if (family === undefined)
    return { ...makeTextColumn(cells, missing.length > 0 ? [] : ['has no values.']), isEmpty: true };
  if (family === 'text') return makeTextColumn(cells, compareSpellings(cells));

  const nulls =
    missing.length > 0 ? [`has NULL for ${counted(missing.length, 'cell')}: ${describeCells(cells, missing)}.`] : [];
  if (scan instanceof NumberScan) return typeNumbers(scan, strays, nulls, conventions);
  if (scan instanceof DateScan) return typeDates(scan, strays, nulls, conventions);
  if (strays.length > 0) return makeTextColumn(cells);
  return family === 'time' ? makeTimeColumn(cells, nulls) : makeBooleanColumn(cells, nulls);
}

function makeBooleanColumn(cells: Cells, notes: string[]): TypedColumn {
  const getValue = (at: number) => (cells.getKind(at) === Kind.boolean ? /^t/i.test(cells.getText(at)) : null);
  const toArrow = (from: number, to: number) => {
    const { nullBitmap: data } = markPresent(from, to, (at) => getValue(at) === true);
    return makeData({ type: new Bool(), ...markPresent(from, to, (at) => getValue(at) !== null), data });
  };
  return { type: 'BOOLEAN', notes, getValue, toArrow };
}
