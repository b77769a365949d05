// What an answer says of a table that may have many parts, and of the tables in its file that it does not use.
import type { TableSpec } from '../../common/contract/tables.js';
import { counted } from '../../common/counted.js';
import { escapeInvisible, nameSome, quote } from '../../common/quote.js';
import { groupBy } from '../core/group-by.js';
import { locateTable } from './choose-table.js';
import type { NamedPart } from './join-columns.js';
import type { SourceFile, TablePlan } from './table-plan.js';

const MOST_NOTES = 40;
const MOST_DESCRIBED = 12;
const MOST_COLUMNS_DESCRIBED = 20;

/** Parts with an equal note share it. */
export function gatherNotes(parts: NamedPart[], spec: TableSpec): string[] {
  // A file in doubt was given the argument that the glob's other files prove.
  const credit = (note: string) =>
    note.replace(/, by (dateOrder|decimal)\b/, (own, name: keyof TableSpec) =>
      spec[name] ? own : ', as other files show',
    );
  const all = parts.flatMap(({ table, label }) => table.notes.map((note) => ({ label, note: credit(note) })));
  return [...groupBy(all, ({ note }) => note)].map(([note, alike]) =>
    alike.length === parts.length ? note : `In ${nameSome(alike.map(({ label }) => label))}: ${note}`,
  );
}

/** What stops a query or leaves rows out is told first, if not all can be. */
export function limitNotes(all: string[]): string[] {
  const notes = [...new Set(all)];
  if (notes.length <= MOST_NOTES) return notes;
  const isGrave = (note: string) => /cannot be used|Left out|Not included|Kept, |is text|no rows/.test(note);
  const told = [...notes.filter(isGrave), ...notes.filter((it) => !isGrave(it))].slice(0, MOST_NOTES);
  return [...told, `There are ${notes.length - MOST_NOTES} more notes. Fewer files, or a narrower range, show them.`];
}

/** Lines on the sheets and tables of a file that its plan does not use. Of a glob, the first file stands for all. */
export function describeOthers([file]: SourceFile[], { parts }: TablePlan): string[] {
  const others = file?.tables.filter((table) => !parts.some((part) => part.table === table)) ?? [];
  const lines = others.slice(0, MOST_DESCRIBED).map((table) => {
    const { title, rowCount, columns, sample, isHidden } = table;
    const typed = nameSome(
      columns.map(({ name, type }) => `${quote(name, 40)} ${type}`),
      MOST_COLUMNS_DESCRIBED,
    );
    const row = sample[0]
      ?.slice(0, MOST_COLUMNS_DESCRIBED)
      .map((it) => (typeof it === 'string' ? quote(it, 30) : `${it}`));
    const place = [locateTable(table), isHidden && 'hidden', title && `under ${quote(title)}`]
      .filter(Boolean)
      .join(', ');
    return `Another table (${place}) has ${counted(rowCount, 'row')} of ${typed}.${row ? ` Its first: ${escapeInvisible(row.join(', '))}.` : ''}`;
  });
  const rest = others.slice(MOST_DESCRIBED).map((it) => `(${locateTable(it)})`);
  const sheets = file?.sheets ?? [];
  return [
    ...(sheets.length > 1
      ? [
          `The sheets are ${nameSome(
            sheets.map((it) => quote(it)),
            100,
          )}.`,
        ]
      : []),
    ...lines,
    ...(rest.length > 0 ? [`More tables: ${nameSome(rest, MOST_DESCRIBED)}.`] : []),
  ];
}
