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

/** Each cell has its printed lines, with a line break between them. Rows with no columns are written as plain lines. */
export interface TableText {
  rows: string[][];
  hasColumns: boolean;
  fontSize: number;
}

export type Part = TextLine | TableText;

export const linesOf = (part: Part): string[] =>
  'rows' in part ? part.rows.flat().flatMap((cell) => cell.split('\n')) : [part.text];

export function layOutPage(lines: PrintedLine[], drawing: Drawing, before?: PageEnd): { parts: Part[]; end?: PageEnd } {
  const turn = findMainTurn(lines);
  const { tables, end, zones } = findTables(lines, drawing, turn, before);
  for (const other of new Set(lines.map((line) => line.turn))) {
    if (other === turn) continue;
    const taken = wordsIn(tables);
    const rest = lines.filter((line) => line.turn === other && !taken.has(line.words[0] as Word));
    if (rest.length > 3) tables.push(...findTables(rest, drawing, other).tables);
  }
  const tableOf = new Map(tables.flatMap((table) => [...wordsIn([table])].map((word) => [word, table] as const)));
  const placed: Placed<Part>[] = [];
  const written = new Set<Table>();
  for (const line of zones ? redrawByZones(lines, zones, turn) : lines) {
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
  return { parts: sortForReading(placed), end };
}

/** The lines as they would be drawn one zone after another. */
function redrawByZones(lines: PrintedLine[], zones: Phrase[][], turn: Turn): Pick<PrintedLine, 'words' | 'turn'>[] {
  const redrawn = zones.flatMap(groupLines).map(({ phrases }) => ({ words: mergePhrases(phrases).words, turn }));
  const inZones = new Set(redrawn.flatMap(({ words }) => words));
  return [...redrawn, ...lines.map((line) => ({ ...line, words: line.words.filter((word) => !inZones.has(word)) }))];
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
