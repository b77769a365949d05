import { describe, expect, it } from 'vitest';
import { withPrefix } from '../../functions/storage/prefixed-store.js';
import type { Api } from '../support/api.js';
import { backends, filesIn } from '../support/backends.js';
import { crashPoints, dyingAt } from '../support/dying-store.js';
import { treeOf } from '../support/operations.js';
import { openService } from '../support/service.js';

const retry = { 'idempotency-key': 'one', 'x-change-set': 'set' };
const requests: [string, (api: Api) => ReturnType<Api['get']>, Record<string, string>, object[]][] = [
  [
    'append',
    (api) => api.tool('file_access_append', { fileName: 'f', content: 'b' }, retry),
    { f: 'ab' },
    [{ path: 'f', kind: 'changed' }],
  ],
  [
    'replace',
    (api) => api.tool('file_access_replace', { fileName: 'f', oldString: 'a', newString: 'aa' }, retry),
    { f: 'aa' },
    [{ path: 'f', kind: 'changed' }],
  ],
  [
    'create',
    (api) => api.write('g', 'new', { ...retry, 'if-none-match': '*' }),
    { f: 'a', g: 'new' },
    [{ path: 'g', kind: 'created' }],
  ],
  ['delete', (api) => api.remove('f', retry), {}, [{ path: 'f', kind: 'deleted' }]],
  [
    'move',
    (api) => api.tool('file_access_move', { fileName: 'f', newName: 'g' }, retry),
    { g: 'a' },
    [{ path: 'g', kind: 'moved', from: 'f' }],
  ],
];

describe.each(backends)('a process that dies at a storage call, on $name', ({ name: backend, open }) => {
  it.each(requests)(
    '%s, retried with its Idempotency-Key, happens once and is in its change set',
    async (name, send, expected, changes) => {
      const root = await open();
      for (const call of crashPoints(backend, 60)) {
        const store = withPrefix(root, `run${call}/`);
        const api = await (await openService({ store })).admin.tenant('t');
        await api.write('f', 'a');
        const dying = dyingAt(store, call);
        await send((await openService({ store: dying.store })).admin.as(api.key));

        const files = filesIn(store);
        const between = await treeOf(files);
        if (name === 'move') expect([...between.values()]).toContain('a');
        const changed = between.size !== 1 || between.get('f') !== 'a';
        expect((await api.get('/v1/changes/set')).status, `call ${call}`).toBe(changed ? 200 : 404);

        const again = await send(api);
        expect([again.status, again.json.ok ?? true], `call ${call}: ${again.text}`).toEqual([200, true]);
        expect(Object.fromEntries(await treeOf(files)), `call ${call}`).toEqual(expected);
        expect((await api.get('/v1/changes/set')).json.files, `call ${call}`).toMatchObject(changes);
        await api.post('/v1/changes/set/undo');
        expect(Object.fromEntries(await treeOf(files)), `call ${call}`).toEqual({ f: 'a' });
        if (!dying.died()) return expect(call).toBeGreaterThan(5);
      }
      expect.unreachable('The request never ran to its end.');
    },
  );
});
