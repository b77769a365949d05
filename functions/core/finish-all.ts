/**
 * Waits for all of some work, also if a part fails, so that none is left running. It then throws the first's failure.
 */
export async function finishAll(...work: (Promise<unknown> | undefined)[]): Promise<void> {
  for (const result of await Promise.allSettled(work)) if (result.status === 'rejected') throw result.reason;
}
