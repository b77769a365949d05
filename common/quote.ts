const INVISIBLE = /[\p{Cc}\p{Zl}\p{Zp}\u202a-\u202e\u2066-\u2069]/gu;

/** Writes each UTF-16 unit as `\uXXXX`. */
export const escapeAll = (text: string): string =>
  text.replace(/./gs, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);

/** Writes control and direction characters as `\uXXXX`, so that text cannot steer a terminal or forge a log line. */
export function escapeInvisible(text: string): string {
  return text.replace(INVISIBLE, escapeAll);
}

/** A caller's text, made fit to stand inside a message: quoted, escaped and short. */
export function quote(text: string, maxLength = 300): string {
  const shown = text.length > maxLength ? `${text.slice(0, maxLength)}…` : text;
  return escapeInvisible(JSON.stringify(shown));
}

const toOctal = (text: string): string =>
  [...new TextEncoder().encode(text)].map((byte) => `\\${byte.toString(8).padStart(3, '0')}`).join('');

/**
 * The text as one word of a POSIX shell, for a command that is meant to be pasted. It has no character that
 * `escapeInvisible` would change, so it means the same once it is printed.
 */
export function shellWord(text: string): string {
  // In zsh, a word that starts with "=" names a program.
  if (/^(?!=)[\w./:@=-]+$/.test(text)) return text;
  return `'${text.replaceAll("'", "'\\''").replace(INVISIBLE, (character) => `'$'${toOctal(character)}''`)}'`;
}

/** The first few of a list, as in `a, b, c and 4 more`. The names must be fit to show, as `quote` makes them. */
export const nameSome = (names: string[], most = 3): string =>
  names.slice(0, most).join(', ') + (names.length > most ? ` and ${names.length - most} more` : '');

const LISTED = 5;

/** The first few of some names, to stand in a sentence. */
export const listNames = (names: string[]): string => escapeInvisible(nameSome(names, LISTED));
