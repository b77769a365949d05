import type { UnzipAnswer } from '../../../common/contract/files.js';
import { counted } from '../../../common/counted.js';
import type { CallOptions } from '../../../common/deadline.js';
import { formatBytes } from '../../../common/limits.js';
import { normalizeDirectory } from '../../../common/paths.js';
import { quote } from '../../../common/quote.js';
import type { Packed, PackedFile } from '../../documents/archive/contents.js';
import { checkNameEncoding } from '../../documents/archive/zip-names.js';
import { missingFileError } from '../../files/near-names.js';
import { statFile } from '../../files/reads.js';
import { admit, type Scope, topLayer } from '../../files/scope.js';
import type { PlannedChange, WriteOptions } from '../../files/write-options.js';
import { digest } from '../../storage/digest.js';
import { listForApproval, makeMarkers, NAMED_SKIPS, withJobLock } from '../directory-job.js';
import { takeQuota, takeQuotaForRest } from '../job-quota.js';
import { isUnfinished, type JobPlan, JobStore } from '../job-store.js';
import { freshDeadline } from '../pacing.js';
import { runJob } from '../run-job.js';
import type { Put, Step } from '../steps.js';
import { ArchiveReader } from './archive-reader.js';
import { planUnzip, type UnzipDetails, type UnzipRequest } from './unzip-plan.js';

export interface UnzipOptions extends WriteOptions {
  overwrite?: boolean;
  /** How the ZIP's names are written, if they are not Unicode. */
  encoding?: string;
}

const NAMED_FILES = 20;

/** Unpacks a ZIP, or an e-mail's attachments, into a directory, or goes on with doing so. */
export async function runUnzipJob(scope: Scope, from: string, to: string, options: UnzipOptions): Promise<UnzipAnswer> {
  const { overwrite = false, encoding } = options;
  const request: UnzipRequest = { kind: 'unzip', from, to: normalizeDirectory(to), overwrite, encoding };
  admit(scope, from, 'read');
  if (encoding !== undefined) await checkNameEncoding(encoding);
  return withJobLock(scope, { kind: 'copy', from, to }, options, (locked) => runLocked(locked, request, options));
}

async function runLocked(scope: Scope, request: UnzipRequest, options: WriteOptions): Promise<UnzipAnswer> {
  const { operation } = options;
  const jobs = new JobStore<UnzipDetails>(scope, JSON.stringify([operation?.id, request]));
  const call = freshDeadline();
  const state = await jobs.readState(call);
  const earlier = state && (operation || !state.finished) ? await jobs.load(state, call) : undefined;
  // Only an operation goes on with its job. Any other request starts from the ZIP and the files as they are.
  let job = operation && earlier;
  const reader = new ArchiveReader(scope.store, job?.details.archive ?? (await pinArchive(scope, request.from, call)));
  const makePlan = async () => {
    // A mounted ZIP is read with the setting of the tenant that holds it, as its listing is.
    const { fallbackEncoding } = (await topLayer(scope).locate(reader.object.key))?.source ?? scope;
    const contents = await reader.list({ encoding: request.encoding, fallbackEncoding }, call);
    return planUnzip(scope, request, reader.object, contents, { ...call, mayBeHalfDone: isUnfinished(state) });
  };
  const plan = job ?? (await makePlan());
  const { present, markers } = plan.details;
  const puts = listPuts(plan.steps);

  if (!job?.state.finished) {
    const progress = job && { done: present + job.state.next, total: present + puts.length };
    await options.inspect?.({ ...describe(request, plan), progress });
    if (options.dryRun) return toAnswer(plan, []);
    await (job ? takeQuotaForRest(scope, job, call, present) : takeQuota(scope, plan.steps, call));
  }
  // A job is stored only once its ZIP is known to be sound.
  if (earlier?.details.archive.etag !== reader.object.etag) await reader.check(puts.map(toPackedFile(request)), call);
  job ??= await jobs.start(plan, call);
  const { skipped } = await runJob(scope, jobs, job, {
    ...options,
    doneBefore: present,
    unpack: (put, call) => reader.open(toPackedFile(request)(put), call),
    finish: (call) => makeMarkers(scope, markers, call),
  });
  return toAnswer(plan, skipped);
}

async function pinArchive(scope: Scope, path: string, call: CallOptions): Promise<UnzipDetails['archive']> {
  const head = await statFile(scope, path, call);
  if (!head) throw await missingFileError(scope, admit(scope, path).path, call);
  const { key, etag, size, versionId } = head;
  return { key, etag, size, versionId };
}

const listPuts = (steps: Step[]): Put[] => steps.map(({ put }) => put as Put);

const toPackedFile =
  ({ to }: UnzipRequest) =>
  ({ key, size, packed }: Put): PackedFile => ({
    name: key
      .split('/')
      .slice(to === '' ? 0 : to.split('/').length)
      .join('/'),
    size,
    packed: packed as Packed,
  });

function toAnswer({ steps, details }: JobPlan<UnzipDetails>, skippedSteps: number[]): UnzipAnswer {
  const isSkipped = new Set(skippedSteps);
  const made = listPuts(steps.filter((_, at) => !isSkipped.has(at)));
  const name = (puts: Put[], most: number) => (puts.length > 0 ? puts.slice(0, most).map(({ key }) => key) : undefined);
  return {
    files: details.present + made.length,
    paths: name(made, NAMED_FILES) ?? [],
    replaced: name(
      made.filter(({ over }) => over),
      NAMED_SKIPS,
    ),
    skipped: name(listPuts(steps.filter((_, at) => isSkipped.has(at))), NAMED_SKIPS),
    notes: details.notes.length > 0 ? details.notes : undefined,
  };
}

/** The whole job as one change, for approval. The files that it replaces come first, since the ZIP chose them. */
function describe({ to }: UnzipRequest, { steps, details: { archive } }: JobPlan<UnzipDetails>): PlannedChange {
  const puts = listPuts(steps);
  const replaced = puts.filter(({ over }) => over).map(({ key }) => key);
  const added = puts.filter(({ over }) => !over).map(({ key }) => key);
  const bytes = puts.reduce((sum, { size }) => sum + size, 0);
  const lines = [
    `Unpacks ${quote(archive.key)} into ${quote(to || '.')}: ${counted(puts.length, 'file')}, ${formatBytes(bytes)}.`,
    ...(replaced.length > 0 ? [`It replaces ${counted(replaced.length, 'file')}:`, ...listForApproval(replaced)] : []),
    ...(added.length > 0 ? [`It adds ${counted(added.length, 'file')}:`, ...listForApproval(added)] : []),
  ];
  return {
    kind: replaced.length > 0 ? 'overwrite' : 'create',
    path: to,
    files: puts.length,
    etag: digest(JSON.stringify([archive.etag, puts.map(({ key, over }) => [key, over?.etag])]), 32),
    diff: async () => lines.join('\n'),
  };
}
