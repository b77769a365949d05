import type { LinkInfo, NewLinkAnswer } from '../../common/contract/links.js';
import type { CallOptions } from '../../common/deadline.js';
import { type Connection, encodeId, type WriteCallOptions } from './connection.js';

type LinkCallOptions = Pick<WriteCallOptions, 'idempotencyKey' | 'signal'>;

/** URLs that give a file to anyone, with no key. The tenant needs the setting `links: true`. */
export class LinksClient {
  constructor(private readonly connection: Connection) {}

  /**
   * A link to the file as it is now. `expiresIn` is in seconds: 7 days by default, and 30 at most. The answer's `url`
   * is shown this once.
   */
  create(
    path: string,
    { expiresIn, ...options }: LinkCallOptions & { expiresIn?: number } = {},
  ): Promise<NewLinkAnswer> {
    return this.connection.json({ ...options, method: 'POST', path: '/v1/links', json: { path, expiresIn } });
  }

  /** The links that have not ended, newest first. */
  async *list({ signal }: CallOptions = {}): AsyncGenerator<LinkInfo> {
    yield* this.connection.items({ method: 'GET', path: '/v1/links', signal }, 'links');
  }

  async end(id: string, options: LinkCallOptions = {}): Promise<void> {
    await this.connection.json({ ...options, method: 'DELETE', path: `/v1/links/${encodeId(id)}` });
  }
}
