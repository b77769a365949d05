import pMap from 'p-map';
import type { CallOptions } from '../../../common/deadline.js';
import type { Scope } from '../../files/scope.js';
import type { Step } from '../../jobs/steps.js';
import { toBase } from '../../storage/write-trail.js';
import type { PlannedFile } from './merge-trees.js';
import { orderSteps } from './order-steps.js';

/**
 * The steps of a merge in which one that is skipped holds up only the files that it is in the way of. `findVersion`
 * gives the version that the plan saw at a key, for a file whose head it did not read.
 */
export async function toIndependentSteps(
  scope: Scope,
  planned: PlannedFile[],
  options: CallOptions,
  findVersion?: (key: string) => string | undefined,
): Promise<Step[]> {
  const inTheWay = new Map(planned.map((file) => [file.key, file.inTheWay]));
  const complete = async (step: Step): Promise<Step> => {
    const { put } = step;
    const waitsFor = (put && inTheWay.get(put.key)) ?? [];
    if (put?.movedFrom === undefined || step.delete || put.movedVersion) return { ...step, waitsFor };
    const left = await scope.store.head(put.movedFrom, { versionId: findVersion?.(put.movedFrom), ...options });
    return { ...step, waitsFor, put: { ...put, movedVersion: left ? toBase(left) : undefined } };
  };
  // To the executor, a write with `reverts` brings a stored version as the same file, and does not make a copy of it.
  return pMap(orderSteps(planned.map((file) => ({ ...file, reverts: [] }))), complete, { concurrency: 32 });
}
