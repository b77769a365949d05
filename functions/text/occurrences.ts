import { NO_WORD_AFTER, NO_WORD_BEFORE } from './characters.js';

/** V8's own search is linear only for text up to about this long. */
const NATIVE_LENGTH = 250;

/** Each offset at which `wanted` occurs, in linear time. */
export function* findOccurrences(text: string, wanted: string, overlapping: boolean): Generator<number> {
  if (wanted.length <= NATIVE_LENGTH) {
    const step = overlapping ? 1 : wanted.length;
    for (let at = text.indexOf(wanted); at >= 0; at = text.indexOf(wanted, at + step)) yield at;
    return;
  }
  // Knuth-Morris-Pratt: `borders[n]` is how much of a match of n characters is left when the next one differs.
  const borders = new Int32Array(wanted.length + 1);
  const advance = (from: number, code: number): number => {
    let matched = from;
    while (matched > 0 && wanted.charCodeAt(matched) !== code) matched = borders[matched] ?? 0;
    return wanted.charCodeAt(matched) === code ? matched + 1 : 0;
  };
  for (let index = 1; index < wanted.length; index++)
    borders[index + 1] = advance(borders[index] ?? 0, wanted.charCodeAt(index));
  let matched = 0;
  for (let index = 0; index < text.length; index++) {
    matched = advance(matched, text.charCodeAt(index));
    if (matched < wanted.length) continue;
    yield index + 1 - matched;
    matched = overlapping ? (borders[matched] ?? 0) : 0;
  }
}

function holdsAt(edge: RegExp, text: string, offset: number): boolean {
  edge.lastIndex = offset;
  return edge.test(text);
}

/** As `findOccurrences`, but only whole words, by the same rule as a search. */
export function* findWholeWords(text: string, wanted: string, overlapping: boolean): Generator<number> {
  const [start, end] = [new RegExp(NO_WORD_BEFORE, 'uy'), new RegExp(NO_WORD_AFTER, 'uy')];
  let free = 0;
  for (const at of findOccurrences(text, wanted, true)) {
    if (at < free || !holdsAt(start, text, at) || !holdsAt(end, text, at + wanted.length)) continue;
    yield at;
    if (!overlapping) free = at + wanted.length;
  }
}
