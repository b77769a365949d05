// In a document's text, a line such as `[page 3]` starts each part. These read those marks back.
// In mail, a location names what it lies within, as in `[message 3, attachment lease.pdf, page 2]`.

const MARK =
  /^\[((?:page|slide|message) \d+|(?:sheet|attachment|message \d+, attachment) .*|header|footer|footnotes|endnotes)\]$/;
const LONGEST_NAME = 200;

/** `page 3` for the line `[page 3]`, and `undefined` for a line that is not a mark. */
export const markedLocation = (line: string): string | undefined => MARK.exec(line)?.[1];

/** An attachment's part of a location. `name` is one line. If it could be read as more than a name, it is quoted. */
export function nameAttachment(name: string): string {
  const shown = name.slice(0, LONGEST_NAME).toWellFormed().trim().replaceAll('"', "'");
  return `attachment ${/,|page \d+$/.test(shown) || !/[\p{L}\d]/u.test(shown) ? `"${shown}"` : shown}`;
}

/** A document's finished text, with its marks placed within the location `outer`. Without that, they are left out. */
export const nestLocations = (text: string, outer?: string): string =>
  text.replace(/^(\[.*\])\n/gm, (whole, line) => {
    const location = markedLocation(line);
    if (!location) return whole;
    return outer ? `[${outer}, ${location}]\n` : '';
  });

/**
 * Gives a function from a line's number (from 1) to its location. Use it only on the text of an entry that has
 * `document`, whose lines end in LF and whose marks are all true ones.
 */
export function lineLocator(text: string): (line: number) => string | undefined {
  let current: string | undefined;
  const locations = text.split('\n').map((line) => {
    if (line[0] === '[') current = markedLocation(line) ?? current;
    return current;
  });
  return (line) => locations[line - 1];
}
