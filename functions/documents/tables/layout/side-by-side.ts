// Parts tables that stand beside each other. An empty column alone is not enough, since many tables have spacers.
import type { Area } from './area.js';
import { isLabelRow } from './label-rows.js';

/** Two longer tables are unlikely to have the same rows by chance. */
const MOST_ROWS_ALIKE = 20;

/** More strips of columns than these are the groups of one wide table. */
const MOST_STRIPS = 50;

export function splitSideBySide(area: Area): Area[] {
  const { grid } = area;
  const defined = grid.definedTables
    .map(({ range }) => range)
    .filter(({ top }) => area.rows.some((row) => grid.getNumber(row) === top));
  // A title may stand over the empty column.
  const body = area.withRows(area.rows.filter((row) => !area.isLone(row)));
  const columns = body.listColumns();
  const isDefinedStart = (column: number) =>
    defined.some(({ left }) => left === column) && defined.some(({ right }) => right < column);
  const lefts = columns.filter((column, at) => columns[at - 1] !== column - 1 || isDefinedStart(column));
  if (lefts.length > MOST_STRIPS) return [area];
  const cuts = [area.left];
  for (const [at, left] of lefts.entries()) {
    if (at === 0) continue;
    const before = body.withColumns(cuts.at(-1) as number, left - 1);
    const strip = body.withColumns(left, (lefts[at + 1] ?? area.right + 1) - 1);
    const followsDefined = defined.some((it) => it.left >= before.left && it.right < left);
    if (isDefinedStart(left) || followsDefined || standsAlone(strip, before)) cuts.push(left);
  }
  return cuts.length === 1
    ? [area]
    : cuts.map((left, at) => area.withColumns(left, (cuts[at + 1] ?? area.right + 1) - 1));
}

/** Whether a strip of columns is a table of its own, and not more columns of the table before it. */
function standsAlone(whole: Area, wholeBefore: Area): boolean {
  const [strip, before] = [whole, wholeBefore].map((area) =>
    area.withRows(area.rows.filter((row) => area.listFilled(row).length > 1)),
  ) as [Area, Area];
  const [top, topBefore] = [strip.rows[0], before.rows[0]];
  if (top === undefined || topBefore === undefined || strip.rows.length < 2 || before.rows.length < 2) return false;
  const shared = new Set(wholeBefore.rows);
  if (strip.rows.filter((row) => !shared.has(row)).length > Math.min(1, strip.rows.length / 2)) return true;

  const [own, others] = [strip, before].map((area) => area.withRows(area.rows.slice(1)).profileColumns());
  const isDense = strip.rows.length >= 0.8 * ((strip.rows.at(-1) as number) - top + 1);
  if (!isDense || !isLabelRow(strip, 0)) return false;
  const hasLabels = own?.[0]?.holds !== 'numbers';
  const repeatsHeading = strip.listTexts(top)[0] === before.listTexts(topBefore)[0];
  if (top > topBefore + 1 || strip.rows.length < 0.8 * before.rows.length) return hasLabels || top > topBefore + 1;
  const haveNumbers = [own, others].every((it) => it?.some(({ holds }) => holds === 'numbers'));
  const isShort = before.rows.length <= MOST_ROWS_ALIKE || strip.rows.length !== before.rows.length;
  return hasLabels && others?.[0]?.holds !== 'numbers' && (repeatsHeading || (haveNumbers && isShort));
}
