// A presentation of PowerPoint 97 to 2003 is a tree of records, as Microsoft's [MS-PPT] and [MS-ODRAW] specify it.
import { ByteReader } from '../byte-reader.js';

export const TYPE = {
  document: 0x03e8,
  documentFacts: 0x03e9,
  slideFacts: 0x03ef,
  listedSlide: 0x03f3,
  slideShow: 0x03f9,
  objects: 0x0409,
  colorScheme: 0x07f0,
  objectReference: 0x0bc1,
  placeholder: 0x0bc3,
  outlineReference: 0x0f9e,
  textHead: 0x0f9f,
  wideText: 0x0fa0,
  textStyles: 0x0fa1,
  narrowText: 0x0fa8,
  numbering: 0x0fac,
  outlineNumbering: 0x0fae,
  font: 0x0fb7,
  string: 0x0fba,
  objectFacts: 0x0fc3,
  embedded: 0x0fcc,
  linkFacts: 0x0fd3,
  link: 0x0fd7,
  footers: 0x0fd9,
  footerFacts: 0x0fda,
  slideList: 0x0ff0,
  action: 0x0ff3,
  edit: 0x0ff5,
  tagData: 0x138b,
  comment: 0x2ee0,
  drawing: 0xf002,
  group: 0xf003,
  shape: 0xf004,
  listedPicture: 0xf007,
  shapeFacts: 0xf00a,
  options: 0xf00b,
  textBox: 0xf00d,
  placeInGroup: 0xf00f,
  placeOnSlide: 0xf010,
  emf: 0xf01a,
  wmf: 0xf01b,
  moreOptions: 0xf122,
};

const HEAD_BYTES = 8;
const CONTAINER = 15;
const MOST_DEPTH = 64;
const HAS_DATA = 0x8000;

export interface PptRecord {
  type: number;
  /** Tells records of one type apart. */
  instance: number;
  body: Buffer;
  children: PptRecord[];
}

export function readRecord(stream: Buffer, at: number, depth = 0): PptRecord {
  if (depth > MOST_DEPTH) throw new Error('The records are nested too deeply.');
  const [head, type] = [stream.readUInt16LE(at), stream.readUInt16LE(at + 2)];
  const body = stream.subarray(at + HEAD_BYTES, at + HEAD_BYTES + stream.readUInt32LE(at + 4));
  const children: PptRecord[] = [];
  const hasChildren = (head & 15) === CONTAINER || type === TYPE.tagData || type === TYPE.textBox;
  for (let next = 0; hasChildren && next + HEAD_BYTES <= body.length; ) {
    const inner = readRecord(body, next, depth + 1);
    children.push(inner);
    next += HEAD_BYTES + inner.body.length;
  }
  return { type, instance: head >> 4, body, children };
}

export const findChild = (parent: PptRecord | undefined, type: number, instance?: number): PptRecord | undefined =>
  parent?.children.find((it) => it.type === type && (instance === undefined || it.instance === instance));

/** The records of a type at any depth, without those inside another of them. */
export const findAll = (records: PptRecord[], type: number): PptRecord[] =>
  records.flatMap((it) => (it.type === type ? it : findAll(it.children, type)));

export const readString = (parent: PptRecord | undefined, instance: number): string =>
  findChild(parent, TYPE.string, instance)?.body.toString('utf16le') ?? '';

/** An option has a number. For some that is the length of their data, which follows the last option. */
export function readOptions(shape: PptRecord | undefined): Map<number, { value: number; data: Buffer }> {
  const options = new Map<number, { value: number; data: Buffer }>();
  for (const { type, instance: count, body } of shape?.children ?? []) {
    if (type !== TYPE.options && type !== TYPE.moreOptions) continue;
    let dataAt = 6 * count;
    for (const reader = new ByteReader(body.subarray(0, dataAt)); reader.left >= 6; ) {
      const [id, value] = [reader.uint16(), reader.uint32()];
      const end = id & HAS_DATA ? dataAt + value : dataAt;
      options.set(id & 0x3fff, { value, data: body.subarray(dataAt, end) });
      dataAt = end;
    }
  }
  return options;
}

/** Divides a series of records before each of a type. What comes before the first is left out. */
export function divideAt(records: PptRecord[], type: number): [PptRecord, ...PptRecord[]][] {
  const parts: [PptRecord, ...PptRecord[]][] = [];
  for (const record of records) {
    if (record.type === type) parts.push([record]);
    else parts.at(-1)?.push(record);
  }
  return parts;
}
