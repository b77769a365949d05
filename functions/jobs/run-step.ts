import pLimit from 'p-limit';
import type { CallOptions } from '../../common/deadline.js';
import { ignoring, isAfsError } from '../../common/errors.js';
import { toFileError } from '../files/batch-read.js';
import { type Current, commitDelete, commitWrite } from '../files/commit.js';
import { withdrawCopy } from '../files/leftovers.js';
import { asBranch, asCopied, asMoved, asReturned, hasId, isLeftover } from '../files/lineage.js';
import { describeMove, type Move } from '../files/moves/move-notes.js';
import type { Scope } from '../files/scope.js';
import type { ChangeSetRef } from '../files/write-options.js';
import { deriveWriteId, TraceLostError } from '../storage/compare-and-swap.js';
import { overwriteAttributes, withExecutable } from '../storage/executable.js';
import { SourceChangedError } from '../storage/object-store.js';
import { markOf, parseTrail } from '../storage/write-trail.js';
import { type Begun, isAsBegun, openSource } from './begun-step.js';
import { withGatheredDeletes } from './gathered-deletes.js';
import type { Put, SentContent, Step, Supplies, Write, WriteReport } from './steps.js';

/** Runs the steps of one job, in one call. */
export class StepRunner {
  /** What there is to tell of the writes since this was last emptied. */
  readonly reports: WriteReport[] = [];
  /** The keys that this call has put. It has held the lock since, so no other move or undo has taken those files. */
  private readonly written = new Set<string>();
  private readonly deleting: Scope;
  /** Hundreds of deletes run at once, and a copy that is taken back may hold a file in memory. */
  private readonly fewAtOnce = pLimit(8);

  constructor(
    private readonly scope: Scope,
    private readonly jobId: string,
    private readonly changeSet?: ChangeSetRef,
    private readonly supplies: Supplies = {},
  ) {
    this.deleting = { ...scope, store: withGatheredDeletes(scope.store) };
  }

  /**
   * Makes a step's put, over the state in `bases` and only once. It gives nothing if the step is skipped, because
   * somebody else has changed one of its files. For a move it gives what must be noted before the delete.
   */
  async runPut(step: Step, begun: Begun, call: CallOptions): Promise<{ move?: Move } | undefined> {
    const { put } = step;
    if (!put) return {};
    const putting = this[put.source ? 'put' : put.packed ? 'putUnpacked' : 'putSent'](step, put, begun, call);
    const copy = await putting.catch((error) => this.skipOn(error, put));
    const versionId = (begun.bases.delete ?? put.movedVersion)?.versionId;
    if (!copy || put.movedFrom === undefined || !(begun.bases.delete || put.movedVersion)) return copy && {};
    const source = begun.found?.delete ?? (await this.scope.store.head(put.movedFrom, { versionId, ...call }));
    const move = source && (await describeMove(this.scope, source, copy, (it) => this.isOwn(it), call));
    const replacedBy = step.delete ? undefined : deriveWriteId(this.jobId, 'put', put.movedFrom);
    return move ? { move: { ...move, replacedBy } } : {};
  }

  /** Makes a step's delete in the same way, once its put is made. It gives false if the step is skipped. */
  async runDelete(step: Step, begun: Begun, call: CallOptions): Promise<boolean> {
    return (await this.remove(step, begun, call).catch((error) => this.skipOn(error, step.delete as Write))) ?? false;
  }

  /**
   * If another program has written one of a step's files, nothing may tell what became of our write. Then both stay.
   * Where the request names each file, storage's refusal of one is that file's alone. Other errors stop the job.
   */
  private skipOn(error: unknown, { key }: Write): undefined {
    const isTraceLost = isAfsError(error) && error.cause instanceof TraceLostError;
    const { sent } = this.supplies;
    if (!sent && !isTraceLost) throw error;
    const message = 'It cannot be told whether the change was made. Read the file before you change it again.';
    if (sent)
      this.reports.push({ key, error: isTraceLost ? { code: 'outcome_unknown', message } : toFileError(error) });
    return undefined;
  }

  private async remove(step: Step, begun: Begun, call: CallOptions): Promise<boolean> {
    const { put, delete: removal } = step;
    if (!removal || !begun.bases.delete) return true;
    if (step.spareOf !== undefined) return this.removeSpare(removal, step.spareOf, call);
    const keptAt = put ? { key: put.key } : removal.keptAt;
    let isLeftAlone = false;
    const approve = async (current: Current) => {
      isLeftAlone = !(isAsBegun(step, begun, 'delete', current) && (await this.isKept(keptAt, call)));
      return !isLeftAlone;
    };
    const job = { current: begun.found?.delete ?? null, journal: begun.journal.entry('delete', removal.key) };
    await commitDelete(this.deleting, targetAt(removal.key), { approve, job }, call);
    // If somebody else has deleted the file, that is all that the step asks for.
    if (!isLeftAlone) return true;
    if (put && !put.reverts) {
      const move = { source: removal.key, target: put.key, isOwn: (copy: Current) => this.isOwn(copy) };
      await this.fewAtOnce(() => withdrawCopy(this.scope, move, { ...call, changeSet: this.changeSet }));
    }
    return false;
  }

