// Turns pictures of pages into a PDF, so that a test shows the page that it reads.
import { RESOURCES, rule, show } from './draw-pdf.js';
import { makePdf } from './make-pdf.js';

export interface Typesetting {
  /** Whether all of a column is drawn before the next. */
  byColumns?: boolean;
  /** Whether the text runs up the page. */
  sideways?: boolean;
}

const [GLYPH, LEADING] = [6, 12];

/**
 * Two spaces part two pieces of text. `---` and `|` are rules, which meet at `+`. A line that ends in `!` is bold, and
 * one that ends in `^` is moved up by half a line.
 */
function drawPicture(picture: string, { byColumns, sideways }: Typesetting): string {
  const pieces: { x: number; operators: string }[] = [];
  const rules: string[] = [];
  for (const [row, marked] of picture.split('\n').entries()) {
    const line = marked.replace(/[!^]$/, '');
    const y = (sideways ? 580 : 760) - LEADING * (row - (marked.endsWith('^') ? 0.5 : 0));
    const place = (index: number) => 10 + GLYPH * index;
    for (const { 0: dashes, index } of line.matchAll(/[-+]{3,}/g)) {
      rules.push(rule(place(index + 0.5), y + 3, place(index + dashes.length - 0.5)));
    }
    for (const { index } of line.matchAll(/\|/g))
      rules.push(rule(place(index + 0.5), y - 9, place(index + 0.5), y + 15));
    for (const { 0: text, index } of line
      .replace(/[-+]{3,}|\|/g, (it) => ' '.repeat(it.length))
      .matchAll(/\S+(?: \S+)*/g)) {
      const font = marked.endsWith('!') ? '/Bold 10 Tf' : '';
      pieces.push({ x: index, operators: show(text.replace(/[()]/g, '\\$&'), place(index), y, font) });
    }
  }
  if (byColumns) pieces.sort((a, b) => a.x - b.x);
  return [sideways ? '0 1 -1 0 600 0 cm' : '', ...rules, ...pieces.map(({ operators }) => operators)].join('\n');
}

export const typeset = (pictures: string[], how: Typesetting = {}): Buffer =>
  makePdf(pictures.map((picture) => ({ drawing: drawPicture(picture, how), entries: RESOURCES })));
