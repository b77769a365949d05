/** What a read or a search puts before a line, and the like from other tools: `12\t`, `12:`, `12→` or `12 | `. */
const LINE_NUMBER = /^ *\d+(\t|:|→| ?\| ?)/gm;

export const LEAVE_NUMBERS_OUT = 'Leave the line numbers out: they are not part of the file.';

/** The text without the line numbers that were copied along with it, or `undefined` if it has none. */
export function withoutLineNumbers(text: string): string | undefined {
  const bare = text.replace(LINE_NUMBER, '');
  return bare === text ? undefined : bare;
}
