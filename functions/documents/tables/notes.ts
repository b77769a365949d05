// The sentences that say what was decided in reading a table.
import { listNames, nameSome, quote } from '../../../common/quote.js';
import { groupBy } from '../../core/group-by.js';
import type { TypedColumn } from './columns/column.js';
import type { Area } from './layout/area.js';
import type { Body } from './layout/body.js';
import type { Header } from './layout/header.js';
import { findLabel, type TotalWord } from './totals/total-words.js';
import { isFigure } from './values/kinds.js';

const LEFT_OUT_AS: Partial<Record<TotalWord, string>> = { balance: 'balances', part: 'parts of other rows' };

/** As in `rows 4, 9, 12 and 5 more`. */
export const describeRows = (numbers: number[]): string =>
  `${numbers.length === 1 ? 'row' : 'rows'} ${nameSome(numbers.map(String), 4)}`;

export function describeLayout(area: Area, header: Header, body: Body, columns: number[]): string[] {
  const { grid, rows } = area;
  const sort = (some: number[]) => some.toSorted((a, b) => a - b);
  const name = (some: number[]) => describeRows(sort(some).map((row) => grid.getNumber(row)));
  const show = (some: number[]) => `${name(some)} (${quote(area.listTexts(sort(some)[0] as number).join(' | '), 50)})`;
  const say = (some: number[], sentence: (rows: number[]) => string) => (some.length > 0 ? sentence(some) : []);
  const headings = rows.slice(header.start, header.end);
  const isPlain =
    headings.length === 1 && grid.getNumber(headings[0] as number) === 1 && !area.has(headings[0] as number, isFigure);
  const having = (trait: 'isHidden' | 'isStruck') => body.records.filter((row) => grid.getTraits(row)[trait]);
  const { totals } = body;
  const leftOut = groupBy([...totals.rows], (row) => LEFT_OUT_AS[findLabel(area, row)?.word ?? 'whole'] ?? 'totals');
  return [
    headings.length === 0
      ? 'No row was taken for headings, so columns are named by their letters. headerRow names the row that has them.'
      : isPlain
        ? []
        : `The headings are in ${name(headings)}.`,
    header.endsInUnits ? `Left out, as units: ${show(headings.slice(-1))}.` : [],
    say(rows.slice(0, header.start), (it) => `Left out, above the table: ${show(it)}.`),
    say(body.repeatedHeadings, (it) => `Left out, as repeated headings: ${name(it)}.`),
    [...leftOut].map(([kind, it]) => `Left out, as ${kind}: ${show(it)}.`),
    say(totals.unequal, (it) => `The total in ${name(it)} does not equal the sum of the rows that were read.`),
    say(totals.kept, (it) => `Kept, though it may be a total or a summary: ${show(it)}. Filter it out if it is.`),
    say(body.remarks, (it) => `Left out, as no records: ${show(it)}.`),
    say(
      body.sections,
      (it) => `The column "section" has the label above each record, from ${show(it)}. Sums cover all sections.`,
    ),
    say(having('isHidden'), (it) => `Included, though hidden or filtered out: ${name(it)}.`),
    say(having('isStruck'), (it) => `Included, though struck out: ${name(it)}.`),
    columns.some((it) => grid.hiddenColumns.has(it)) ? 'Hidden columns are included.' : [],
  ].flat();
}

export function describeColumns(names: string[], columns: TypedColumn[]): string[] {
  const all = columns.flatMap(({ notes, doubt }, at) =>
    (doubt ? [`cannot be used yet: ${doubt}`] : notes).map((note) => ({ name: quote(names[at] as string, 60), note })),
  );
  return [...groupBy(all, ({ note }) => note)].map(([note, alike]) =>
    alike.length === 1 ? `${alike[0]?.name} ${note}` : `Each of ${listNames(alike.map(({ name }) => name))} ${note}`,
  );
}
