import { isAfsError } from '../../common/errors.js';
import type { TextFile } from './encoding.js';

/*
 * A file's line ends and its encoding are merged apart from its lines. The side that has changed them wins, and if both
 * have, the present file does. `after` is the base, as in `merge.ts`.
 */

/** The one line end that a text has, unless it has both kinds or none. */
function findOnlyLineEnd(text: string): string | undefined {
  if (!text.includes('\r\n')) return text.includes('\n') ? '\n' : undefined;
  return /(?<!\r)\n/.test(text) ? undefined : '\r\n';
}

/**
 * If one side has converted all the line ends, it converts the other texts too, so that their lines can be compared.
 */
export function alignLineEnds(before: string, after: string, current: string): [string, string, string] {
  const base = findOnlyLineEnd(after);
  const changed = base && [current, before].map(findOnlyLineEnd).find((end) => end && end !== base);
  const convert = (text: string) => (changed ? text.replace(/\r?\n/g, changed) : text);
  return [convert(before), convert(after), convert(current)];
}

const fitsAscii = ({ form }: TextFile) => form === 'ascii' || form === 'utf-8' || form === 'legacy';

const isSameForm = (a: TextFile, b: TextFile) =>
  a.form === b.form || ([a.form, b.form].includes('ascii') && fitsAscii(a) && fitsAscii(b));

/** The bytes of a merged text. It gives nothing if the encoding that wins cannot hold it, nor the present file's. */
export function encodeMerged(text: string, before: TextFile | undefined, after: TextFile, current: TextFile) {
  const isBefores = before && isSameForm(current, after) && (!isSameForm(before, after) || current.form === 'ascii');
  for (const file of isBefores ? [before, current] : [current]) {
    try {
      return file.encode(text);
    } catch (error) {
      if (!isAfsError(error, 'unsupported_encoding')) throw error;
    }
  }
  return undefined;
}
