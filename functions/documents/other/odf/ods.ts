// Reads an OpenDocument spreadsheet a row at a time.
import { DOCUMENT_LIMITS } from '../../limits.js';
import { labelled, type Markdown, remark } from '../../markdown.js';
import { joinShown } from '../../office/docx-pieces.js';
import { Sheet, startSheet } from '../../office/sheet.js';
import type { StyledCell } from '../../office/xlsx-rows.js';
import { attribute, descendants, type Handlers, type XmlElement } from '../../office/xml.js';
import { tooMuchText } from '../../refusals.js';
import { formatAddress } from '../../sheets/addresses.js';
import type { Cue } from '../cues.js';
import { describeComment, describeShape, InlineReader, SHAPES } from './inline.js';
import { CellStyles, type OdsStyle, showCell } from './ods-cells.js';
import { OdsChanges } from './ods-changes.js';
import { OdsParser, type OdsRow, type OdsTarget } from './ods-parser.js';
import { openOdf } from './package.js';
import { Styles } from './styles.js';

/** A longer run of empty cells is the background of the sheet, and says nothing with its colour. */
const MOST_EMPTY_CELLS = 64;

/** The fields of a printed header, such as the page's number, hold only a sample of their text. */
function describeHeader(header: XmlElement): string {
  const readOwn = (it: XmlElement): string =>
    it.text + it.children.map((inner) => (/^(span|a|#text)$/.test(inner.name) ? readOwn(inner) : ' ')).join('');
  const text = attribute(header, 'display') === 'false' ? '' : descendants(header, 'p').map(readOwn).join(' ');
  return labelled(header.name.startsWith('header') ? 'Header' : 'Footer', text);
}

/** Says whether the workbook has pictures. */
export async function writeOds(bytes: Buffer, out: Markdown): Promise<boolean> {
  const { file } = await openOdf(bytes);
  const reader = new OdsReader(out);
  if (file.has('styles.xml')) await file.read('styles.xml', reader.styleHandlers, true);
  await file.read('content.xml', { ...reader.styleHandlers, ...reader.sheetHandlers }, true);
  reader.parser.checkHasSheet();
  reader.endSheet();
  return file.hasMedia();
}

class OdsReader implements OdsTarget<Sheet> {
  private readonly styles = new Styles();
  private readonly cellStyles = new CellStyles(this.styles);
  private readonly inline = new InlineReader(this.styles, () => {});
  private readonly changes = new OdsChanges();
  private sheetCount = 0;
  readonly parser: OdsParser<Sheet> = new OdsParser(this.styles, this);
  private sheet?: Sheet;
  /** The elements of each page style's printed headers and footers, by its name. */
  private readonly pages = new Map<string | undefined, XmlElement[]>();
  readonly styleHandlers: Handlers = {
    'master-page': (it) => this.pages.set(attribute(it, 'name'), it.children),
    ...this.styles.handlers,
    ...this.cellStyles.handlers,
    ...this.inline.handlers,
  };
  readonly sheetHandlers: Handlers = {
    ...this.changes.handlers,
    ...this.parser.handlers,
    shapes: (it) => this.readShapes(it),
  };

  constructor(private readonly out: Markdown) {}

  endSheet(): void {
    if (!this.sheet) return;
    this.sheet.write(this.out);
    for (const change of this.changes.listRemarks(this.sheetCount++)) this.out.add(change);
  }

  startSheet(name: string, isHidden: boolean, pageStyle: string | undefined): Sheet {
    this.endSheet();
    startSheet(name, isHidden, this.out);
    const calculation = { isDue: false, storesZeros: false, hasValues: false };
    const sheet = new Sheet({
      strings: [],
      styles: { cells: [], conditionalStrikes: [] },
      from1904: false,
      calculation,
    });
    for (const it of this.pages.get(pageStyle) ?? []) sheet.extras.add(describeHeader(it));
    this.sheet = sheet;
    return sheet;
  }

  addRow(sheet: Sheet, { number: first, count: rows, isHidden, cells: parsed }: OdsRow): void {
    const cells: StyledCell[] = [];
    let length = 0;
    for (const { element, column, count, styleName } of parsed) {
      const style = this.cellStyles.find(styleName);
      const value = showCell(element, this.readCell(element, style, sheet, first, column), style, sheet.reader.cells);
      if (value.text) length += count * (value.text.length + 3);
      if (value.text || (style.fill > 0 && count <= MOST_EMPTY_CELLS)) {
        for (let at = 0; at < count; at++) cells.push({ column: column + at, style, value });
      }
    }
    // A few bytes can repeat a row a million times.
    if (length * rows > DOCUMENT_LIMITS.textBytes) throw tooMuchText();
    for (let at = 0; length > 0 && at < rows; at++) sheet.reader.addCells(first + at, isHidden, cells);
  }

  /** Gives the pieces of the cell's text, and tells the sheet of all else that the cell has. */
  private readCell(cell: XmlElement, { look }: OdsStyle, sheet: Sheet, top: number, left: number): Cue[] {
    const pieces: Cue[] = [];
    for (const it of cell.children) {
      if (it.name === 'p') {
        if (pieces.length > 0) pieces.push({ text: '\n' });
        this.inline.readParagraph(it, look, pieces);
      } else if (it.name === 'annotation') {
        const { kind, author } = describeComment(it);
        sheet.extras.add(remark(kind, joinShown(this.inline.readFlat(it, {})), author, formatAddress(top, left)));
      } else this.readShape(it, sheet);
    }
    for (const { role, text } of pieces) {
      if (role === 'line') sheet.extras.add(text.replace(':', ` on ${formatAddress(top, left)}:`));
    }
    return pieces.filter(({ role }) => !role);
  }

  private readShapes(shapes: XmlElement): void {
    const sheet = this.parser.findSheet(shapes)?.sheet;
    if (sheet) for (const shape of shapes.children) this.readShape(shape, sheet);
  }

  private readShape(shape: XmlElement, sheet: Sheet): void {
    const pieces: Cue[] = [];
    if (shape.name === 'control') this.inline.read(shape, {}, pieces);
    else if (SHAPES.includes(shape.name)) this.inline.readFlat(shape, {}, pieces, '\n');
    else return;
    sheet.extras.add(joinShown(pieces.filter(({ role }) => !role))).add(describeShape(shape));
  }
}
