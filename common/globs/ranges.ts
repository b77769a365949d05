const NUMBER = /^\d{1,15}$/;

/** The regular expression for a range in braces, such as `{1..12}`, `{01..12}` or `{a..f}`, given its ends. */
export function rangeSource(ends: string[]): string {
  if (ends.length === 2 && ends.every((end) => NUMBER.test(end))) return numbers(ends);
  // Anything else is a class of characters, as picomatch reads it, or plain text if it cannot be one.
  const sorted = ends.toSorted();
  try {
    return new RegExp(`[${sorted.join('-')}]`).source;
  } catch {
    return sorted.map((end) => end.replace(/[-*+?.^${}(|)[\]]/g, '\\$&')).join('..');
  }
}

/** As in a shell, a leading zero on either end pads every number to the same width. */
function numbers(ends: string[]): string {
  const width = ends.some((end) => /^0\d/.test(end)) ? Math.max(...ends.map((end) => end.length)) : 1;
  const [low = '', high = ''] = ends
    .map(Number)
    .sort((a, b) => a - b)
    .map((end) => String(end).padStart(width, '0'));
  const sources: string[] = [];
  for (let digits = low.length; digits <= high.length; digits++) {
    const first = digits === low.length ? low : '1'.padEnd(digits, '0');
    sources.push(between(first, digits === high.length ? high : '9'.repeat(digits)));
  }
  return `(?:${sources.join('|')})`;
}

/** The numbers from `low` to `high`, which have as many digits as each other. */
function between(low: string, high: string): string {
  if (low === high) return low;
  const [first, last] = [Number(low[0]), Number(high[0])];
  if (first === last) return first + between(low.slice(1), high.slice(1));
  const [zeros = '', nines = '', any = ''] = ['0', '9', '\\d'].map((digit) => digit.repeat(low.length - 1));
  if (low.endsWith(zeros) && high.endsWith(nines)) return `[${first}-${last}]${any}`;
  const middle = last - first > 1 ? `[${first + 1}-${last - 1}]${any}|` : '';
  return `(?:${first}${between(low.slice(1), nines)}|${middle}${last}${between(zeros, high.slice(1))})`;
}
