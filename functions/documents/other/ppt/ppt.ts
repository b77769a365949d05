import { comment, type Markdown, remark } from '../../markdown.js';
import { captureText } from '../../office/drawings.js';
import { writeTable } from '../../office/merged-cells.js';
import { listClearShapes } from '../../office/shape-order.js';
import { Deck, type Page } from './deck.js';
import { createWhiteTest } from './fills.js';
import { divideAt, findAll, findChild, type PptRecord, readString, TYPE } from './records.js';
import { listShapes, type Shape } from './shapes.js';

const [HIDDEN_SLIDE, SHOWS_MASTER, SHOWS_FOOTER] = [4, 1, 0x20];
const SLIDES_FOOTERS = 3;
const NUMBERED_TEXT = 0x0faf;

/** Says whether the presentation has pictures. */
export async function writePpt(file: Buffer, out: Markdown): Promise<boolean> {
  const deck = new Deck(file);
  const listById = (kind: 'masters' | 'notes') => new Map(deck.list(kind).map((page) => [page.id, page]));
  const [slides, masters, notes] = [deck.list('slides'), listById('masters'), listById('notes')];
  const readShapes = (page: Page | undefined) => (page ? listShapes(page.read(), page.outline, deck) : []);
  addNumberings(deck, slides);
  const footers = new Set<string>();
  const writtenMasters = new Set<number>();
  for (const [index, { read, outline }] of slides.entries()) {
    const slide = read();
    out.mark(`slide ${index + 1}`);
    if ((findChild(slide, TYPE.slideShow)?.body[10] ?? 0) & HIDDEN_SLIDE) out.add('(This slide is hidden.)');
    const facts = findChild(slide, TYPE.slideFacts)?.body ?? Buffer.alloc(24);
    const [masterId, notesId] = [facts.readUInt32LE(12), facts.readUInt32LE(16)];
    const master = masters.get(masterId);
    const shapes = listShapes(slide, outline, deck, createWhiteTest(slide, master?.read()));
    const readFixed = () => readShapes(master).filter((it) => !it.isPlaceholder && !it.isHidden);
    await writeShapes(shapes.some(({ white }) => white) ? hideWhiteText(shapes, readFixed()) : shapes, out);
    // What shows on many slides is given with the first of them. A placeholder's text on a master is only a prompt.
    const footer = readFooter(findChild(slide, TYPE.footers) ?? findChild(deck.document, TYPE.footers, SLIDES_FOOTERS));
    if (!footers.has(footer)) out.add(footer);
    footers.add(footer);
    if (facts.readUInt8(20) & SHOWS_MASTER && !writtenMasters.has(masterId)) {
      for (const { lines } of readFixed()) out.add(lines.join('\n'));
      writtenMasters.add(masterId);
    }
    for (const { lines } of readShapes(notes.get(notesId))) out.add(remark('Notes', lines.join('\n')));
    for (const it of findAll([slide], TYPE.comment)) out.add(comment(readString(it, 1), readString(it, 0)));
  }
  return deck.pictures.exist;
}

/** White text with nothing behind it becomes a hidden shape of its own. */
function hideWhiteText(shapes: Shape[], artwork: Shape[]): Shape[] {
  const clear = new Set(listClearShapes(shapes, artwork));
  return shapes.flatMap((shape) => {
    const { white, isHidden } = shape;
    if (!white || isHidden || !clear.has(shape)) return shape;
    return [
      { ...shape, lines: white.otherLines },
      { lines: [white.text], attached: [], isHidden: true },
    ];
  });
}

async function writeShapes(shapes: Shape[], out: Markdown): Promise<void> {
  const write = async ({ lines, rows, attached }: Shape, to: Markdown) => {
    if (rows) writeTable(rows, to);
    for (const line of [...lines, ...attached]) to.add(line);
  };
  for (const shape of shapes) if (!shape.isHidden) await write(shape, out);
  for (const shape of shapes) {
    if (shape.isHidden) out.add(remark('Hidden text', await captureText((aside) => write(shape, aside))));
  }
}

const readFooter = (footers: PptRecord | undefined): string =>
  (findChild(footers, TYPE.footerFacts)?.body[2] ?? 0) & SHOWS_FOOTER ? readString(footers, 2) : '';

/** Numbered lists came later than the format, so those of the outline's texts are kept in a list of their own. */
function addNumberings(deck: Deck, slides: Page[]): void {
  const byId = new Map(slides.map((slide) => [slide.id, slide]));
  for (const { children } of findAll([deck.document], TYPE.outlineNumbering)) {
    for (const [{ body, instance }, numbering] of divideAt(children, NUMBERED_TEXT)) {
      if (numbering) byId.get(body.readUInt32LE())?.outline[instance]?.push(numbering);
    }
  }
}
