// Adds zeros to the decimals of a query, for the second run that `rounding.ts` explains.
import type { QueryColumn } from '../../../common/contract/tables.js';

const TEXT_TYPE = /^(varchar|char|bpchar|nvarchar|text|string|json)\b/i;
const SHOWS_DIGITS = /^(\|\||(concat|concat_ws|string_agg|group_concat|listagg|\w+_to_string|hash|typeof)\b)/i;

export interface PaddedSql {
  sql: string;
  /** It may turn a padded number into text, as `round(price, 3)::VARCHAR LIKE '%5'` does, and so mean something else. */
  maySeeZeros: boolean;
}

/** The type with at least `scale` places, if it is a decimal with fewer. */
export function padType(type: string, scale: number): string | undefined {
  const [, width, places] = /^DECIMAL\((\d+), ?(\d+)\)$/.exec(type) ?? [];
  const added = scale - Number(places);
  return added > 0 ? `DECIMAL(${Math.min(38, Number(width) + added)},${scale})` : undefined;
}

/** Pads the numbers that stand in the SQL. A column that is cast to text gets its own type back first. */
export function padSql(tokens: string[], columns: QueryColumn[], scale: number): PaddedSql {
  const findType = (token = '') => {
    const name = token.trim().replace(/^"|"$/g, '').toLowerCase();
    const types = new Set(columns.filter((it) => it.name.toLowerCase() === name).map(({ type }) => type));
    const decimals = [...types].filter((type) => type.startsWith('DECIMAL'));
    return decimals.length > 0 && types.size > 1 ? undefined : [...types][0];
  };
  const isCastToText = (at: number) => /^(::|as\s)/i.test(tokens[at + 1] ?? '') && TEXT_TYPE.test(tokens[at + 2] ?? '');
  const padded = tokens.map((token, at) => {
    const type = isCastToText(at) && findType(token);
    if (type && padType(type, scale)) return `${token}::${type} `;
    return token.replace(/^(\d*\.)(\d+)(?!\w)/, (_, whole, places) => whole + places.padEnd(scale, '0'));
  });
  const maySeeZeros = tokens.some((token, at) => SHOWS_DIGITS.test(token) || (isCastToText(at) && !findType(token)));
  return { sql: padded.join(''), maySeeZeros };
}
