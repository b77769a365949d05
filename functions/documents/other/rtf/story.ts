// The body, a note, a header or a text box, as the RTF that the library is given: its structure, and codes for its text.
import { isDeleted } from '../../office/docx-pieces.js';
import { addText, type Cue, type Cues, DELETED_END, type Look, startRow } from '../cues.js';
import { TextBuffer } from '../text-buffer.js';

const ENDS = new Set(['par', 'sect', 'cell', 'nestcell']);
/** The other words by which the library tells headings, lists and tables. */
const STRUCTURE = new Set(
  'pard s outlinelevel ls ilvl intbl itap trowd clmgf clmrg clvmgf clvmrg cellx row nestrow'.split(' '),
);

export class Story {
  /** Those of the paragraph that is being read. */
  readonly pieces: Cue[] = [];
  /** Text boxes wait here until their paragraph or table has ended. */
  readonly boxes: string[] = [];
  private readonly rtf = new TextBuffer('latin1');
  private level = 0;
  private isInTable = false;
  /** Of the row that was described last, and the piece that takes them when the present row ends. */
  private edges = [0];
  private row?: Cue;

  constructor(private readonly cues: Cues) {}

  copy(rtf: string): void {
    this.rtf.add(rtf);
  }

  /** For RTF that stands among the text, such as an equation. */
  copyInline(rtf: string): void {
    this.copy(this.takeCode() + rtf);
  }

  /** Says whether the word is one of structure. */
  readWord(word: string, value: number | undefined, getLook: () => Look): boolean {
    this.measureRow(word, value);
    if (ENDS.has(word)) this.endParagraph(word, getLook());
    else if (!STRUCTURE.has(word)) return false;
    else {
      if (word === 'pard') [this.level, this.isInTable] = [0, false];
      else if (word === 'ilvl') this.level = Math.max(0, Math.min(value ?? 0, 8));
      else if (word === 'intbl') this.isInTable = true;
      this.copy(`\\${word}${value ?? ''} `);
    }
    return true;
  }

  finish(): string {
    const last = this.pieces.length > 0 ? this.takeCode() : '';
    return `{\\pard ${this.rtf.toBytes().toString('latin1')}${last}\\par}${this.boxes.join('')}`;
  }

  private measureRow(word: string, value = 0): void {
    if (word === 'trowd') this.edges = [0];
    else if (word === 'trleft') this.edges[0] = value;
    else if (word === 'cellx') this.edges.push(value);
    else if (word === 'cell' && !this.row) {
      this.row = startRow();
      this.pieces.push(this.row);
    } else if (word === 'row' && this.row) [this.row.edges, this.row] = [this.edges, undefined];
  }

  private endParagraph(word: string, look: Look): void {
    if (word === 'par' && isDeleted(look)) {
      // The next paragraph has its own number.
      for (const piece of this.pieces) if (piece.role === 'marker') piece.deletedBy = look.deletedBy;
      addText(this.pieces, DELETED_END, look);
      return;
    }
    // Most programs store each item's number as text. It is right in a table too, where the library would drop it.
    // `\ls` with no value takes the paragraph out of its list, so that the library adds no number of its own.
    const markers = this.pieces.filter(({ role }) => role === 'marker');
    for (const marker of markers) marker.level = this.level;
    this.copy(`{${markers.length > 0 ? '\\ls ' : ''}${this.takeCode()}\\${word}}`);
    if (word === 'par' && !this.isInTable) this.copy(this.boxes.splice(0).join(''));
  }

  private takeCode(): string {
    return this.cues.encode(this.pieces.splice(0));
  }
}
