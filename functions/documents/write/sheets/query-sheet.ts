// A query's columns have types, so nothing about their values needs guessing.
import type { QueryColumn, QueryResult } from '../../../../common/contract/tables.js';
import { DAY_MS } from '../../../core/clock.js';
import type { Notes } from '../notes.js';
import { formatDecimals, hasTooManyDigits, keepLongNumber, makeDateCell, type Sheet, type SheetCell } from './sheet.js';

export type QueryRows = Pick<QueryResult, 'columns' | 'rows'>;
type Value = QueryRows['rows'][number][number];

const INTEGER = /^U?(TINYINT|SMALLINT|INTEGER|BIGINT|HUGEINT)$/;
const MOMENT = /^(\d{4}-\d\d-\d\d)?[T ]?(?:(\d\d):(\d\d):(\d\d)(?:\.(\d{1,9}))?)?$/;
/** Excel shows a number without a format in this many characters at most. */
const GENERAL_WIDTH = 11;

/** The decimal places of a column of exact numbers. */
function findScale(type: string): number | undefined {
  if (INTEGER.test(type)) return 0;
  const scale = /^DECIMAL\(\d+, ?(\d+)\)$/.exec(type)?.[1];
  return scale === undefined ? undefined : Number(scale);
}

/** An amount gets all its decimal places, and a list or a structure is JSON. */
function showValue(value: Value, scale = 0): string {
  if (value === null) return '';
  const text = typeof value === 'object' ? JSON.stringify(value) : String(value);
  if (scale === 0 || typeof value !== 'number') return text;
  if (text.includes('e')) return value.toLocaleString('en-US', { useGrouping: false, minimumFractionDigits: scale });
  const [whole, fraction = ''] = text.split('.');
  return `${whole}.${fraction.padEnd(scale, '0')}`;
}

function createCellMaker({ name, type }: QueryColumn, notes: Notes): (value: Value) => SheetCell {
  const scale = findScale(type);
  if (scale !== undefined) {
    // A whole number may be a year or an id, so its thousands are not parted.
    const format = scale === 0 ? '0' : `#,##0${formatDecimals(scale)}`;
    return (value) => {
      const text = showValue(value, scale);
      if (hasTooManyDigits(text) || text.includes('e')) return keepLongNumber(text, name, notes);
      // A cell without a format is written faster, and a short whole number needs none.
      if (scale === 0 && text.length <= GENERAL_WIDTH) return { value: Number(value), width: text.length };
      return { value: Number(value), format, width: text.length + (scale === 0 ? 0 : (text.length - scale) / 3) };
    };
  }
  const isMoment = /^(DATE|TIME|TIMESTAMP(_\w+)?)$/.test(type);
  return (value) => {
    if (typeof value === 'boolean') return { value, width: 5 };
    if (typeof value === 'number') return { value, width: Math.min(GENERAL_WIDTH, String(value).length) };
    const text = showValue(value);
    if (!isMoment) return { value: text };
    const [isRead, day, hours, minutes, seconds, fraction = ''] = MOMENT.exec(text) ?? [];
    const days = isRead ? day && Date.parse(day) / DAY_MS : Number.NaN;
    const wholeSeconds = (Number(hours) * 60 + Number(minutes)) * 60 + Number(seconds);
    const microseconds = hours ? wholeSeconds * 1e6 + Number(fraction.padEnd(9, '0')) / 1000 : undefined;
    return makeDateCell({ days: days === '' ? undefined : days, microseconds }, text, name, notes);
  };
}

export function readQuerySheet({ columns, rows }: QueryRows, title: string, notes: Notes): Sheet {
  return {
    title,
    header: columns.map(({ name }) => name),
    rowCount: rows.length,
    *listTexts() {
      const scales = columns.map(({ type }) => findScale(type));
      for (const row of rows) yield row.map((value, at) => showValue(value, scales[at]));
    },
    *listCells() {
      const makers = columns.map((column) => createCellMaker(column, notes));
      for (const row of rows) yield row.map((value, at) => (value === null ? undefined : makers[at]?.(value)));
    },
  };
}
