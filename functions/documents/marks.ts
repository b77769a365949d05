// The lines that the converters add to a document's own. `locations.ts` reads the marks back.
import { markedLocation } from './locations.js';

/** One of these may follow the mark of a page, and says how far its text can be trusted. */
export const PAGE_NOTES = {
  noText: '(This page has no text.)',
  guessed:
    "(This page's fonts do not name their characters, so the text below may be wrong. Read the page as an image.)",
  recognized: '(Read by OCR.)',
  waiting: '(This page is a scan that OCR has not read yet.)',
  noWriting: "(OCR found no print in this page's picture. For handwriting, read the page as an image.)",
  failed: '(OCR could not read this page within its limits. Read the page as an image.)',
  ocrOff: '(This page is a scan or a picture, and OCR is off. Read the page as an image.)',
};

/** A page that OCR must read. `file` is the SHA-256 of the PDF or the image, which may be an e-mail's attachment. */
export interface Scan {
  file: string;
  page: number;
}

/** A converter leaves this line in the place of a scan's text. No reader sees it: `files/scans/` replaces it. */
export const writeScanLine = ({ file, page }: Scan): string => `(Scan ${file} ${page})`;

const SCAN_LINE = /^\(Scan ([\da-f]{64}) (\d+)\)$/;

export const hasScans = (text: Uint8Array): boolean =>
  Buffer.from(text.buffer, text.byteOffset, text.length).includes(']\n(Scan ');

/** A text's scans in order, each with the text that comes before it, and the text after the last. */
export function splitAtScans(text: string): { scans: (Scan & { before: string })[]; rest: string } {
  let end = 0;
  const scans = [...text.matchAll(new RegExp(SCAN_LINE, 'gm'))].map(({ 0: line, 1: file = '', 2: page, index }) => {
    const before = text.slice(end, index);
    end = index + line.length + 1;
    return { file, page: Number(page), before };
  });
  return { scans, rest: text.slice(end) };
}

/** The numbers of a document's own pages that are scans. Those of an attachment have longer marks. */
export const listScannedPages = (text: string): number[] =>
  [...text.matchAll(/^\[page (\d+)\]\n\(Scan /gm)].map(([, page]) => Number(page));

const isPageNote = (line: string): boolean =>
  line.startsWith('(') && (Object.values(PAGE_NOTES).includes(line) || SCAN_LINE.test(line));

/** The line before a sheet's table, such as `(B3:D7)`. */
const CELL_RANGE = /^\([A-Z]{1,3}\d+:[A-Z]{1,3}\d+(?:, without the empty .*)?\)$/;

/**
 * Indents a line of the document's own that could be mistaken for a mark or a note. A `>` at its start is escaped, since
 * it would still read as a remark behind an indent.
 */
export const disarm = (line: string): string =>
  markedLocation(line) || isPageNote(line) || CELL_RANGE.test(line) ? ` ${line}` : line.replace(/^ *(?=>)/, '$&\\');

const DOUBTFUL = new Set([PAGE_NOTES.guessed, PAGE_NOTES.noWriting]);
const UNREADABLE = new Set([PAGE_NOTES.failed, PAGE_NOTES.ocrOff]);

/** The pages that were read as well as they can be, and may still show words that a search cannot find. */
export function pagesWithoutText(text: string): number[] {
  return [...text.matchAll(/^\[page (\d+)\]\n(\(.*)/gm)]
    .filter(([, , note = '']) => DOUBTFUL.has(note))
    .map(([, page]) => Number(page));
}

/** How many scanned pages are not read, and will not be. */
export const countUnreadableScans = (text: string): number =>
  [...text.matchAll(/^\(.*/gm)].filter(([line]) => UNREADABLE.has(line)).length;

/** How many of a document's pages and attachments are not read, and will not be. */
export const countUnreadableParts = (text: string): number =>
  countUnreadableScans(text) + [...text.matchAll(/^> Attachment not read/gm)].length;
