import { quote } from '../../../common/quote.js';
import type { PackEntry } from './blocks.js';

const NAMED_FILES = 5;
const NAMED_PAGES = 20;

/** Sentences on the pages of these files whose words no search can find, such as the scanned pages of a PDF. */
export function unsearchedPageNotes(entries: PackEntry[]): string[] {
  const partial = entries.filter(({ document }) => document?.pagesWithoutText.length);
  const notes = partial.slice(0, NAMED_FILES).map(({ key, document }) => {
    const pages = document?.pagesWithoutText ?? [];
    const more = pages.length > NAMED_PAGES ? ` and ${pages.length - NAMED_PAGES} more` : '';
    const named = `${pages.length === 1 ? 'page' : 'pages'} ${pages.slice(0, NAMED_PAGES).join(', ')}${more}`;
    return `In ${quote(key)}, ${named} may show words that are not text, and were not searched. Read such a page as an image.`;
  });
  if (partial.length > NAMED_FILES) notes.push(`${partial.length} PDFs in all have such pages.`);
  return notes;
}
