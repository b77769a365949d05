// The comments, text boxes, check boxes and charts' titles that float over a sheet of an XLS workbook.
import { comment, labelled } from '../../markdown.js';
import { formatAddress } from '../../sheets/addresses.js';
import { CHART_TEXT, type XlsRecord } from './xls-records.js';

const RECORD = { note: 0x001c, object: 0x005d, text: 0x01b6 };
const COMMENT = 0x19;
const CONTROLS: Record<number, string> = { 11: 'Check box', 12: 'Option' };
const STATE_FIELD = 0x12;
const STATES = ['☐', '☒', '(mixed)'];
const TEXT_HEAD_BYTES = 18;

interface FloatingObject {
  kind: number;
  id: number;
  state: number;
  text: string;
}

export class XlsObjects {
  private readonly objects: FloatingObject[] = [];
  private readonly chartTexts = new Set<string>();
  /** By the ids of the objects that hold their texts. */
  private readonly notes = new Map<number, { cell: string; author: string }>();

  /** An object's text is in the next record of text. */
  read(record: XlsRecord): void {
    const last = this.objects.at(-1);
    if (record.type === RECORD.object) this.objects.push(readObject(record));
    else if (record.type === CHART_TEXT) this.chartTexts.add(record.characters(record.skip(2).uint8()));
    else if (record.type === RECORD.text && last) {
      const length = record.bytes.readUInt16LE(10);
      record.skip(TEXT_HEAD_BYTES + record.bytes.readUInt16LE(16));
      if (length > 0) last.text = record.characters(length);
    } else if (record.type === RECORD.note) {
      const cell = formatAddress(record.uint16() + 1, record.uint16() + 1);
      this.notes.set(record.skip(2).uint16(), { cell, author: record.string() });
    }
  }

  describe(): string[] {
    const lines = this.objects.map(({ kind, id, state, text }) => {
      if (kind === COMMENT) return comment(text, this.notes.get(id)?.author, this.notes.get(id)?.cell);
      const control = CONTROLS[kind];
      return control ? labelled(control, `${STATES[state] ?? ''} ${text}`) : text;
    });
    return [...lines, labelled('Chart', [...this.chartTexts].join('; '))];
  }
}

/** An object is a series of fields, each with a type and a length. The first says what it is. */
function readObject(record: XlsRecord): FloatingObject {
  const object = { kind: record.bytes.readUInt16LE(4), id: record.bytes.readUInt16LE(6), state: 0, text: '' };
  while (CONTROLS[object.kind] && record.left >= 6) {
    const [field, length] = [record.uint16(), record.uint16()];
    if (field === STATE_FIELD) object.state = record.bytes.readUInt16LE(record.at);
    record.skip(length);
  }
  return object;
}
