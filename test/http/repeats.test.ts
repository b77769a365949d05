import { readFileSync } from 'node:fs';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { AfsError } from '../../common/errors.js';
import { LIMITS } from '../../common/limits.js';
import { MemoryObjectStore } from '../../functions/storage/memory-store.js';
import type { ObjectStore } from '../../functions/storage/object-store.js';
import { S3ObjectStore } from '../../functions/storage/s3/s3-store.js';
import { isVersioned } from '../../functions/tenants/layout.js';
import { zipFiles } from '../archives/zips.js';
import { inDraft } from '../drafts/support.js';
import { ADMIN_KEY, type Answer, Api } from '../support/api.js';
import { backends, intercepted, type StoreCall } from '../support/backends.js';
import { createBucket, minioUrl } from '../support/minio.js';
import { openService } from '../support/service.js';

type Headers = Record<string, string>;

const FILE = 'memories/f';
const ZIP = zipFiles({ f: 'new', g: 'new' });
const KEY = { 'idempotency-key': 'abc' };
const tool = (name: string, args: object) => (api: Api, headers: Headers) => api.tool(name, args, headers);

const REQUESTS: Record<string, (api: Api, headers: Headers) => Promise<Answer>> = {
  overwrite: (api, headers) => api.write(FILE, 'new', headers),
  create: (api, headers) => api.write('memories/g', 'new', { ...headers, 'if-none-match': '*' }),
  delete: (api, headers) => api.remove(FILE, headers),
  move: (api, headers) => api.post('/v1/move', { from: FILE, to: 'memories/g' }, headers),
  copy: (api, headers) => api.post('/v1/copy', { from: FILE, to: 'memories/g' }, headers),
  'the write tool': tool('file_access_write', { fileName: FILE, content: 'new', overwrite: true }),
  'the append tool': tool('file_access_append', { fileName: FILE, content: 'joined' }),
  'an append that creates': tool('file_access_append', { fileName: 'memories/g', content: 'new' }),
  'the replace tool': tool('file_access_replace', {
    fileName: FILE,
    oldString: 'o',
    newString: '\n',
    replaceAll: true,
  }),
  'a replace that is refused': tool('file_access_replace', { fileName: FILE, oldString: 'later', newString: 'x' }),
  'the line tool': tool('file_access_replace_lines', { fileName: FILE, edits: [{ line_number: 1, new_line: '' }] }),
  'the move tool': tool('file_access_move', { fileName: FILE, newName: 'memories/g' }),
  'the copy tool': tool('file_access_copy', { fileName: FILE, newName: 'memories/g' }),
  'the unzip tool': async (api, headers) => {
    await api.write('f.zip', ZIP, { 'idempotency-key': 'zip' });
    return api.tool('file_access_unzip', { fileName: 'f.zip', directory: 'memories', overwrite: true }, headers);
  },
  'the document tool': tool('file_access_create_document', { fileName: 'memories/g.csv', markdown: '|a|\n|-|\n|=1|' }),
  'the delete tool': tool('file_access_delete', { fileName: FILE }),
  'the delete tool on a directory': tool('file_access_delete', { fileName: 'memories', recursive: true }),
  FileAccess_SaveFile: tool('FileAccess_SaveFile', { fileName: FILE, content: 'new', overwrite: true }),
  "memory's insert": tool('memory', { command: 'insert', path: `/${FILE}`, insert_line: 1, insert_text: 'new' }),
  "a workspace's stamped note": tool('WRITE', { purpose: 'saved', content: 'new' }),
};

const eachFile = async (api: Api, change: (path: string) => Promise<unknown>) => {
  for (const path of new Set([FILE, ...(await api.paths())])) await change(path);
};

type Later = (api: Api) => Promise<unknown>;

