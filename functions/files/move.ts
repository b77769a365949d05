import type { WriteAnswer } from '../../common/contract/files.js';
import { AfsError, ignoring, isAfsError } from '../../common/errors.js';
import { quote } from '../../common/quote.js';
import { type OpenObject, openForCopy } from '../storage/bodies.js';
import type { HeadOptions, ObjectHead } from '../storage/object-store.js';
import { markOf } from '../storage/write-trail.js';
import { type Current, commitDelete, commitOrReplay, commitWrite, type WritePlan } from './commit.js';
import { withdrawCopy } from './leftovers.js';
import { asCopied, asMoved, isLeftover, isMovedFrom } from './lineage.js';
import { claimTransfer } from './locks/claims.js';
import { withLock } from './locks/lock.js';
import { describeMove, forgetMove, type Move, noteMoves } from './moves/move-notes.js';
import { admit, findKey, type Scope, type Target } from './scope.js';
import type { Conditions, WriteOptions } from './write-options.js';
import { admitWrite, checkConditions, existsError } from './writes.js';

/** `ifMatch` is a condition on the file that is replaced. */
export interface MoveOptions extends WriteOptions, Pick<Conditions, 'ifMatch'> {
  overwrite?: boolean;
}

/**
 * Copies, then deletes the source if it is still what was copied; if not, copies again. A crash in between leaves
 * both names, never neither, and the same move then finishes the work. It gives nothing if there is no such file.
 */
export function moveFile(
  scope: Scope,
  from: string,
  to: string,
  options: MoveOptions,
): Promise<WriteAnswer | undefined> {
  const [source, target] = [admit(scope, from, 'write', 'read'), admitWrite(scope, to, options)];
  const claims = claimTransfer(scope, { kind: 'move', from: source.path, to: target.path }, options.changeSet);
  const lock = { claims, owner: options.operation?.id };
  return withLock(scope, lock, options, (locked) => new FileMove(locked, source, target, options).run());
}

/** Gives the move that an earlier run of the operation made, if it made one. It moves nothing, so it needs no lock. */
export function findEarlierMove(
  scope: Scope,
  from: string,
  to: string,
  options: MoveOptions,
): Promise<WriteAnswer | undefined> {
  return new FileMove(scope, admit(scope, from, 'write', 'read'), admit(scope, to, 'write'), options).findEarlier();
}

class FileMove {
  /** Each copy that the operation makes is a step of its own, so a retry meets them in the same order. */
  private steps = 0;
  /** The last copy that this run, or an earlier run of the operation, has made. */
  private copy?: WriteAnswer;
  private noted?: Move;

  constructor(
    private readonly scope: Scope,
    private readonly source: Target,
    private readonly target: Target,
    private readonly options: MoveOptions,
  ) {}

  async run(): Promise<WriteAnswer | undefined> {
    const { scope, source, target, options } = this;
    const plan = {
      read: (key: string, call: HeadOptions) => openForCopy(scope.store, key, call),
      isRebuildable: true,
      approve: (original: Current) => this.copyAndNote(original as OpenObject).then(() => true),
      movedTo: target.path,
    };
    const deleted = await commitDelete(scope, source, plan, options).catch((error) => this.giveUp(error));
    return this.copy ?? (deleted ? this.findEarlierCopy() : undefined);
  }

  async findEarlier(): Promise<WriteAnswer | undefined> {
    const hasGone = await commitDelete(this.scope, this.source, { approve: () => false }, this.options);
    return hasGone ? this.findEarlierCopy() : undefined;
  }

  /** The source has gone since an earlier run of the operation saw it. That run moved it only if it made a copy. */
  private async findEarlierCopy(): Promise<WriteAnswer | undefined> {
    const { answer, replayed } = await this.write(() => undefined);
    return replayed ? answer : undefined;
  }

