import type { CallOptions } from '../../common/deadline.js';
import { AfsError } from '../../common/errors.js';
import { type Clock, DAY_MS, dateOf } from '../core/clock.js';
import { describeError, type Logger } from '../core/log.js';
import { KeyQueue } from '../storage/key-queue.js';
import type { ObjectStore } from '../storage/object-store.js';
import { RecordKind } from '../storage/records.js';
import { addUsage, type Usage } from './models/model.js';

const usageRecords = new RecordKind<Usage>('token usage', 1);

const NONE: Usage = { inputTokens: 0, outputTokens: 0 };

const GATHER_MS = 10_000;

const keyOf = (date: string): string => `usage/tokens/${date}.json`;

export async function usageOn(state: ObjectStore, date: string, options: CallOptions = {}): Promise<Usage> {
  return (await usageRecords.read(state, keyOf(date), options)) ?? NONE;
}

const queue = new KeyQueue();
const waiting = new Map<string, { counts: Usage[]; total: Promise<Usage | null> }>();

/**
 * Gives the day's total. All of a tenant's turns write this one record, so the counts that come while this process is
 * writing it wait, and are then stored together.
 */
function addToDay(state: ObjectStore, date: string, usage: Usage): Promise<Usage | null> {
  const name = state.location + keyOf(date);
  const joined = waiting.get(name);
  if (joined) {
    joined.counts.push(usage);
    return joined.total;
  }
  const counts = [usage];
  const store = () => {
    waiting.delete(name);
    return usageRecords.update(state, keyOf(date), (day) => counts.reduce(addUsage, day ?? NONE));
  };
  // With nothing ahead the queue would run `store` at once, before the batch is noted as waiting.
  const total = Promise.resolve().then(() => queue.run(name, store));
  waiting.set(name, { counts, total });
  return total;
}

/** Counts a tenant's tokens by UTC day, for one request. A call that begins under the budget may finish. */
export class TokenMeter {
  private known?: { date: string; usage: Promise<Usage> };
  private unstored?: { since: number; usage: Usage };
  private counting: Promise<void> = Promise.resolve();

  constructor(
    private readonly state: ObjectStore,
    private readonly clock: Clock,
    private readonly logger: Logger,
    private readonly budget?: number,
  ) {}

  /** Throws once the day's budget is spent. Without a budget it makes no request. */
  async check(): Promise<void> {
    if (this.budget === undefined) return;
    await this.counting;
    const date = dateOf(this.clock());
    if (this.known?.date !== date) this.known = { date, usage: usageOn(this.state, date) };
    const { inputTokens, outputTokens } = await this.known.usage;
    if (inputTokens + outputTokens < this.budget) return;
    throw new AfsError(
      'quota_exceeded',
      `The tenant has spent its daily budget of ${this.budget} tokens. It starts again on ` +
        `${dateOf(this.clock() + DAY_MS)} at 00:00 UTC, or the operator can raise dailyTokenBudget.`,
    );
  }

  /**
   * Counts alongside the turn's other work. A budget needs each call's tokens stored at once. Without one they are
   * gathered for a while, which saves writes.
   */
  add(usage: Usage): void {
    this.unstored ??= { since: this.clock(), usage: NONE };
    this.unstored.usage = addUsage(this.unstored.usage, usage);
    if (this.budget !== undefined || this.clock() - this.unstored.since > GATHER_MS) void this.settled();
  }

  /** Stores what has been counted. A count that storage refuses is logged, and does not fail the turn. */
  settled(): Promise<void> {
    if (!this.unstored) return this.counting;
    const { since, usage } = this.unstored;
    const date = dateOf(since);
    this.unstored = undefined;
    this.counting = this.counting.then(async () => {
      try {
        const total = await addToDay(this.state, date, usage);
        this.known = { date, usage: Promise.resolve(total ?? usage) };
      } catch (error) {
        this.logger.error('tokens not counted', { ...usage, error: describeError(error) });
      }
    });
    return this.counting;
  }
}
