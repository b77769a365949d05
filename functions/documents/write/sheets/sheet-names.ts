import type { Notes } from '../notes.js';

const LONGEST_NAME = 31;

/** Excel takes no apostrophe at either end, and a cut must not split a character. */
const shorten = (name: string, length: number): string =>
  name
    .replace(/^[' ]+/, '')
    .slice(0, length)
    .replace(/[' \p{Cs}]+$/u, '');

/** Names that Excel accepts, as near to the titles as it allows. They differ in more than case. */
export function nameSheets(titles: (string | undefined)[], notes: Notes): string[] {
  // Excel keeps this name for itself.
  const taken = new Set(['history']);
  const counts = new Map<string, number>();
  return titles.map((title = '', at) => {
    const allowed = title
      .replace(/[/\\]/g, '-')
      .replace(/_(?=x[\da-f]{4}_)/gi, ' ')
      .replace(/[[\]:*?\s\p{Cc}\p{Cs}\p{NChar}\ufffd]+/gu, ' ');
    const wanted = shorten(allowed, LONGEST_NAME) || `Sheet${at + 1}`;
    let name = wanted;
    while (taken.has(name.toLowerCase())) {
      const count = (counts.get(wanted) ?? 1) + 1;
      counts.set(wanted, count);
      name = `${shorten(wanted, LONGEST_NAME - ` (${count})`.length)} (${count})`;
    }
    if (!name.startsWith(shorten(allowed, Infinity)))
      notes.add(`A sheet's name has at most ${LONGEST_NAME} characters, so the workbook lacks the end of`, title);
    taken.add(name.toLowerCase());
    return name;
  });
}