const LATER: Record<string, Later> = {
  nothing: async () => {},
  'a delete': (api) => eachFile(api, (path) => api.remove(path)),
  'a delete and a new file': (api) => eachFile(api, (path) => api.remove(path).then(() => api.write(path, 'later'))),
  '40 writes': (api) =>
    eachFile(api, async (path) => {
      for (let round = 0; round < 40; round++) await api.write(path, `later ${round}`);
    }),
};

const merge = (real: Api) => real.post('/v1/drafts/d/merge', {});
const writeLater = LATER['a delete and a new file'];

const IN_DRAFT: Record<string, (draft: Api, real: Api) => Promise<unknown>> = {
  nothing: async () => {},
  '40 writes': LATER['40 writes'],
  'a merge': (_, real) => merge(real),
  'a merge and new files in the draft': (draft, real) => merge(real).then(() => writeLater(draft)),
  'a merge and new real files': (_, real) => merge(real).then(() => writeLater(real)),
  "a colleague's move and a merge": (_, real) =>
    real.post('/v1/move', { from: FILE, to: 'moved' }).then(() => merge(real)),
};

async function openWithFile(store?: ObjectStore, env?: Record<string, string>) {
  const api = await (await openService({ store, env })).admin.tenant('t');
  await api.write(FILE, 'one\ntwo');
  return api;
}

/** Storage fails each call that `faults.fails` picks. */
async function openFailing() {
  const faults: { fails?(call: StoreCall): boolean } = {};
  const store = intercepted(new MemoryObjectStore(), (call, proceed) =>
    faults.fails?.(call) ? Promise.reject(new AfsError('unavailable', 'It is down.', { transient: true })) : proceed(),
  );
  return { api: await openWithFile(store), store, faults };
}

const snapshot = async (api: Api) =>
  Promise.all((await api.paths()).map(async (path) => [path, (await api.read(path)).headers.get('x-version-id')]));

async function expectFirstAnswer(api: Api, name: string, later: string | Later, headers: Headers = KEY) {
  const first = await REQUESTS[name](api, headers);
  expect([first.status, first.json.ok ?? true]).toEqual([200, !name.includes('refused')]);
  await (typeof later === 'string' ? LATER[later] : later)(api);
  const before = await snapshot(api);
  const repeats = [await REQUESTS[name](api, headers), await REQUESTS[name](api, headers)];
  expect([repeats.map(({ text }) => text), await snapshot(api)]).toEqual([[first.text, first.text], before]);
}

describe.each(Object.keys(REQUESTS))('a repeat of %s gives the first answer and changes nothing', (name) => {
  it.each(Object.keys(LATER))('after %s', async (later) => {
    await expectFirstAnswer(await openWithFile(), name, later);
    await expectFirstAnswer(await openWithFile(), name, later, { ...KEY, 'x-change-set': 'set' });
  });

  it.each(Object.keys(IN_DRAFT))('in a draft, after %s', async (later) => {
    const real = await openWithFile();
    await expectFirstAnswer(inDraft(real, 'd'), name, (draft) => IN_DRAFT[later](draft, real));
  });

  it.each(backends.slice(1))('on $name', async ({ open }) => {
    await expectFirstAnswer(await openWithFile(await open()), name, 'a delete and a new file');
  });

  it.skipIf(!minioUrl)('in a bucket that keeps no versions', async () => {
    const store = new S3ObjectStore(await createBucket({ versioned: false }));
    await expectFirstAnswer(await openWithFile(store), name, 'a delete');
  });
});

it.each(backends)('appends once in a draft on $name that is merged between the tries', async ({ open }) => {
  const real = await openWithFile(await open());
  await expectFirstAnswer(inDraft(real, 'd'), 'the append tool', () => merge(real));
  expect([(await real.read(FILE)).text, (await real.get('/v1/drafts')).json.drafts]).toEqual(['one\ntwojoined', []]);
});

