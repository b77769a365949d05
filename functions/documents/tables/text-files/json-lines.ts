import { tryParseJson } from '../../../../common/parse-json.js';
import { tooLarge, unreadable } from '../../refusals.js';
import { LAST_COLUMN } from '../../sheets/addresses.js';
import type { Cell } from '../cell.js';
import { Grid } from '../grid.js';

/** An object that lies deeper than this is one value, in JSON. */
const DEEPEST = 3;
const MAY_LOSE_DIGITS = /\d[\d.]{15}/;
const STRING_OR_LONG_NUMBER = /"(?:[^"\\]|\\.)*"|-?\d[\d.]{15,}(?:e[-+]?\d+)?/gi;

export interface JsonTable {
  grid: Grid;
  /** The key of each column. That of a nested value is as in `customer.city`. */
  names: string[];
}

/** Reads one object from each line, or all those of one JSON list. */
export function readJsonLines(text: string): JsonTable {
  const grid = new Grid();
  const columns = new Map<string, number>();
  const collect = (object: object, cells: Cell[], prefix: string, depth: number) => {
    for (const [key, value] of Object.entries(object)) {
      if (isObject(value) && depth < DEEPEST) collect(value, cells, `${prefix}${key}.`, depth + 1);
      else {
        const at = columns.get(prefix + key) ?? columns.size;
        if (at >= LAST_COLUMN) throw tooLarge(`has more than ${LAST_COLUMN} different keys, the limit for a table`);
        columns.set(prefix + key, at);
        cells[at] = toCell(value);
      }
    }
  };
  const add = (value: unknown, number: number, place: string) => {
    if (!isObject(value))
      throw unreadable(`is no table of JSON objects: its ${place} ${number} is not one whole object`);
    const cells: Cell[] = [];
    collect(value, cells, '', 1);
    // An object whose values are all null is still a record.
    grid.keepRow(number, cells);
  };

  const list = /^\s*\[/.test(text) ? parseExactly(text) : undefined;
  if (Array.isArray(list)) for (const [at, item] of list.entries()) add(item, at + 1, 'item');
  else
    for (const [at, line] of text.split(/\r\n?|\n/).entries()) if (line.trim()) add(parseExactly(line), at + 1, 'line');
  return { grid, names: [...columns.keys()] };
}

const isObject = (value: unknown): value is object =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** A number with more digits than JavaScript keeps is read as text, which the column then reads exactly. */
const parseExactly = (text: string): unknown =>
  tryParseJson(
    MAY_LOSE_DIGITS.test(text) ? text.replace(STRING_OR_LONG_NUMBER, (it) => (it[0] === '"' ? it : `"${it}"`)) : text,
  );

function toCell(value: unknown): Cell {
  if (value === null || typeof value === 'string') return value ?? undefined;
  if (typeof value === 'object') return JSON.stringify(value);
  return { kind: typeof value === 'number' ? 'number' : 'boolean', text: String(value) };
}
