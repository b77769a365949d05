import { describe, expect, it } from 'vitest';
import { withPrefix } from '../../functions/storage/prefixed-store.js';
import { zipFiles } from '../archives/zips.js';
import { deleteMany, file, writeMany } from '../batch/batch-calls.js';
import type { Answer, Api } from '../support/api.js';
import { backends, filesIn } from '../support/backends.js';
import { crashPoints, dyingAt } from '../support/dying-store.js';
import { treeOf } from '../support/operations.js';
import { openService } from '../support/service.js';

const keyed = { 'idempotency-key': 'one' };
const inSet = { ...keyed, 'x-change-set': 'set' };

interface Case {
  name: string;
  setUp?(api: Api): Promise<unknown>;
  send(api: Api): Promise<Answer>;
  /** The file that a rival writes between the crash and the retry. */
  rival: string;
  /** What must hold of the other files afterwards. */
  rest: Record<string, string | undefined>;
}

const cases: Case[] = [
  {
    name: 'a move',
    send: (api) => api.post('/v1/move', { from: 'd', to: 'e' }, inSet),
    rival: 'd/a',
    rest: { 'd/b': undefined, 'e/b': 'b' },
  },
  {
    name: 'a copy',
    send: (api) => api.post('/v1/copy', { from: 'd', to: 'e', overwrite: true }, inSet),
    rival: 'e/a',
    rest: { 'd/a': 'a', 'd/b': 'b', 'e/b': 'b' },
  },
  {
    name: 'the unpacking of a ZIP',
    setUp: (api) => api.write('d.zip', zipFiles({ a: 'a', b: 'b' })),
    send: (api) => api.tool('file_access_unzip', { fileName: 'd.zip', directory: 'e', overwrite: true }, inSet),
    rival: 'e/a',
    rest: { 'e/b': 'b' },
  },
  {
    name: 'a delete',
    send: (api) => api.call('DELETE', '/v1/directories/d?recursive=true', undefined, inSet),
    rival: 'd/a',
    rest: { 'd/b': undefined },
  },
  {
    name: 'a batch of writes',
    send: (api) => writeMany(api, [file('d/a', 'new'), file('d/b', 'new'), file('e/b', 'made')], inSet),
    rival: 'd/a',
    rest: { 'd/b': 'new', 'e/b': 'made' },
  },
  {
    name: 'a batch of deletes',
    send: (api) => deleteMany(api, [{ path: 'd/a' }, { path: 'd/b' }], inSet),
    rival: 'd/a',
    rest: { 'd/b': undefined },
  },
  {
    name: 'a purge',
    send: (api) => api.call('DELETE', '/v1/versions/d/a', undefined, keyed),
    rival: 'd/a',
    rest: { 'd/b': 'b' },
  },
  {
    name: 'an undo',
    setUp: (api) => api.post('/v1/move', { from: 'd', to: 'e' }, { 'x-change-set': 'set' }),
    send: (api) => api.post('/v1/changes/set/undo'),
    rival: 'd/a',
    rest: {},
  },
];

describe.each(backends)('a process that dies at a storage call, on $name', ({ name: backend, open }) => {
  it.each(cases)(
    "$name, retried after a rival's write, keeps that write and does the rest once",
    { timeout: 180_000 },
    async ({ name, setUp, send, rival, rest }) => {
      const root = await open();
      for (const call of crashPoints(backend, 100)) {
        const store = withPrefix(root, `run${call}/`);
        const api = await (await openService({ store })).admin.tenant('t');
        for (const name of ['a', 'b']) await api.write(`d/${name}`, name);
        await setUp?.(api);
        const files = filesIn(store);
        const before = await treeOf(files);
        const dying = dyingAt(store, call);
        await send((await openService({ store: dying.store })).admin.as(api.key));

        const hasBegun = JSON.stringify([...(await treeOf(files))]) !== JSON.stringify([...before]);
        await api.write(rival, 'theirs');
        const again = await send(api);
        const after = await treeOf(files);
        const where = `call ${call}: ${again.text} ${JSON.stringify([...after])}`;
        // A request that had changed nothing may begin anew, and then takes the rival's file as it finds it.
        if (hasBegun) expect(after.get(rival), where).toBe('theirs');
        expect(Object.fromEntries(Object.keys(rest).map((path) => [path, after.get(path)])), where).toEqual(rest);
        if (name === 'an undo') {
          expect([200, 409], where).toContain(again.status);
          expect([after.get('d/a'), after.get('d/b') ?? after.get('e/b')], where).toEqual(['theirs', 'b']);
        } else expect(again.status, where).toBe(200);
        if (name === 'a move') expect([...after.values()], where).toContain('theirs');
        if (after.has('e/b'))
          expect((await api.get('/v1/versions/e/b?moves=true')).json.versions, where).toHaveLength(1);
        if (!dying.died()) return expect(call).toBeGreaterThan(5);
      }
      expect.unreachable('The request never ran to its end.');
    },
  );
});
