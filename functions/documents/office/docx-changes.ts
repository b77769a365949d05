// The `>` lines that say what a paragraph, a cell or a row hides, and which of its words are not agreed yet.
import { oneLine, remark, remarkOnChange } from '../markdown.js';
import { joinRuns } from '../runs.js';
import { isChanged, isDeleted, isInserted, joinHidden, type Piece } from './docx-pieces.js';
import { shorten, WORD, WORD_END } from './quotes.js';

/** A word with the space after it. A change within a word or a figure takes in the whole of it. */
interface Word {
  pieces: Piece[];
  /** Who changed it, if anyone did. */
  authors?: string;
}

/** Some neighbouring words that the same people changed. `end` is the word after the last. */
interface Edit {
  start: number;
  end: number;
  authors: string;
}

const WORDS_BEFORE = 3;
const WORDS_AFTER = 1;

/** `whole` names what the pieces are, such as `the paragraph`, for a change that inserts or deletes all of them. */
export function listRemarks(pieces: Piece[], whole: string, place?: string): string[] {
  const hidden = pieces.some((it) => it.isHidden) ? [remark('Hidden text', joinHidden(pieces), undefined, place)] : [];
  const visible = pieces.filter((it) => !it.isHidden);
  if (!visible.some(isChanged)) return hidden;
  const worded = visible.filter(({ text }) => text.trim());
  const summary = worded.length > 0 && describeWhole(visible, worded, whole);
  if (summary) return [remarkOnChange(summary, listAuthors(worded), place), ...hidden];

  const words = splitIntoWords(visible);
  const byAuthors = new Map<string, string[]>();
  for (const edit of findEdits(words)) {
    const descriptions = byAuthors.get(edit.authors) ?? [];
    byAuthors.set(edit.authors, descriptions);
    descriptions.push(...describeEdit(words, edit));
  }
  return [...[...byAuthors].map(([authors, all]) => remarkOnChange(all.join('; '), authors, place)), ...hidden];
}

/** Inserted text stands in the document's text, so its ends are enough to tell it by. Deleted text is given whole. */
function describeWhole(pieces: Piece[], worded: Piece[], whole: string): string | undefined {
  const isMoved = worded.every((it) => it.isMoved);
  const quote = () => oneLine(joinRuns(pieces));
  if (worded.every(isDeleted)) {
    if (worded.every(isInserted)) return `inserts and deletes again "${quote()}"`;
    if (worded.some(isInserted)) return undefined;
    return isMoved ? `moves away ${whole} "${shorten(quote())}"` : `deletes ${whole} "${quote()}"`;
  }
  if (!worded.every(isInserted) || worded.some(isDeleted)) return undefined;
  return `${isMoved ? 'moves here' : 'inserts'} ${whole} "${shorten(quote())}"`;
}

function listAuthors(pieces: Piece[]): string {
  const authors = new Set(pieces.flatMap(({ insertedBy, deletedBy }) => [insertedBy, deletedBy]));
  return [...authors].filter(Boolean).join(' and ');
}

function splitIntoWords(pieces: Piece[]): Word[] {
  const words: Word[] = [];
  const open: Piece[] = [];
  const endWord = () => {
    const authors = open.some(isChanged) ? listAuthors(open) : undefined;
    // An array that has grown has room to spare, which adds up in a long paragraph. This copy has none.
    words.push({ pieces: open.splice(0), authors });
  };
  for (const piece of pieces) {
    if (isChanged(piece)) open.push(piece);
    else
      for (const text of piece.text.match(WORD) ?? []) {
        open.push({ text, isStruck: piece.isStruck, shift: piece.shift });
        if (WORD_END.test(text)) endWord();
      }
  }
  endWord();
  return words;
}

function findEdits(words: Word[]): Edit[] {
  const edits: Edit[] = [];
  for (const [at, { authors }] of words.entries()) {
    if (authors === undefined) continue;
    const last = edits.at(-1);
    if (last?.authors === authors && at - last.end <= WORDS_BEFORE + WORDS_AFTER) last.end = at + 1;
    else edits.push({ start: at, end: at + 1, authors });
  }
  return edits;
}

/** Both readings have the words around them, which tell the place and let a search find the old phrase. */
function describeEdit(words: Word[], edit: Edit): string[] {
  const isKept = (at: number) => words[at] !== undefined && words[at].authors === undefined;
  let { start, end } = edit;
  while (edit.start - start < WORDS_BEFORE && isKept(start - 1)) start--;
  while (end - edit.end < WORDS_AFTER && isKept(end)) end++;
  const pieces = words.slice(start, end).flatMap((it) => it.pieces);
  const quote = (counts: (piece: Piece) => boolean) => oneLine(joinRuns(pieces.filter(counts)));
  const [before, after] = [quote((it) => !isInserted(it)), quote((it) => !isDeleted(it))];
  const withdrawn = quote((it) => isInserted(it) && isDeleted(it));
  return [
    ...(before === after ? [] : [`"${before}" would become "${after}"`]),
    ...(withdrawn ? [`inserts and deletes again "${withdrawn}"`] : []),
  ];
}
