// In a document's text, a line such as `[page 3]` starts each part. These read those marks back.

const MARK = /^\[((?:page|slide) \d+|sheet .*|header|footer|footnotes|endnotes)\]$/;

/** `page 3` for the line `[page 3]`, and `undefined` for a line that is not a mark. */
export const markedLocation = (line: string): string | undefined => MARK.exec(line)?.[1];

/**
 * Gives a function from a line's number (from 1) to its location. Use it only on the text of an entry that has
 * `document`, whose lines end in LF and whose marks are all true ones.
 */
export function lineLocator(text: string): (line: number) => string | undefined {
  const marks = text.split('\n').flatMap((line, at) => {
    const location = line[0] === '[' && markedLocation(line);
    return location ? { number: at + 1, location } : [];
  });
  return (line) => marks.findLast(({ number }) => number <= line)?.location;
}
