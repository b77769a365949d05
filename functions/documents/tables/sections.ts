// A table may fall into sections, each under a label of its own.
import { nameSome, quote } from '../../../common/quote.js';
import { formatRange } from '../sheets/addresses.js';
import type { Cells } from './columns/column.js';
import type { Area } from './layout/area.js';
import type { Body } from './layout/body.js';
import { Kind } from './values/kinds.js';

const MOST_NAMED = 10;

const listLabels = (area: Area, { sections }: Body): string[] =>
  sections.map((row) => area.listTexts(row)[0] as string);

/** For each record, the index of the section in which it stands. */
function placeRecords({ sections, records }: Body): number[] {
  let current = -1;
  return records.map((row) => {
    while ((sections[current + 1] ?? row) < row) current++;
    return current;
  });
}

/** The column that has each record's label. */
export function readSections(area: Area, body: Body, name: string): Cells {
  const [labels, places] = [listLabels(area, body), placeRecords(body)];
  const getText = (at: number) => labels[places[at] as number] ?? '';
  const getNumber = (at: number) => area.grid.getNumber(body.records[at] as number);
  return { name, length: places.length, getKind: (at) => (getText(at) ? Kind.text : Kind.empty), getText, getNumber };
}

/**
 * Sections that each have a title and the headings may be the parts of one table, as regions are, or tables that must
 * not be added, as a plan and its outcome are. This names them with their ranges, unless a grand total settles it.
 */
export function describeTitledParts(area: Area, body: Body, columns: number[]): string | undefined {
  const { sections, repeatedHeadings, totals, records } = body;
  const labels = listLabels(area, body);
  if (repeatedHeadings.length === 0 || new Set(labels).size < 2 || totals.rows.size > sections.length) return undefined;
  const places = placeRecords(body);
  const parts = labels.map((label, at) => {
    if (at >= MOST_NAMED) return '';
    const [top, last] = [sections[at] as number, records[places.lastIndexOf(at)] ?? sections[at]];
    const [left = 1, right = 1] = [columns[0], columns.at(-1)];
    const range = formatRange({
      top: area.grid.getNumber(top) + 1,
      left,
      bottom: area.grid.getNumber(last as number),
      right,
    });
    return `${quote(label, 40)} (${range})`;
  });
  return nameSome(parts, MOST_NAMED);
}
