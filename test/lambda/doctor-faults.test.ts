import { expect, it, onTestFinished } from 'vitest';
import type { Check } from '../../clients/cli/doctor/check.js';
import { Connection } from '../../clients/cli/doctor/connection.js';
import { gatewayChecks } from '../../clients/cli/doctor/gateway-checks.js';
import { searchChecks } from '../../clients/cli/doctor/search-checks.js';
import { storageChecks } from '../../clients/cli/doctor/storage-checks.js';
import { checkWorker } from '../../clients/cli/doctor/worker-check.js';
import { AfsError } from '../../common/errors.js';
import { MemoryObjectStore } from '../../functions/storage/memory-store.js';
import { ADMIN_KEY } from '../support/api.js';
import { listenAsGateway } from '../support/gateway.js';
import { openService } from '../support/service.js';

const checks: Record<string, Check> = {
  ...gatewayChecks,
  ...storageChecks,
  ...searchChecks,
  'the worker': (patient) => checkWorker(patient, 100),
};

type Fault = (path: string, init: RequestInit, pass: (init?: RequestInit) => Promise<Response>) => Promise<Response>;

/** Runs one check through a gateway that has the fault, and gives what doctor would say. */
async function verdict(name: string, fault: Fault, store = new MemoryObjectStore()): Promise<string> {
  const { app, admin } = await openService({ store });
  const { key } = await admin.tenant('t');
  const gateway = await listenAsGateway((path, init = {}) =>
    fault(path, init, async (changed = init) =>
      app.http.request(path, { ...changed, body: /GET|HEAD/.test(init.method) ? undefined : changed.body }),
    ),
  );
  onTestFinished(gateway.close);
  return checks[name]({
    admin: new Connection(gateway.url, ADMIN_KEY),
    tenant: { id: 't', api: new Connection(gateway.url, key) },
  }).then(
    (warning) => (warning ? `warning: ${warning}` : 'ok'),
    (error) => `failed: ${error.message}`,
  );
}

const answers =
  (request: RegExp, response: () => Response): Fault =>
  async (path, { method }, pass) =>
    request.test(`${method} ${path}`) ? response() : pass();

const drops =
  (header: string): Fault =>
  async (_path, _init, pass) => {
    const response = await pass();
    response.headers.delete(header);
    return response;
  };

const readsBodiesAsText: Fault = (_path, init, pass) => pass({ ...init, body: Buffer.from(init.body).toString() });

const status = (code: number) => () => Response.json({ message: 'From the gateway.' }, { status: code });

it.each<[string, Fault, RegExp]>([
  ['binary bytes with no Content-Type', readsBodiesAsText, /^failed: .*came back changed/],
  ['binary bytes with no Content-Type', answers(/^PUT/, status(400)), /^warning: .*Always send a Content-Type/],
  ["a file's size by HEAD", drops('x-file-size'), /^failed: X-File-Size/],
  ['a range of bytes', answers(/^GET/, () => new Response('012', { status: 206 })), /^failed: Other bytes/],
  ['an unknown route is a 404', answers(/^GET/, status(403)), /^warning: The gateway answers 403/],
  ["MCP's empty 202", answers(/mcp/, status(202)), /^failed: The answer should be empty/],
  ['a delete', answers(/^DELETE/, status(200)), /^failed: A read after the delete/],
  ['a search', answers(/search/, () => Response.json({ results: [] })), /^failed: .*found 0/],
  ['a document', answers(/v1\/text/, () => new Response('%PDF')), /^failed: A PDF's text/],
])('notices a fault in %s (%#)', async (name, fault, expected) => {
  expect(await verdict(name, (_path, _init, pass) => pass())).toBe('ok');
  expect(await verdict(name, fault)).toMatch(expected);
});

it('notices a role that may not tag', async () => {
  const store = new MemoryObjectStore();
  const put = store.put.bind(store);
  store.put = (key, body, mode, options) =>
    options?.expiry ? Promise.reject(new AfsError('unavailable', 'No tags.')) : put(key, body, mode, options);
  expect(await verdict('a tagged put', (_path, _init, pass) => pass(), store)).toMatch(/^failed: .*No tags/);
});

it('notices a worker that no change reaches', async () => {
  expect(await verdict('the worker', (_path, _init, pass) => pass())).toMatch(/^failed: It did not handle a write/);
});
