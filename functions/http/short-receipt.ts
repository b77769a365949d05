import type { CallOptions } from '../../common/deadline.js';
import { AfsError, isAfsError } from '../../common/errors.js';
import type { Operation, ShortReceipt } from '../storage/compare-and-swap.js';
import type { Base } from '../storage/write-trail.js';

export type Anchors = Record<string, Base>;

/**
 * The run of a request that has not looked for its receipt yet. It reads its files, and keeps their anchors in memory,
 * since no twin can know of it. Just before its first change, one create-only put stores the receipt with them. If the
 * key turns out to have a receipt already, the run stops there, and has changed nothing.
 */
export class FirstRun<Claim extends { earlier?: unknown }> implements Operation, ShortReceipt {
  readonly id: string;
  readonly receipt = this;
  isVoid = false;
  private readonly anchors: Anchors = {};
  private claiming?: Promise<Claim>;
  private hasAnswer = false;
  private writes = 0;
  private rebuildable = 0;

  /** `later` keeps the anchors of writes that begin after the receipt is stored. */
  constructor(
    private readonly later: Operation,
    private readonly claim: (fields: { anchors: Anchors; answer?: object }) => Promise<Claim>,
  ) {
    this.id = later.id;
  }

  /** Whether a repeat could not work out the answer, and the receipt does not hold it yet. */
  get needsAnswer(): boolean {
    return !this.hasAnswer && (this.writes === 0 || this.rebuildable < this.writes);
  }

  async anchor(writeId: string, base: Base, options: CallOptions): Promise<Base | undefined> {
    this.writes++;
    if (this.claiming) return this.later.anchor(writeId, base, options);
    this.anchors[writeId] = base;
    return undefined;
  }

  async store(): Promise<void> {
    this.claiming ??= this.claim({ anchors: this.anchors });
    const { earlier } = await this.claiming.catch((error) => {
      this.isVoid = isAfsError(error, 'conflict');
      throw error;
    });
    this.isVoid = earlier !== undefined;
    if (this.isVoid) throw new AfsError('conflict', 'An earlier try of this request has its receipt.');
  }

  noteRebuildable(): void {
    this.rebuildable++;
  }

  /** Gives what the claim of the key found. A run that changed nothing makes that claim now, with any answer. */
  end(answer: object | undefined): Promise<Claim> {
    this.hasAnswer = !this.claiming && answer !== undefined;
    this.claiming ??= this.claim({ anchors: this.anchors, answer });
    return this.claiming;
  }
}

/** The operation of a request whose receipt an earlier run stored. Only a short receipt has anchors. */
export function repeatedRun(stored: Operation, anchors: Anchors | undefined): Operation {
  if (!anchors) return stored;
  return {
    id: stored.id,
    anchor: async (writeId, base, options) => anchors[writeId] ?? stored.anchor(writeId, base, options),
    receipt: { earlierAnchors: anchors, store: async () => {}, noteRebuildable: () => {} },
  };
}
