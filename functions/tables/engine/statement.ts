import type { DuckDBBindings } from '@duckdb/duckdb-wasm/blocking';
import { AfsError } from '../../../common/errors.js';
import { quoteText } from './sql-text.js';

const READING_START = /^(\(|(select|with|from|values|table|(un)?pivot(_wider|_longer)?|desc(ribe)?|summarize|show)\b)/i;
/** The parser takes some of these for spaces, and the tokenizer does not, so the two may see other tokens. */
const UNUSUAL_SPACE = /(?! )[\p{Z}\p{Cf}]/u;
const MARKDOWN_FENCE = /^```(?:\w*\r?\n|sql )?(.*)```$/is;

const refuse = (message: string) => new AfsError('invalid_request', message);

/** The tokens of a caller's SQL, each with the spaces and comments after it. A string or a quoted name is one token. */
export function splitTokens(bindings: DuckDBBindings, given: string): string[] {
  if (given.includes('\0')) throw refuse('The SQL has a NUL character. Write chr(0) for one.');
  const text = given.trim().replace(MARKDOWN_FENCE, '$1');
  const bytes = Buffer.from(text);
  // The offsets count bytes.
  const { offsets } = bindings.tokenize(text);
  return offsets.map((offset, at) => bytes.toString('utf8', offset, offsets[at + 1]));
}

/**
 * Turns a caller's SQL into something to select from. As a subquery it can only read, so all that is left to check is
 * that it cannot end the statement around it.
 */
export function toSubquery(tokens: string[]): string {
  const signs = tokens.map((token) => token[0]);
  const end = signs.findLastIndex((sign) => sign !== ';') + 1;
  if (signs.includes('`')) throw refuse('DuckDB has no backticks. Put a name in double quotes, as in "Order Date".');
  if (signs.slice(0, end).includes(';')) throw refuse('Give one SQL statement in each call. WITH can name its steps.');
  if (!READING_START.test(tokens[0] ?? '')) {
    throw refuse('The SQL must be a query that only reads: SELECT, WITH, FROM, PIVOT, UNPIVOT, DESCRIBE or SUMMARIZE.');
  }
  let depth = 0;
  for (const sign of signs) {
    depth += Number(sign === '(') - Number(sign === ')');
    if (depth < 0) throw refuse('The SQL has a ")" that closes nothing.');
  }
  const statement = tokens.slice(0, end).join('');
  // `query()` lets the parser itself insist on one SELECT. It is not the rule, because it refuses a PIVOT without IN.
  if (statement.includes(';') && UNUSUAL_SPACE.test(statement)) return `query(${quoteText(statement)})`;
  return `(\n${statement}\n)`;
}

/**
 * Whether the database must be replaced after this SQL. `enable_logging()` works in spite of the locked configuration,
 * and would record the SQL of later callers. `query()` can call it under a name that is put together from pieces.
 */
export const mayLeaveTraces = (sql: string): boolean => /enable_logging|query[^\w,)]*[(/-]/i.test(sql);