  /** It is purged, so that no version of the file is left under a name that a purge of the file would miss. */
  private async removeSpare({ key, keptAt }: Write, original: string, call: CallOptions): Promise<boolean> {
    const { store } = this.scope;
    const spare = await store.head(key, call);
    if (!spare) return true;
    const isSpare =
      this.isOwn(spare) && ((await this.isKept(keptAt, call)) || (await this.isUnused(spare, original, call)));
    if (isSpare) await store.purge(key, call);
    return isSpare;
  }

  private async put(step: Step, put: Put, begun: Begun, call: CallOptions) {
    const job = { current: begun.found?.put ?? null, journal: begun.journal.entry('put', put.key) };
    let isSent = false;
    let isRetry = false;
    const change = async (current: Current | null) => {
      if (!isAsBegun(step, begun, 'put', current) || !(await this.isKept(put.keptAt, call))) return undefined;
      const opened = await openSource(this.scope, step, begun, { ...call, handlesChange: !isRetry });
      if (!opened) return undefined;
      const source = withExecutable(opened, put.source?.executable);
      isSent = true;
      // A file with no id gets one as it comes back, so that a redo can tell it from another.
      const needsId = !hasId(source) && (!current || put.keptAt !== undefined);
      if (put.reverts) return put.mayLiveOn || needsId ? asBranch(source) : asReturned(source);
      return (put.movedFrom ?? step.spareOf) === undefined ? asCopied(source) : asMoved(source);
    };
    const commit = () => commitWrite(this.scope, targetAt(put.key), { kind: 'overwrite', change, job }, call);
    // A copy takes its source as it is, so one that has changed since it was opened is opened again.
    const retryIfChanged = (error: unknown) => {
      isRetry = error instanceof SourceChangedError && !step.delete;
      return isRetry ? commit() : Promise.reject(error);
    };
    // A folder refuses a name that has been taken meanwhile, and a source can change again.
    const written = await commit().catch(retryIfChanged).catch(ignoring('conflict'));
    if (isSent && job.journal.applied) this.written.add(put.key);
    return job.journal.applied ? { key: put.key, versionId: written?.versionId } : undefined;
  }

  private async putSent(step: Step, { key }: Put, begun: Begun, call: CallOptions) {
    const sent = this.supplies.sent?.get(key);
    const { body, executable, replacesAny } = sent as SentContent;
    const job = { current: begun.found?.put ?? null, journal: begun.journal.entry('put', key) };
    const change = (current: Current | null) =>
      replacesAny || isAsBegun(step, begun, 'put', current)
        ? { body, attributes: overwriteAttributes(current, executable) }
        : undefined;
    const { etag, versionId, created } = await commitWrite(
      this.scope,
      targetAt(key),
      { kind: 'overwrite', change, job },
      call,
    );
    if (!job.journal.applied) return undefined;
    this.reports.push({ key, etag, created });
    return { key, versionId };
  }

  private async putUnpacked(step: Step, put: Put, begun: Begun, call: CallOptions) {
    const job = { current: begun.found?.put ?? null, journal: begun.journal.entry('put', put.key) };
    const change = async (current: Current | null) => {
      const body = isAsBegun(step, begun, 'put', current) ? await this.supplies.unpack?.(put, call) : undefined;
      return body && { body, attributes: overwriteAttributes(current, put.packed?.executable) };
    };
    // A folder refuses a name that has been taken meanwhile, and the archive's version may have gone.
    const written = await commitWrite(this.scope, targetAt(put.key), { kind: 'overwrite', change, job }, call).catch(
      ignoring('conflict'),
    );
    return job.journal.applied ? { key: put.key, versionId: written?.versionId } : undefined;
  }

  /** Whether content that a write is about to remove is known to be under its other name. */
  private async isKept(keptAt: Write['keptAt'], { signal }: CallOptions): Promise<boolean> {
    if (!keptAt || this.written.has(keptAt.key)) return true;
    const head = await this.scope.store.head(keptAt.key, { signal });
    return head !== null && (keptAt.etag === undefined ? this.isOwn(head) : head.etag === keptAt.etag);
  }

  /** Whether the job never came to write over the file that a spare copy was made of. */
  private async isUnused(spare: Current, key: string, { signal }: CallOptions): Promise<boolean> {
    const file = await this.scope.store.head(key, { signal });
    return (
      file !== null && isLeftover(spare, file) && !parseTrail(file).includes(deriveWriteId(this.jobId, 'put', key))
    );
  }

  private isOwn(file: Current): boolean {
    return markOf(file) === deriveWriteId(this.jobId, 'put', file.key);
  }
}

const targetAt = (key: string) => ({ path: key, spellings: [key] });
