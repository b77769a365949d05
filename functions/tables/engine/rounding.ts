import { isDeepStrictEqual } from 'node:util';
import { AfsError } from '../../../common/errors.js';
import { padSql } from './padding.js';
import { type Answer, trimZeros } from './rows.js';
import type { EngineTable } from './views.js';

/*
 * DuckDB rounds in silence where two decimals of the full 38 digits must share a type, as products and sums do. Here the
 * first branch has six places and the second two, and the result gets two:
 *
 *     CASE WHEN currency = 'EUR' THEN units * price * rate ELSE units * price END
 *
 * It also gives a median only the places of its column. No setting changes either, and a plan does not show them. So
 * such a query runs again with zeros added to every decimal, where only zeros are rounded away. If that changes a value,
 * the second answer is the right one. It is not the only run, since the zeros would show in types and text.
 */

const MAY_ROUND =
  /\[|\b(case|union|except|intersect|unpivot|pivot_longer|values|using|natural|coalesce|if|ifnull|greatest|least|lag|lead|list_\w+|median|mad|(quantile|percentile)_cont)\b/i;

/** A product has the places of all its factors, so one of many factors overflows with the first of these. */
const PADDED_SCALES = [10, 8, 6, 4];

/** The last digits of a DOUBLE depend on the scale that it was made from. */
const DOUBLE_NOISE = 1e-12;

/** `run` gives the answer when decimal columns have at least that many places, or nothing if the query then fails. */
export function undoRounding(
  plain: Answer,
  { tokens, tables }: { tokens: string[]; tables: EngineTable[] },
  run: (sql: string, scale: number) => Answer | undefined,
): Answer {
  const columns = tables.flatMap((table) => table.columns);
  const hasDecimals =
    columns.some(({ type }) => type.startsWith('DECIMAL')) || tokens.some((it) => /^\d*\.\d/.test(it));
  if (!hasDecimals || !tokens.some((token) => MAY_ROUND.test(token))) return plain;
  for (const scale of PADDED_SCALES) {
    const { sql, maySeeZeros } = padSql(tokens, columns, scale);
    const padded = run(sql, scale);
    if (!padded) continue;
    if (haveSameValues(plain, padded)) return plain;
    if (maySeeZeros && !hasMorePlaces(padded, plain)) throw unsettledError();
    // A column without an alias is named after its SQL.
    return {
      ...padded,
      columns: padded.columns.map((it, at) => ({ ...it, name: plain.columns[at]?.name ?? it.name })),
    };
  }
  return plain;
}

const unsettledError = () =>
  new AfsError(
    'invalid_request',
    'The answer depends on how many decimal places the numbers of this query have, so it might be wrong. Cast the branches of CASE, COALESCE or UNION and the argument of a median to DECIMAL(38,10), and cast a number that becomes text to the places that it should show, such as DECIMAL(38,2).',
  );

/** Column by column, and sorted, since groups come in another order when their keys have another scale. */
function haveSameValues(plain: Answer, padded: Answer): boolean {
  if (plain.rowCount !== padded.rowCount || plain.columns.length !== padded.columns.length) return false;
  return plain.columns.every(({ type }, at) => {
    const [before, after] = [listValues(plain, at), listValues(padded, at)];
    if (type !== 'DOUBLE') return isDeepStrictEqual(before.sort(), after.sort());
    const [ones, others] = [Float64Array.from(before, Number).sort(), Float64Array.from(after, Number).sort()];
    return ones.every((it, row) => isNear(it, Number(others[row])));
  });
}

const isNear = (one: number, other: number): boolean =>
  Object.is(one, other) || Math.abs(one - other) <= DOUBLE_NOISE * Math.max(1, Math.abs(one));

/** As text, without the zeros that end a decimal anywhere in it. */
const listValues = ({ rows }: Answer, at: number): string[] =>
  rows.map((row) => String(row[at]).replace(/\d\.\d+/g, trimZeros));

/** Whether a value has places that its column in the plain answer cannot hold, which only rounding explains. */
function hasMorePlaces(padded: Answer, plain: Answer): boolean {
  return plain.columns.some(({ type }, at) => {
    const [, places] = /^DECIMAL\(\d+,(\d+)\)/.exec(type) ?? [];
    return places && listValues(padded, at).some((it) => new RegExp(`\\.\\d{${places}}\\d`).test(it));
  });
}
