import type { CallOptions } from '../../common/deadline.js';
import { AfsError, ignoring, isAfsError, type Progress } from '../../common/errors.js';
import { LIMITS } from '../../common/limits.js';
import { finishAll } from '../core/finish-all.js';
import { noteMoves } from '../files/moves/move-notes.js';
import type { Scope } from '../files/scope.js';
import type { WriteOptions } from '../files/write-options.js';
import { BatchJournal } from './batch-journal.js';
import type { Begun } from './begun-step.js';
import { DELETES_PER_REQUEST } from './gathered-deletes.js';
import { type Found, inspectStep, listDoomedFiles, toBases } from './inspect-step.js';
import type { Job, JobState, JobStore } from './job-store.js';
import { batchAt, freshDeadline, isOutOfTime } from './pacing.js';
import { StepRunner } from './run-step.js';
import { orThrow, settle } from './settle.js';
import { listWrites, type Step, type Supplies } from './steps.js';

/*
 * The one executor for work on many files: an undo, a restore, a draft's merge, a directory's move, copy or delete, the
 * unpacking of a ZIP, or the writes or deletes that one request names. It takes the plan's steps a batch at a time. For
 * each batch it looks at the files, stores what it found, makes the writes, and stores its place. A call that finds a
 * batch begun but not ended repeats it, and the stored state tells which writes were made. The caller holds a lock that
 * keeps out the job's other runs.
 */

interface JobOptions extends WriteOptions, Supplies {
  /** Runs after the last step, and again if the call is cut short before the job is marked as finished. */
  finish?(options: CallOptions, state: JobState): Promise<void>;
  /** The files that needed no step, which count in the progress. */
  doneBefore?: number;
  /** Whether to store who made each delete, at one more request for each. By default only a small job does. */
  notesDeletes?: boolean;
}

/** Enough to keep several requests full. */
const DELETES_AT_ONCE = 4 * DELETES_PER_REQUEST;
/** A larger job does not store who made each delete, which would be most of its requests. */
const NOTED_STEPS = 100;

/** Runs a job to its end and gives its state. If it must stop before that, it throws an error with `progress`. */
export async function runJob<Details>(
  scope: Scope,
  jobs: JobStore<Details>,
  job: Job<Details>,
  options: JobOptions,
): Promise<JobState> {
  const run = new JobRun(scope, jobs, job, options);
  try {
    while (!run.state.finished) {
      await run.advance(freshDeadline());
      if (run.state.next < job.steps.length && isOutOfTime(options)) break;
    }
    await run.savePlace(freshDeadline());
  } catch (cause) {
    await run.savePlace({ signal: AbortSignal.timeout(LIMITS.requestMs) }).catch(ignoring());
    throw stoppedError(run.progress, isAfsError(cause) ? cause.message : 'It met an unexpected error.', cause);
  }
  if (!run.state.finished) throw stoppedError(run.progress, 'Its time ran out.');
  return run.state;
}

function stoppedError(progress: Progress, why: string, cause?: unknown): AfsError {
  const message = `The work stopped after ${progress.done} of ${progress.total} files. ${why} Send the same request again to go on.`;
  return new AfsError('outcome_unknown', message, { progress, cause });
}

/** One call's work on a job. */
class JobRun<Details> {
  state: JobState;
  /** The steps that were done in a batch that then failed. */
  private doneInBatch = 0;
  private isSaved: boolean;
  private readonly runner: StepRunner;

  constructor(
    private readonly scope: Scope,
    private readonly jobs: JobStore<Details>,
    private readonly job: Job<Details>,
    private readonly options: JobOptions,
  ) {
    this.state = job.state;
    this.isSaved = !job.isNew;
    this.runner = new StepRunner(scope, job.state.id, options.changeSet, options);
  }

  get progress(): Progress {
    const { doneBefore = 0 } = this.options;
    return { done: doneBefore + this.state.next + this.doneInBatch, total: doneBefore + this.job.steps.length };
  }

