// Divides a page into tables and lines of text, in the order in which they are read.
import type { Drawing } from './drawing.js';
import type { Turn } from './geometry.js';
import type { PrintedLine, Word } from './lines.js';
import { type Placed, sortForReading } from './reading-order.js';
import type { PageEnd } from './tables/continuation.js';
import { findTables } from './tables/find.js';
import { groupLines, mergePhrases, type Phrase, withoutLeaders } from './tables/phrases.js';
import { runsRightToLeft, type Table } from './tables/table.js';
import { type TextLine, toTextLine } from './text-line.js';

/** What is kept of a table until every page is read. Rows with no columns are written as plain lines. */
export interface TableText {
  /** A tab parts the cells, and a line break a cell's printed lines. That takes far less memory than a list of each. */
  rows: string[];
  hasColumns: boolean;
  mergedAmounts: Table['mergedAmounts'];
  fontSize: number;
}

export type Part = TextLine | TableText;

export const linesOf = (part: Part): string[] => ('rows' in part ? part.rows : [part.text]);

export function layOutPage(lines: PrintedLine[], drawing: Drawing, before?: PageEnd): { parts: Part[]; end?: PageEnd } {
  const turn = findMainTurn(lines);
  const { tables, end, zones } = findTables(lines, drawing, turn, before);
  const tableOf = new Map<Word, Table>();
  const claimWords = (table: Table) => {
    for (const { words } of table.phrases) for (const word of words) tableOf.set(word, table);
  };
  tables.forEach(claimWords);
  // A wide table may be printed sideways on an upright page.
  for (const other of new Set(lines.map((line) => line.turn))) {
    const rest =
      other === turn ? [] : lines.filter((line) => line.turn === other && !tableOf.has(line.words[0] as Word));
    if (rest.length > 3) findTables(rest, drawing, other).tables.forEach(claimWords);
  }
  const placed: Placed<Part>[] = [];
  const written = new Set<Table>();
  for (const line of zones ? redrawByZones(lines, zones, turn) : lines) {
    const isLevel = line.turn === turn;
    let rest: Word[] = [];
    for (const word of line.words) {
      const table = tableOf.get(word);
      if (!table) rest.push(word);
      else if (!written.has(table)) placed.push({ item: toText(table), box: isLevel ? table : undefined });
      if (table) written.add(table);
    }
    if (rest.length < line.words.length) rest = withoutLeaders(rest);
    if (rest.length === 0) continue;
    const item = toTextLine(rest);
    const { left, right, baseline, fontSize } = item;
    placed.push({ item, box: isLevel ? { left, right, top: baseline - 0.7 * fontSize, bottom: baseline } : undefined });
  }
  return { parts: sortForReading(placed), end };
}

/** The lines as they would be drawn one zone after another. */
function redrawByZones(lines: PrintedLine[], zones: Phrase[][], turn: Turn): Pick<PrintedLine, 'words' | 'turn'>[] {
  const redrawn = zones.flatMap(groupLines).map(({ phrases }) => ({ words: mergePhrases(phrases).words, turn }));
  const inZones = new Set(redrawn.flatMap(({ words }) => words));
  return [...redrawn, ...lines.map((line) => ({ ...line, words: line.words.filter((word) => !inZones.has(word)) }))];
}

function toText({ rows, columns, isPlain, phrases, mergedAmounts }: Table): TableText {
  const isRightToLeft = runsRightToLeft(phrases);
  return {
    rows: rows.map((row) => (isRightToLeft ? row.toReversed() : row).join('\t')),
    hasColumns: columns !== undefined && !isPlain,
    mergedAmounts,
    fontSize: phrases[phrases.length >> 1]?.fontSize ?? 0,
  };
}

function findMainTurn(lines: PrintedLine[]): Turn {
  const counts = [0, 0, 0, 0];
  for (const { turn, words } of lines) counts[turn] = (counts[turn] ?? 0) + words.length;
  return counts.indexOf(Math.max(...counts)) as Turn;
}
