import { backOff, type CallOptions, checkDeadline, sleep } from '../../common/deadline.js';
import { AfsError, isAfsError, type Progress } from '../../common/errors.js';
import { randomId } from '../../common/ids.js';
import { LIMITS } from '../../common/limits.js';
import { listSpellings, normalizePath } from '../../common/paths.js';
import { readError } from './answer-error.js';
import { CallHistory } from './call-history.js';

export interface ClientOptions {
  /** Default: `AFS_URL`, or the local server's address. */
  url?: string;
  /**
   * A key or a token, or a function that gives a fresh one. The function is asked once for each call, and again if its
   * token expires before the call has ended. Default: `AFS_KEY`.
   */
  key?: string | (() => string | Promise<string>);
  /** The tenant that the admin key acts for. */
  tenantId?: string;
  /** The change set that every write joins. */
  changeSet?: string;
  /** The draft that every call is in, but for those of `drafts`. Its changes show outside once they are merged. */
  draft?: string;
  /**
   * Makes the error for a missing file say what became of it, or give near names. It slows each miss. Default false.
   */
  explainMissing?: boolean;
  /** How many times a call that is safe to repeat is tried again. Default 3. */
  retries?: number;
  /** How long one try may wait for the answer to begin. Default 60 s; a chat turn waits as long as a turn may take. */
  timeoutMs?: number;
  /** Is told when a call begins to wait, as a 429's `Retry-After` asks. Each wait uses up one retry. */
  onWait?(seconds: number): void;
  fetch?: typeof fetch;
}

export interface WriteCallOptions extends CallOptions {
  /** By default each call makes its own. Pass one to make your own retry, in another process say, safe too. */
  idempotencyKey?: string;
  changeSet?: string;
  /** Work on many files may take several requests, which the client sends by itself. This is told after each. */
  onProgress?(progress: Progress): void;
}

export interface Call extends WriteCallOptions {
  method: 'GET' | 'HEAD' | 'PUT' | 'POST' | 'PATCH' | 'DELETE';
  /** From the service's root, or the whole of a presigned URL, which gets no key. */
  path: string;
  query?: Record<string, string | number | boolean | undefined>;
  headers?: Record<string, string | undefined>;
  json?: unknown;
  body?: Blob;
  /**
   * `read` changes nothing. `keyed` is a write that an Idempotency-Key makes safe to repeat, and `guarded` one that its own
   * condition does. `once` is never repeated. Default: `read` for GET and HEAD, else `keyed`.
   */
  kind?: 'read' | 'keyed' | 'guarded' | 'once';
  timeoutMs?: number;
}

/** A file's path as it stands in a URL. It is checked here, since `fetch` would resolve `..` before the service saw it. */
export function encodePath(path: string): string {
  const [given = ''] = listSpellings(path, normalizePath(path));
  return given.split('/').map(encodeURIComponent).join('/');
}

/** For a call that may copy a very large file, which the service lets take as long as a chat turn. */
export const LONG_CALL_MS = LIMITS.turnMs + 60_000;

/** A rate limit asks for a minute at most. A longer `Retry-After` fails the call, and leaves the wait to the caller. */
const MAX_WAIT_MS = 120_000;

export function encodeId(id: string): string {
  if (!id.isWellFormed() || /^\.{0,2}$/.test(id))
    throw new AfsError('invalid_request', 'An id cannot be empty, "." or "..".');
  return encodeURIComponent(id);
}

const isPresigned = (call: Call): boolean => !call.path.startsWith('/');

/** Sends calls, with the key, a timeout, and retries where they are safe. */
export class Connection {
  readonly url: string;
  // Truly private, so that logging a client does not print its key.
  readonly #options: ClientOptions;

