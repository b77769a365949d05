type Texts = Record<'before' | 'after' | 'current' | 'merged', string>;

/**
 * Whether taking a change out has doubled a line: the change removed the line wholly, the current text has it again, and
 * the merge put it back all the same.
 *
 * An equal line is often another one, such as `Status: open` in a later record. It counts as the same line if an older
 * text may have come back (`mayHaveGoneBack`), or if the change put nothing in its place and it follows the same line
 * as it did before.
 */
export function repeatsLine(texts: Texts, mayHaveGoneBack: boolean): boolean {
  const [before, after] = [split(texts.before), split(texts.after)];
  const [inBefore, inAfter] = [counter(before), counter(after)];
  const isRemoved = (line: string) => line.trim() !== '' && inAfter(line) === 0;
  if (!before.some(isRemoved) || (!mayHaveGoneBack && after.some((line) => inBefore(line) === 0))) return false;

  const current = split(texts.current);
  const [inCurrent, inMerged] = [counter(current), counter(split(texts.merged))];
  const isDoubled = (line: string) => isRemoved(line) && inMerged(line) > Math.max(inBefore(line), inCurrent(line));
  if (mayHaveGoneBack) return before.some(isDoubled);
  const places = new Set(current.map(withLineAbove));
  return before.some((line, at) => isDoubled(line) && places.has(withLineAbove(line, at, before)));
}

const split = (text: string): string[] => text.split(/\r?\n/);

const withLineAbove = (line: string, at: number, lines: string[]): string => `${lines[at - 1] ?? ''}\n${line}`;

function counter(lines: string[]): (line: string) => number {
  const counts = new Map<string, number>();
  for (const line of lines) counts.set(line, (counts.get(line) ?? 0) + 1);
  return (line) => counts.get(line) ?? 0;
}
