import type { QueryColumn, QueryResult } from '../../common/contract/tables.js';
import { escapeInvisible } from '../../common/quote.js';
import { paint } from './output.js';

/** One long value does not widen its whole column. It is still printed whole. */
const WIDEST_COLUMN = 60;

const NUMBER_TYPE = /^(U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER|DECIMAL|DOUBLE|FLOAT)\b(?!.*\[)/;
const WIDE =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{Emoji_Presentation}\u30fc\u3000-\u303f\uff01-\uff60]/gu;

/** How many of a terminal's cells the text takes. */
const measure = (text: string): number => [...text.replace(/\p{M}/gu, '').replace(WIDE, '..')].length;

/** JSON drops the last zeros of an amount, which its column's type still knows. */
function formatValue(value: QueryResult['rows'][number][number], { type }: QueryColumn): string {
  if (value === null) return 'NULL';
  const text = typeof value === 'object' ? JSON.stringify(value) : String(value);
  const scale = Number(/^DECIMAL\(\d+, ?(\d+)\)$/.exec(type)?.[1]);
  const [, whole, fraction = ''] = /^(-?\d+)(?:\.(\d+))?$/.exec(text) ?? [];
  return scale > 0 && whole ? `${whole}.${fraction.padEnd(scale, '0')}` : escapeInvisible(text);
}

/** The rows under their headings, each on one line, with numbers set to the right. */
export function formatRows({ columns, rows }: Pick<QueryResult, 'columns' | 'rows'>): string[] {
  const lines = [
    columns.map(({ name }) => escapeInvisible(name)),
    ...rows.map((row) => columns.map((column, at) => formatValue(row[at] ?? null, column))),
  ];
  const padded = columns.map(({ type }, at) => {
    const cells = lines.map((line) => line[at] ?? '');
    const width = Math.min(WIDEST_COLUMN, Math.max(...cells.map(measure)));
    return cells.map((cell) => {
      const space = ' '.repeat(Math.max(0, width - measure(cell)));
      return NUMBER_TYPE.test(type) ? space + cell : cell + space;
    });
  });
  return lines.map((_, row) =>
    paint(
      padded
        .map((cells) => cells[row])
        .join('  ')
        .trimEnd(),
      row === 0 ? 'bold' : undefined,
    ),
  );
}
