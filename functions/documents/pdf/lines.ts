// The printed lines of a page, with what is needed to tell headings, tables and wrapped sentences.
import { joinAccents } from './accents.js';
import { type Box, groupRuns, overlap, spanAround } from './geometry.js';
import { gatherLines } from './glyph-lines.js';
import type { Glyph } from './glyphs.js';
import { dropRepeats, untangle } from './overprints.js';
import type { PrintedLine } from './printed-line.js';
import { applyEdits, type Edit } from './review.js';
import { inReadingOrder, isRightToLeft } from './right-to-left.js';
import { Rules } from './rule-index.js';
import { markShifts } from './shifts.js';
import { gatherSlanted } from './slanted.js';
import { markStrikes } from './strikes.js';
import { splitIntoWords, toWord } from './words.js';

export { BREAK_HYPHEN } from './glyphs.js';
export type { PrintedLine, Word } from './printed-line.js';

/** A page's level and upright lines, and apart from them its slanted ones. */
export function printedLines(
  glyphs: Iterable<Glyph>,
  pageRules: Box[],
  edits: Edit[],
): Record<'lines' | 'slanted', PrintedLine[]> {
  const lines: PrintedLine[] = [];
  const slanted: Glyph[] = [];
  const rulesByTurn: Rules[] = [];
  for (const drawn of gatherLines(glyphs, slanted)) {
    const line = joinAccents(drawn);
    const { turn } = (line[0] as Glyph).style;
    rulesByTurn[turn] ??= new Rules(pageRules, turn);
    const rules = rulesByTurn[turn];
    markStrikes(line, rules);
    const hasRightToLeft = line.some(isRightToLeft);
    markShifts(hasRightToLeft ? line.toSorted((a, b) => a.start - b.start) : line);
    applyEdits(line, edits);
    for (const words of hasRightToLeft ? orderWords(line) : splitIntoWords(untangle(line), rules)) {
      lines.push(...toLine(words));
    }
  }
  return { lines: dropRepeats(lines), slanted: dropRepeats(gatherSlanted(slanted).flatMap(toLine)) };
}

/** As `splitIntoWords`, for a line that has right-to-left text in it. */
function orderWords(line: Glyph[]): Glyph[][][] {
  const fontSize = line.map((glyph) => glyph.fontSize).sort((a, b) => a - b)[line.length >> 1] as number;
  const pieces = groupRuns(inReadingOrder(line, fontSize), (a, b) => a.text !== ' ' && b.text !== ' ');
  const words = pieces.filter(([first]) => first?.text !== ' ') as [Glyph, ...Glyph[]][];
  // A formula leaves the baseline too, but keeps close to the words around it.
  return groupRuns(
    words,
    (a, b) =>
      Math.abs(a[0].baseline - b[0].baseline) < 0.3 * fontSize || overlap(spanAround(a), spanAround(b)) > -2 * fontSize,
  );
}

/** There is no line if no glyph stands for a character. */
function toLine(glyphsByWord: Glyph[][]): PrintedLine[] {
  const words = glyphsByWord.map(toWord).filter(({ text }) => text);
  const style = glyphsByWord[glyphsByWord.length >> 1]?.[0]?.style;
  return style && words.length > 0 ? [{ words, turn: style.turn, isGuessed: style.isGuessed === true }] : [];
}
