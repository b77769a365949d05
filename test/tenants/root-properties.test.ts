import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { Policy } from '../../common/rules/policy.js';
import { rootFolder } from '../../functions/layers/roots.js';
import { stackLayers } from '../../functions/layers/stack.js';
import { digest } from '../../functions/storage/digest.js';
import { keyOf, listAll } from '../../functions/storage/listing.js';
import { MemoryObjectStore } from '../../functions/storage/memory-store.js';
import type { ListOptions, ObjectStore } from '../../functions/storage/object-store.js';
import type { Answer, Api } from '../support/api.js';
import { backends, intercepted, type StoreCall } from '../support/backends.js';
import { SEED } from '../support/random.js';
import { openService } from '../support/service.js';
import { tokenOf } from './users.js';

const joined = (pieces: string[], separators: string[]) =>
  fc
    .array(fc.tuple(fc.constantFrom(...pieces), fc.constantFrom(...separators)), { minLength: 1, maxLength: 4 })
    .map((parts) => parts.flat().slice(0, -1).join(''));

const NAMES = ['..', '..', '.', '', '2', 'ann2', 'users', 'handbook', 'handbook', 'Handbook', 'a.md', 'a.md', 'own'];
const ODD_NAMES = ['%2e%2e', '．．', '.. ', '\0', 'C:', '/workspace', '/memories', 'roots', '_', 'public2'];
const SEPARATORS = ['/', '/', '/', '/', '\\', '//', '%2f', ''];
const paths = fc.oneof(
  fc.constantFrom('a.md', 'own', 'handbook', 'handbook/a.md', 'handbook/new', '../ann2/a.md', 'handbook/../../public2'),
  joined([...NAMES, ...ODD_NAMES], SEPARATORS),
);
const globs = joined([...NAMES, '*', '**', '**', '{..,a}', '[.][.]', '?', '!a', '*2'], SEPARATORS);

type Request = (api: Api, given: { path: string; to: string; glob: string; id: string }) => Promise<Answer>;
const url = encodeURIComponent;
const REQUESTS: Record<string, Request> = {
  read: (api, { path }) => api.get(`/v1/files/${url(path)}`),
  text: (api, { path }) => api.get(`/v1/text/${url(path)}`),
  write: (api, { path, id }) => api.call('PUT', `/v1/files/${url(path)}`, 'a heron', { 'x-change-set': url(id) }),
  remove: (api, { path }) => api.call('DELETE', `/v1/files/${url(path)}`),
  list: (api, { path }) => api.get(`/v1/files?directory=${url(path)}`),
  glob: (api, { glob }) => api.get(`/v1/files?recursive=true&glob=${url(glob)}`),
  cursor: (api, { path }) => api.get(`/v1/files?recursive=true&cursor=${Buffer.from(path).toString('base64url')}`),
  search: (api, { path }) => api.post('/v1/search', { pattern: 'heron', directory: path }),
  searchGlob: (api, { glob }) => api.post('/v1/search', { pattern: 'heron', glob }),
  recall: (api, { path }) => api.post('/v1/retrieve', { query: 'heron', directory: path }),
  recallGlob: (api, { glob }) => api.post('/v1/retrieve', { query: 'heron', glob }),
  move: (api, { path, to }) => api.post('/v1/move', { from: path, to, overwrite: true }),
  copy: (api, { path, to }) => api.post('/v1/copy', { from: path, to, overwrite: true }),
  makeDirectory: (api, { path }) => api.post('/v1/directories', { path }),
  removeDirectory: (api, { path }) => api.call('DELETE', `/v1/directories/${url(path)}?recursive=true`),
  versions: (api, { path }) => api.get(`/v1/versions/${url(path)}`),
  version: (api, { path, id }) => api.get(`/v1/files/${url(path)}?version=${url(id)}`),
  restore: (api, { path, id }) => api.post(`/v1/versions/${url(path)}`, { versionId: id }),
  erase: (api, { path }) => api.call('DELETE', `/v1/roots/${url(path)}`),
  changes: (api) => api.get('/v1/changes'),
  changeSet: (api, { id }) => api.get(`/v1/changes/${url(id)}`),
  undo: (api, { id }) => api.post(`/v1/changes/${url(id)}/undo`, { force: true }),
  session: (api, { id }) => api.call('DELETE', `/v1/sessions/${url(id)}`),
  workspace: (api, { path }) => api.tool('WRITE', { path, content: 'x' }),
  memory: (api, { path }) => api.tool('memory', { command: 'view', path: `/memories/${path}` }),
  upload: async (api, { path }) => {
    const answer = await api.post('/v1/uploads', { path, size: 1, overwrite: true });
    return answer.json.url ? api.call('PUT', new URL(answer.json.url).pathname, 'x') : answer;
  },
};

