// The library finds a document's paragraphs, headings and tables, but gives hidden, deleted and raised text as plain
// text. So it is given a copy of the document in which short codes stand for the text, and the codes in its
// answer are exchanged for those pieces again. `10<sup>6</sup>` goes in as a code, and comes out as 10 and a raised 6.
import { randomBytes } from 'node:crypto';
import { textCounter } from '../markdown.js';
import { isDeleted, type Piece } from '../office/docx-pieces.js';
import { writeNumeral } from '../office/numerals.js';

/** A comment or a slide's notes. The pieces that share one such object are its text. */
export interface Aside {
  kind: string;
  author?: string;
}

export interface Look extends Omit<Piece, 'text'> {
  aside?: Aside;
  /** White, with no colour of its own, of its paragraph or of its cell behind it. */
  isWhite?: boolean;
}

export interface Cue extends Look {
  text: string;
  /**
   * What the text is, if it is not the paragraph's own: a line to follow the paragraph, such as a link's address, the
   * number or bullet of a list item, a note's label, or the mark that starts a part. The last two stand alone.
   */
  role?: 'line' | 'marker' | 'label' | 'mark';
  /** Of a marker's list, from 0. */
  level?: number;
  /** Of a table's row: its left edge and each cell's right one, in twentieths of a point. */
  edges?: number[];
}

/** A piece with no text for a row's first cell. A file may give the edges only at the row's end. */
export const startRow = (): Cue => ({ role: 'line', text: '', edges: [] });

export type NoteKind = 'footnotes' | 'endnotes';
/** The parts that follow a text document's body, in order. */
export const APPENDICES = ['footnotes', 'endnotes', 'header', 'footer'] as const;
export type Appendix = (typeof APPENDICES)[number];

/** The text of a piece that stands for a paragraph's end which a tracked change deletes. */
export const DELETED_END = '\t \t';

export class Cues {
  /** The pages have a colour, or a picture behind their text, so white text may show. It is set before any decoding. */
  hasBackdrop = false;
  /** It is random, so that no document can hold it. */
  private readonly prefix = `q${randomBytes(4).toString('hex')}x`;
  private readonly pattern = new RegExp(`${this.prefix}(\\d+);`);
  private readonly stretches: Cue[][] = [];
  private readonly count = textCounter();
  private readonly notes = { footnotes: 0, endnotes: 0 };
  private readonly labels = new Map<string, number>();

  /** One code for these pieces, in characters that no format escapes. Even no pieces have a code. */
  encode(pieces: Cue[]): string {
    this.count(pieces.map(({ text }) => text).join(''));
    // The copy has no spare room, which adds up in a long document.
    return `${this.prefix}${this.stretches.push(pieces.slice()) - 1};`;
  }

  /** The pieces of a text that the library gave. What is not a code is its own, such as a heading's number. */
  decode(text: string): Cue[] {
    return text.split(this.pattern).flatMap((part, at) => {
      if (at % 2 === 1) return this.stretches[Number(part)]?.map((it) => this.hideWhite(it)) ?? [];
      return part ? [{ text: part }] : [];
    });
  }

  /** The reference to the next note, and the code of its label. `sign` is its number, if the file holds that. */
  addNote(kind: NoteKind, look: Look, sign?: string): { reference: Cue; label: string } {
    const style = kind === 'endnotes' ? 'lowerRoman' : 'decimal';
    const mark = sign || (isDeleted(look) ? 'deleted' : writeNumeral(++this.notes[kind], style));
    const uses = (this.labels.get(mark) ?? 0) + 1;
    this.labels.set(mark, uses);
    const text = uses > 1 ? `[^${mark}-${uses}]` : `[^${mark}]`;
    return {
      reference: { ...look, shift: undefined, isWhite: undefined, text },
      label: this.encode([{ role: 'label', text: `${text}: ` }]),
    };
  }

  private hideWhite(piece: Cue): Cue {
    return piece.isWhite && !this.hasBackdrop ? { ...piece, isHidden: true } : piece;
  }
}

const TRAITS = ['isStruck', 'shift', 'isHidden', 'insertedBy', 'deletedBy', 'aside', 'role'] as const;

/** Adds text to a paragraph's pieces. Files start a new run at each change of font or language, which is no new piece. */
export function addText(pieces: Cue[], text: string, look: Omit<Cue, 'text'>): void {
  const last = pieces.at(-1);
  const joins = last && look.role !== 'line' && last.text !== DELETED_END && text !== DELETED_END;
  // A white space still parts the words around it, and a comment is not drawn on the page.
  const isWhite = (look.isWhite && !look.aside && !look.role && text.trim() !== '') || undefined;
  if (joins && last.isWhite === isWhite && TRAITS.every((trait) => last[trait] === look[trait])) last.text += text;
  else if (text) pieces.push({ ...look, isWhite, text });
}
