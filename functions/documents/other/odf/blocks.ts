// The blocks of a text document or of a slide, as the XML that the library is given: headings and tables, and
// codes for their text.
import { isShown } from '../../office/docx-pieces.js';
import { attribute, child, descendants, isTrue, TEXT_NODE, type XmlElement } from '../../office/xml.js';
import { tooLarge } from '../../refusals.js';
import { type Appendix, addText, type Cue, type Cues } from '../cues.js';
import { writeElement } from '../write-xml.js';
import { describeShape, gatherText, InlineReader, readCount, SHAPES } from './inline.js';
import { Lists } from './lists.js';
import { nameFolder } from './package.js';
import type { Styles, TextLook } from './styles.js';

const TABLE_PARTS = /^(covered-table-cell|table(-row|-cell|-rows|-header-rows|-row-group)?)$/;
/** The library's answer for more would not fit in the heap, and a few bytes can repeat a cell a million times. */
const MOST_CELLS = 200_000;
const INLINE_AMONG_BLOCKS = /^(change|annotation$|control$)/;

const hasCellStyle = (line: XmlElement): boolean => attribute(line, 'default-cell-style-name') !== undefined;

export class BlockCopier {
  readonly inline: InlineReader;
  readonly lists = new Lists();
  readonly appendices: Record<Appendix, string[]> = { footnotes: [], endnotes: [], header: [], footer: [] };
  /** The XML of each chart and formula, by its folder. */
  readonly objects = new Map<string, string>();
  /** The shapes of slides that have only a white background behind their text. */
  readonly shapesOnPaper = new WeakSet<XmlElement>();
  /** The text boxes of the paragraph that is being read. They follow it. */
  private boxes: string[] = [];
  /** For each formula in the paragraph that is being read, the XML up to its end. */
  private formulas: string[] = [];

  private cells = 0;

  constructor(
    private readonly styles: Styles,
    readonly cues: Cues,
  ) {
    this.inline = new InlineReader(styles, (it, look, pieces) =>
      it.name === 'note' ? this.readNote(it, look, pieces) : this.readShape(it, look, pieces),
    );
  }

  copy(element: XmlElement, outer: TextLook): string {
    const { name, attributes } = element;
    if (name === 'p' || name === 'h') return this.copyParagraph(element, outer);
    if (SHAPES.includes(name) || INLINE_AMONG_BLOCKS.test(name)) {
      return this.writeParagraph((pieces) => this.inline.read(element, outer, pieces));
    }
    if (name === 'table-cell') this.countCell(element);
    const look = { ...outer, isOnPaper: outer.isOnPaper && !this.mayHaveColor(element) };
    const inner = this.copyChildren(element, isHiddenSection(element) ? { ...look, isHidden: true } : look);
    return TABLE_PARTS.test(name) ? writeElement(`table:${name}`, inner, attributes) : inner;
  }

  copyChildren(element: XmlElement | undefined, look: TextLook): string {
    return element?.children.map((it) => (it.name === TEXT_NODE ? '' : this.copy(it, look))).join('') ?? '';
  }

  /** With a level, it is a heading. */
  writeParagraph(read: (pieces: Cue[]) => unknown, level?: string): string {
    const around = [this.boxes, this.formulas] as const;
    [this.boxes, this.formulas] = [[], []];
    const pieces: Cue[] = [];
    read(pieces);
    const content = this.formulas.join('') + this.cues.encode(pieces);
    const xml =
      (level ? writeElement('text:h', content, { 'text:outline-level': level }) : writeElement('text:p', content)) +
      this.boxes.join('');
    [this.boxes, this.formulas] = around;
    return xml;
  }

  writeLine(cue: Cue): string {
    return this.writeParagraph((pieces) => pieces.push(cue));
  }

  /** Takes a section or a part of a table, whose style's family has the element's name. */
  mayHaveColor(element: XmlElement): boolean {
    if (element.name === 'table' && descendants(element, 'table-column', 'table-row').some(hasCellStyle)) return true;
    return this.styles.hasBackground(element.name, attribute(element, 'style-name'));
  }

  private countCell(cell: XmlElement): void {
    const counts = ['columns-repeated', 'columns-spanned', 'rows-spanned'].map((it) => readCount(cell, `number-${it}`));
    this.cells += counts.reduce((product, count) => product * count, readCount(cell.parent, 'number-rows-repeated'));
    if (this.cells > MOST_CELLS) throw tooLarge(`has more than ${MOST_CELLS} cells in its tables. Split it`);
  }

  private copyParagraph(paragraph: XmlElement, look: TextLook): string {
    const style = this.styles.find('paragraph', attribute(paragraph, 'style-name'));
    const isTitle = style['style name'] === 'Title' || style['style parent-style-name'] === 'Title';
    const marker = this.lists.count(paragraph, style['style list-style-name']);
    const read = (pieces: Cue[]) => {
      if (marker) pieces.push(marker);
      this.inline.readParagraph(paragraph, look, pieces);
    };
    return this.writeParagraph(
      read,
      paragraph.name === 'h' || isTitle ? (attribute(paragraph, 'outline-level') ?? '1') : undefined,
    );
  }

  private readNote(note: XmlElement, look: TextLook, pieces: Cue[]): void {
    const kind = attribute(note, 'note-class') === 'endnote' ? 'endnotes' : 'footnotes';
    const { reference, label } = this.cues.addNote(kind, look, gatherText(child(note, 'note-citation')).trim());
    pieces.push(reference);
    this.appendices[kind].push(
      writeElement('text:p', label) +
        this.copyChildren(child(note, 'note-body'), { ...keepStatus(look), isOnPaper: true }),
    );
  }

  private readShape(shape: XmlElement, outer: TextLook, pieces: Cue[]): void {
    const look: TextLook = { ...keepStatus(outer), isOnPaper: this.shapesOnPaper.has(shape) };
    if (attribute(shape, 'display') === 'none') look.isHidden = true;
    const wrapping = this.styles.find('graphic', attribute(shape, 'style-name'))['graphic-properties wrap'];
    const floats = !/^(as-char)?$/.test(attribute(shape, 'anchor-type') ?? '');
    if (floats && (wrapping ?? 'run-through') === 'run-through') this.cues.hasBackdrop = true;
    const addLine = (line: string) => addText(pieces, line, { ...look, role: 'line' });
    addLine(describeShape(shape));
    const embedded = child(shape, 'object') ?? child(shape, 'object-ole');
    const object = this.objects.get(nameFolder(attribute(embedded, 'href')));
    if (embedded && object === undefined) addLine('Image: an embedded object, whose text is not read');
    else if (object && isShown(look)) {
      if (object.startsWith('<draw:frame')) this.formulas.push(this.cues.encode(pieces.splice(0)) + object);
      else this.boxes.push(object);
    }
    this.boxes.push(this.copyChildren(shape, look));
  }
}

/** What a note or a shape takes over from the text that it stands in. */
const keepStatus = ({ isHidden, insertedBy, deletedBy }: TextLook): TextLook =>
  Object.fromEntries(Object.entries({ isHidden, insertedBy, deletedBy }).filter(([, value]) => value !== undefined));

export const isHiddenSection = (element: XmlElement): boolean =>
  element.name === 'section' && (attribute(element, 'display') === 'none' || isTrue(attribute(element, 'is-hidden')));
