const INVISIBLE = /[\p{Cc}\p{Zl}\p{Zp}\u202a-\u202e\u2066-\u2069]/gu;

/** Writes control and direction characters as `\uXXXX`, so that text cannot steer a terminal or forge a log line. */
export function escapeInvisible(text: string): string {
  return text.replace(INVISIBLE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** A caller's text, made fit to stand inside a message: quoted, escaped and short. */
export function quote(text: string, maxLength = 300): string {
  const shown = text.length > maxLength ? `${text.slice(0, maxLength)}…` : text;
  return escapeInvisible(JSON.stringify(shown));
}

/** The text as one word of a POSIX shell, for a command that is meant to be pasted. */
export const shellWord = (text: string): string =>
  /^[\w./:@=-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;

const LISTED = 5;

/** The first few of some names, to stand in a sentence. */
export function listNames(names: string[]): string {
  const more = names.length > LISTED ? ` and ${names.length - LISTED} more` : '';
  return names.slice(0, LISTED).map(escapeInvisible).join(', ') + more;
}
