import type { CallOptions } from '../../common/deadline.js';
import { normalizeDirectory, prefixOf } from '../../common/paths.js';
import { MoveLog } from '../files/moves/move-log.js';
import type { Scope } from '../files/scope.js';
import { requireVersioning } from '../files/versioning.js';
import { compareKeys } from '../storage/listing.js';
import { type Period, scanWritten } from './scan-written.js';
import { TreeComparison } from './tree-comparison.js';

/** The two names of a move, in key order. */
type Span = [low: string, high: string];

/**
 * Compares a directory from a key on, in parts of at least `size` written keys, so that a page of a diff need not scan
 * all of it. Only a move ties two keys together, so a part may begin and end wherever that separates no move's names.
 * The first part may therefore begin before the key.
 */
export async function* compareInParts(
  scope: Scope,
  period: Period,
  { from, size }: { from: string; size: number },
  options: CallOptions,
): AsyncGenerator<TreeComparison> {
  await requireVersioning(scope, options);
  const directory = normalizeDirectory(period.directory);
  const moves = new MoveLog(scope, options, { since: new Date(period.since) });
  const spans = (await moves.listLeavingUnder(directory)).flatMap(({ from, to }) =>
    from && to?.normalize('NFC').startsWith(prefixOf(directory)) ? [[from, to].sort(compareKeys) as Span] : [],
  );
  const joined = joinSpans(spans);
  const widen = (key: string): Span =>
    joined.find(([low, high]) => compareKeys(low, key) <= 0 && compareKeys(key, high) <= 0) ?? [key, key];
  const findLast = (key: string) => widen(key)[1];
  // Keys that were written may prove unchanged, and then a page needs more of them.
  for (let first: string | undefined = widen(from)[0]; first !== undefined; size *= 2) {
    const scan = await scanWritten(scope, period, options, { first, size, findLast });
    yield await TreeComparison.fromScan(scope, period, scan, moves, options);
    first = scan.next;
  }
}

/** Makes one span of those that overlap. */
function joinSpans(spans: Span[]): Span[] {
  const joined: Span[] = [];
  for (const [low, high] of spans.toSorted((a, b) => compareKeys(a[0], b[0]))) {
    const last = joined.at(-1);
    if (!last || compareKeys(low, last[1]) > 0) joined.push([low, high]);
    else if (compareKeys(high, last[1]) > 0) last[1] = high;
  }
  return joined;
}
