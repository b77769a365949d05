import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRequestListener, RequestError } from '@hono/node-server';
import { AfsError } from '../../common/errors.js';
import type { App } from '../app.js';
import { errorResponse, publicError } from '../http/errors.js';
import { PendingWork } from '../http/pending-work.js';
import { errnoOf } from '../storage/disk/disk-io.js';

/** Node's default of five minutes would cut a large upload short. Other requests have a deadline of their own. */
const UPLOAD_MS = 6 * 3_600_000;

export interface Listening {
  url: string;
  /** Stops taking requests, and waits for the work in hand. */
  close(): Promise<void>;
}

/** The adapter refuses some URLs before the app sees them, and would give no reason. */
function refuseMalformed(error: unknown): Response {
  if (!(error instanceof RequestError)) return errorResponse(publicError(error));
  if (/host/i.test(error.message))
    return errorResponse(new AfsError('invalid_request', 'The Host header is missing or not valid.'));
  return errorResponse(
    new AfsError(
      'invalid_path',
      'The URL has a "." or ".." segment, or a bare backslash. Give the path from the root, with "/".',
    ),
  );
}

/** Serves an app over Node's HTTP server. */
export async function listen(app: App, host: string, port: number): Promise<Listening> {
  const work = new PendingWork();
  const { waitUntil } = work;
  const listener = getRequestListener(
    (request, { incoming }) =>
      app.http.fetch(request, { rawPath: incoming.url?.split('?')[0], waitUntil, afterAnswer: waitUntil }),
    { overrideGlobalObjects: false, errorHandler: refuseMalformed },
  );
  const server = createServer(listener);
  server.requestTimeout = UPLOAD_MS;
  await once(server.listen(port, host), 'listening').catch((cause) => {
    const advice =
      errnoOf(cause) === 'EADDRINUSE'
        ? 'the port is in use. Set PORT to another'
        : `${errnoOf(cause)}. Check HOST and PORT`;
    throw new AfsError('invalid_request', `Cannot listen on ${host}:${port}: ${advice}.`, { cause });
  });
  const shown = ['0.0.0.0', '::'].includes(host) ? '127.0.0.1' : host.includes(':') ? `[${host}]` : host;
  const close = async () => {
    const idle = setInterval(() => server.closeIdleConnections(), 50);
    await new Promise((resolve) => server.close(resolve));
    clearInterval(idle);
    await work.settled();
  };
  return { url: `http://${shown}:${(server.address() as AddressInfo).port}`, close };
}