it('does not bring back a purged file, and says why it cannot give the first answer', async () => {
  for (const name of ['create', 'overwrite', 'an append that creates', 'copy']) {
    const api = await openWithFile();
    await REQUESTS[name](api, KEY);
    const [path = ''] = name === 'overwrite' ? [FILE] : ['memories/g'];
    await api.call('DELETE', `/v1/versions/${path}`);
    expect([(await REQUESTS[name](api, KEY)).code, (await api.read(path)).status]).toEqual(['outcome_unknown', 404]);
  }
});

it('does not bring back a file that was purged under a later name', async () => {
  const api = await openWithFile();
  await REQUESTS.create(api, KEY);
  await api.post('/v1/move', { from: 'memories/g', to: 'moved' });
  await api.call('DELETE', '/v1/versions/moved');
  expect([(await REQUESTS.create(api, KEY)).code, await api.paths()]).toEqual(['outcome_unknown', [FILE]]);
});

it.each(['copy', 'move'])('does not repeat a %s over a file once its version is purged', async (kind) => {
  const api = await openWithFile();
  await api.write('target', 'old');
  const request = () => api.post(`/v1/${kind}`, { from: FILE, to: 'target', overwrite: true }, KEY);
  await request();
  await api.post('/v1/move', { from: 'target', to: 'moved' });
  await api.call('DELETE', '/v1/versions/moved');
  expect([(await request()).code, (await api.read('target')).status]).toEqual(['outcome_unknown', 404]);
});

it('does not bring back a file of a root that was erased', async () => {
  const api = await openWithFile();
  await REQUESTS.create(api, KEY);
  await api.call('DELETE', '/v1/roots/memories');
  expect([(await REQUESTS.create(api, KEY)).code, await api.paths()]).toEqual(['outcome_unknown', []]);
});

it.each([
  ['before', -60_000, 200],
  ['after', 60_000, 503],
])('goes by a stored erasure from %s a first try that failed', async (_, shift, status) => {
  const sample = readFileSync('test/fixtures/records/last-erasure-format-1.json');
  const { api, store, faults } = await openFailing();
  await store.put('state/t/receipts/last-erasure.json', sample, { kind: 'create' });
  vi.setSystemTime(JSON.parse(sample.toString()).at - shift);
  onTestFinished(() => void vi.useRealTimers());
  faults.fails = ({ method, key }) => method === 'list' && key.startsWith('files/');
  expect((await REQUESTS.create(api, KEY)).code).toBe('unavailable');
  faults.fails = undefined;
  expect((await REQUESTS.create(api, KEY)).status).toBe(status);
});

it('gives the first answer once a failure of storage has passed', async () => {
  const { api, faults } = await openFailing();
  const first = await REQUESTS.overwrite(api, KEY);
  await api.write(FILE, 'later');
  faults.fails = ({ method }) => method === 'versions';
  expect((await REQUESTS.overwrite(api, KEY)).code).toBe('outcome_unknown');
  faults.fails = undefined;
  expect((await REQUESTS.overwrite(api, KEY)).text).toBe(first.text);
});

it('gives the first answer when the file has since grown too large to edit', async () => {
  const store = new MemoryObjectStore();
  const api = await openWithFile(store);
  const append = REQUESTS['the append tool'];
  const first = await append(api, KEY);
  await store.put(`files/t/${FILE}`, Buffer.alloc(LIMITS.textFileBytes + 1, 'a'), { kind: 'overwrite' });
  expect((await append(api, KEY)).text).toBe(first.text);
  expect((await append(api, {})).json.text).toContain('too_large');
});

it('gives the first answer when a name that a tool may not make has gone since', async () => {
  const api = await openWithFile();
  await api.write('spaced ', 'old');
  const append = () => api.tool('file_access_append', { fileName: 'spaced ', content: 'new' }, KEY);
  const first = await append();
  await api.remove('spaced ');
  expect([(await append()).text, await api.paths()]).toEqual([first.text, [FILE]]);
});

