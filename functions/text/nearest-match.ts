import { linesOf, safeCut } from './lines.js';

const COMPARED_CHARACTERS = 400;
const SHOWN_LINES = 8;
const SHOWN_CHARACTERS = 240;
const LEAST_LIKENESS = 0.3;
/** Enough for any file that is edited by hand, and they bound the time that a refusal takes. */
const SEARCHED = { characters: 1_000_000, lines: 25_000 };

/** Each pair of neighbouring characters, as one number. */
function collectBigrams(line: string): Set<number> {
  const squeezed = ` ${line.slice(0, COMPARED_CHARACTERS).toLowerCase().replace(/\s+/g, ' ').trim()} `;
  const pairs = new Set<number>();
  for (let at = 1; at < squeezed.length; at++) pairs.add((squeezed.charCodeAt(at - 1) << 16) | squeezed.charCodeAt(at));
  return pairs;
}

/**
 * Scores a line from 0 to 1. The share of `wanted` that it holds weighs most, since old text is often only part of a
 * line. The share of the line that matches weighs less.
 */
function likeness(wanted: Set<number>, line: string): number {
  const pairs = collectBigrams(line);
  let shared = 0;
  for (const pair of pairs) if (wanted.has(pair)) shared++;
  return (0.7 * shared) / wanted.size + (0.3 * shared) / Math.max(1, pairs.size);
}

/** The numbered lines of `text` that are most like `oldText`, or `undefined` when none comes close. */
export function nearestMatch(text: string, oldText: string): string | undefined {
  const probed: string[] = [];
  for (const { start, end } of linesOf(oldText)) if (probed.push(oldText.slice(start, end)) === SHOWN_LINES) break;
  const probe = probed.reduce((longest, line) => (line.trim().length > longest.trim().length ? line : longest), '');
  const wanted = collectBigrams(probe);
  let best = { number: 0, score: LEAST_LIKENESS };
  for (const line of linesOf(text)) {
    if (line.start > SEARCHED.characters || line.number > SEARCHED.lines) break;
    const score = likeness(wanted, text.slice(line.start, line.end));
    if (score > best.score) best = { number: line.number, score };
  }
  if (best.number === 0) return undefined;

  const first = Math.max(1, best.number - Math.max(0, probed.indexOf(probe)));
  const rows: string[] = [];
  for (const { number, start, end } of linesOf(text, first)) {
    if (number >= first + Math.max(1, probed.length)) break;
    const cut = end - start > SHOWN_CHARACTERS ? safeCut(text, start + SHOWN_CHARACTERS) : end;
    rows.push(`${number}\t${text.slice(start, cut)}${cut < end ? '…' : ''}`);
  }
  return rows.join('\n');
}