const READABLE = ['files/library/public/', 'control/'];
const WRITABLE = [
  'files/acme/users/ann/',
  // The whole tenant shares its locks, since work under a root can overlap with work from above.
  'state/acme/locks/',
  // It shares its notes too, which nest as the directories do.
  ...['moved-from', 'moved-to', 'purged'].map(
    (kind) => `state/acme/changes/${kind}/${digest('users', 10)}/${digest('ann', 10)}/`,
  ),
  ...['state', 'cache'].map((kind) => `${kind}/acme/${rootFolder('users/ann')}`),
  `cache/library/${rootFolder('public')}`,
];
/** The copy of a change set's header, by which the tenant finds it. It is only ever created. */
const isListing = ({ method, key }: StoreCall) =>
  /^(put|get|head) state\/acme\/changes\/(index|sets)\//.test(`${method} ${key}`);
const isAllowed = (call: StoreCall) =>
  call.method === 'keepsVersions' ||
  isListing(call) ||
  [...WRITABLE, ...(/^(get|head|list)$/.test(call.method) ? READABLE : [])].some((it) => call.key.startsWith(it));

describe.each(backends.filter(({ name }) => name !== 's3'))('on $name', ({ name, open }) => {
  it('no path, glob or id leaves a root or writes to a mount', async () => {
    const calls: StoreCall[] = [];
    const store = intercepted(await open(), (call, proceed) => {
      calls.push(call);
      return proceed();
    });
    const { admin } = await openService({ store });
    const library = await admin.tenant('library');
    const key = await admin.tenant('acme', {
      writeRoot: '',
      mounts: [{ path: 'handbook', tenant: 'library', directory: 'public' }],
    });
    const [ann, ann2] = await Promise.all(['ann', 'ann2'].map((user) => tokenOf(key, { root: `users/${user}` })));
    const ids = ['set', '../set'];
    for (const [api, directory] of [
      [ann2, ''],
      [key, ''],
      [key, 'users/'],
      [library, 'public2/'],
      [library, ''],
    ] as const) {
      await api.write(`${directory}SECRET.md`, 'a heron', { 'x-change-set': 'set' });
      ids.push((await api.write(`${directory}a.md`, 'a SECRET heron', { 'x-change-set': 'set' })).json.versionId);
    }
    ids.push((await library.write('public/a.md', 'a SECRET heron')).json.versionId);
    await library.write('public/a.md', 'a heron');
    ids.push(...(await key.get('/v1/changes')).json.changeSets.map(({ id }) => id));

    const succeeded = new Set<string>();
    const given = fc.record({ path: paths, to: paths, glob: globs, id: fc.constantFrom(...ids) });
    const property = fc.asyncProperty(fc.constantFrom(...Object.keys(REQUESTS)), given, async (request, values) => {
      for (const path of ['a.md', 'own/a.md']) if ((await ann.read(path)).code) await ann.write(path, 'a heron');
      calls.length = 0;
      const { status, text } = await REQUESTS[request](ann, values);
      if (status < 300) succeeded.add(request);
      expect(text).not.toContain('SECRET');
      expect(status, text).toBeLessThan(500);
      expect(calls.filter((call) => !isAllowed(call))).toEqual([]);
      expect(calls.filter(({ method, key }) => method === 'put' && /ann\/handbook(\/|$)/.test(key))).toEqual([]);
    });
    await fc.assert(property, { seed: SEED, numRuns: name === 'memory' ? 1200 : 300 });
    // Refusals alone would prove little.
    expect(succeeded.size).toBeGreaterThan(Object.keys(REQUESTS).length / 2);
  });
});

it('lists own files and mounts, at any page size, as one store that held them all would', async () => {
  const keys = fc.uniqueArray(joined(['a', 'b', 'a.b', 'a0', 'c'], ['/']), { maxLength: 12 });
  const storeOf = async (all: string[]) => {
    const store = new MemoryObjectStore();
    for (const key of all) await store.put(key, new Uint8Array(), { kind: 'overwrite' });
    return store;
  };
  const listed = async (store: ObjectStore, options: ListOptions) => {
    const all: string[] = [];
    for await (const entry of listAll(store, options)) all.push(keyOf(entry));
    return all;
  };
  const options = fc.record({
    prefix: fc.constantFrom('', '', 'a', 'a/', 'a/b/', 'b', 'b/', 'b/a', 'b/a/', 'c/'),
    delimited: fc.boolean(),
    limit: fc.integer({ min: 1, max: 5 }),
  });
  const property = fc.asyncProperty(keys, keys, options, async (own, shared, options) => {
    const source = { store: await storeOf(shared) };
    const mounts = ['b', 'a/b'].map((path) => ({ path, open: async () => source }));
    const { store } = stackLayers({ store: await storeOf(own), policy: Policy.OPEN }, { mounts });
    const whole = await storeOf([
      ...own.filter((key) => !/^(a\/)?b(\/|$)/.test(key)),
      ...mounts.flatMap(({ path }) => ['', ...shared].map((key) => `${path}/${key}`)),
    ]);
    expect(await listed(store, options)).toEqual(await listed(whole, options));
  });
  await fc.assert(property, { seed: SEED, numRuns: 500 });
});