it('keeps the answer where a cap may remove the version that would tell it', async () => {
  const store = new MemoryObjectStore();
  const api = await openWithFile(store, { AFS_MAX_OLD_VERSIONS: '1' });
  const first = await REQUESTS.create(api, KEY);
  await store.purge('files/t/memories/g');
  expect([(await REQUESTS.create(api, KEY)).text, await api.paths()]).toEqual([first.text, [FILE]]);
});

it('finds the first write under a decomposed name that has gone since', async () => {
  const store = new MemoryObjectStore();
  const api = await openWithFile(store);
  await store.put(`files/t/${'é'.normalize('NFD')}`, Buffer.from('old'), { kind: 'create' });
  const other = { 'idempotency-key': 'other' };
  const requests = async () => [(await api.write('é', 'new', KEY)).text, (await api.remove('é', other)).text];
  const first = await requests();
  expect([await requests(), await api.paths()]).toEqual([first, [FILE]]);
});

it("leaves a change set none of a repeat's entries", async () => {
  const store = new MemoryObjectStore();
  const api = await openWithFile(store);
  const headers = { ...KEY, 'x-change-set': 'set' };
  await api.remove(FILE, headers);
  await api.write(FILE, 'later');
  await api.remove(FILE, headers);
  await api.remove(FILE);
  await api.post('/v1/changes/set/undo', {});
  const entries = await store.list({ prefix: 'state/t/changes/writes/' });
  const own = entries.objects.filter(({ key }) => !key.includes('/job-'));
  expect([own.length, (await api.read(FILE)).text]).toEqual([1, 'one\ntwo']);
});

it('rebuilds an answer from a stored receipt of format 2', async () => {
  const sample = JSON.parse(readFileSync('test/fixtures/records/short-receipt-format-2.json', 'utf8'));
  const store = new MemoryObjectStore();
  for (const [place, record] of Object.entries(sample.records))
    await store.put(place, Buffer.from(JSON.stringify(record)), { kind: 'create' });
  await store.put('files/t/f', Buffer.from('a'), { kind: 'create' }, { metadata: sample.metadata });
  const api = (await openService({ store })).admin.as(sample.key);
  const { json } = await api.tool('file_access_append', { fileName: 'f', content: 'a' }, KEY);
  expect([json.text, (await api.read('f')).text]).toEqual(['Appended to "f", a new file.', 'a']);
});

it.each<[string, string, object?]>([
  ['POST', '/v1/batch/write', { files: [{ path: FILE, content: btoa('new') }] }],
  ['POST', '/v1/batch/delete', { files: [{ path: FILE }, { path: 'memories/later' }] }],
  ['DELETE', '/v1/directories/memories?recursive=true'],
  ['POST', '/v1/changes/set/undo', {}],
])('gives a repeat of %s %s the first answer, though its receipt never got that', async (method, path, body) => {
  const store = new MemoryObjectStore({ versioned: isVersioned });
  // A first try reads its receipt only in order to add the answer. The repeat goes to another instance.
  const frozen = intercepted(store, async ({ method, key }, proceed) =>
    method === 'get' && key.includes('receipts/requests/')
      ? Promise.reject(new AfsError('unavailable', 'Frozen.'))
      : proceed(),
  );
  const open = async (instance: ObjectStore) => {
    const { app } = await openService({ store: instance });
    return new Api(async (url, init) => app.http.request(url, init, { afterAnswer: () => {} }), ADMIN_KEY);
  };
  const api = await (await open(frozen)).tenant('t');
  await api.write(FILE, 'one', { 'x-change-set': 'set' });
  const first = await api.call(method, path, body, KEY);
  for (const later of [FILE, 'memories/later']) await api.write(later, 'later', { 'x-change-set': 'set' });
  const before = await snapshot(api);
  const repeat = await (await open(store)).as(api.key).call(method, path, body, KEY);
  expect([first.status, repeat.text, await snapshot(api)]).toEqual([200, first.text, before]);
});
