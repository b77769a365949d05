import { diffArrays } from 'diff';

/* What diffs and merges share. Both set aside the text that is the same, and split only the rest into lines. */

/** Replaces lines `start` up to `end` of the first text. */
export interface Hunk {
  start: number;
  end: number;
  lines: string[];
}

/** Each line costs some 50 bytes while it is compared, so a changed part with more is refused. */
export const MAX_CHANGED_LINES = 500_000;
const SMALL = { characters: 100_000, lines: 500 };

/** The greatest length up to `max` for which `same(from, to)` holds throughout. Whole slices compare fastest. */
function sharedLength(max: number, same: (from: number, to: number) => boolean): number {
  let length = 0;
  for (let step = 65_536; step >= 1; step /= 16) {
    while (length + step <= max && same(length, length + step)) length += step;
  }
  return length;
}

/** How many characters two texts have in common at their start. */
export const sharedStart = (a: string, b: string): number =>
  sharedLength(Math.min(a.length, b.length), (from, to) => a.slice(from, to) === b.slice(from, to));

/** The same at their end, without reaching into the first `start` characters of either. */
export const sharedEnd = (a: string, b: string, start: number): number =>
  sharedLength(
    Math.min(a.length, b.length) - start,
    (from, to) => a.slice(a.length - to, a.length - from) === b.slice(b.length - to, b.length - from),
  );

/** The start of the line that holds `offset`, or of the line so many above it. Only LF ends a line here. */
export function lineStart(text: string, offset: number, above = 0): number {
  const start = offset === 0 ? 0 : text.lastIndexOf('\n', offset - 1) + 1;
  return above === 0 || start === 0 ? start : lineStart(text, start - 1, above - 1);
}

/** The offset just past the next `count` LFs from `offset`, or the text's end. */
export function pastLines(text: string, offset: number, count: number): number {
  let end = offset;
  for (let left = count; left > 0 && end < text.length; left--) end = text.indexOf('\n', end) + 1 || text.length;
  return end;
}

/** Whether comparing these texts takes a few milliseconds at most, so that it needs no thread. */
export function isSmall(...texts: string[]): boolean {
  if (texts.reduce((sum, text) => sum + text.length, 0) > SMALL.characters) return false;
  return texts.join('\n').split(/\r\n?|\n/, SMALL.lines + 1).length <= SMALL.lines;
}

export function sharedLines(a: string[], b: string[]): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}

/** The changes that make `to` of `from`, or `undefined` if finding them takes too long. */
export function hunksOf(from: string[], to: string[], timeoutMs: number): Hunk[] | undefined {
  let position = sharedLines(from, to);
  const [rest, added] = [from.slice(position), to.slice(position)];
  if (rest.length === 0 || added.length === 0) {
    return rest.length + added.length === 0 ? [] : [{ start: position, end: from.length, lines: added }];
  }
  const parts = diffArrays(rest, added, { timeout: timeoutMs });
  if (!parts) return undefined;
  const hunks: Hunk[] = [];
  let open: Hunk | undefined;
  for (const part of parts) {
    if (!part.added && !part.removed) open = undefined;
    else if (!open) {
      open = { start: position, end: position, lines: [] };
      hunks.push(open);
    }
    if (!part.added) position += part.value.length;
    if (open && part.added) open.lines = open.lines.concat(part.value);
    if (open) open.end = position;
  }
  return hunks;
}
