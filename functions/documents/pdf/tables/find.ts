// Finds a page's tables: first those with a grid, and then those whose text only lines up.
import { type Drawing, turnDrawing } from '../drawing.js';
import { type Turn, turnLevel } from '../geometry.js';
import type { PrintedLine } from '../lines.js';
import { findAlignedTables } from './aligned.js';
import { continueTables, type PageEnd } from './continuation.js';
import { findGrids, type Grid } from './grids.js';
import { findPhrases, type Phrase, toPhrase } from './phrases.js';
import { readGrid } from './ruled.js';
import { joinRules } from './rules.js';
import { boxAround, type Table } from './table.js';
import { findZones } from './zones.js';

/** A page with more is a map or a poster, and is read as it is drawn. A sheet of small print has a fifth of this. */
const MOST_PHRASES = 20_000;

interface Findings {
  /** From top to bottom. */
  tables: Table[];
  end?: PageEnd;
  /** The text outside grids, in the order in which it is read, if the order of drawing is of no use. */
  zones?: Phrase[][];
}

/** Only the text that is written at `turn` is searched. */
export function findTables(lines: PrintedLine[], drawing: Drawing, turn: Turn, before?: PageEnd): Findings {
  const { paper, ...turned } = turnDrawing(drawing, turn);
  const rules = joinRules(turned);
  const level = lines.filter((line) => line.turn === turn).map(({ words }) => words);
  const phrases = findPhrases(level, rules.upright);
  if (phrases.length > MOST_PHRASES) return { tables: [] };
  const sideways = lines.filter((line) => line.turn !== turn).map((line, at) => asLevelPhrase(line, turn, at));
  const free = new Set([...phrases, ...sideways]);
  const tables: Table[] = [];
  // A table may stand inside the frame of another, so the smallest is read first.
  for (const grid of findGrids(rules).sort((a, b) => measureArea(a) - measureArea(b))) {
    for (const table of readGrid(grid, [...free])) {
      // One ruled row is a table only as the end of one from the page before.
      if (table.rows.length < 2 && continueTables([table], phrases, paper, before).tables.length === 0) continue;
      tables.push(table);
      for (const phrase of table.phrases) free.delete(phrase);
    }
  }
  const carried = before?.tables.flatMap(({ columns }) => columns) ?? [];
  const rest = phrases.filter((phrase) => free.has(phrase));
  const { zones, isTangled } = findZones(rest, rules);
  for (const zone of zones) tables.push(...findAlignedTables(zone, rules, carried));
  return { ...continueTables(tables, phrases, paper, before), zones: isTangled ? zones : undefined };
}

const measureArea = ({ xs, ys }: Grid): number => ((xs.at(-1) ?? 0) - (xs[0] ?? 0)) * ((ys.at(-1) ?? 0) - (ys[0] ?? 0));

/** A heading that is written up or down its column takes the place of its middle. */
function asLevelPhrase(line: PrintedLine, turn: Turn, order: number): Phrase {
  const phrase = toPhrase(line.words, order);
  const { left, right, top, bottom } = turnLevel(boxAround([phrase]), ((turn - line.turn + 4) % 4) as Turn);
  return { ...phrase, left, right, baseline: (top + bottom) / 2 };
}
