import type { BatchWriteResult } from '../../common/contract/batch.js';
import { AfsError } from '../../common/errors.js';
import { quote } from '../../common/quote.js';
import { toFileError } from '../files/batch-read.js';
import { checkChangeSetId } from '../files/change-sets/records.js';
import { claimChangeSet } from '../files/locks/claims.js';
import { withLock } from '../files/locks/lock.js';
import type { Scope } from '../files/scope.js';
import type { WriteOptions } from '../files/write-options.js';
import { digest } from '../storage/digest.js';
import { type BatchDetails, type BatchFile, planBatch } from './batch-plan.js';
import { takeQuotaForRest } from './job-quota.js';
import { type Job, JobStore } from './job-store.js';
import { freshDeadline } from './pacing.js';
import { runJob } from './run-job.js';
import { listWrites, type SentContent, type Step, type Write } from './steps.js';

export type BatchOptions = Omit<WriteOptions, 'inspect' | 'dryRun'>;

/**
 * Writes or deletes the files that a request names, each as if by itself, and says how each ended. Like single writes,
 * it locks no file. Its lock keeps out only its own retry and the undo of its change set, so batches do not wait for
 * each other.
 */
export async function runBatchJob(scope: Scope, files: BatchFile[], options: BatchOptions) {
  const { operation, changeSet } = options;
  if (changeSet) checkChangeSetId(changeSet);
  const claims = [
    ...(operation ? [{ name: `batches/${digest(operation.id, 24)}/` }] : []),
    ...(changeSet ? [claimChangeSet(scope, changeSet.id, true)] : []),
  ];
  const run = (locked: Scope) => runLocked(locked, files, options);
  return claims.length === 0 ? run(scope) : withLock(scope, { claims, owner: operation?.id }, options, run);
}

async function runLocked(scope: Scope, files: BatchFile[], options: BatchOptions): Promise<BatchWriteResult[]> {
  const { operation } = options;
  // No request can go on with a job that has no operation, so such a job is not stored.
  const jobs = new JobStore<BatchDetails>(
    operation ? scope : { ...scope, state: undefined },
    JSON.stringify([operation?.id, 'batch']),
  );
  const call = freshDeadline();
  const earlier = await jobs.readState(call);
  let job = earlier && (await jobs.load(earlier, call));
  if (job && !job.state.finished) await takeQuotaForRest(scope, job, call);
  job ??= await jobs.start(await planBatch(scope, files, call), call);

  const { steps, details } = job;
  const { skipped, reports = [] } = await runJob(scope, jobs, job, { ...options, sent: listContents(files, job) });
  const reportsByKey = new Map(reports.map(({ key, ...report }) => [key, report]));
  return files.map((file, index) => {
    const { path } = file;
    const planned = details.files[index] ?? 0;
    if (typeof planned !== 'number') return { path, error: planned };
    const [{ key }] = listWrites([steps[planned] as Step]) as [Write];
    const report = reportsByKey.get(key);
    return skipped.includes(planned)
      ? { path, error: report?.error ?? toFileError(changedError(file)) }
      : { path, ...report };
  });
}

function listContents(files: BatchFile[], { steps, details, isNew }: Job<BatchDetails>): Map<string, SentContent> {
  const contents = new Map<string, SentContent>();
  for (const [index, { content = '', overwrite, ifMatch, executable }] of files.entries()) {
    const planned = details.files[index];
    const put = typeof planned === 'number' && steps[planned]?.put;
    // A repeat keeps to the states in its plan, which spares what others have written since the first try.
    const replacesAny = isNew && overwrite !== false && ifMatch === undefined;
    if (put) contents.set(put.key, { body: Buffer.from(content, 'base64'), executable, replacesAny });
  }
  return contents;
}

function changedError({ path, overwrite, ifMatch }: BatchFile): AfsError {
  const code = ifMatch !== undefined ? 'precondition_failed' : overwrite === false ? 'already_exists' : 'conflict';
  return new AfsError(code, `Somebody changed ${quote(path)} after this request began, so it was left alone.`);
}
