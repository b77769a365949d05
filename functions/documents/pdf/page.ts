// Reads one page. Only a table that goes on from the page before ties it to another.
import { layOutPage, type Part } from './page-layout.js';
import { chooseNote, type PageNote } from './page-note.js';
import { readPageObjects } from './page-objects.js';
import { readPageText } from './page-text.js';
import type { Pdf } from './pdfium.js';
import type { PageEnd } from './tables/continuation.js';

export interface Page {
  number: number;
  parts: Part[];
  end?: PageEnd;
  annotations: string[];
  note?: PageNote;
}

/** How far back a page that is read on its own looks for its table's heading. */
const MOST_PAGES_BACK = 200;

export function readPage(pdf: Pdf, number: number, before?: PageEnd): Page {
  return pdf.withPage(number, (page) => {
    const objects = readPageObjects(pdf, page);
    const { lines, annotations } = readPageText(pdf, page, objects);
    return {
      number,
      ...layOutPage(lines, objects.drawing, before),
      annotations,
      note: chooseNote(pdf, page, objects, lines),
    };
  });
}

/** Reads a page as it reads within its document, by going back to the heading of the table that runs into it. */
export function readPageAlone(pdf: Pdf, number: number): Page {
  let first = number;
  let end: PageEnd | undefined;
  while (first > Math.max(1, number - MOST_PAGES_BACK)) {
    end = readPage(pdf, --first).end;
    if (!end || end.tables.every(({ hasHeading }) => hasHeading)) break;
  }
  for (let next = first + 1; next < number; next++) end = readPage(pdf, next, end).end;
  return readPage(pdf, number, end);
}
