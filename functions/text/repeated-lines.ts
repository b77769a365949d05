export type MergedTexts = Record<'before' | 'after' | 'current' | 'merged', string>;
type Test = (line: string) => boolean;

/**
 * Whether taking a change out has doubled a line: the change removed the line wholly, the current text has it again, and
 * the merge put it back all the same.
 *
 * An equal line is often another one, such as `Status: open` in a later record. It counts as the same line if an older
 * text may have come back (`mayHaveGoneBack`), if it stands among the lines that were put back, or if the change put
 * nothing in its place and it has one of its old neighbours.
 */
export function repeatsLine(texts: MergedTexts, mayHaveGoneBack: boolean): boolean {
  const [before, after] = [split(texts.before), split(texts.after)];
  const [inBefore, inAfter] = [counter(before), counter(after)];
  const isRemoved: Test = (line) => !isBlank(line) && inBefore(line) > 0 && inAfter(line) === 0;
  if (!before.some(isRemoved)) return false;

  const [current, merged] = [split(texts.current), split(texts.merged)];
  const [inCurrent, inMerged] = [counter(current), counter(merged)];
  const isDoubled: Test = (line) => isRemoved(line) && inMerged(line) > Math.max(inBefore(line), inCurrent(line));
  if (!before.some(isDoubled)) return false;
  if (mayHaveGoneBack || repeatsWithinBlock(merged, isRemoved, isDoubled)) return true;

  const isKept: Test = (line) => !isBlank(line) && inBefore(line) > 0 && inAfter(line) > 0;
  const rewrittenPlaces = new Set(
    placesOf(after, isKept).filter((_, at) => !isBlank(after[at]) && inBefore(after[at] as string) === 0),
  );
  const pairs = new Set(current.map((_, at) => withLineAbove(current, at)));
  const hasOldNeighbour = (at: number) =>
    pairs.has(withLineAbove(before, at)) || (!isBlank(before[at + 1]) && pairs.has(withLineAbove(before, at + 1)));
  return placesOf(before, isKept).some(
    (place, at) => isDoubled(before[at] as string) && !rewrittenPlaces.has(place) && hasOldNeighbour(at),
  );
}

/**
 * Whether both sides have added the same new line at one place, and the merge has it twice. Here `before` is new work
 * and no older text, so an equal line in another place is another line, such as the `return` of another function.
 */
export function repeatsAddedLine(texts: MergedTexts): boolean {
  const merged = split(texts.merged);
  const [inOurs, inBase, inCurrent] = [
    counter(split(texts.before)),
    counter(split(texts.after)),
    counter(split(texts.current)),
  ];
  const inMerged = counter(merged);
  const isDoubled: Test = (line) =>
    !isBlank(line) && inBase(line) === 0 && inMerged(line) > Math.max(inOurs(line), inCurrent(line));
  return repeatsWithinBlock(merged, (line) => inMerged(line) > inBase(line), isDoubled);
}

/** Whether a doubled line comes twice with only blank lines, and those that the merge may have put in, in between. */
function repeatsWithinBlock(lines: string[], isPutIn: Test, isDoubled: Test): boolean {
  const block = new Set<string>();
  for (const line of lines) {
    if (block.has(line)) return true;
    if (isDoubled(line)) block.add(line);
    else if (!isPutIn(line) && !isBlank(line)) block.clear();
  }
  return false;
}

/** Names each line's place by the nearest line at or above it that the change has kept. */
function placesOf(lines: string[], isKept: Test): string[] {
  let place = '';
  return lines.map((line) => {
    if (isKept(line)) place = line;
    return place;
  });
}

const split = (text: string): string[] => text.split(/\r?\n/);

const isBlank = (line = ''): boolean => line.trim() === '';

const withLineAbove = (lines: string[], at: number): string => `${lines[at - 1] ?? ''}\n${lines[at]}`;

function counter(lines: string[]): (line: string) => number {
  const counts = new Map<string, number>();
  for (const line of lines) counts.set(line, (counts.get(line) ?? 0) + 1);
  return (line) => counts.get(line) ?? 0;
}
