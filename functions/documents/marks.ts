// The lines that the converters add to a document's own. `locations.ts` reads the marks back.
import { markedLocation } from './locations.js';

/** One of these follows the mark of a PDF's page that may show words which its text lacks. */
export const PAGE_NOTES = {
  noText: '(This page has no text. If it is a scan or a picture, read the page as an image.)',
  picture: '(This page is mostly a picture, whose words are not below. Read the page as an image.)',
  guessed:
    "(This page's fonts do not name their characters, so the text below may be wrong. Read the page as an image.)",
};
export type PageNote = keyof typeof PAGE_NOTES;

const isPageNote = (line = ''): boolean => line.startsWith('(') && Object.values(PAGE_NOTES).includes(line);

/** The line before a sheet's table, such as `(B3:D7)`. */
const CELL_RANGE = /^\([A-Z]{1,3}\d+:[A-Z]{1,3}\d+(?:, without the empty .*)?\)$/;

/**
 * Indents a line of the document's own that could be mistaken for a mark or a note. A `>` at its start is escaped, since
 * it would still read as a remark behind an indent.
 */
export const disarm = (line: string): string =>
  markedLocation(line) || isPageNote(line) || CELL_RANGE.test(line) ? ` ${line}` : line.replace(/^ *(?=>)/, '$&\\');

/** The pages of a PDF that have a note, and so may show words that a search cannot find. */
export function pagesWithoutText(text: string): number[] {
  return [...text.matchAll(/^\[page (\d+)\]\n(.*)/gm)]
    .filter(([, , firstLine]) => isPageNote(firstLine))
    .map(([, page]) => Number(page));
}
