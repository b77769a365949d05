type Texts = Record<'before' | 'after' | 'current' | 'merged', string>;

/**
 * Whether taking a change out has doubled a line: the change removed the line wholly, the current text has it again, and
 * the merge put it back all the same.
 *
 * An equal line is often another one, such as `Status: open` in a later record. It counts as the same line if an older
 * text may have come back (`mayHaveGoneBack`), or if it stands where the line was put back.
 */
export function repeatsLine(texts: Texts, mayHaveGoneBack: boolean): boolean {
  const before = split(texts.before);
  const [inBefore, inAfter] = [counter(before), counter(split(texts.after))];
  const isRemoved = (line: string) => inBefore(line) > 0 && inAfter(line) === 0;
  if (!before.some(isRemoved)) return false;

  const merged = split(texts.merged);
  const [inCurrent, inMerged] = [counter(split(texts.current)), counter(merged)];
  const isDoubled = (line: string) => isRemoved(line) && inMerged(line) > Math.max(inBefore(line), inCurrent(line));
  if (mayHaveGoneBack) return before.some(isDoubled);

  // A place ends at a line that the change left in the file. Below the last of those, each new line starts one.
  const lastLeft = merged.findLastIndex((line) => inAfter(line) > 0);
  let place = 0;
  const placeOf = new Map<string, number>();
  return merged.some((line, at) => {
    if (inAfter(line) > 0 || (at > lastLeft && !isRemoved(line))) place++;
    if (!isDoubled(line)) return false;
    if (placeOf.get(line) === place) return true;
    placeOf.set(line, place);
    return false;
  });
}

/** The lines that are not blank. */
const split = (text: string): string[] => text.split(/\r?\n/).filter((line) => line.trim() !== '');

function counter(lines: string[]): (line: string) => number {
  const counts = new Map<string, number>();
  for (const line of lines) counts.set(line, (counts.get(line) ?? 0) + 1);
  return (line) => counts.get(line) ?? 0;
}
