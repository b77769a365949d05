import { isAscii } from 'node:buffer';
import { makeData, Utf8 } from 'apache-arrow';
import { quote } from '../../../../common/quote.js';
import { Kind } from '../values/kinds.js';
import { type Cells, markPresent, type TypedColumn } from './column.js';

/** A column with more different texts than these is no category, and its spellings are not compared. */
const MOST_CATEGORIES = 500;
/** Only these can have another normal form. */
const MAY_COMPOSE = /[^\0-\u02ff]/;

/** `rewrite` gives a cell another text than its own. */
export function makeTextColumn(
  cells: Cells,
  notes: string[] = [],
  rewrite?: (at: number) => string | null,
): TypedColumn {
  const readText = (at: number) => (cells.getKind(at) === Kind.empty ? null : (rewrite ?? cells.getText)(at));
  const getValue = (at: number) => readText(at)?.normalize() ?? null;
  const toArrow = (from: number, to: number) => {
    let texts: (string | null)[] = [];
    for (let at = from; at < to; at++) texts.push(readText(at));
    let data = Buffer.from(texts.join(''));
    const isPlain = isAscii(data);
    if (!isPlain) {
      texts = texts.map((it) => it && (MAY_COMPOSE.test(it) ? it.normalize().toWellFormed() : it));
      data = Buffer.from(texts.join(''));
    }
    const valueOffsets = new Int32Array(texts.length + 1);
    let offset = 0;
    for (let at = 0; at < texts.length; at++) {
      const text = texts[at] ?? '';
      offset += isPlain ? text.length : Buffer.byteLength(text);
      valueOffsets[at + 1] = offset;
    }
    const present = markPresent(0, texts.length, (at) => texts[at] !== null);
    return makeData({ type: new Utf8(), ...present, valueOffsets, data });
  };
  return { type: 'VARCHAR', notes, getValue, toArrow };
}

/** Tells of texts that a person would take for one category, and that SQL counts as two. */
export function compareSpellings(cells: Cells): string[] {
  const texts = new Set<string>();
  for (let at = 0; at < cells.length && texts.size <= MOST_CATEGORIES; at++) texts.add(cells.getText(at));
  if (texts.size > MOST_CATEGORIES) return [];
  const notes = [...texts].some((text) => text !== text.normalize())
    ? ['has accents that were joined to their letters (Unicode NFC).']
    : [];
  const seen = new Map<string, string>();
  for (const text of new Set([...texts].map((it) => it.normalize()))) {
    const key = text.normalize('NFKC').toLowerCase().replace(/\.$/, '').replace(/\s+/g, ' ');
    const other = key.length > 1 ? seen.get(key) : undefined;
    if (other)
      return [...notes, `has spellings that SQL counts apart, such as ${quote(other, 40)} and ${quote(text, 40)}.`];
    seen.set(key, text);
  }
  return notes;
}
