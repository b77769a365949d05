import { WORKER_CHECK_PATH, type WorkerAnswer } from '../../../common/contract/worker.js';
import { sleep } from '../../../common/deadline.js';
import type { Patient } from './check.js';

const POLL_MS = 500;

/** The worker notes each write of one file. The wait allows for S3's notification, a batch's window and a cold start. */
export async function checkWorker({ admin, tenant }: Patient, waitMs = 90_000): Promise<string | undefined> {
  const ask = () => admin.json<WorkerAnswer>('GET', `/v1/tenants/${tenant.id}/worker`);
  if (!(await ask()).enabled)
    return 'It is switched off. No webhook is sent, and the first search after an upload does all the indexing.';
  await tenant.api.write(WORKER_CHECK_PATH, '');
  for (const deadline = Date.now() + waitMs; Date.now() < deadline; await sleep(POLL_MS)) {
    if ((await ask()).seenAt) return undefined;
  }
  throw new Error(
    `It did not handle a write within ${waitMs / 1000} s. Look at its log and its queue's backlog. ` +
      'An existing bucket must be connected to the queue by its owner.',
  );
}
