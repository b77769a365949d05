// Numbers as people and spreadsheets write them: `-1234.5`, `1.234,50 €`, `($12.00)`, `12 %` or `1'234.50-`.

export type DecimalMark = '.' | ',';

/** Its value is `digits` divided by ten to the power of `scale`. */
export interface WrittenNumber {
  /** A `bigint` if there are more than a JavaScript number holds exactly. */
  digits: number | bigint;
  scale: number;
  /** The decimal mark that its writer must have used. */
  proves?: DecimalMark;
  /** The one mark of a number such as `1,234`, which may be a decimal mark or part thousands. `scale` is then 3. */
  openMark?: DecimalMark;
  /** A currency, a measure or `%`. */
  unit?: string;
  hasGroups?: boolean;
  /** It is negative by brackets, or by a minus sign after it. */
  isAccounting?: boolean;
  /** The mark of a footnote follows it, as in `12*` or `12 [p]`. */
  hasFootnote?: boolean;
  /** It begins as a code or a telephone number does, with a zero or a plus sign that a number would lose. */
  isCodeLike?: boolean;
}

const [MINUS, POINT, ZERO] = [45, 46, 48];
const MOST_EXACT_DIGITS = 15;

export const CURRENCY = `[A-Z]{0,2}\\p{Sc}|${Intl.supportedValuesOf('currency').join('|')}|RMB|[Kk]r\\.?|S?Fr\\.|Rs\\.?|zł|Kč|Ft|lei|[元円원]`;
const MEASURE = '%|[km]?g|t|lbs?|oz|[kcm]m|[m]?[lL]|h|hrs?|min|ms|days?|[kMG]Wh?|m[²³]|°[CF]|pcs\\.?|units?|(?<= )[ms]';
const SIGN = '[-+−–]';
const WRITTEN = new RegExp(
  `^(${SIGN})? ?(?:(${CURRENCY}) ?)?(\\()?(${SIGN})? ?([\\d.,](?:[\\d.,' ’]*[\\d.,])?)(?:[eE]([-+]?\\d{1,3}))? ?(\\))? ?(${CURRENCY}|${MEASURE})? ?(${SIGN})?$`,
  'u',
);
const FOOTNOTE = /(?<=[\d%]) ?(?:\*{1,3}|[†‡]|\([a-z]\)|\[(?:[a-z]{1,2}|note \d+)\])$/i;
/** Thousands come in threes, or in twos before the last three, as in India. */
const GROUPED = /^[1-9]\d{0,2}(?:([.,' ’])\d{3}(?:\1\d{3})*|(?:,\d\d)+,\d{3})$/;
/** Wherever prices begin with these signs, a comma parts thousands. */
const SIGNS_WITH_POINT = /^(?:US)?[$£¥₹]$/;
const SAME_UNITS: Record<string, string> = { EUR: '€', GBP: '£', USD: '$', US$: '$', INR: '₹' };

export const parseNumber = (text: string): WrittenNumber | undefined => parsePlain(text) ?? parseDecorated(text);

/** Nearly every number is like `-1234.50`, and a loop reads that several times as fast as a pattern does. */
export function parsePlain(text: string): WrittenNumber | undefined {
  const start = text.charCodeAt(0) === MINUS ? 1 : 0;
  let size = 0;
  let point = -1;
  for (let at = start; at < text.length; at++) {
    const digit = text.charCodeAt(at) - ZERO;
    if (digit >= 0 && digit <= 9) size = size * 10 + digit;
    else if (digit === POINT - ZERO && point < 0) point = at;
    else return undefined;
  }
  const scale = point < 0 ? 0 : text.length - point - 1;
  const whole = (point < 0 ? text.length : point) - start;
  if (whole === 0 || point === text.length - 1) return undefined;
  const digits = whole + scale > MOST_EXACT_DIGITS ? BigInt(text.replace('.', '')) : start ? -size : size;
  const startsWithZero = text[start] === '0';
  const isOpen = scale === 3 && whole <= 3 && !startsWithZero;
  return {
    digits,
    scale,
    proves: point < 0 || isOpen ? undefined : '.',
    openMark: isOpen ? '.' : undefined,
    isCodeLike: startsWithZero && whole > 1,
  };
}

/** Gives the usual form of full-width characters and of the narrow and no-break spaces. */
export const narrow = (text: string): string =>
  text.replace(/[\u00a0\u2007-\u202f\u3000\uff01-\uff5e\uffe0-\uffe6]/g, (it) => it.normalize('NFKC'));

function parseDecorated(text: string): WrittenNumber | undefined {
  const marked = narrow(text);
  const usual = marked.replace(FOOTNOTE, '');
  const isBracketed = usual[0] === '(' && usual.endsWith(')');
  const match = WRITTEN.exec(isBracketed ? usual.slice(1, -1).trim() : usual);
  if (!match) return undefined;
  const [, first, before, open, second, core = '', exponent, close, after, last] = match;
  const signs = [first, second, last, open, isBracketed].filter(Boolean);
  const parts = splitAtMark(core);
  if (!parts || signs.length > 1 || !open !== !close || (before && after) || last === '+') return undefined;

  const { whole, fraction, mark, groupMark } = parts;
  // "CAD123" and "TOP10" are codes, and "£000" heads a column of thousands.
  if (!mark && /^(?:[A-Za-z]+\d+|\p{Sc}000)$/u.test(usual)) return undefined;
  const isNegative = signs.length === 1 && signs[0] !== '+';
  const sign = isNegative ? '-' : '';
  const unit = before ?? after;
  const scale = fraction.length - Number(exponent ?? 0);
  const all = whole + fraction + '0'.repeat(Math.max(0, -scale));
  const isOpen = fraction.length === 3 && /^[1-9]\d{0,2}$/.test(whole) && !exponent && unit !== '%';
  const isPrice = isOpen && mark === ',' && SIGNS_WITH_POINT.test(before ?? '');
  return {
    digits: all.length > MOST_EXACT_DIGITS ? BigInt(sign + all) : Number(sign + all),
    scale: isPrice ? 0 : Math.max(0, scale),
    proves: isPrice ? '.' : isOpen ? undefined : (mark ?? OTHER_MARK[groupMark ?? '']),
    openMark: isOpen && !isPrice ? mark : undefined,
    unit: unit && (SAME_UNITS[unit] ?? unit),
    hasGroups: groupMark !== undefined || isPrice,
    isAccounting: isNegative && !first && !second,
    hasFootnote: usual !== marked,
    isCodeLike: /^0\d/.test(whole) || (signs[0] === '+' && !mark && !unit && whole.length > 7),
  };
}

const OTHER_MARK: Record<string, DecimalMark> = { '.': ',', ',': '.' };

/** A single point or comma is taken for the decimal mark. */
function splitAtMark(core: string) {
  const at = Math.max(core.lastIndexOf('.'), core.lastIndexOf(','));
  const mark = at >= 0 && core.indexOf(core.charAt(at)) === at ? (core[at] as DecimalMark) : undefined;
  const [grouped, fraction] = mark ? [core.slice(0, at), core.slice(at + 1)] : [core, ''];
  const groupMark = /\D/.exec(grouped)?.[0];
  if (!/^\d*$/.test(fraction) || (groupMark && !GROUPED.test(grouped))) return undefined;
  // "1." numbers the items of a list.
  if (mark && fraction === '') return undefined;
  return { whole: groupMark ? grouped.replace(/\D/g, '') : grouped, fraction, mark, groupMark };
}

/** As in `-1234.50`. */
export function formatPlainly(digits: number | bigint, scale: number): string {
  const all = String(digits < 0 ? -digits : digits).padStart(scale + 1, '0');
  return (digits < 0 ? '-' : '') + (scale === 0 ? all : `${all.slice(0, -scale)}.${all.slice(-scale)}`);
}
