import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { type Message, Worker } from '../../functions/events/worker.js';
import { withReports } from '../../functions/local/reporting-store.js';
import { delegateTo } from '../../functions/storage/guarded-store.js';
import { MemoryObjectStore } from '../../functions/storage/memory-store.js';
import { serveOnLoopback } from '../support/aws-stand-ins.js';
import { intercepted, type StoreCall } from '../support/backends.js';
import { openService } from '../support/service.js';

/** An endpoint for one test. `answer` gives a status, or nothing to stay silent. */
export async function openEndpoint(answer: (event) => number | undefined = () => 204) {
  const received: { headers; body: string; url?: string; event }[] = [];
  const server = await serveOnLoopback(async (request, response) => {
    const body = await text(request);
    received.push({ headers: request.headers, body, url: request.url, event: JSON.parse(body || 'null') });
    const status = endpoint.answer(received.at(-1)?.event);
    if (status) response.writeHead(status, { location: '/elsewhere' }).end();
  });
  onTestFinished(server.close);
  const told = () => received.map(({ event }) => `${event.type} ${event.data.path}`);
  const endpoint = { url: `${server.url}/hook`, received, answer, told };
  return endpoint;
}

let processes = 0;

/** A service whose messages wait until the test hands them to its worker. It keeps packs, as it does on S3. */
export async function openRig({ env = {}, times = undefined, clock = Date.now } = {}) {
  const store = new MemoryObjectStore({ clock });
  const messages: Message[] = [];
  const errors: string[] = [];
  const logger = { info() {}, error: (message, fields) => errors.push(`${message}: ${fields.error}`) };
  const report = (_, body) => messages.push({ id: `message ${++processes}`, body, isRetry: false });
  /** Shares no memory with the others, and notes its calls to storage. */
  const newProcess = async () => {
    const calls: StoreCall[] = [];
    const hooks = { before: async (_: StoreCall) => {} };
    const own = intercepted(
      { ...delegateTo(store), keepsPacks: true, isRemote: true, location: `process ${++processes}/` },
      async (call, proceed) => {
        calls.push(call);
        await hooks.before(call);
        return proceed();
      },
    );
    const wrapStore = (it) => withReports(it, report, clock);
    const { app, admin } = await openService({ store: own, env, logger, clock, wrapStore });
    return { admin, calls, hooks, worker: new Worker(app.workerHost, times) };
  };
  const [service, background] = [await newProcess(), await newProcess()];
  const catchUp = () => background.worker.handle(messages.splice(0));
  /** For writes that pass the service by. */
  const bucket = withReports(store, report, clock);
  return { store, bucket, messages, errors, admin: service.admin, background, newProcess, catchUp };
}

export const keysOf = (calls: StoreCall[], method: string, prefix: string): string[] =>
  calls.filter((call) => call.method === method && call.key.startsWith(prefix)).map(({ key }) => key);
