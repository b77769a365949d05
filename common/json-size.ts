import { AfsError } from './errors.js';
import { LIMITS } from './limits.js';
import { quote } from './quote.js';

/* Parsing and validation cost memory for each value, so input with too many is refused before either starts. */

const tooMuch = (subject: string, why: string) =>
  new AfsError('invalid_request', `Invalid ${subject}: ${why}. Nothing was done. Send less at a time.`);

const TOO_DEEP = `it is nested more than ${LIMITS.jsonDepth} deep`;
const TOO_MANY = `it holds more than ${LIMITS.jsonValues} values`;

/**
 * A string may hold a whole file, so this jumps from quote to quote. One after an odd run of backslashes is escaped.
 */
function findClosingQuote(text: string, opening: number): number {
  for (let at = text.indexOf('"', opening + 1); at >= 0; at = text.indexOf('"', at + 1)) {
    let backslashes = 0;
    while (text[at - backslashes - 1] === '\\') backslashes++;
    if (backslashes % 2 === 0) return at;
  }
  return text.length;
}

/** Checks JSON that is not yet parsed, by the brackets and commas outside its strings. */
export function checkJsonText(text: string, subject: string): void {
  let [depth, values] = [0, 0];
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    if (character === '"') at = findClosingQuote(text, at);
    else if (character === ']' || character === '}') depth--;
    else if (character === '[' || character === '{' || character === ',') {
      if (character !== ',' && ++depth > LIMITS.jsonDepth) throw tooMuch(subject, TOO_DEEP);
      if (++values > LIMITS.jsonValues) throw tooMuch(subject, TOO_MANY);
    }
  }
}

/** Checks a parsed value in the same way, and the length of each list and record in it. */
export function checkJsonValue(input: unknown, subject: string): void {
  let values = 0;
  const visit = (value: unknown, path: string[]): void => {
    if (typeof value !== 'object' || value === null) return;
    if (path.length >= LIMITS.jsonDepth) throw tooMuch(subject, TOO_DEEP);
    const { length } = Array.isArray(value) ? value : Object.keys(value);
    if (length > LIMITS.listItems) {
      const name = path.length > 0 ? quote(path.join('.'), 60) : 'it';
      throw tooMuch(subject, `${name} has ${length} entries, and the limit is ${LIMITS.listItems}`);
    }
    values += length;
    if (values > LIMITS.jsonValues) throw tooMuch(subject, TOO_MANY);
    for (const [name, inner] of Object.entries(value)) visit(inner, [...path, name]);
  };
  visit(input, []);
}
