import type {
  DiscardQuery,
  DraftAnswer,
  DraftQuery,
  DraftSummary,
  MergeAnswer,
  MergeRequest,
} from '../../common/contract/drafts.js';
import type { CallOptions } from '../../common/deadline.js';
import { AfsError } from '../../common/errors.js';
import { type Connection, encodeId, LONG_CALL_MS, type WriteCallOptions } from './connection.js';

/** A request in a draft cannot merge or reach another draft, so these calls leave out the client's own. */
const OUTSIDE = { headers: { 'X-Draft': undefined } };

const draftPath = (id: string): string => `/v1/drafts/${encodeId(id)}`;

/** An empty value is more likely a variable that was not set than a wish to merge or discard everything. */
const emptyError = (what: string, verb: string): AfsError =>
  new AfsError('invalid_path', `${what} is empty. Give a path, or leave it out to ${verb} the whole draft.`);

/** Reviews, merges and discards drafts. To work in one, give the client the option `draft`. */
export class DraftsClient {
  constructor(private readonly connection: Connection) {}

  /** The drafts that have changes. */
  async *list({ signal }: CallOptions = {}): AsyncGenerator<DraftSummary> {
    yield* this.connection.items({ ...OUTSIDE, method: 'GET', path: '/v1/drafts', signal }, 'drafts');
  }

  /**
   * The draft's revision, its conflicts, and each file's diff as far as one answer has room for them. `path`, or
   * `limit` and `cursor`, ask for fewer files.
   */
  async get(id: string, { signal, ...query }: CallOptions & DraftQuery = {}): Promise<DraftAnswer> {
    const call = { method: 'GET', path: draftPath(id), query, signal, timeoutMs: LONG_CALL_MS } as const;
    return this.connection.json({ ...OUTSIDE, ...call });
  }

  /**
   * Makes the draft's changes among the real files. The answer's `id` is the change set that `history.undo` takes: the
   * client's, or else a new one. It throws `conflict` if a change cannot be merged, and `precondition_failed` if the
   * draft no longer has the `revision`.
   */
  async merge(id: string, options: WriteCallOptions & MergeRequest = {}): Promise<MergeAnswer> {
    const { revision, paths, resolve, dryRun } = options;
    if (paths?.length === 0 || paths?.includes('')) throw emptyError('"paths", or one of them,', 'merge');
    return this.connection.json({
      ...options,
      ...OUTSIDE,
      method: 'POST',
      path: `${draftPath(id)}/merge`,
      json: { revision, paths, resolve, dryRun },
      timeoutMs: LONG_CALL_MS,
    });
  }

  /** Removes the draft for good or, with `path`, the changes to one file or directory. */
  async discard(id: string, options: WriteCallOptions & DiscardQuery = {}): Promise<void> {
    const { path } = options;
    if (path === '') throw emptyError('"path"', 'discard');
    const call = { method: 'DELETE', path: draftPath(id), query: { path }, timeoutMs: LONG_CALL_MS } as const;
    await this.connection.json({ ...options, ...OUTSIDE, ...call });
  }
}
