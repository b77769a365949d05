import type { CallOptions } from '../../common/deadline.js';
import { randomId } from '../../common/ids.js';
import type { Scope } from '../files/scope.js';
import { digest } from '../storage/digest.js';
import { MemoryObjectStore } from '../storage/memory-store.js';
import type { ObjectStore } from '../storage/object-store.js';
import { RecordKind } from '../storage/records.js';
import { HeldRecord } from './held-record.js';
import type { Bases, Step, WriteReport } from './steps.js';

/** All that a job will do. It is stored once, and never changes. `details` is for whoever planned it. */
export interface JobPlan<Details> {
  steps: Step[];
  details: Details;
}

/** How far a job has come. */
export interface JobState {
  id: string;
  updatedAt: number;
  /** The number of the first step that is not done. */
  next: number;
  /** The steps that were passed over, because somebody else had changed their files. */
  skipped: number[];
  /** Is stored before the batch at `next` writes anything. It has `null` for a step that is skipped. */
  begun?: (Bases | null)[];
  /** Is kept for a job whose request names each file, so that a repeat gives the same answer. */
  reports?: WriteReport[];
  finished?: boolean;
}

export interface Job<Details> extends JobPlan<Details> {
  state: JobState;
  /** This call made the plan, and has held the lock since. */
  isNew?: boolean;
}

/**
 * Format 2 adds `keptAt`, `sourceState` and `spareOf` to a step, and `present` to a directory's details. Format 3 adds
 * `movedVersion`, `waitsFor` and a state's `createdAt`. Format 4 adds the put with no source, a source's
 * `executable`, and a batch's details. Format 5 adds a merge's details, and sources that are a draft's versions.
 * Format 6 adds a put's `packed`, and the details of unpacking.
 */
export const jobPlans = new RecordKind<JobPlan<unknown>>('job plan', 6, 'receipt', {
  1: (record) => record,
  2: (record) => record,
  3: (record) => record,
  4: (record) => record,
  5: (record) => record,
});
/** Format 2 adds `reports`, and the base of a file that is known from a listing only. */
const jobStates = new RecordKind<JobState>('job', 2, 'receipt', { 1: (record) => record });

export const isUnfinished = (state: JobState | null): state is JobState => state !== null && !state.finished;

/** The latest job of one name. Only a call that holds the lock on the job's files may change it. */
export class JobStore<Details> {
  readonly folder: string;
  /** A store without records, as in the library, keeps its job for the one call. */
  readonly records: ObjectStore;
  private readonly state: HeldRecord<JobState>;

  constructor(scope: Scope, name: string) {
    this.folder = `receipts/jobs/${digest(name, 32)}/`;
    this.records = scope.state ?? new MemoryObjectStore({ versioned: () => false });
    this.state = new HeldRecord(jobStates, this.records, `${this.folder}state.json`);
  }

  readState(options: CallOptions): Promise<JobState | null> {
    return this.state.read(options);
  }

  /** Gives nothing if the plan has expired. */
  async load(state: JobState, options: CallOptions): Promise<Job<Details> | undefined> {
    const plan = await jobPlans.read(this.records, `${this.folder}plan-${state.id}.json`, options);
    return plan ? { ...(plan as JobPlan<Details>), state } : undefined;
  }

  /** Stores a job's plan. The job takes the place of any earlier one of this name when its state is first saved. */
  async start(plan: JobPlan<Details>, options: CallOptions): Promise<Job<Details>> {
    const id = randomId();
    await jobPlans.create(this.records, `${this.folder}plan-${id}.json`, plan, options);
    return { ...plan, state: { id, updatedAt: Date.now(), next: 0, skipped: [] }, isNew: true };
  }

  /** After this, no request finds the job. Its plan expires by itself. */
  forget(options: CallOptions): Promise<void> {
    return this.state.remove(options);
  }

  async save(state: Omit<JobState, 'updatedAt'>, options: CallOptions): Promise<JobState> {
    const stamped = { ...state, updatedAt: Date.now() };
    await this.state.update(() => stamped, options);
    return stamped;
  }
}
