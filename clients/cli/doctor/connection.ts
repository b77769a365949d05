import { quote } from '../../../common/quote.js';

interface Reply {
  status: number;
  headers: Headers;
  bytes: Buffer;
}

type HeaderMap = Record<string, string>;

const TIMEOUT_MS = 120_000;

export const fileRoute = (path: string): string => `/v1/files/${path.split('/').map(encodeURIComponent).join('/')}`;

export async function request(url: string, init: RequestInit = {}): Promise<Reply> {
  try {
    const response = await fetch(url, { ...init, redirect: 'error', signal: AbortSignal.timeout(TIMEOUT_MS) });
    return { status: response.status, headers: response.headers, bytes: Buffer.from(await response.arrayBuffer()) };
  } catch (error) {
    const { message } = ((error as Error).cause ?? error) as Error;
    // Only the origin: the rest of a signed URL is a credential.
    throw new Error(`${new URL(url).origin} gave no whole answer (${message}).`);
  }
}

export function expectStatus(reply: Reply, what: string, ...statuses: number[]): Reply {
  if (statuses.includes(reply.status)) return reply;
  throw new Error(`${what} gave ${reply.status}, not ${statuses.join(' or ')}: ${quote(reply.bytes.toString())}`);
}

/** Plain HTTP with one key. The client is left out on purpose, as its retries would hide what is being checked. */
export class Connection {
  constructor(
    readonly url: string,
    private readonly key: string,
  ) {}

  send(method: string, route: string, body?: string | Uint8Array, headers: HeaderMap = {}): Promise<Reply> {
    const init = { method, body: body as BodyInit, headers: { authorization: `Bearer ${this.key}`, ...headers } };
    return request(this.url + route, init);
  }

  async json<T>(method: string, route: string, body?: object): Promise<T> {
    const reply = await this.send(method, route, body && JSON.stringify(body), { 'content-type': 'application/json' });
    return JSON.parse(expectStatus(reply, `${method} ${route}`, 200, 201).bytes.toString());
  }

  async write(path: string, content: string | Uint8Array, headers: HeaderMap = {}): Promise<Reply> {
    const typed = { 'content-type': 'application/octet-stream', ...headers };
    return expectStatus(await this.send('PUT', fileRoute(path), content, typed), `Writing ${quote(path)}`, 200);
  }

  async expectContent(path: string, content: string | Uint8Array, query = ''): Promise<void> {
    const { bytes } = expectStatus(await this.send('GET', fileRoute(path) + query), `Reading ${quote(path)}`, 200);
    if (!bytes.equals(Buffer.from(content))) {
      throw new Error(`${quote(path)} came back changed: ${bytes.length} bytes for ${Buffer.byteLength(content)}.`);
    }
  }
}
