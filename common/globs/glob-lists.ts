/* Text that was given as one glob, but is a list of them or stands in quotes. As it is written, it matches no file. */

const QUOTE = String.raw`\\?["'\x60“”‘’]`;
const OPENING = new RegExp(String.raw`^[\s[({]*${QUOTE}(?!\])`);
const CLOSING = new RegExp(String.raw`${QUOTE}[\s,;\])}]*$`);
const BETWEEN_QUOTED = new RegExp(String.raw`${QUOTE}[\s,;]+${QUOTE}`);
/** What stands before a list in JSON or YAML: the name of its field, or a dash. */
const LEAD = /^(?:"?(?:read|write|deny|readOnly|glob)"?\s*[:=]\s*(?=["'[])|-\s+(?=.*[*"']))/;
/**
 * A JSON list whose quotes a shell has removed. It is told from a character class by characters that no class would
 * hold.
 */
const BRACKETED = /^\[((?!\^)[^\]]*(?:\/|\*[*.]|\w\w,)[^\]]*|\s*)\]$/;

/** Each shows that a separator stands between globs, and is no part of a name. */
const JOINED = [
  /(?:\*[\w.]*|\/)\s*[,;|，；]/,
  /[,;|]\s*\*[*.]/,
  /\*\*\s|\*\.\w+\s+\S*\*|\n/,
  /\/\*?\s+\S+\/\**$/,
  /\.[a-z]\w*[,;].*\.[a-z]\w*$/i,
];
const SEPARATOR = /[,;|，；\n](?![^{]*\})|(?<=\*\*|\*\.\w+|\/\*?)\s/;

/** The glob with one character in place of each choice in braces or brackets. */
export const withoutGroups = (glob: string): string =>
  glob.replace(/\{[^{}]*\}|\[[^\]]*\]/g, '_').replace(/\{.*\}/s, '_');

/** The globs that the text holds, or `undefined` if it is one plain glob. A bare bracket holds none. */
export function splitGlobList(given: string): string[] | undefined {
  const text = given.trim().replace(LEAD, '');
  const items = splitQuoted(text) ?? splitUnquoted(text) ?? (text === given.trim() ? undefined : [text]);
  return items?.map((item) => item.trim()).flatMap((item) => (item === '' ? [] : (splitGlobList(item) ?? item)));
}

function splitQuoted(text: string): string[] | undefined {
  const [opens, closing] = [OPENING.test(text), CLOSING.exec(text)];
  // A name may start or end with an apostrophe, so one quote alone counts only next to a wildcard.
  const isQuoted = closing
    ? opens || text[closing.index - 1] === '*'
    : opens && /^[\s[]*".*\*/.test(text) && !/".*"/.test(text);
  return isQuoted ? text.replace(OPENING, '').replace(CLOSING, '').split(BETWEEN_QUOTED) : undefined;
}

function splitUnquoted(text: string): string[] | undefined {
  if (text === '[' || text === ']') return [];
  const inner = BRACKETED.exec(text)?.[1];
  if (inner !== undefined) return inner.split(SEPARATOR);
  const parts = JOINED.some((sign) => sign.test(withoutGroups(text))) ? text.split(SEPARATOR) : [];
  return parts.length > 1 ? parts : undefined;
}
