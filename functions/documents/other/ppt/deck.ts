// Finds the present state of a PPT file. Each fast save adds to the file, so slides that were deleted may still be in it.
import { labelled } from '../../markdown.js';
import { describeObject } from '../../office/drawings.js';
import { passwordProtected } from '../../refusals.js';
import { ByteReader } from '../byte-reader.js';
import { openCompoundFile } from '../compound-file.js';
import { tooOld } from '../refusals.js';
import { Pictures } from './pictures.js';
import { divideAt, findAll, findChild, type PptRecord, readRecord, readString, TYPE } from './records.js';

const ENCRYPTED = 0xf3d1c4df;
const USER_RECORD = 0x0ff6;
const LISTS = { slides: 0, masters: 1, notes: 2 };

/** A slide, a master or a page of notes. */
export interface Page {
  id: number;
  read(): PptRecord;
  /** The records of each placeholder's text, which older versions keep apart from the slide. */
  outline: PptRecord[][];
}

export class Deck {
  readonly document: PptRecord;
  readonly pictures: Pictures;
  readonly fonts: string[];
  /** A line for each link and embedded file, by its id. */
  readonly objects = new Map<number | undefined, string>();
  private readonly stream: Buffer;
  /** Where the newest form of each top record is, by its id. */
  private readonly places = new Map<number, number>();

  constructor(file: Buffer) {
    const read = openCompoundFile(file);
    const [stream, user] = [read('PowerPoint Document'), read('Current User')];
    if (read('PP40') || (read('Header') && user?.readUInt16LE(2) !== USER_RECORD))
      throw tooOld('PowerPoint 95', '.pptx');
    if (!stream || !user) throw new Error('A stream is missing.');
    if (user.readUInt32LE(12) === ENCRYPTED) throw passwordProtected();
    this.stream = stream;
    this.document = this.find(this.readEdits(user.readUInt32LE(16)));
    if (this.document.type !== TYPE.document) throw new Error('The presentation is missing.');
    this.pictures = new Pictures(this.document, read('Pictures'));
    this.fonts = findAll([this.document], TYPE.font).map(
      ({ body }) => body.toString('utf16le', 0, 64).split('\0')[0] ?? '',
    );
    for (const it of findChild(this.document, TYPE.objects)?.children ?? []) {
      const [link, object] = [findChild(it, TYPE.linkFacts), findChild(it, TYPE.objectFacts)];
      if (link) this.objects.set(link.body.readUInt32LE(0), labelled('Link', readString(it, 1)));
      else if (object) this.objects.set(object.body.readUInt32LE(8), describeObject(readString(it, 2)));
    }
  }

  list(kind: keyof typeof LISTS): Page[] {
    const records = findChild(this.document, TYPE.slideList, LISTS[kind])?.children ?? [];
    return divideAt(records, TYPE.listedSlide).map(([{ body }, ...texts]) => ({
      id: body.readUInt32LE(12),
      read: () => this.find(body.readUInt32LE(0)),
      outline: divideAt(texts, TYPE.textHead),
    }));
  }

  private find(id: number): PptRecord {
    const place = this.places.get(id);
    if (place === undefined) throw new Error('A slide is missing.');
    return readRecord(this.stream, place);
  }

  /** Goes from the newest save to the oldest, and gives the id of the presentation's own record. */
  private readEdits(newest: number): number {
    const edits = new Set([newest]);
    for (const place of edits) {
      const { type, body } = readRecord(this.stream, place);
      if (type !== TYPE.edit) throw new Error('A save is missing.');
      for (const list = new ByteReader(readRecord(this.stream, body.readUInt32LE(12)).body); list.left >= 4; ) {
        const head = list.uint32();
        for (const [at, start] of list.list(head >>> 20, () => list.uint32()).entries()) {
          const id = (head & 0xfffff) + at;
          if (!this.places.has(id)) this.places.set(id, start);
        }
      }
      if (body.readUInt32LE(8) > 0) edits.add(body.readUInt32LE(8));
    }
    return readRecord(this.stream, newest).body.readUInt32LE(16);
  }
}
