// Lists the shapes of a slide in a PPT file, in reading order.
import { labelled, oneLine } from '../../markdown.js';
import { makeRow, repeatText, type TableRow } from '../../office/merged-cells.js';
import { type Box, type Layer, measure, measureOverlap, putInReadingOrder } from '../../office/shape-order.js';
import type { Deck } from './deck.js';
import { isUnfilled } from './fills.js';
import { findAll, findChild, type PptRecord, readOptions, TYPE } from './records.js';
import { readText } from './texts.js';

export interface Shape extends Layer {
  lines: string[];
  /** Its description, its links, and what is embedded in it. */
  attached: string[];
  /** If it has white text: that text, and its lines without it. */
  white?: { text: string; otherLines: string[] };
  isHidden?: boolean;
  isTitle?: boolean;
  isPlaceholder?: boolean;
  /** Of a table. */
  rows?: TableRow[];
  /** Of a group. */
  members?: Shape[];
}

const OPTION = { wordArt: 0x00c0, picture: 0x0104, description: 0x0381, table: 0x039f, visibility: 0x03bf };
const CROPS = [0x0100, 0x0101, 0x0102, 0x0103];
const HIDDEN = 0x2_0002;

function readBox(shape: PptRecord | undefined): Box | undefined {
  const { body } = findChild(shape, TYPE.placeInGroup) ?? findChild(shape, TYPE.placeOnSlide) ?? {};
  if (!body) return undefined;
  const width = body.length < 16 ? 2 : 4;
  const [a = 0, b = 0, right = 0, bottom = 0] = [0, 1, 2, 3].map((at) => body.readIntLE(at * width, width));
  // The short form starts with the top, and the long one with the left.
  return width === 2 ? { x: [b, right], y: [a, bottom] } : { x: [a, right], y: [b, bottom] };
}

/** `outline` is as in `Page`. `isWhite` takes a text's colour. */
export function listShapes(
  page: PptRecord,
  outline: PptRecord[][],
  deck: Deck,
  isWhite?: (color: number) => boolean,
): Shape[] {
  const readShape = (shape: PptRecord | undefined): Shape => {
    const own = findChild(shape, TYPE.textBox);
    const index = findChild(own, TYPE.outlineReference)?.body.readUInt32LE();
    const records = [...((index === undefined ? own?.children : outline[index]) ?? [])];
    const all = [...records, ...(shape?.children ?? [])];
    const texts = [...records, ...findAll(all, TYPE.numbering)];
    const { lines, isTitle } = readText(texts, deck.fonts);
    // A link has a colour of its own.
    const seen = findAll(all, TYPE.action).length > 0 ? undefined : isWhite && readText(texts, deck.fonts, isWhite);
    const options = readOptions(shape);
    const readOptionText = (id: number) => options.get(id)?.data.toString('utf16le') ?? '';
    const drawn = deck.pictures.readWords(options.get(OPTION.picture)?.value);
    const isCropped = CROPS.some((id) => options.get(id)?.value);
    const ids = [
      ...findAll(all, TYPE.action).map(({ body }) => body.readUInt32LE(4)),
      // An embedded file's line says that its text is not read.
      ...findAll(drawn ? [] : all, TYPE.objectReference).map(({ body }) => body.readUInt32LE(0)),
    ];
    return {
      lines: [...lines, readOptionText(OPTION.wordArt)],
      attached: [
        labelled('Image', readOptionText(OPTION.description)),
        labelled(isCropped ? 'Words in a picture, of which only a part shows' : 'Words in a picture', drawn),
        ...new Set(ids.map((id) => deck.objects.get(id) ?? '')),
      ],
      white: seen?.leftOut ? { text: seen.leftOut, otherLines: seen.lines } : undefined,
      box: readBox(shape),
      isTransparent: isUnfilled(options) && !options.has(OPTION.picture),
      isHidden: ((options.get(OPTION.visibility)?.value ?? 0) & HIDDEN) === HIDDEN,
      isTitle,
      isPlaceholder: findAll(all, TYPE.placeholder).length > 0,
    };
  };
  // The first shape in a group is the group's own.
  const readGroup = ({ children: [own, ...inner] }: PptRecord): Shape => {
    const group = readShape(own);
    const members = inner.map((it) => (it.type === TYPE.group ? readGroup(it) : readShape(it)));
    if (!readOptions(own).get(OPTION.table)?.value) return { ...group, members: putInReadingOrder(members, describe) };
    return { ...group, rows: layOutCells(members), attached: [group, ...members].flatMap(({ attached }) => attached) };
  };
  const size = findChild(deck.document, TYPE.documentFacts)?.body;
  const isBeside = ({ x, y }: Box) =>
    size && Math.min(measureOverlap(x, [0, size.readInt32LE(0)]), measureOverlap(y, [0, size.readInt32LE(4)])) < 0;
  const top = findAll([page], TYPE.group).flatMap((it) => readGroup(it).members ?? []);
  return top.flatMap((it) => ungroup(it, Boolean(it.box && isBeside(it.box))));
}

const describe = ({ lines, isTitle, rows }: Shape) => ({ text: lines.join(''), isTitle, isTable: rows !== undefined });

/** A member's own box is in the coordinates of its group, so it is given the group's. */
function ungroup(shape: Shape, isInHidden: boolean): Shape[] {
  const isHidden = isInHidden || shape.isHidden === true;
  return [
    { ...shape, isHidden },
    ...(shape.members ?? []).flatMap((it) => ungroup({ ...it, box: shape.box }, isHidden)),
  ];
}

/** A table is a group of boxes, and of the lines between them. Only their places say which cell each box is. */
function layOutCells(members: Shape[]): TableRow[] {
  const cells = members
    .flatMap(({ box, lines }) =>
      box && measure(box.x) > 0 && measure(box.y) > 0 ? { ...box, text: oneLine(lines.join('\n')) } : [],
    )
    .sort((a, b) => a.x[0] - b.x[0]);
  const listStarts = (axis: 'x' | 'y') => [...new Set(cells.map((it) => it[axis][0]))].sort((a, b) => a - b);
  const lefts = listStarts('x');
  // The edges of neighbours may differ by a unit, from rounding.
  const findColumn = (edge: number) => lefts.filter((left) => left < edge - 1).length;
  return listStarts('y').flatMap((top) => {
    const row = cells
      .filter(({ y }) => y[0] <= top && top < y[1] - 1)
      .map(({ x, y, text }) => {
        const continues = y[0] < top && text !== '';
        return { text: continues ? repeatText(text) : text, start: findColumn(x[0]), end: findColumn(x[1]), continues };
      });
    return row.some(({ text }) => text) ? [makeRow(row)] : [];
  });
}
