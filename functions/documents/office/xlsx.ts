import { comment, labelled, type Markdown, oneLine, textCounter } from '../markdown.js';
import { description, graphicParts, shapeText, writeGraphics } from './drawings.js';
import type { OfficePackage, Relationships } from './package.js';
import { cellReader, unescapeCell } from './xlsx-cells.js';
import { attribute, child, descendants, isTrue, prefixedAttribute, runText, type XmlElement } from './xml.js';

/** The codes for sections, fonts, colours and fields in a printed header, such as `&C`, `&"Arial,Bold"` and `&P`. */
const HEADER_CODES = /&("[^"]*"|K[\dA-F+-]{6}|\d+|.)/gi;

export async function writeXlsx(file: OfficePackage, main: string, out: Markdown): Promise<void> {
  const relationships = await file.relationships(main);
  const elements = await file.elements([main], 'workbookPr', 'sheet');
  const from1904 = elements.some((it) => isTrue(attribute(it, 'date1904')));
  const show = await cellReader(file, relationships, from1904);
  const people = await file.elements(relationships.parts('person'), 'person');
  const names = new Map(people.map((it) => [attribute(it, 'id'), attribute(it, 'displayName')]));
  for (const sheet of elements.filter(({ name }) => name === 'sheet')) {
    out.mark(`sheet ${oneLine(unescapeCell(attribute(sheet, 'name') ?? '')) || 'without a name'}`);
    if (/hidden/i.test(attribute(sheet, 'state') ?? '')) out.add('(This sheet is hidden.)');
    const id = prefixedAttribute(sheet, 'id');
    // A module of macros is listed as a sheet, but has no part.
    if (!id) continue;
    const path = relationships.part(id) ?? id;
    const related = await file.relationships(path);
    await writeCells(file, path, related, show, out);
    await writeComments(file, related, names, out);
    for (const drawing of related.parts('drawing')) await writeDrawing(file, drawing, out);
  }
}

/** The column of an address such as `AB12`, from 1. */
function parseColumn(address: string): number {
  let column = 0;
  for (let at = 0; at < 3 && address.charCodeAt(at) >= 65; at++) column = column * 26 + (address.charCodeAt(at) & 31);
  return column;
}

/** Leaves out empty rows and columns, so that a value far from the others costs no more than one beside them. */
async function writeCells(
  file: OfficePackage,
  path: string,
  related: Relationships,
  show: (cell: XmlElement) => string,
  out: Markdown,
): Promise<void> {
  // Which columns are empty is known only at the end. Until then a row waits as JSON, in a fraction of the memory.
  const rows: string[] = [];
  const used = new Set<number>();
  const count = textCounter();
  const extras = new Set<string>();
  await file.read(path, {
    row: (row) => {
      const cells: [column: number, text: string][] = [];
      let column = 0;
      for (const cell of row.children) {
        column = parseColumn(cell.attributes.r ?? '') || column + 1;
        const text = oneLine(show(cell));
        if (!text) continue;
        count(`${text} |`);
        used.add(column);
        cells.push([column, text]);
      }
      if (cells.length > 0) rows.push(JSON.stringify(cells));
    },
    headerFooter: ({ children }) => {
      for (const { name, text } of children) {
        const shown = text.replace(HEADER_CODES, (_, code) => (code === '&' ? '&' : /^[LCR]$/.test(code) ? ' ' : ''));
        extras.add(labelled(name.endsWith('Header') ? 'Header' : 'Footer', shown));
      }
    },
    hyperlink: (it) => {
      extras.add(labelled(`Link on ${attribute(it, 'ref')}`, related.link(prefixedAttribute(it, 'id')) ?? ''));
    },
  });
  const positions = new Map([...used].sort((a, b) => a - b).map((column, position) => [column, position]));
  function* spread(): Generator<string[]> {
    for (const row of rows) {
      const cells: string[] = [];
      for (const [column, text] of JSON.parse(row) as [number, string][]) cells[positions.get(column) ?? 0] = text;
      yield Array.from(cells, (text) => text ?? '');
    }
  }
  out.addTable(spread(), used.size);
  for (const extra of extras) out.add(extra);
}

async function writeComments(
  file: OfficePackage,
  related: Relationships,
  names: Map<string | undefined, string | undefined>,
  out: Markdown,
): Promise<void> {
  const threaded = await file.elements(related.parts('threadedComment'), 'threadedComment');
  for (const it of threaded) {
    out.add(comment(child(it, 'text')?.text ?? '', names.get(attribute(it, 'personId')), attribute(it, 'ref')));
  }
  // Excel repeats each thread as a note, for its older versions.
  const threadedCells = new Set(threaded.map((it) => attribute(it, 'ref')));
  const elements = await file.elements(related.parts('comments'), 'author', 'comment');
  const authors = elements.filter(({ name }) => name === 'author');
  for (const note of elements.filter(({ name }) => name === 'comment')) {
    const cell = attribute(note, 'ref');
    const author = authors[Number(attribute(note, 'authorId'))]?.text;
    if (!threadedCells.has(cell)) out.add(comment(unescapeCell(runText(note)), author, cell));
  }
}

async function writeDrawing(file: OfficePackage, path: string, out: Markdown): Promise<void> {
  const related = await file.relationships(path);
  for (const shape of await file.elements([path], 'sp', 'pic', 'graphicFrame')) {
    out.add(shapeText(shape));
    out.add(description(descendants(shape, 'cNvPr')[0]));
    await writeGraphics(file, graphicParts(shape, related), out);
  }
}
