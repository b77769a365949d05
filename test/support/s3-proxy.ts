import { once } from 'node:events';
import { Agent, createServer, request as httpRequest, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';

export interface ProxiedRequest {
  method: string;
  /** With its query. */
  url: string;
  headers: IncomingHttpHeaders;
  /** Of a batch delete. */
  deletes?: { key: string; versionId?: string; etag?: string }[];
}

export interface ProxiedAnswer {
  status: number;
  headers: IncomingHttpHeaders;
  body: Buffer;
}

/** Stands between the faults and the S3 server, for a proxy that plays another kind of server. */
type Backend = (request: ProxiedRequest, forward: () => Promise<ProxiedAnswer>) => Promise<ProxiedAnswer>;

/** What to do to one request. `landed` runs once the S3 server has answered, before the client hears anything. */
export type Fault =
  | { kind: 'refuse'; status: number; code?: string }
  /** As S3 fails a copy: after it has sent its 200. */
  | { kind: 'error-in-200' }
  | { kind: 'reset' | 'stall' }
  | { kind: 'drop-answer' | 'stall-answer' | 'cut-body' | 'fail-after'; landed?: () => Promise<unknown> };

export interface S3Proxy {
  url: string;
  requests: ProxiedRequest[];
  /** Picks each request's fault, or none. It may also wait first. */
  decide(request: ProxiedRequest): Promise<Fault | undefined> | Fault | undefined;
  close(): Promise<void>;
}

export const CODES: Record<number, string> = {
  403: 'AccessDenied',
  404: 'NoSuchKey',
  409: 'ConditionalRequestConflict',
  412: 'PreconditionFailed',
  500: 'InternalError',
  503: 'SlowDown',
};

export function errorAnswer(status: number, code = CODES[status]): ProxiedAnswer {
  const body = Buffer.from(`<Error><Code>${code}</Code><Message>Injected.</Message></Error>`);
  return { status, headers: { 'content-type': 'application/xml' }, body };
}

const ENTITIES: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'" };

const fieldIn = (xml: string, name: string): string | undefined =>
  new RegExp(`<${name}>(.*?)</${name}>`, 's').exec(xml)?.[1]?.replace(/&(\w+);/g, (whole, it) => ENTITIES[it] ?? whole);

const deletesIn = (xml: string): ProxiedRequest['deletes'] =>
  (xml.match(/<Object>.*?<\/Object>/gs) ?? []).map((object) => ({
    key: fieldIn(object, 'Key') ?? '',
    versionId: fieldIn(object, 'VersionId'),
    etag: fieldIn(object, 'ETag'),
  }));

function refuse(response: ServerResponse, status: number, code?: string): void {
  const { headers, body } = errorAnswer(status, code);
  response.writeHead(status, headers).end(body);
}

/** A loopback proxy in front of an S3 server, which records requests and injects faults. */
export async function startS3Proxy(target: string, backend: Backend = (_, forward) => forward()): Promise<S3Proxy> {
  const agent = new Agent({ keepAlive: true });
  const forward = (request: ProxiedRequest, body: Buffer) =>
    new Promise<ProxiedAnswer>((resolve, reject) => {
      const { expect: _, ...headers } = request.headers;
      // MinIO hangs up after a refusal, so only reads share connections.
      const options = {
        method: request.method,
        path: request.url,
        headers,
        agent: /GET|HEAD/.test(request.method) && agent,
      };
      httpRequest(target, options, (answer) => {
        const { connection: _, ...headers } = answer.headers;
        buffer(answer).then((body) => resolve({ status: answer.statusCode ?? 0, headers, body }), reject);
      })
        .on('error', reject)
        .end(body);
    });

  const server = createServer(async (incoming, response) => {
    try {
      const request: ProxiedRequest = {
        method: incoming.method ?? '',
        url: incoming.url ?? '',
        headers: incoming.headers,
      };
      proxy.requests.push(request);
      const body = await buffer(incoming);
      if (/[?&]delete\b/.test(request.url)) request.deletes = deletesIn(body.toString());
      const fault = await proxy.decide(request);
      if (fault?.kind === 'refuse') return refuse(response, fault.status, fault.code);
      if (fault?.kind === 'error-in-200') return refuse(response, 200, 'InternalError');
      if (fault?.kind === 'reset') return void response.destroy();
      if (fault?.kind === 'stall') return;
      const answer = await backend(request, () => forward(request, body));
      if (!fault) return void response.writeHead(answer.status, answer.headers).end(answer.body);
      if ('landed' in fault) await fault.landed?.();
      if (fault.kind === 'fail-after') return refuse(response, 500);
      if (fault.kind === 'stall-answer') return;
      if (fault.kind === 'drop-answer' || answer.body.length === 0) return void response.destroy();
      response
        .writeHead(answer.status, answer.headers)
        .write(answer.body.subarray(0, answer.body.length >> 1), () => response.destroy());
    } catch {
      response.destroy();
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const proxy: S3Proxy = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests: [],
    decide: () => undefined,
    close: async () => {
      server.closeAllConnections();
      agent.destroy();
      await new Promise((resolve) => server.close(resolve));
    },
  };
  return proxy;
}
