// A check box's name often says nothing, as `c1_3[0]` does. The words beside it do, so it also shows among them.
import { type Box, centre, overlap, turnLevel, width } from './geometry.js';
import type { PrintedLine, Word } from './lines.js';

/** A check box or a radio button. */
export interface Tick extends Box {
  text: '☒' | '☐';
}

/** In multiples of the font size. */
const FURTHEST_LABEL = 3;

/** Puts each tick into the line that has the nearest word, so that it reads `☐ Yes ☒ No`. */
export function placeTicks(lines: PrintedLine[], ticks: Tick[]): void {
  for (const tick of ticks) {
    let nearest: { line: PrintedLine; word: Word; gap: number; box: Box } | undefined;
    for (const line of lines) {
      const box = turnLevel(tick, line.turn);
      const isLevel = ({ baseline, fontSize }: Word) =>
        Math.abs(baseline - 0.3 * fontSize - (box.top + box.bottom) / 2) < 0.6 * fontSize;
      if (!isLevel(line.words[0] as Word)) continue;
      for (const word of line.words) {
        const gap = -overlap(word, box) / word.fontSize;
        if (gap < (nearest?.gap ?? FURTHEST_LABEL)) nearest = { line, word, gap, box };
      }
    }
    if (!nearest) continue;
    const { line, word, box } = nearest;
    const { words } = line;
    const runsLeft = centre(words[0] as Word) > centre(words.at(-1) as Word) || /^[\u0590-\u08ff]/.test(word.text);
    // The page often prints an empty box under the field, as a character.
    const isPrintedBox = word.text.length === 1 && overlap(word, box) > width(word) / 2;
    const follows = !isPrintedBox && centre(box) > centre(word) !== runsLeft;
    const placed = { ...word, text: tick.text, left: box.left, right: box.right, isBold: false };
    words.splice(words.indexOf(word) + Number(follows), Number(isPrintedBox), placed);
  }
}
