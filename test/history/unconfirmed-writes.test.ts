import { expect, it } from 'vitest';
import { MemoryObjectStore } from '../../functions/storage/memory-store.js';
import { ADMIN_KEY, Api } from '../support/api.js';
import { intercepted } from '../support/backends.js';
import { dyingAt } from '../support/dying-store.js';
import { openService } from '../support/service.js';

const SET = { 'x-change-set': 'set' };

it('answers a write before its entry says how it ended, and shows and undoes it all the same', async () => {
  const entered = new Set<string>();
  const store = intercepted(new MemoryObjectStore(), ({ method, key }, proceed) => {
    const isEntry = method === 'put' && key.includes('/changes/writes/') && !key.includes('/job-');
    if (isEntry && entered.has(key)) return new Promise(() => {});
    if (isEntry) entered.add(key);
    return proceed();
  });
  const { app } = await openService({ store });
  const late: unknown[] = [];
  const send = async (path: string, init: RequestInit) =>
    app.http.request(path, init, { afterAnswer: (work) => late.push(work) });
  const api = await new Api(send, ADMIN_KEY).tenant('t');
  await api.write('log', 'start\n');
  const append = (content: string) => api.tool('file_access_append', { fileName: 'log', content }, SET);
  await Promise.all([api.write('new', 'text', SET), ...['a\n', 'b\n', 'c\n'].map(append)]);

  expect([late.length, (await api.get('/v1/changes/set')).json.files.length]).toEqual([4, 2]);
  await api.post('/v1/changes/set/undo', {});
  expect([await api.paths(), (await api.read('log')).text]).toEqual([['log'], 'start\n']);
});

it.each([{}, { root: 'users/ann' }])('lists a set once, wherever its first write died, with %j', async (rules) => {
  for (let fatalCall = 1; fatalCall <= 14; fatalCall++) {
    const store = new MemoryObjectStore();
    const { admin } = await openService({ store });
    const top = await admin.tenant('t');
    const api = await admin.issue('t', rules);
    await (await openService({ store: dyingAt(store, fatalCall).store })).admin.as(api.key).write('a', 'one', SET);
    await api.write('b', 'two', SET);
    const listed = await Promise.all([api, top].map((caller) => caller.get('/v1/changes')));
    expect(listed.map(({ json }) => json.changeSets.length)).toEqual([1, 1]);
  }
});
