import pMap from 'p-map';
import { AfsError, isAfsError } from '../../common/errors.js';
import { quote } from '../../common/quote.js';
import type { Step } from './steps.js';

/** A request takes a processor about a millisecond and S3 some tens, so this many keep one busy. */
const STEPS_AT_ONCE = 32;
const MAX_FAILURES = 16;

interface Settled<T> {
  results: (T | undefined)[];
  /** The steps whose work ended without a failure. */
  reached: Set<number>;
  failures: unknown[];
}

/**
 * Works on every step. A file that storage refuses does not hold up the others, so each repeat comes equally far. After
 * many failures it begins no more.
 */
export async function settle<T>(
  steps: Step[],
  work: (step: Step, at: number) => Promise<T>,
  concurrency = STEPS_AT_ONCE,
): Promise<Settled<T>> {
  const settled: Settled<T> = { results: [], reached: new Set(), failures: [] };
  const attempt = async (step: Step, at: number) => {
    if (settled.failures.length >= MAX_FAILURES) return undefined;
    try {
      const result = await work(step, at);
      settled.reached.add(at);
      return result;
    } catch (error) {
      return void settled.failures.push(atFile(step, error));
    }
  };
  settled.results = await pMap(steps, attempt, { concurrency });
  return settled;
}

export function orThrow<T>({ results, failures }: Settled<T>): (T | undefined)[] {
  if (failures.length > 0) throw failures[0];
  return results;
}

function atFile({ put, delete: removal }: Step, cause: unknown): unknown {
  if (!isAfsError(cause)) return cause;
  return new AfsError(cause.code, `It failed at ${quote(put?.key ?? removal?.key ?? '')}. ${cause.message}`, { cause });
}
