// What an answer says of the documents that were searched only in part.
import type { SkippedFile } from '../../../common/contract/search.js';
import { counted } from '../../../common/counted.js';
import { nameSome, quote } from '../../../common/quote.js';
import type { PackEntry } from './blocks.js';

interface GapReport {
  /** The files of which some page or attachment was not searched. */
  skipped: SkippedFile[];
  unreadPages?: number;
  notes: string[];
}

const namePages = (pages: number[]): string =>
  `${pages.length === 1 ? 'page' : 'pages'} ${nameSome(pages.map(String), 5)}`;

/** A client that knows only of `skipped` must learn of these files too. */
function skipInPart({
  key,
  document: { unreadPages, unreadableParts } = { pagesWithoutText: [] },
}: PackEntry): SkippedFile[] {
  if (!unreadPages && !unreadableParts) return [];
  const reason = unreadPages
    ? `OCR has not read ${counted(unreadPages, 'page')} of it yet. Search again later, or read it.`
    : 'Some of its attachments or scanned pages cannot be read. Reading it tells why.';
  return [{ fileName: key, code: 'unsupported_encoding', reason, isDocument: true, isPartial: true }];
}

export function findDocumentGaps(entries: PackEntry[]): GapReport {
  const nameFiles = (files: PackEntry[]) => nameSome(files.map(({ key }) => quote(key)));
  const waiting = entries.filter(({ document }) => document?.unreadPages);
  const partial = entries.filter(({ document }) => document?.unreadableParts);
  const doubtful = entries.filter(({ document }) => document?.pagesWithoutText.length);
  const unreadPages = waiting.reduce((sum, { document }) => sum + (document?.unreadPages ?? 0), 0);
  const places = doubtful.map(({ key, document }) => `${quote(key)} (${namePages(document?.pagesWithoutText ?? [])})`);
  const notes = [
    unreadPages > 0 &&
      `OCR has not read ${counted(unreadPages, 'page')} yet, of ${nameFiles(waiting)}. Search again later, or read the file.`,
    partial.length > 0 && `Some attachments or scanned pages could not be searched, in ${nameFiles(partial)}.`,
    doubtful.length > 0 && `Some words may show only in a page's image: ${nameSome(places, 2)}.`,
  ];
  return {
    skipped: entries.flatMap(skipInPart),
    unreadPages: unreadPages || undefined,
    notes: notes.filter((note) => note !== false),
  };
}
