import type { StoredValue } from '../cell.js';
import { parseClock, parseDate } from './dates.js';
import { CURRENCY, parseNumber, parsePlain } from './numbers.js';

/** What a cell holds, as far as the cell alone tells. Those from `number` on are figures. */
export const Kind = {
  empty: 0,
  text: 1,
  /** A stand-in for a value, such as `n/a`, or a formula's error. */
  missing: 2,
  boolean: 3,
  number: 4,
  /** A number that was stored as one, so that its point is certain. */
  storedNumber: 5,
  uncalculated: 6,
  date: 7,
  time: 8,
} as const;
export type Kind = (typeof Kind)[keyof typeof Kind];

export const STORED_KINDS: Record<StoredValue['kind'], Kind> = {
  number: Kind.storedNumber,
  date: Kind.date,
  time: Kind.time,
  boolean: Kind.boolean,
  error: Kind.missing,
  uncalculated: Kind.uncalculated,
};

export const isFigure = (kind: Kind): boolean => kind >= Kind.number;

/** A formula with no result most likely gives a number. */
export const isNumber = (kind: Kind): boolean => kind >= Kind.number && kind <= Kind.uncalculated;

const STAND_IN =
  /^(?:\p{Sc}? *[-–—−.:?*_]+ *\p{Sc}?|[x…]|n[/.]?[ad]\.?|n\.[bcv]\.|k\. ?a\.|null|\\n|nil|nan|nat|none|missing|unknown|tb[acd]|no data|not (?:available|applicable)|[[(](?:[a-z]|n\/?a|null|blank)[\])]|#(?:n\/a|nv|[a-z/0]+[!?]))$/iu;
const ISO_DAY = /^\d{4}-\d\d-\d\d$/;
/** A figure begins with a letter only if that is of a currency, or of a month or a weekday before a day and a year. */
const MAY_BE_FIGURE = new RegExp(`^(?:[^A-Za-z]|(?:${CURRENCY})[^a-z]|[A-Za-z]{3}\\D+\\d\\d?\\D+\\d\\d)`, 'u');
const LONGEST_FIGURE = 48;
const LONGEST_STAND_IN = 14;

/** The text must be trimmed. */
export function classify(text: string): Kind {
  if (text === '') return Kind.empty;
  if (text.length > LONGEST_FIGURE) return Kind.text;
  if (parsePlain(text)) return Kind.number;
  if (ISO_DAY.test(text)) return Kind.date;
  if (text.length <= LONGEST_STAND_IN && STAND_IN.test(text)) return Kind.missing;
  if (!MAY_BE_FIGURE.test(text)) return /^(?:true|false)$/i.test(text) ? Kind.boolean : Kind.text;
  if (parseNumber(text)) return Kind.number;
  if (parseDate(text)) return Kind.date;
  return text.includes(':') && parseClock(text) !== undefined ? Kind.time : Kind.text;
}
