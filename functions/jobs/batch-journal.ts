import pMap from 'p-map';
import type { CallOptions } from '../../common/deadline.js';
import { finishAll } from '../core/finish-all.js';
import { noteDelete, type WriteJournal } from '../files/change-sets/journal.js';
import {
  batchRecords,
  changeKeys,
  requireState,
  risingTime,
  toMetadata,
  type WriteRecord,
} from '../files/change-sets/records.js';
import { openChangeSet } from '../files/change-sets/set-opening.js';
import type { Scope } from '../files/scope.js';
import type { ChangeSetRef } from '../files/write-options.js';
import { deriveWriteId, type Swapped } from '../storage/compare-and-swap.js';
import { toBase, wasAbsent } from '../storage/write-trail.js';
import { HeldRecord } from './held-record.js';
import type { Bases, Step } from './steps.js';

interface BatchRef {
  jobId: string;
  /** The number of its first step. */
  start: number;
  changeSet?: ChangeSetRef;
  /** An earlier call began this batch, so any of its writes may have been made. */
  resumed: boolean;
  /** Store who made each delete, at one more request for each. */
  notesDeletes: boolean;
}

/** Enters all the writes of a batch in their change set, with one record before them and one update after. */
export class BatchJournal {
  private readonly writes = new Map<string, WriteRecord>();
  private readonly applied = new Set<WriteRecord>();
  /** The puts of a request's content, which may have been made over a later state than their base. */
  private readonly mayMeetOthers = new Set<WriteRecord>();
  /** The writes that the change set is told of. */
  private readonly recorded: WriteRecord[] = [];
  private record?: HeldRecord<{ writes: WriteRecord[] }>;

  constructor(
    private readonly scope: Scope,
    private readonly batch: BatchRef,
  ) {}

  add(step: Step, bases: Bases): void {
    for (const kind of ['put', 'delete'] as const) {
      const [write, base] = [step[kind], bases[kind]];
      if (!write || !base) continue;
      const { key, reverts } = write;
      const writeId = deriveWriteId(this.batch.jobId, kind, key);
      const movedFrom = kind === 'put' ? step.put?.movedFrom : undefined;
      const movedMark = movedFrom === undefined ? undefined : (bases.delete ?? step.put?.movedVersion)?.mark;
      const record = { writeId, key, kind, at: risingTime(), base, movedFrom, movedMark, reverts };
      this.writes.set(writeId, record);
      if (kind === 'put' && !step.put?.source && !step.put?.packed) this.mayMeetOthers.add(record);
      if (step.spareOf === undefined) this.recorded.push(record);
    }
  }

  /** The journal of one of the writes. It makes no request, since `begin` and `end` speak for them all. */
  entry(kind: WriteRecord['kind'], key: string): WriteJournal & { readonly applied: boolean } {
    const { jobId, changeSet, resumed } = this.batch;
    const write = this.writes.get(deriveWriteId(jobId, kind, key)) as WriteRecord;
    const { applied } = this;
    let replaced = this.mayMeetOthers.has(write) ? undefined : write.base;
    return {
      metadata: toMetadata(this.scope, changeSet?.id),
      operationFor: () => ({ id: jobId, runsAlone: true, anchor: async () => (resumed ? write.base : undefined) }),
      intend: async (_kind, current) => {
        if (this.mayMeetOthers.has(write)) replaced = toBase(current);
      },
      withdraw: async () => {},
      confirm: async (outcome: Swapped) => {
        if (outcome.applied) applied.add(write);
        // Readers of the set look for a write whose new version is not known here.
        if (!outcome.written || !replaced) return;
        const before = wasAbsent(replaced) ? null : { versionId: replaced.versionId };
        write.landed = { before, versionId: outcome.written.versionId };
      },
      get applied() {
        return applied.has(write);
      },
    };
  }

  /** Must come before the writes, so that one which lands just before a crash is still found. */
  async begin(options: CallOptions): Promise<void> {
    const { changeSet } = this.batch;
    if (!changeSet || this.recorded.length === 0) return;
    await finishAll(openChangeSet(this.scope, changeSet, options), this.store(changeSet, this.recorded, options));
  }

  /** Stores how the writes ended. Once every step has `finished`, those that were not made are taken out. */
  async end(finished: boolean, options: CallOptions): Promise<void> {
    const { changeSet, notesDeletes } = this.batch;
    if (!changeSet || this.recorded.length === 0) return;
    const writes = this.recorded.filter((write) => !finished || this.applied.has(write));
    if (notesDeletes)
      await pMap(writes, (write) => noteDelete(this.scope, changeSet, write, options), { concurrency: 32 });
    await this.store(changeSet, writes, options);
  }

  /** What another call has stored of a write that landed is kept. */
  private async store(set: ChangeSetRef, writes: WriteRecord[], options: CallOptions): Promise<void> {
    const place = `${changeKeys.batches(set.id)}${this.batch.jobId}-${String(this.batch.start).padStart(6, '0')}.json`;
    const merge = (stored: { writes: WriteRecord[] } | null) => {
      const landed = stored?.writes.filter((write) => write.landed) ?? [];
      return { writes: [...new Map([...writes, ...landed].map((write) => [write.writeId, write])).values()] };
    };
    this.record ??= new HeldRecord(batchRecords, requireState(this.scope), place, { isNew: !this.batch.resumed });
    await this.record.update(merge, options);
  }
}
