// Gives the cells of a Markdown table their types. Whatever could be read in two ways stays text.
import { type DateOrder, parseDate } from '../../tables/values/dates.js';
import { type DecimalMark, formatPlainly, parseNumber, type WrittenNumber } from '../../tables/values/numbers.js';
import type { Notes } from '../notes.js';
import { formatDecimals, hasTooManyDigits, keepLongNumber, makeDateCell, type SheetCell } from './sheet.js';

const LONGEST_FIGURE = 60;
/** Any other unit is a measure, and a sum of "2 h" and "30 min" would be wrong. */
const MONEY_OR_SHARE = /\p{Sc}|^(%|[A-Z]{3}|[Kk]r\.?|S?Fr\.|zł|Kč|[元円원])$/u;

/** A number, unless it has a measure, a sign at its end, or only the spaces of a telephone number. */
export function readNumber(text: string): WrittenNumber | undefined {
  const number = text.length > LONGEST_FIGURE || /[-−–]$|^[\d ]+ \d+$/.test(text) ? undefined : parseNumber(text);
  // "12E3" is more often a code than twelve thousand.
  if (/^\d+e\d+$/i.test(text)) return undefined;
  return number?.unit === undefined || MONEY_OR_SHARE.test(number.unit) ? number : undefined;
}

const findOnly = <T>(values: (T | undefined)[]): T | undefined => {
  const [first, second] = new Set(values.filter((it) => it !== undefined));
  return second === undefined ? first : undefined;
};

/** The mark that figures prove for other columns. "1.2" proves none, since it numbers a section in any language. */
export const findDecimalMark = (texts: string[]): DecimalMark | undefined =>
  findOnly(texts.map((text) => (/^\d+\.\d$/.test(text) ? undefined : readNumber(text)?.proves)));

/** The format that shows a number as it was typed, with the reader's own marks for decimals and thousands. */
function deriveFormat(text: string, hasGroups: boolean, scale: number): string {
  if (/\de[-+]?\d/i.test(text)) return `0${formatDecimals(/[.,](\d+)e/i.exec(text)?.[1]?.length ?? 0)}E+00`;
  const [, before = '', after = ''] = /^(.*?)[.,]?\d(?:.*\d)?(.*)$/s.exec(text.replace(/[-+−–()]/g, '')) ?? [];
  const toLiteral = (unit: string) => unit.replace(/[^%]+/g, '"$&"');
  const shape = toLiteral(before.trimStart()) + (hasGroups ? '#,##0' : '0') + formatDecimals(scale) + toLiteral(after);
  if (text.includes('(')) return `${shape};(${shape})`;
  return text.includes('+') ? `+${shape};-${shape}` : shape;
}

/** `otherMark` is the decimal mark that other figures prove, which counts where the column proves none. */
export function typeColumn(
  name: string,
  texts: string[],
  otherMark: DecimalMark | undefined,
  notes: Notes,
): SheetCell[] {
  const numbers = texts.map(readNumber);
  const dates = texts.map((text, at) => (numbers[at] || text.length > LONGEST_FIGURE ? undefined : parseDate(text)));
  const mark = numbers.some((it) => it?.proves) ? findOnly(numbers.map((it) => it?.proves)) : otherMark;
  const order = findOnly<DateOrder>(
    dates.map((it) =>
      it && (it.mdy === undefined || it.hasPoints) ? 'dmy' : it && it.dmy === undefined ? 'mdy' : undefined,
    ),
  );
  const isCode = (text: string, at: number) => numbers[at]?.isCodeLike || /^\d{16,}$/.test(text);
  const hasCodes = texts.some(isCode);
  // "(1)" and "(2)" are the marks of a list, unless other figures stand with them.
  const hasOnlyMarks = texts.every((text, at) => !numbers[at] || /^\(\d+\)$/.test(text));
  // "1.234" is how a program writes a fraction, but as "1.234 €" or below "850" it may as well be a thousand.
  const hasHundreds = texts.some((text) => /^\d{3}$/.test(text));
  const isUnclear =
    !mark && numbers.some((it) => it?.openMark && (it.openMark === ',' || hasHundreds || it.unit === '€'));

  const typeNumber = (
    text: string,
    { digits, scale, openMark, unit, hasGroups, isCodeLike }: WrittenNumber,
  ): SheetCell => {
    if (hasOnlyMarks) return { value: text };
    if (isCodeLike || (hasCodes && /^\+?\d+$/.test(text))) {
      notes.add('Codes with leading zeros or of more than 15 digits are text in', name);
      return { value: text };
    }
    // The column's other numbers are text too, or its sum in Excel would leave out some rows and look right.
    if (isUnclear) {
      notes.add(
        'A number such as 1,234 can be read in two ways. Write 1234 or 1,234.00 to make it one. Until then all numbers are text in',
        name,
      );
      return { value: text };
    }
    if (openMark && !mark) notes.add('The point in a number such as 1.234 was taken for a decimal point in', name);
    const partsThousands = openMark !== undefined && openMark !== (mark ?? '.');
    const places = partsThousands ? 0 : scale;
    const plain = formatPlainly(digits, places + (unit === '%' ? 2 : 0));
    if (hasTooManyDigits(plain)) return keepLongNumber(text, name, notes);
    return {
      value: Number(plain),
      format: deriveFormat(text, hasGroups || partsThousands, places),
      width: text.length,
    };
  };

  return texts.map((text, at) => {
    const [number, date] = [numbers[at], dates[at]];
    if (number) return typeNumber(text, number);
    if (/^(true|false)$/i.test(text)) return { value: text.toLowerCase() === 'true', width: 5 };
    if (!date) return { value: text };
    const days = date.dmy === date.mdy ? date.dmy : order && date[order];
    if (days !== undefined && !date.hasShortYear && date.offset === undefined)
      return makeDateCell({ days, microseconds: date.microseconds }, text, name, notes);
    notes.add('Write dates as 2026-03-04. Those with a zone, a short year or an unclear order are text in', name);
    return { value: text };
  });
}
