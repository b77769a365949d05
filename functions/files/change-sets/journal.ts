import type { CallOptions } from '../../../common/deadline.js';
import { ignoring } from '../../../common/errors.js';
import { finishAll } from '../../core/finish-all.js';
import type { Attempt, Operation, Swapped } from '../../storage/compare-and-swap.js';
import type { ObjectHead } from '../../storage/object-store.js';
import { toBase } from '../../storage/write-trail.js';
import type { Scope } from '../scope.js';
import { rethrowAsUnwritten } from '../unwritten.js';
import type { ChangeSetRef, WriteOptions } from '../write-options.js';
import {
  authorInRoot,
  changeKeys,
  checkChangeSetId,
  markerNotes,
  requireState,
  risingTime,
  toMetadata,
  type WriteRecord,
  writeRecords,
} from './records.js';
import { SetOpening } from './set-opening.js';

/** The file that a write moves, and the mark of the version that it copies. */
export interface MoveSource {
  from: string;
  mark?: string;
}

/** What a write tells its change set, before and after it is tried. */
export interface WriteJournal {
  /** Names the author and the change set in the new version. */
  readonly metadata: Record<string, string>;
  operationFor(kind: WriteRecord['kind']): Operation | undefined;
  intend(kind: WriteRecord['kind'], current: ObjectHead | null, attempt: Attempt): Promise<void>;
  confirm(outcome: Swapped): Promise<void>;
  /** Takes out the entry of a write that was certainly not made. */
  withdraw(): Promise<void>;
}

/**
 * Enters one write in its change set. The entry goes first, so a write that lands just before a crash is still found.
 * Outside a change set it makes no request.
 */
export class Journal implements WriteJournal {
  readonly metadata: Record<string, string>;
  private readonly set?: ChangeSetRef;
  private readonly opening?: SetOpening;
  private record?: WriteRecord;
  private replaced: ObjectHead | null = null;

  constructor(
    private readonly scope: Scope,
    private readonly key: string,
    private readonly move: MoveSource | undefined,
    private readonly options: WriteOptions,
  ) {
    this.set = options.changeSet;
    if (this.set) checkChangeSetId(this.set);
    // The look at the set's header shares a round trip with the look at the file.
    if (this.set && !options.dryRun) this.opening = new SetOpening(scope, this.set, options);
    this.metadata = toMetadata(scope, this.set?.id);
  }

  /** A put's entry holds what the key held before it, so it serves as the operation's anchor and saves storing one. */
  operationFor(kind: WriteRecord['kind']): Operation | undefined {
    const { set, options } = this;
    if (!set || !options.operation || options.operation.receipt || kind === 'delete') return options.operation;
    return {
      id: options.operation.id,
      anchor: async (writeId, _base, call) =>
        (await writeRecords.read(requireState(this.scope), changeKeys.write(set.id, this.key, writeId), call))?.base,
    };
  }

  async intend(kind: WriteRecord['kind'], current: ObjectHead | null, { writeId, signal }: Attempt): Promise<void> {
    this.replaced = current;
    // A put is found again by its id. A delete has none, so its record must name the very version that it is aimed at.
    if (!this.set || (this.record && kind === 'put')) return;
    const { key, move } = this;
    const state = requireState(this.scope);
    const record = {
      writeId,
      key,
      kind,
      at: risingTime(),
      base: toBase(current),
      movedFrom: move?.from,
      movedMark: move?.mark,
    };
    const place = changeKeys.write(this.set.id, key, writeId);
    const enter = async () => {
      if (!(await writeRecords.create(state, place, record, { signal })) || kind === 'put') return;
      await writeRecords.update(state, place, (earlier) => (earlier?.landed ? undefined : record), { signal });
    };
    await finishAll(this.opening?.finish(), enter()).catch(rethrowAsUnwritten);
    this.record = record;
  }

  /** Saves later readers the search for the write's version. If it fails, they search. */
  async confirm({ applied, replayed, written }: Swapped): Promise<void> {
    if (!applied) return this.withdraw();
    if (!this.set || !this.record || replayed || !written) return;
    const { signal } = this.options;
    const { scope, key, set, replaced } = this;
    const landed = { before: replaced && { versionId: replaced.versionId }, versionId: written.versionId };
    const record = { ...this.record, at: risingTime(), landed };
    const confirming = Promise.all([
      writeRecords
        .overwrite(requireState(scope), changeKeys.write(set.id, key, record.writeId), record, { signal })
        .catch(ignoring()),
      noteDelete(scope, set, record, { signal }),
    ]);
    // A put's version names its write, so that search is exact. A delete marker could be taken for somebody else's.
    const { afterAnswer } = this.options;
    if (afterAnswer && record.kind === 'put' && written.versionId !== undefined) afterAnswer(confirming);
    else await confirming;
  }

  /** The entry stays if a twin run of the operation may yet make the write. */
  async withdraw(): Promise<void> {
    const { set, record, options } = this;
    if (!set || !record || (options.operation && !options.operation.receipt?.isVoid)) return;
    await requireState(this.scope)
      .delete(changeKeys.write(set.id, this.key, record.writeId), { signal: options.signal })
      .catch(ignoring());
  }
}

/** Stores who made a delete, for the list of the file's versions. It does nothing for a put, and never fails. */
export async function noteDelete(
  scope: Scope,
  set: ChangeSetRef,
  write: WriteRecord,
  options: CallOptions,
): Promise<void> {
  const versionId = write.kind === 'delete' && write.landed?.versionId;
  if (!versionId) return;
  const note = { author: authorInRoot(scope), changeSet: set.id };
  await markerNotes
    .create(requireState(scope), changeKeys.markerNote(write.key, versionId), note, options)
    .catch(ignoring());
}
