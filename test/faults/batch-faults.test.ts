import { describe, expect, it } from 'vitest';
import { AfsError } from '../../common/errors.js';
import { withPrefix } from '../../functions/storage/prefixed-store.js';
import { codesOf, deleteMany, file, numbered, openTenant, readMany, writeMany } from '../batch/batch-calls.js';
import { backends, intercepted } from '../support/backends.js';
import { crashPoints, dyingAt } from '../support/dying-store.js';
import { openService } from '../support/service.js';

const inSet = { 'idempotency-key': 'one', 'x-change-set': 'set' };

describe.each(backends)('a batch on $name', ({ name: backend, open }) => {
  it('gives its true answer to the retry after a crash, and can be undone', { timeout: 180_000 }, async () => {
    const root = await open();
    for (const call of crashPoints(backend, 100)) {
      const store = withPrefix(root, `run${call}/`);
      const { api, tree } = await openTenant(store);
      const { etag } = (await api.write('old', 'old')).json;
      await api.write('taken', 'taken');
      const files = [
        file('old', 'new', { ifMatch: etag }),
        ...['made', 'taken'].map((path) => file(path, 'new', { overwrite: false })),
      ];
      const dying = dyingAt(store, call);
      await writeMany((await openService({ store: dying.store })).admin.as(api.key), files, inSet);

      const again = await writeMany(api, files, inSet);
      const stored = (await readMany(api, ['old', 'made'])).json.files;
      expect(again.json.files, `call ${call}`).toMatchObject([
        ...stored.map(({ path, etag }) => ({ path, etag })),
        { error: { code: 'already_exists' } },
      ]);
      expect((await api.get('/v1/versions/old')).json.versions, `call ${call}`).toHaveLength(2);
      await api.post('/v1/changes/set/undo');
      expect(await tree(), `call ${call}`).toEqual({ old: 'old', taken: 'taken' });
      if (!dying.died()) return expect(call).toBeGreaterThan(5);
    }
    expect.unreachable('The request never ran to its end.');
  });

  it("changes each file once when storage's answer to each change is lost", async () => {
    const isLost = new Set<string>();
    const store = intercepted(await open(), async ({ method, key }, proceed) => {
      const result = await proceed();
      if (!/^(put|delete)$/.test(method) || !key.startsWith('files/') || isLost.has(method + key)) return result;
      isLost.add(method + key);
      throw new AfsError('outcome_unknown', 'No answer came.');
    });
    const { api, tree } = await openTenant(store);
    const paths = numbered(6);
    const written = await writeMany(
      api,
      paths.map((path) => file(path, path, { overwrite: false })),
      inSet,
    );
    const deleted = await deleteMany(
      api,
      written.json.files.map(({ path, etag }) => ({ path, ifMatch: etag })),
    );
    expect([...codesOf(written), ...codesOf(deleted)]).toEqual(Array(12).fill('ok'));
    expect(await tree()).toEqual({});
    for (const path of paths) expect((await api.get(`/v1/versions/${path}`)).json.versions).toHaveLength(2);
  });
});

it('goes on where its time ran out, spares what was written since, and answers for every file', async () => {
  const { app, api, hooks, files } = await openTenant();
  const hurried = (await openService({ store: app.store, env: { AFS_REQUEST_TIMEOUT_MS: '1000' } })).admin.as(api.key);
  hooks.before = async ({ method, key }) =>
    method === 'put' && key.includes('/plan-') && new Promise((resolve) => setTimeout(resolve, 1100));
  const batch = numbered(300).map((path) => file(path));
  const stopped = await writeMany(hurried, batch, inSet);
  expect(stopped.json.error).toMatchObject({ code: 'outcome_unknown', progress: { done: 250, total: 300 } });

  await api.write('d/00299', 'theirs');
  const answer = await writeMany(api, batch, inSet);
  expect(codesOf(answer)).toEqual([...Array(299).fill('ok'), 'conflict']);
  expect(answer.json.files[0]).toEqual({ path: 'd/00000', etag: (await files.stat('d/00000')).etag, created: true });
  expect(await files.readText('d/00299')).toBe('theirs');
});

it('fails a whole batch when storage does, and calls no file missing', async () => {
  const { api, hooks } = await openTenant();
  const paths = numbered(10);
  hooks.before = async ({ key }) =>
    key.startsWith('files/') && Promise.reject(new AfsError('unavailable', 'It is down.'));
  const answers = [
    await readMany(api, paths),
    await deleteMany(
      api,
      paths.map((path) => ({ path })),
    ),
  ];
  expect(answers.map(({ code }) => code)).toEqual(['unavailable', 'unavailable']);
});
