// Decides which of the tables in some files make up a query's table.
import type { TableSpec } from '../../common/contract/tables.js';
import { counted } from '../../common/counted.js';
import { AfsError } from '../../common/errors.js';
import { nameSome, quote } from '../../common/quote.js';
import { groupBy } from '../core/group-by.js';
import { type FoundTable, SAMPLE_ROWS, type TableOptions } from '../documents/tables/found-table.js';
import { makeUnique } from '../documents/tables/layout/column-names.js';
import { ALL_SHEETS } from '../documents/tables/sheet-names.js';
import {
  checkTitledParts,
  chooseTable,
  describeRivals,
  haveLikeColumns,
  listAllowed,
  listSqlNames,
  locateTable,
} from './choose-table.js';
import { quoteText } from './engine/sql-text.js';
import { joinColumns } from './join-columns.js';
import { gatherNotes, limitNotes } from './plan-notes.js';
import type { SourceFile, TablePlan } from './table-plan.js';

interface Part {
  file: SourceFile;
  table: FoundTable;
}

export function planTable(
  spec: TableSpec,
  files: SourceFile[],
  { isGlob, sql }: { isGlob: boolean; sql?: string },
): TablePlan {
  const notes: string[] = [];
  const parts = files.flatMap((file) => chooseParts(file, spec, sql, notes));
  const [first] = parts;
  if (!first) throw new AfsError('invalid_request', notes.slice(0, 3).join(' '));
  const joinsSheets = spec.sheet === ALL_SHEETS;
  const named = parts.map(({ file, table }) => {
    const label = [isGlob && quote(file.path), joinsSheets && `sheet ${quote(table.sheet ?? '')}`]
      .filter(Boolean)
      .join(', ');
    return { file, table, label };
  });
  const other = named.find(({ table }) => !haveLikeColumns(table, first.table, 0.5));
  if (other) {
    const [own, others] = [first, other].map(({ table }) =>
      nameSome(
        table.columns.map(({ name }) => quote(name, 40)),
        8,
      ),
    );
    const message = `The files of ${quote(spec.fileName)} do not have the same columns: ${named[0]?.label} has ${own}, and ${other.label} has ${others}. Narrow the glob, or give each a table of its own.`;
    throw new AfsError('invalid_request', message);
  }

  const joined = joinColumns(spec.name, named);
  const origins = [
    ...(isGlob ? [{ name: 'file', read: ({ file }: Part) => file.path }] : []),
    ...(joinsSheets ? [{ name: 'sheet', read: ({ table }: Part) => table.sheet ?? '' }] : []),
  ];
  const names = makeUnique(
    [...joined, ...origins].map(({ name }) => name),
    notes,
  );
  const lead =
    parts.length > 1
      ? [
          `It joins ${nameSome(
            named.map(({ label }) => label),
            4,
          )}.`,
        ]
      : [];
  return {
    name: spec.name,
    columns: names.map((name, at) => ({ name, type: joined[at]?.type ?? 'VARCHAR' })),
    rowCount: parts.reduce((sum, { table }) => sum + table.rowCount, 0),
    notes: limitNotes([...lead, ...joined.flatMap((it) => it.notes), ...notes, ...gatherNotes(named, spec)]),
    sample: parts
      .flatMap((part, at) =>
        part.table.sample.map((row) => [
          ...joined.map(({ places }) => row[places[at] as number] ?? null),
          ...origins.map(({ read }) => read(part)),
        ]),
      )
      .slice(0, SAMPLE_ROWS),
    parts: parts.map((part, at) => ({
      ...part,
      select: [
        ...joined.map(({ selects }) => selects[at] as string),
        ...origins.map(({ read }) => quoteText(read(part))),
      ],
    })),
  };
}

/** A file gives one table, or one from each sheet that has the same columns. */
function chooseParts(file: SourceFile, spec: TableSpec, sql: string | undefined, notes: string[]): Part[] {
  const allowed = listAllowed(file, spec);
  if (allowed.length === 0) {
    const place = [
      spec.sheet && `on sheet ${quote(spec.sheet)}`,
      spec.range && `in ${quote(spec.range)}`,
      spec.headerRow && `with headings in row ${spec.headerRow}`,
    ];
    notes.push(`${[`${quote(file.path)} has no rows`, ...place].filter(Boolean).join(' ')}.`);
    return [];
  }
  const sqlNames = listSqlNames(sql);
  const main = chooseTable(allowed, spec.name, sqlNames);
  const isLike = (it: FoundTable) => haveLikeColumns(it, main.table) && (!it.isHidden || main.table.isHidden);
  const choices =
    spec.sheet === ALL_SHEETS
      ? [...groupBy(allowed.filter(isLike), ({ sheet }) => sheet).values()].map((it) =>
          chooseTable(it, spec.name, sqlNames),
        )
      : [main];
  for (const { table, rivals } of choices.filter(({ rivals }) => rivals.length > 0)) {
    const message = describeRivals(
      file.path,
      allowed.filter((it) => it === table || rivals.includes(it)),
    );
    if (sql) throw new AfsError('invalid_request', message);
    notes.push(message);
  }
  const chosen = choices.map(({ table }) => table);
  for (const table of chosen) checkTitledParts(file.path, table, sql);
  const others = allowed.filter((it) => !chosen.includes(it));
  if (choices.length === 1 && (others.length > 0 || (file.sheets?.length ?? 0) > 1)) {
    notes.push(`Read from ${locateTable(main.table)}${main.table.isHidden ? ', which is hidden' : ''}.`);
  }
  if (sql && others.length > 0) {
    const places = nameSome(others.map((it) => `(${locateTable(it)}, ${counted(it.rowCount, 'row')})`));
    notes.push(`Not included, as other tables: ${places}. sheet and range pick one.`);
  }
  return chosen.map((table) => ({ file, table }));
}

/** For each file in doubt, by its path, the answers that all the other files agree on. */
export function borrowOptions(files: SourceFile[]): Map<string, TableOptions> {
  const borrowed = new Map<string, TableOptions>();
  for (const argument of ['dateOrder', 'decimal'] as const) {
    const listProven = ({ tables }: SourceFile) => tables.flatMap(({ proven }) => proven[argument] ?? []);
    const [answer, second] = new Set(files.flatMap(listProven));
    const needing = files.filter(
      (file) => listProven(file).length === 0 && file.tables.some(({ needs }) => needs.includes(argument)),
    );
    if (answer && !second)
      for (const { path } of needing) borrowed.set(path, { ...borrowed.get(path), [argument]: answer });
  }
  return borrowed;
}
