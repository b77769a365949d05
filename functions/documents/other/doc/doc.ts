import type { Markdown } from '../../markdown.js';
import { isDeleted, isShown } from '../../office/docx-pieces.js';
import { decodeSymbols } from '../../symbol-fonts.js';
import { loadParser } from '../anydoc.js';
import { BlockWriter } from '../block-writer.js';
import { addText, type Cue, Cues, DELETED_END, type Look, type NoteKind, startRow } from '../cues.js';
import { addField } from '../fields.js';
import { Characters, type Stretch } from './characters.js';
import { CodedCopy } from './coded-copy.js';
import { readFormField } from './form-fields.js';
import { hasBackdrop } from './shading.js';
import { listAnchors, listHeaders } from './stories.js';
import { type Range, WordFile } from './word-file.js';

const [FIELD_START, FIELD_RESULT, FIELD_END] = ['\x13', '\x14', '\x15'];
const [PICTURE, NOTE_NUMBER, CELL_END, SHAPE, HYPHEN] = ['\x01', '\x02', '\x07', '\x08', '\x1e'];
/** Of a paragraph, a cell, a page or a section, and a column. */
const ENDS = new Set(['\r', CELL_END, '\f', '\x0e']);

interface OpenField {
  code: string;
  isInCode: boolean;
  dataAt?: number;
}

/** Says whether the document has pictures. */
export async function writeDoc(bytes: Buffer, out: Markdown): Promise<boolean> {
  const cues = new Cues();
  const file = new WordFile(bytes);
  cues.hasBackdrop = hasBackdrop(file);
  const { copy, hasPictures } = new DocReader(file, cues).read();
  new BlockWriter(cues, out).write((await loadParser())(copy, 'doc').blocks);
  return hasPictures;
}

class DocReader {
  private readonly characters: Characters;
  private readonly copy: CodedCopy;
  private readonly anchors: ReturnType<typeof listAnchors>;
  private readonly notes: Record<NoteKind, { label: string; range: Range; look: Look }[]> = {
    footnotes: [],
    endnotes: [],
  };
  private pieces: Cue[] = [];
  private hasPictures = false;
  /** The piece that takes the edges of the present row of a table. */
  private row?: Cue;

  constructor(
    private readonly file: WordFile,
    private readonly cues: Cues,
  ) {
    this.characters = new Characters(file);
    this.copy = new CodedCopy(file);
    this.anchors = listAnchors(file);
  }

  read(): { copy: Uint8Array; hasPictures: boolean } {
    const { copy, cues, file } = this;
    const startPart = (text: string) => copy.addParagraph(cues.encode([{ role: 'mark', text }]));
    this.readStory(file.findStory('body'));
    // A text box may have a fill, or lie over anything.
    this.readStory(file.findStory('boxes'), { isWhite: false });
    for (const [kind, notes] of Object.entries(this.notes)) {
      startPart(kind);
      for (const { label, range, look } of notes) {
        copy.addParagraph(label);
        this.readStory(range, look);
      }
    }
    for (const [kind, ranges] of Object.entries(listHeaders(file))) {
      startPart(kind);
      for (const range of ranges) this.readStory(range);
    }
    return { copy: copy.toBytes(this.characters.changesTable), hasPictures: this.hasPictures };
  }

  /** `outer` holds for all of it. A comment's text joins the paragraph that is being read. */
  private readStory(range: Range, outer: Look = {}): void {
    let fields: OpenField[] = [];
    for (const stretch of this.characters.read(range)) {
      const { text, format } = stretch;
      const look = { ...format.look, ...outer };
      const coded = fields.findLast(({ isInCode }) => isInCode);
      if (ENDS.has(text)) {
        // A field that a damaged file never ends must not swallow the rest of the text.
        if (coded) fields = [];
        this.endParagraph(stretch, look);
      } else if (text === FIELD_START) fields.push({ code: '', isInCode: true });
      else if (text === FIELD_RESULT) Object.assign(fields.at(-1) ?? {}, { isInCode: false });
      else if (text === FIELD_END) this.endField(fields, look);
      else if (coded && text === PICTURE) coded.dataAt = format.dataAt;
      else if (coded) coded.code += text;
      else this.readText(stretch, look);
    }
    if (this.pieces.length > 0 && !outer.aside) this.copy.addParagraph(this.cues.encode(this.pieces.splice(0)));
  }

  private endField(fields: OpenField[], look: Look): void {
    const { code = '', dataAt } = fields.pop() ?? {};
    const form = dataAt !== undefined && /^\s*FORM[CD]/.test(code) ? readFormField(this.file.data, dataAt) : undefined;
    if (!fields.some(({ isInCode }) => isInCode)) addField(this.pieces, code, look, form);
  }

  private readText({ text, format, position }: Stretch, look: Look): void {
    const shown = decodeSymbols(format.symbol?.repeat(text.length) ?? text, format.font);
    const anchor = this.anchors.get(position);
    this.anchors.delete(position);
    if (anchor?.kind === 'comments')
      this.readStory(anchor.range, { aside: { kind: 'Comment', author: anchor.author } });
    else if (anchor) {
      // An author may have typed a sign in the place of the number.
      const { reference, label } = this.cues.addNote(anchor.kind, look, text === NOTE_NUMBER ? '' : shown.charAt(0));
      const { isHidden, deletedBy } = look;
      this.notes[anchor.kind].push({ label, range: anchor.range, look: isShown(look) ? {} : { isHidden, deletedBy } });
      this.pieces.push(reference);
      addText(this.pieces, shown.slice(1), look);
    } else if (text === PICTURE || text === SHAPE) this.hasPictures = true;
    else if (text === HYPHEN) addText(this.pieces, '-', look);
    else if (text >= '\t') addText(this.pieces, shown.replaceAll('\v', '\n'), look);
  }

  /** One character ends both cells and rows. */
  private measureRow(end: Stretch): void {
    const edges = this.characters.readRowEnd(end);
    if (edges && this.row) [this.row.edges, this.row] = [edges, undefined];
    else if (!edges && !this.row) {
      this.row = startRow();
      this.pieces.push(this.row);
    }
  }

  private endParagraph(end: Stretch, look: Look): void {
    const { pieces, copy, cues } = this;
    if (look.aside) addText(pieces, '\t', look);
    else if (end.text === '\r' && isDeleted(look)) addText(pieces, DELETED_END, look);
    else {
      // An empty item of a list takes a number too, but a page break before an item does not.
      const marker =
        (pieces.length > 0 || end.text === CELL_END || end.text === '\r') && this.characters.readMarker(end);
      if (marker) pieces.push({ ...marker, role: 'marker' });
      if (end.text === CELL_END) this.measureRow(end);
      copy.addParagraph(pieces.length > 0 ? cues.encode(pieces.splice(0)) : '', end);
    }
  }
}
