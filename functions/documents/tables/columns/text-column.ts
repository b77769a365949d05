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
  const getValue = (at: number): string | null => {
    if (cells.getKind(at) === Kind.empty) return null;
    const text = rewrite ? rewrite(at) : cells.getText(at);
    return text && MAY_COMPOSE.test(text) ? text.normalize() : text;
  };
  const toArrow = (from: number, to: number) => {
    const texts: (string | null)[] = [];
    for (let at = from; at < to; at++) texts.push(getValue(at));
    const joined = texts.join('');
    const isAscii = Buffer.byteLength(joined) === joined.length;
    const valueOffsets = new Int32Array(texts.length + 1);
    let offset = 0;
    for (let at = 0; at < texts.length; at++) {
      const text = texts[at] ?? '';
      valueOffsets[at + 1] = offset += isAscii ? text.length : Buffer.byteLength(text);
    }
    // Halves of two characters must not meet where the texts do.
    const data = Buffer.from(isAscii ? joined : texts.map((it) => it?.toWellFormed()).join(''));
    return makeData({
      type: new Utf8(),
      ...markPresent(0, texts.length, (at) => texts[at] !== null),
      valueOffsets,
      data,
    });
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
