import type { CallOptions } from '../../common/deadline.js';
import { AfsError } from '../../common/errors.js';
import type { Scope, SizeChange } from '../files/scope.js';
import type { Job } from './job-store.js';
import type { Step } from './steps.js';

export function listSizeChanges(steps: Step[]): SizeChange[] {
  const lasting = steps.filter(({ spareOf }) => spareOf === undefined);
  return lasting.flatMap(({ put, delete: removal }) => [
    ...(put ? [{ key: put.key, before: put.over?.size ?? 0, after: put.size }] : []),
    ...(removal ? [{ key: removal.key, before: removal.over?.size ?? 0, after: 0 }] : []),
  ]);
}

/** Takes room in the quota for all that some steps add. */
export async function takeQuota({ quota }: Scope, steps: Step[], options: CallOptions): Promise<void> {
  await quota?.take(listSizeChanges(steps), options);
}

/** Takes room for what an earlier call has left. A batch that has begun has had its room, and may count as stored. */
export async function takeQuotaForRest(
  scope: Scope,
  { steps, state }: Job<unknown>,
  call: CallOptions,
  doneBefore = 0,
) {
  await takeQuota(scope, steps.slice(state.next + (state.begun?.length ?? 0)), call).catch((cause) => {
    const progress = { done: doneBefore + state.next, total: doneBefore + steps.length };
    throw new AfsError('outcome_unknown', `The work stopped part way. ${cause.message}`, { cause, progress });
  });
}
