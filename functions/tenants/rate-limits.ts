import { LRUCache } from 'lru-cache';
import type { IRateLimiterOptions, RateLimiterAbstract, RateLimiterRes } from 'rate-limiter-flexible';
import { AfsError } from '../../common/errors.js';
import { describeError, type Logger } from '../core/log.js';
import { digest } from '../storage/digest.js';
import type { Principal } from './caller.js';

/** Makes the counter for one limit. */
export type CounterFactory = (options: IRateLimiterOptions & { points: number }) => Promise<RateLimiterAbstract>;

const WINDOW_SECONDS = 60;

export const countInMemory: CounterFactory = async (options) =>
  new (await import('rate-limiter-flexible')).RateLimiterMemory(options);

/** Holds tenants to their `requestsPerMinute`. For a tenant without one, nothing is loaded or counted. */
export class RateLimits {
  /** The library's counters have one limit each. */
  private readonly counters: LRUCache<number, Promise<RateLimiterAbstract>>;
  private lastFailure?: Error;

  constructor(
    makeCounter: CounterFactory,
    private readonly logger: Logger,
  ) {
    // With the limit in its key, a tenant whose limit is changed starts a new minute.
    const memoMethod = (points: number) => makeCounter({ points, duration: WINDOW_SECONDS, keyPrefix: String(points) });
    this.counters = new LRUCache({ max: 1000, memoMethod });
  }

  /**
   * Counts a request, or throws `rate_limited`. The admin key is not counted, so an operator is never shut out. Those
   * who open links have a count of their own, so that they cannot shut out the tenant's keys.
   */
  async admit({ tenant, subject }: Pick<Principal, 'tenant' | 'subject'>, count?: 'links'): Promise<void> {
    const limit = tenant.settings.requestsPerMinute;
    if (limit === undefined || subject === 'admin') return;
    try {
      await (await this.counters.memo(limit)).consume(
        `${tenant.id}:${digest(tenant.incarnation, 12)}${count ? `:${count}` : ''}`,
      );
    } catch (refusal) {
      if (!(refusal instanceof Error)) throw limitError(limit, refusal as RateLimiterRes);
      // A counter that has failed repeats that one error for a while.
      if (refusal === this.lastFailure) return;
      this.lastFailure = refusal;
      this.logger.error('requests not counted', { tenant: tenant.id, error: describeError(refusal) });
    }
  }
}

function limitError(limit: number, { msBeforeNext }: RateLimiterRes): AfsError {
  const retryAfterSeconds = Math.max(1, Math.ceil(msBeforeNext / 1000));
  return new AfsError(
    'rate_limited',
    `The tenant has made its ${limit} requests for this minute. Try again in ${retryAfterSeconds} s, or ask the operator to raise requestsPerMinute.`,
    { transient: true, retryAfterSeconds },
  );
}
