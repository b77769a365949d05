import type { CallOptions } from '../../common/deadline.js';
import { AfsError, ignoring } from '../../common/errors.js';
import { quote } from '../../common/quote.js';
import type { Policy } from '../../common/rules/policy.js';
import { type Layer, PlainLayer, type Source } from '../files/layer.js';
import { formatTime } from '../files/past/past-time.js';
import { type Scope, topLayer } from '../files/scope.js';
import { openPastStore, READ_ONLY } from './past-store.js';

export interface Past {
  /** In milliseconds, as `checkPastTime` gives it. */
  time: number;
  /** The name that the file which is now at a path had then. */
  findEarlierName(path: string, options: CallOptions): Promise<string | undefined>;
}

/** The scope's files as they were at a time, each under the path that it had then. They can only be read and listed. */
export function withPast(below: Scope, past: Past): Scope {
  // A document's text is cached under its ETag, so the past shares the cache, and a purge finds what it put there.
  const source = { ...below, store: openPastStore(below, past.time) };
  const policy = below.policy.guard((access) => (access === 'write' ? READ_ONLY : undefined));
  return { ...source, policy, layer: new PastLayer(source, below, past) };
}

class PastLayer extends PlainLayer {
  constructor(
    source: Source,
    private readonly below: Scope,
    private readonly past: Past,
  ) {
    super(source, below.root?.path);
  }

  /** A search would put the past into the present's packs. */
  override async divide(): Promise<never> {
    throw new AfsError('invalid_request', 'The files of a past time cannot be searched. List and read them instead.');
  }

  override async explainMissing(key: string, options: CallOptions): Promise<string> {
    const earlier = await this.past.findEarlierName(key, options).catch(ignoring('not_found'));
    const advice =
      earlier === undefined || earlier === key
        ? 'List the files of that time to see what there was.'
        : `It was named ${quote(earlier)} then.`;
    return `The file ${quote(key)} did not exist at ${formatTime(this.past.time)}. ${advice}`;
  }

  override openHistory(policy: Policy): ReturnType<Layer['openHistory']> {
    return topLayer(this.below).openHistory(policy);
  }
}
