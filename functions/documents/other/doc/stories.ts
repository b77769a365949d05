// Where a DOC file has the texts of its notes, comments, headers and footers.
import type { NoteKind } from '../cues.js';
import { type Range, readNames, readRanges, type WordFile } from './word-file.js';

interface Anchor {
  kind: NoteKind | 'comments';
  range: Range;
  author?: string;
}

const ANCHORS = [
  { kind: 'footnotes', references: 'footnoteReferences', texts: 'footnoteTexts', itemBytes: 2 },
  { kind: 'endnotes', references: 'endnoteReferences', texts: 'endnoteTexts', itemBytes: 2 },
  { kind: 'comments', references: 'commentReferences', texts: 'commentTexts', itemBytes: 30 },
] as const;
const AUTHOR_AT = 20;
/** The lines that Word draws above notes come first. Then each section has these, for even, odd and first pages. */
const SEPARATORS = 6;
const SECTION_PARTS = ['header', 'header', 'footer', 'footer', 'header', 'footer'] as const;

/** The parts that a table divides a story into. */
function divide(
  file: WordFile,
  story: Parameters<WordFile['findStory']>[0],
  table: Parameters<WordFile['openTable']>[0],
) {
  const [start, end] = file.findStory(story);
  const place = (offset: number) => Math.min(start + offset, end);
  return readRanges(file.openTable(table), 0).map(({ range }): Range => [place(range[0]), place(range[1])]);
}

/** By the position of the character that refers to each. */
export function listAnchors(file: WordFile): Map<number, Anchor> {
  const anchors = new Map<number, Anchor>();
  const authors = readNames(file.openTable('commentAuthors'));
  for (const { kind, references, texts, itemBytes } of ANCHORS) {
    const ranges = divide(file, kind, texts);
    for (const [at, { range, item }] of readRanges(file.openTable(references), itemBytes).entries()) {
      const author = kind === 'comments' ? authors[item.readUInt16LE(AUTHOR_AT)] : undefined;
      anchors.set(range[0], { kind, range: ranges[at] ?? [0, 0], author });
    }
  }
  return anchors;
}

export function listHeaders(file: WordFile): Record<'header' | 'footer', Range[]> {
  const parts = divide(file, 'headers', 'headers').slice(SEPARATORS, -1);
  const pick = (kind: string) => parts.filter((_, at) => SECTION_PARTS[at % SECTION_PARTS.length] === kind);
  return { header: [...pick('header'), file.findStory('headerBoxes')], footer: pick('footer') };
}