  constructor(options: ClientOptions) {
    const env = globalThis.process?.env ?? {};
    this.#options = { ...options, key: options.key ?? env.AFS_KEY };
    this.url = (options.url ?? (env.AFS_URL || 'http://127.0.0.1:8787')).replace(/\/+$/, '');
    if (!/^https?:\/\/[^/?#]+[^?#]*$/i.test(this.url)) {
      throw new AfsError(
        'invalid_request',
        "The service's URL (AFS_URL) must start with http:// or https://, and have no query.",
      );
    }
    // An id from a variable that was not set must not put the work among the real files.
    if (options.draft !== undefined && !(typeof options.draft === 'string' && options.draft.trim()))
      throw new AfsError('invalid_request', 'The draft has no id. Give one, or leave "draft" out for the real files.');
  }

  get options(): ClientOptions {
    return this.#options;
  }

  json<T>(call: Call): Promise<T> {
    return this.send(call, (response) => response.json());
  }

  /** Follows `nextCursor` through a paged list. */
  async *pages<Page extends { nextCursor?: string }>(call: Call): AsyncGenerator<Page> {
    let cursor = call.query?.cursor;
    do {
      const page: Page = await this.json({ ...call, query: { ...call.query, cursor } });
      yield page;
      cursor = page.nextCursor;
    } while (cursor !== undefined);
  }

  /** The entries of the list `name`, from every page. */
  async *items<Item>(call: Call, name: string): AsyncGenerator<Item> {
    for await (const page of this.pages<{ nextCursor?: string } & Record<string, Item[]>>(call))
      yield* page[name] as Item[];
  }

  /** `read` takes a good answer. If it fails, as it does on a body that is cut short, that try has failed too. */
  async send<T>(call: Call, read: (response: Response) => Promise<T> | T): Promise<T> {
    const kind = call.kind ?? (call.method === 'GET' || call.method === 'HEAD' ? 'read' : 'keyed');
    const idempotencyKey = kind === 'keyed' ? (call.idempotencyKey ?? randomId(32)) : undefined;
    const history = new CallHistory(kind === 'guarded');
    // Every try carries the same token while it lasts, since a chat session belongs to the token that began it.
    let credential: { key?: string } | undefined;
    for (let attempt = 0; ; attempt++) {
      const isReused = credential !== undefined;
      let failure: AfsError;
      try {
        checkDeadline(call.signal);
        credential ??= { key: isPresigned(call) ? undefined : await this.currentKey() };
        return await this.try({ ...call, idempotencyKey }, credential.key, kind === 'read', read);
      } catch (error) {
        if (!isAfsError(error)) throw error;
        failure = error;
      }
      const progress = history.record(failure);
      if (call.signal?.aborted) throw history.finalError(failure);
      // A request that got further is no failure, and uses up no retry. Nor does one whose token has expired.
      if (progress) {
        call.onProgress?.(progress);
        attempt = -1;
        continue;
      }
      if (failure.code === 'unauthorized' && isReused && typeof this.#options.key === 'function') {
        credential = undefined;
        attempt--;
        continue;
      }
      // A call that came too soon was not run, so even one that cannot be repeated is sent again.
      const waitMs = (failure.retryAfterSeconds ?? 0) * 1000;
      const isSafe = waitMs > 0 ? waitMs <= MAX_WAIT_MS : failure.transient && kind !== 'once';
      if (!isSafe || attempt >= (this.#options.retries ?? 3)) throw history.finalError(failure);
      if (waitMs > 0) this.#options.onWait?.(waitMs / 1000);
      await sleep(waitMs, call.signal)
        .then(() => backOff(attempt, call.signal, 250, 4000))
        .catch(() => {});
    }
  }

  private async currentKey(): Promise<string | undefined> {
    return typeof this.#options.key === 'function' ? this.#options.key() : this.#options.key;
  }

  private async try<T>(
    call: Call,
    key: string | undefined,
    isRead: boolean,
    read: (response: Response) => Promise<T> | T,
  ): Promise<T> {
    const presigned = isPresigned(call);
    const query = Object.entries(call.query ?? {}).flatMap(([name, value]) =>
      value === undefined ? [] : [`${name}=${encodeURIComponent(value)}`],
    );
    const url = presigned ? call.path : this.url + call.path + (query.length > 0 ? `?${query.join('&')}` : '');
    const headers = buildHeaders(
      presigned ? { ...call.headers } : { ...this.commonHeaders(call, key, isRead), ...call.headers },
    );
    const timeout = new AbortController();
    const timer = setTimeout(() => timeout.abort(), call.timeoutMs ?? this.#options.timeoutMs ?? 60_000);
    const signal = call.signal ? AbortSignal.any([call.signal, timeout.signal]) : timeout.signal;
    const { fetch = globalThis.fetch } = this.#options;
    try {
      const response = await fetch(url, {
        method: call.method,
        headers,
        body: call.body ?? JSON.stringify(call.json),
        signal,
        // To be able to follow a redirect, Node's fetch would keep a copy of all that it uploads. The service sends none.
        redirect: 'error',
        window: null,
      });
      clearTimeout(timer);
      if (!response.ok) throw await readError(response, isRead);
      return await read(response);
    } catch (cause) {
      if (cause instanceof AfsError) throw cause;
      const neverSent = ['ECONNREFUSED', 'ENOTFOUND'].includes(
        (cause as { cause?: { code?: string } }).cause?.code ?? '',
      );
      const message = `No usable answer came from ${new URL(url).origin}. Check that the service is running, and its URL.`;
      throw new AfsError(isRead || neverSent ? 'unavailable' : 'outcome_unknown', message, { cause, transient: true });
    } finally {
      clearTimeout(timer);
    }
  }

  private commonHeaders(call: Call, key: string | undefined, isRead: boolean): Record<string, string | undefined> {
    return {
      Authorization: key && `Bearer ${key}`,
      'Content-Type': call.json === undefined ? call.body && 'application/octet-stream' : 'application/json',
      'X-Tenant-Id': this.#options.tenantId,
      'X-Draft': this.#options.draft,
      'X-Explain-Missing': this.#options.explainMissing ? 'true' : undefined,
      'X-Change-Set': isRead ? undefined : (call.changeSet ?? this.#options.changeSet),
      'Idempotency-Key': call.idempotencyKey,
    };
  }
}

/** `fetch`'s own refusal of a header would quote the value, which may be the key. */
function buildHeaders(given: Record<string, string | undefined>): Record<string, string> {
  const entries = Object.entries(given).filter((entry): entry is [string, string] => entry[1] !== undefined);
  const bad = entries.find(([, value]) => !/^[ -~]*$/.test(value));
  if (bad) throw new AfsError('invalid_request', `The value for ${bad[0]} must be printable ASCII.`);
  return Object.fromEntries(entries);
}
