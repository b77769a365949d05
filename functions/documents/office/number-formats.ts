import { format, getFormatInfo, isValidFormat } from 'numfmt';

const DATE = 'yyyy-mm-dd';
const TIME = 'h:mm:ss';

/** The formats that a file refers to by number alone. Dates that Excel shows in the reader's locale are ISO here. */
const BUILT_IN: Record<number, string> = {
  1: '0',
  2: '0.00',
  3: '#,##0',
  4: '#,##0.00',
  5: '$#,##0;($#,##0)',
  6: '$#,##0;($#,##0)',
  7: '$#,##0.00;($#,##0.00)',
  8: '$#,##0.00;($#,##0.00)',
  9: '0%',
  10: '0.00%',
  11: '0.00E+00',
  12: '# ?/?',
  13: '# ??/??',
  14: DATE,
  15: 'd-mmm-yy',
  16: 'd-mmm',
  17: 'mmm-yy',
  18: 'h:mm AM/PM',
  19: 'h:mm:ss AM/PM',
  20: 'h:mm',
  21: TIME,
  22: `${DATE} h:mm`,
  37: '#,##0;(#,##0)',
  38: '#,##0;(#,##0)',
  39: '#,##0.00;(#,##0.00)',
  40: '#,##0.00;(#,##0.00)',
  41: '#,##0;(#,##0);-',
  42: '$#,##0;$(#,##0);$-',
  43: '#,##0.00;(#,##0.00);-',
  44: '$#,##0.00;$(#,##0.00);$-',
  45: 'mm:ss',
  46: '[h]:mm:ss',
  47: 'mm:ss.0',
  48: '##0.0E+0',
  // These are defined only in Chinese, Japanese and Korean editions.
  ...Object.fromEntries([27, 28, 29, 30, 31, 36, 50, 51, 52, 53, 54, 57, 58].map((id) => [id, DATE])),
  ...Object.fromEntries([32, 33, 34, 35, 55, 56].map((id) => [id, TIME])),
};

export const DAYS_FROM_1900_TO_1904 = 1462;
/** A larger number under a clock's format is a date whose day is not shown, and no sum of hours. */
export const MOST_DAYS_SUMMED = 1000;

const FORMAT_OPTIONS = { throws: false, invalid: '######', nbsp: false };

export const builtInFormat = (id: number): string | undefined => BUILT_IN[id];

export const isGeneral = (pattern: string): boolean => pattern === '' || /^(general|@)$/i.test(pattern);

/** Excel shortens a long number to 1.23457E+11, but people search for its digits. */
export function showPlainly(value: number): string {
  if (Number.isSafeInteger(value)) return String(value);
  const isLong = Math.abs(value) >= 1e8 && Math.abs(value) < 1e15;
  return isLong ? String(Number(value.toPrecision(15))) : format('General', value);
}

/** It gives the empty text if the format hides the number, and nothing if it is broken or cannot show the number. */
export type Formatter = (value: number) => string | undefined;

export function createFormatter(pattern: string, from1904 = false): Formatter {
  if (!isValidFormat(pattern)) return () => undefined;
  const { isDate, type } = getFormatInfo(pattern);
  const isTime = type === 'time' || /\[[hms]+\]/i.test(pattern);
  // A time below zero is a length of time, and not an hour of the day before.
  const needsMinus = isTime && !/;[^@]/.test(pattern);
  const offset = from1904 && isDate && !isTime ? DAYS_FROM_1900_TO_1904 : 0;
  // A currency's locale, as in `[$€-407]`, must not give one column other separators than the rest of the sheet.
  const neutral = isDate ? pattern : pattern.replace(/(\[\$[^\]-]*)-[^\]]*\]/g, '$1]');
  return (value) => {
    const sign = needsMinus && value < 0 ? '-' : '';
    const text = format(neutral, sign ? -value : value + offset, FORMAT_OPTIONS).trim();
    return text === FORMAT_OPTIONS.invalid ? undefined : sign + text;
  };
}

/** A number as a chart with this format shows it. Under a format that is broken or hides it, it is shown plainly. */
export const showNumber = (value: number, pattern = '', from1904 = false): string =>
  (!isGeneral(pattern) && createFormatter(pattern, from1904)(value)) || showPlainly(value);