  private async copyAndNote(original: OpenObject): Promise<void> {
    await this.ensureCopy(original);
    const { scope, target, options } = this;
    if (options.dryRun) return;
    const copy = { key: await findKey(scope, target, options), versionId: this.copy?.versionId };
    this.noted = await describeMove(scope, original, copy, (version) => isMovedFrom(version, original), options);
    if (this.noted) await noteMoves(scope, [this.noted], options.changeSet?.id, options);
  }

  /** Returns only when the target is known to hold `original`. That an earlier run once put it there is not enough. */
  private async ensureCopy(original: OpenObject): Promise<void> {
    for (;;) {
      const { answer, replayed } = await this.write((current) => this.contentFor(original, current), original);
      this.copy = replayed || answer.created !== undefined ? answer : this.copy;
      if (!replayed) return;
    }
  }

  private contentFor(original: OpenObject, current: Current | null) {
    const { copy, options, target } = this;
    if (!copy && !(current && isLeftover(current, original))) checkConditions(target.path, current, options);
    if (!current) return asMoved(original);
    // On a disk that ignores case, two names can be one file, and deleting the source would delete the copy.
    if (current.versionId !== undefined && current.versionId === original.versionId && current.etag === original.etag)
      throw new AfsError('conflict', 'On this disk the two names are one file. Move it by way of a third name.');
    if (copy && isMovedFrom(current, original)) return undefined;
    if (isLeftover(current, original) || current.etag === copy?.etag) return asMoved(original);
    if (copy) throw new AfsError('conflict', `${quote(target.path)} has changed since the file was copied there.`);
    if (!options.overwrite) throw existsError(target.path);
    return asMoved(original);
  }

  private write(change: WritePlan['change'], original?: ObjectHead) {
    const move = { from: original?.key ?? this.source.path, mark: original && markOf(original) };
    const step = this.steps++;
    // A repeat finds the first copy, and the answer is of the last.
    const plan = { kind: 'overwrite', change, step: String(step), move, isRebuildable: step === 0 } as const;
    return commitOrReplay(this.scope, this.target, plan, this.options);
  }

  /** A move that is refused after its copy has landed takes the copy back. After a failure of storage, it stays for the retry. */
  private async giveUp(error: unknown): Promise<never> {
    const { scope, source, target, options } = this;
    if (!this.copy || options.dryRun || isAfsError(error, 'outcome_unknown')) throw error;
    const withdraw = async () => {
      const keys = { source: await findKey(scope, source, options), target: await findKey(scope, target, options) };
      const isTaken = await withdrawCopy(scope, { ...keys, isOwn: ({ etag }) => etag === this.copy?.etag }, options);
      if (isTaken && this.noted) await forgetMove(scope, this.noted, options).catch(ignoring());
      return isTaken;
    };
    const isWithdrawn = !isAfsError(error, 'unavailable') && (await withdraw().catch(ignoring()));
    if (isWithdrawn || !isAfsError(error)) throw error;
    const message = `The file was copied to ${quote(target.path)}, but ${quote(source.path)} could not be removed. Check both.`;
    throw new AfsError('outcome_unknown', message, { cause: error });
  }
}

/** Copies one file. It gives nothing if there is no such file. */
export async function copyFile(
  scope: Scope,
  from: string,
  to: string,
  options: MoveOptions,
): Promise<WriteAnswer | undefined> {
  const source = admit(scope, from, 'read');
  const target = admitWrite(scope, to, options);
  let isMissing = false;
  // The source is read in here, so that a retry finds its earlier copy even if the source has gone since.
  const change = async (current: Current | null) => {
    const original = await openForCopy(scope.store, await findKey(scope, source, options), { signal: options.signal });
    isMissing = !original;
    if (original) checkConditions(target.path, current, options);
    if (original && current && !options.overwrite) throw existsError(target.path);
    return original ? asCopied(original) : undefined;
  };
  const result = await commitWrite(scope, target, { kind: 'overwrite', change, isRebuildable: true }, options);
  return isMissing ? undefined : result;
}