  /** Does the next batch, or ends the job. */
  async advance(call: CallOptions): Promise<void> {
    const { steps } = this.job;
    const { next, begun } = this.state;
    if (begun) return this.runBatch(steps.slice(next, next + begun.length), call);
    if (next < steps.length) return this.runBatch(batchAt(steps, next, this.options), call);
    await this.options.finish?.(call, this.state);
    await this.save({ finished: true }, call);
  }

  /** The job's place is stored with its next batch or its end. A call that stops before those must store it itself. */
  async savePlace(call: CallOptions): Promise<void> {
    if (!this.isSaved) await this.save({}, call);
  }

  private async runBatch(steps: Step[], call: CallOptions): Promise<void> {
    const { scope, job, options } = this;
    const { id: jobId, next: start } = this.state;
    const found = this.state.begun ? undefined : await this.inspect(steps, call);
    const begun = found?.map((files) => (files ? toBases(files) : null)) ?? this.state.begun ?? [];

    const journal = new BatchJournal(scope, {
      jobId,
      start,
      changeSet: options.changeSet,
      resumed: !found,
      notesDeletes: options.notesDeletes ?? job.steps.length <= NOTED_STEPS,
    });
    for (const [at, step] of steps.entries()) if (begun[at]) journal.add(step, begun[at]);
    await finishAll(found && this.save({ begun }, call), journal.begin(call));

    const started = steps.map((_, at) => begun[at] && { bases: begun[at], found: found?.[at], journal });
    const done = await this.write(steps, started, call).catch(async (error) => {
      await Promise.allSettled([journal.end(false, call)]);
      throw error;
    });
    const skipped = [...this.state.skipped, ...steps.flatMap((_, at) => (done[at] ? [] : [start + at]))];
    await journal.end(true, call);
    const reports = options.sent && [...(this.state.reports ?? []), ...this.runner.reports.splice(0)];
    this.state = { ...this.state, next: start + steps.length, skipped, begun: undefined, reports };
    this.isSaved = false;
    this.doneInBatch = 0;
  }

  /** Looks at the files of a batch. It gives nothing for a step that must be skipped. */
  private async inspect(steps: Step[], call: CallOptions): Promise<(Found | undefined)[]> {
    const { scope, job, options } = this;
    const skippedSteps = this.state.skipped.flatMap((at) => job.steps[at] ?? []);
    const unwritten = new Set(listWrites(skippedSteps).map(({ key }) => key));
    const mayRun = ({ phase, spareOf, waitsFor }: Step) =>
      waitsFor
        ? !waitsFor.some((key) => unwritten.has(key))
        : !skippedSteps[0] || skippedSteps[0].phase === phase || spareOf !== undefined;
    const listed = await listDoomedFiles(scope, steps, call);
    const look = async (step: Step) => {
      const replacesAny = step.put && options.sent?.get(step.put.key)?.replacesAny;
      const known = { trustsPlan: job.isNew, replacesAny, listed };
      return mayRun(step) ? inspectStep(scope, step, { ...call, ...known }) : undefined;
    };
    return orThrow(await settle(steps, look));
  }

  /** Makes a batch's puts, leaves word of its moves, and then makes its deletes. It says which steps were done. */
  private async write(steps: Step[], started: (Begun | null | undefined)[], call: CallOptions) {
    const { runner, scope, options } = this;
    const puts = await settle(steps, async (step, at) => started[at] && runner.runPut(step, started[at], call));
    const moves = puts.results.flatMap((put) => put?.move ?? []);
    await noteMoves(scope, moves, options.changeSet?.id, call);
    const runDelete = async (step: Step, at: number) => {
      if (!puts.reached.has(at)) return false;
      const isDone = started[at] && puts.results[at] && (await runner.runDelete(step, started[at], call));
      this.doneInBatch++;
      return isDone;
    };
    const deletes = await settle(steps, runDelete, DELETES_AT_ONCE);
    orThrow(puts);
    return orThrow(deletes);
  }

  private async save(change: Partial<JobState>, call: CallOptions): Promise<void> {
    this.state = await this.jobs.save({ ...this.state, ...change }, call);
    this.isSaved = true;
  }
}
