import type { Scope } from '../../files/scope.js';
import type { JobState } from '../../jobs/job-store.js';
import { freshDeadline } from '../../jobs/pacing.js';
import { listWrites, type Step } from '../../jobs/steps.js';
import { deriveWriteId } from '../../storage/compare-and-swap.js';
import { readLandedWrites } from '../landed-writes.js';

/** The paths of the steps that a job skipped, and those of them that it did not write. */
export async function findSkippedPaths(scope: Scope, changeSet: string, steps: Step[], state: JobState) {
  const skipped = new Set(listWrites(state.skipped.flatMap((at) => steps[at] ?? [])).map(({ key }) => key));
  // A step that is skipped at its delete has made its put.
  const made = skipped.size > 0 ? await readLandedWrites(scope, changeSet, freshDeadline()) : undefined;
  const wasPut = (key: string) =>
    made?.get(key)?.some(({ writeId }) => writeId === deriveWriteId(state.id, 'put', key));
  return { skipped, unwritten: new Set([...skipped].filter((key) => !wasPut(key))) };
}
