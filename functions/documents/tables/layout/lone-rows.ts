// A row with one cell is a record that lacks its other values, unless something shows that it is a label or a note.
import { findLabel, isCalledTotal } from '../totals/total-words.js';
import { isFigure } from '../values/kinds.js';
import type { Area, ColumnProfile } from './area.js';

export const NOTE =
  /^(?:[*†©]|#(?!\d)|```|\(\d+ rows?\b|(?:notes?|sources?|quelle|fuente|remarks?) ?(?:[:\d]|$)|(?:generated|exported|printed|page \d+|end of)\b|total ?: ?\S)/i;
/** So many names in the order of the alphabet are one list. */
const FEWEST_SORTED = 6;

/** `title` stands above the headings, and names the first section if the headings are repeated for the others. */
export function sortLoneRows(area: Area, profile: ColumnProfile[], title?: number) {
  const { grid, rows } = area;
  const holds = new Map(profile.map((it) => [it.column, it.holds]));
  const getColumn = (at: number) => area.listFilled(rows[at] as number)[0] ?? 0;
  const getText = (at: number) => grid.getText(rows[at] as number, getColumn(at));
  // A year or a day may name a section too.
  const isLone = (row: number, at: number) =>
    area.countFilled(row, 2) === 1 &&
    (area.isLone(row) || (area.has(row, isFigure) && getColumn(at) === area.left && holds.get(area.left) === 'words'));
  const lone = rows.map((_, at) => at).filter((at) => isLone(rows[at] as number, at));
  const isWide = profile.filter(({ filled }) => filled > 0.5).length > 1;
  if (lone.length === 0 || !isWide || lone.length === rows.length) return { sections: [], notes: [] };

  const merged = new Set(grid.merges.flatMap(({ top, left, right }) => (right > left ? top : [])));
  const isStyled = (at: number) =>
    grid.getTraits(rows[at] as number).isBold === true || merged.has(grid.getNumber(rows[at] as number));
  const isOdd = (at: number): boolean =>
    holds.get(getColumn(at)) !== 'words' ||
    isStyled(at) ||
    (grid.sheet === undefined && profile.length > 2 && grid.countCells(rows[at] as number) === 1) ||
    NOTE.test(getText(at)) ||
    area.followsGap(at);
  const lastRecord = rows.findLastIndex((row, at) => !isLone(row, at));
  const firstNote = lone.find((at) => at > lastRecord && isOdd(at)) ?? rows.length;
  const inner = lone.filter((at) => at < lastRecord && !NOTE.test(getText(at)));
  const labels = inner[0] !== undefined && isStyled(inner[0]) ? inner.filter(isStyled) : inner;

  // Names with no figures are taken for labels only if the table has totals, or if nothing makes them look like records.
  const arePlainLabels = () => {
    if (
      labels.length < 2 ||
      getColumn(labels[0] as number) > (profile[0]?.column ?? 0) ||
      !profile.some((it) => it.holds !== 'words')
    )
      return false;
    const names = new Set(labels.map((at) => getText(at).toLowerCase()));
    const isTotal = (row: number, at: number) =>
      isCalledTotal(findLabel(area, row)) ||
      names.has(/^total (?:for )?(.*)/.exec(getText(at).toLowerCase())?.[1] ?? '');
    if (rows.some(isTotal)) return true;
    const isSorted = rows.every((_, at) => at === 0 || getText(at - 1).toLowerCase() <= getText(at).toLowerCase());
    const isEmptySection = (at: number, index: number) =>
      at > lastRecord ? at < firstNote : lone[index + 1] === at + 1;
    return !lone.some(isEmptySection) && !(isSorted && rows.length >= FEWEST_SORTED);
  };
  const hasTitle = title !== undefined && area.countFilled(title) === 1 && labels.length > 0 && labels[0] !== 0;
  const startsWithLabel = labels[0] !== undefined && lone[labels[0]] === labels[0];
  const sections = new Set(hasTitle || (startsWithLabel && (labels.every(isOdd) || arePlainLabels())) ? labels : []);
  const notes = lone.filter((at) => !sections.has(at) && (at >= firstNote || isOdd(at)));
  const toRows = (places: number[]) => places.map((at) => rows[at] as number);
  return { sections: [...(hasTitle ? [title] : []), ...toRows([...sections])], notes: toRows(notes) };
}
