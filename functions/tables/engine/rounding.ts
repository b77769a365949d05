import { isDeepStrictEqual } from 'node:util';
import { type Answer, isExactType, trimZeros } from './rows.js';
import type { EngineTable } from './views.js';

/*
 * DuckDB rounds in silence where two decimals of the full 38 digits must share a type, as products and sums do. Here the
 * first branch has six places and the second two, and the result gets two:
 *
 *     CASE WHEN currency = 'EUR' THEN units * price * rate ELSE units * price END
 *
 * It also gives a median only the places of its column. No setting changes either, and a plan does not show them. So
 * such a query runs again with zeros added to every decimal column, where only zeros are rounded away. If that changes a
 * number, the second answer is the right one. It is not the only run, since the zeros would show in types and text.
 */

const MAY_ROUND =
  /\b(case|union|except|intersect|unpivot|pivot_longer|values|using|natural)\b|\b(coalesce|if|ifnull|greatest|least|lag|lead|list_\w+|median|mad|(quantile|percentile)_cont)\s*\(|\[/i;

/** SQL that makes text may count the zeros, as `price::VARCHAR LIKE '%.99'` does. Only a slight change is rounding then. */
const MAY_SEE_ZEROS = /\b(varchar|char|text|string|string_agg|concat|concat_ws|format|printf|hash|typeof)\b|\|\|/i;

/** A product has the places of all its factors, so one of many factors overflows with the first of these. */
const PADDED_SCALES = [10, 6, 4];

/** `run` gives the answer when decimal columns have at least that many places, or nothing if the query then fails. */
export function undoRounding(
  answer: Answer,
  { sql, tables }: { sql: string; tables: EngineTable[] },
  run: (scale: number) => Answer | undefined,
): Answer {
  const hasDecimals = tables.some(({ columns }) => columns.some(({ type }) => type.startsWith('DECIMAL')));
  if (!hasDecimals || !MAY_ROUND.test(sql)) return answer;
  for (const scale of PADDED_SCALES) {
    const padded = run(scale);
    if (padded) return showsRounding(sql, answer, padded) ? padded : answer;
  }
  return answer;
}

/** Whether the answers differ, and rounding is the cause. */
function showsRounding(sql: string, plain: Answer, padded: Answer): boolean {
  const [before, after] = [listNumbers(plain), listNumbers(padded)];
  if (plain.rowCount === padded.rowCount && isDeepStrictEqual(before, after)) return false;
  if (!MAY_SEE_ZEROS.test(sql)) return true;
  const isClose = (one: number, other: number) => Math.abs(one - other) < Math.max(0.01, Math.abs(one) / 1000);
  const areAllClose = before.every((it, index) => it === after[index] || isClose(Number(it), Number(after[index])));
  return plain.rowCount === padded.rowCount && areAllClose;
}

/** Column by column, and sorted, since groups come in another order when their keys have another scale. */
function listNumbers({ columns, rows }: Answer): string[] {
  return columns.flatMap(({ type }, index) => {
    if (!isExactType(type) && type !== 'DOUBLE') return [];
    const values = rows.map((row) => row[index]).sort((one, other) => Number(one) - Number(other));
    // The last digits of a DOUBLE depend on the scale that it was made from.
    return values.map((it) => (type === 'DOUBLE' ? Number(it).toPrecision(12) : trimZeros(String(it ?? 0))));
  });
}
