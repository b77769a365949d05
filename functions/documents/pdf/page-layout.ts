// Divides a page into tables and lines of text, in the order in which they are read.
import { type Drawing, turnDrawing } from './drawing.js';
import { type Turn, turnLevel } from './geometry.js';
import type { PrintedLine, Word } from './lines.js';
import { inReadingOrder, type Placed } from './reading-order.js';
import { findAlignedTables } from './tables/aligned.js';
import { continueTable, leaveOpen, type OpenTable } from './tables/continuation.js';
import { findGrids } from './tables/grids.js';
import { findPhrases, groupLines, type Phrase, toPhrase, withoutLeaders } from './tables/phrases.js';
import { readGrid } from './tables/ruled.js';
import { joinRules } from './tables/rules.js';
import { runsRightToLeft, type Table } from './tables/table.js';
import { findZones } from './tables/zones.js';
import { joinWords, type TextLine, toTextLine } from './text-line.js';

/** Each cell has its printed lines, with a line break between them. Rows with no columns are written as plain lines. */
export interface TableText {
  rows: string[][];
  hasColumns: boolean;
  fontSize: number;
}

export type Part = TextLine | TableText;

export const linesOf = (part: Part): string[] =>
  'rows' in part ? part.rows.flat().flatMap((cell) => cell.split('\n')) : [part.text];

/** What a page hands on to the next. */
export interface PageEnd {
  table: OpenTable;
  /** The page's first lines, without their digits. Those that the next page has too are a running head. */
  topLines: string[];
}

/** How many lines of running heads, footers and notes may stand between two parts of a table. */
const MARGIN_LINES = { above: 6, below: 8 };

export function layOutPage(lines: PrintedLine[], drawing: Drawing, before?: PageEnd): { parts: Part[]; end?: PageEnd } {
  const turn = findMainTurn(lines);
  const { tables, end } = findTables(lines, drawing, turn, before);
  for (const other of new Set(lines.map((line) => line.turn))) {
    if (other === turn) continue;
    const taken = wordsIn(tables);
    const rest = lines.filter((line) => line.turn === other && !taken.has(line.words[0] as Word));
    if (rest.length > 3) tables.push(...findTables(rest, drawing, other).tables);
  }
  const tableOf = new Map(tables.flatMap((table) => [...wordsIn([table])].map((word) => [word, table] as const)));
  const placed: Placed<Part>[] = [];
  const written = new Set<Table>();
  for (const line of lines) {
    const isLevel = line.turn === turn;
    let rest = line.words;
    if (tableOf.size > 0 && rest.some((word) => tableOf.has(word))) {
      for (const table of new Set(rest.flatMap((word) => tableOf.get(word) ?? []))) {
        if (!written.has(table)) placed.push({ item: toText(table), box: isLevel ? table : undefined });
        written.add(table);
      }
      rest = withoutLeaders(rest).filter((word) => !tableOf.has(word));
    }
    if (rest.length === 0) continue;
    const item = toTextLine(rest);
    const { left, right, baseline, fontSize } = item;
    placed.push({ item, box: isLevel ? { left, right, top: baseline - 0.7 * fontSize, bottom: baseline } : undefined });
  }
  return { parts: inReadingOrder(placed), end };
}

const wordsIn = (tables: Table[]): Set<Word> =>
  new Set(tables.flatMap(({ phrases }) => phrases.flatMap(({ words }) => words)));

function toText({ rows, columns, isPlain, phrases }: Table): TableText {
  return {
    rows: runsRightToLeft(phrases) ? rows.map((row) => row.toReversed()) : rows,
    hasColumns: columns !== undefined && !isPlain,
    fontSize: phrases[phrases.length >> 1]?.fontSize ?? 0,
  };
}

function findMainTurn(lines: PrintedLine[]): Turn {
  const counts = [0, 0, 0, 0];
  for (const { turn, words } of lines) counts[turn] = (counts[turn] ?? 0) + words.length;
  return counts.indexOf(Math.max(...counts)) as Turn;
}

function findTables(
  lines: PrintedLine[],
  drawing: Drawing,
  turn: Turn,
  before?: PageEnd,
): { tables: Table[]; end?: PageEnd } {
  const rules = joinRules(turnDrawing(drawing, turn));
  const phrases = findPhrases(
    lines.filter((line) => line.turn === turn).map(({ words }) => words),
    rules.upright,
  );
  const sideways = lines.filter((line) => line.turn !== turn).map((line, at) => asLevelPhrase(line, turn, at));
  let free = new Set([...phrases, ...sideways]);
  const found: Table[] = [];
  // A table may stand inside the frame of another, so the smallest is read first.
  for (const grid of findGrids(rules).sort((a, b) => areaOf(a) - areaOf(b))) {
    for (const table of readGrid(grid, [...free])) {
      if (table.rows.length < 2 && !(before && continueTable(before.table, table, false))) continue;
      found.push(table);
      for (const phrase of table.phrases) free.delete(phrase);
    }
  }
  free = new Set(phrases.filter((phrase) => free.has(phrase)));
  for (const zone of findZones([...free], rules)) found.push(...findAlignedTables(zone, rules, before?.table.columns));
  if (found.length === 0) return { tables: [] };

  const pageLines = groupLines(phrases);
  const topLines = pageLines
    .slice(0, MARGIN_LINES.above)
    .map((line) => joinWords(line.phrases.flatMap(({ words }) => words)).replace(/\d+/g, ''));
  found.sort((a, b) => a.top - b.top);
  let isContinued = false;
  const tables = found.flatMap((table) => {
    const above = pageLines.filter(({ baseline }) => baseline < table.top).length;
    const followsTitle = topLines
      .slice(0, above)
      .some((text) => !before?.topLines.includes(text) && !/^\W*(page)?\W*(of)?\W*$|contin/i.test(text));
    const continued =
      before && !isContinued && above <= MARGIN_LINES.above && continueTable(before.table, table, followsTitle);
    isContinued ||= Boolean(continued);
    return continued || (table.rows.length > 1 ? table : []);
  });
  const last = tables.at(-1);
  const below = pageLines.filter(({ baseline }) => last && baseline > last.bottom).length;
  const open = last && below <= MARGIN_LINES.below && leaveOpen(last);
  return { tables, end: open ? { table: open, topLines } : undefined };
}

const areaOf = ({ xs, ys }: { xs: number[]; ys: number[] }): number =>
  ((xs.at(-1) ?? 0) - (xs[0] ?? 0)) * ((ys.at(-1) ?? 0) - (ys[0] ?? 0));

/** A heading that is written up or down its column takes the place of its middle. */
function asLevelPhrase(line: PrintedLine, turn: Turn, order: number): Phrase {
  const phrase = toPhrase(line.words, order);
  const { left, right, baseline, fontSize } = phrase;
  const box = turnLevel(
    { left, right, top: baseline - 0.7 * fontSize, bottom: baseline },
    ((turn - line.turn + 4) % 4) as Turn,
  );
  return { ...phrase, left: box.left, right: box.right, baseline: (box.top + box.bottom) / 2 };
}
