import { expect, it } from 'vitest';
import { rootFolder } from '../../functions/layers/roots.js';
import { decodePack } from '../../functions/search/corpus/pack.js';
import { embeddingServer } from '../recall/fixture.js';
import { everyKey, found, tokenOf } from '../tenants/users.js';
import { asciiPdf } from '../views/samples.js';
import { keysOf, openRig } from './fixture.js';

const embeddings = await embeddingServer();

type Rig = Awaited<ReturnType<typeof openRig>>;

const upload = async ({ bucket }: Rig, prefix: string, count: number, text = (at) => `Note ${at} of the log.\n`) => {
  for (let at = 0; at < count; at++) {
    await bucket.put(`files/t/${prefix}${at}.md`, Buffer.from(text(at)), { kind: 'overwrite' });
  }
};

/** What a grep and a ranked search from a new process fetch of the files, and what they store. */
async function workLeft(rig: Rig, key: string) {
  const { admin, calls } = await rig.newProcess();
  await found(admin.as(key), 'heron');
  expect((await admin.as(key).post('/v1/retrieve', { query: 'heron' })).json.complete).toBe(true);
  return [...keysOf(calls, 'get', 'files/'), ...keysOf(calls, 'put', 'cache/')];
}

it('leaves the first search no file to fetch, no document to convert, and no word or vector to make', async () => {
  const rig = await openRig({ env: embeddings.env });
  const api = await rig.admin.tenant('t');
  await upload(rig, 'notes/', 60, (at) => `Entry ${at} of the log says that all is well.\n`.repeat(80));
  await api.write('birds.pdf', asciiPdf());
  await rig.catchUp();
  expect([rig.errors, rig.messages]).toEqual([[], []]);
  expect(await everyKey(rig.store, ['cache/t/recall/words/'])).toHaveLength(1);
  embeddings.texts.length = 0;
  expect([await workLeft(rig, api.key), embeddings.texts]).toEqual([[], ['heron']]);
  expect(await found(api, 'heron')).toEqual(['birds.pdf']);
});

it('reads only the record of a tenant with a few changed files, or on a retry', async () => {
  const rig = await openRig();
  await rig.admin.tenant('t');
  await upload(rig, '', 7);
  await rig.catchUp();
  await upload(rig, '', 40);
  await rig.background.worker.handle(rig.messages.map((message) => ({ ...message, isRetry: true })));
  expect(rig.background.calls).toEqual(Array(2).fill({ method: 'get', key: 'control/tenants/t.json' }));
});

it('spends a bounded amount for each change in a large tenant that has no cache', async () => {
  const rig = await openRig({ env: embeddings.env });
  await rig.admin.tenant('t');
  for (const count of [300, 9000]) {
    await upload(rig, 'old/', count);
    rig.messages.length = rig.background.calls.length = embeddings.texts.length = 0;
    await upload(rig, `recent ${count}/`, 8);
    await rig.catchUp();
    const { calls } = rig.background;
    expect(keysOf(calls, 'list', 'files/').length).toBeLessThanOrEqual(2 * 8);
    expect(new Set(keysOf(calls, 'get', 'files/')).size).toBeLessThanOrEqual(11 * 8);
    expect(keysOf(calls, 'get', 'files/t/recent')).toHaveLength(8);
    expect(embeddings.texts.length).toBeLessThanOrEqual(11 * 8 + 2);
  }
});

it('reads and writes only the pack in which files changed', async () => {
  const rig = await openRig();
  const api = await rig.admin.tenant('t');
  for (const name of 'abc') await upload(rig, `${name}/`, 1700);
  await found(api, 'heron');
  expect((await everyKey(rig.store, ['cache/t/search/packs/'])).length).toBeGreaterThan(1);
  rig.messages.length = 0;
  await upload(rig, 'a/', 10, () => 'A heron.');
  await rig.catchUp();
  const { calls } = rig.background;
  const packs = ['get', 'put'].flatMap((method) => keysOf(calls, method, 'cache/t/search/packs/'));
  expect([new Set(packs).size, keysOf(calls, 'get', 'files/').length]).toEqual([1, 10]);
});

it('puts back what a second worker stored meanwhile and this one overwrote', async () => {
  const rig = await openRig();
  const api = await rig.admin.tenant('t');
  await upload(rig, 'a/', 40);
  rig.background.hooks.before = async ({ method, key }) => {
    if (method !== 'put' || !key.includes('/packs/')) return;
    rig.background.hooks.before = async () => {};
    await upload(rig, 'b/', 40);
    await (await rig.newProcess()).worker.handle(rig.messages.splice(0));
  };
  await rig.catchUp();
  expect(await workLeft(rig, api.key)).toEqual([]);
});

it('fills the cache of a root that is in use and of a mounted directory, and of no other directory', async () => {
  const rig = await openRig();
  const api = await rig.admin.tenant('t');
  const reader = await rig.admin.tenant('reader', { mounts: [{ path: 'shared', tenant: 't', directory: 'books' }] });
  const ann = await tokenOf(api, { root: 'users/ann' });
  await ann.write('first.md', 'x', { 'idempotency-key': 'one' });
  await upload(rig, 'books/', 33);
  await workLeft(rig, reader.key);
  rig.messages.length = 0;
  for (const prefix of ['users/ann/deep/', 'books/more/']) await upload(rig, prefix, 40);
  await rig.catchUp();
  const indexes = (await everyKey(rig.store, ['cache/t/'])).filter((key) => key.endsWith('index.json'));
  expect(indexes).toEqual(['users/ann', 'books'].map((it) => `cache/t/${rootFolder(it)}search/index.json`).sort());
  expect([await workLeft(rig, ann.key), await workLeft(rig, reader.key)]).toEqual([[], []]);
});

it('embeds nothing for a tenant with a token budget, and indexes nothing for one that is suspended', async () => {
  const rig = await openRig({ env: embeddings.env });
  await rig.admin.tenant('t', { dailyTokenBudget: 1e6 });
  await upload(rig, '', 40);
  await rig.admin.call('PATCH', '/v1/tenants/t', { status: 'suspended' });
  await rig.background.worker.handle(rig.messages);
  expect(await everyKey(rig.store, ['cache/'])).toEqual([]);
  await rig.admin.call('PATCH', '/v1/tenants/t', { status: 'active' });
  await rig.catchUp();
  expect([(await everyKey(rig.store, ['cache/t/search/packs/'])).length, embeddings.texts]).toEqual([1, []]);
});

it.each(['/views/', '/packs/', '/vectors/', '/usage/'])(
  'leaves nothing of a tenant that is erased just before it writes to %s',
  async (place) => {
    const rig = await openRig({ env: embeddings.env });
    await (await rig.admin.tenant('t')).write('birds.pdf', asciiPdf());
    await upload(rig, '', 40);
    let erased: Promise<{ status: number }> | undefined;
    rig.background.hooks.before = async ({ method, key }) => {
      if (method !== 'put' || !key.includes(place)) return;
      erased ??= rig.admin.call('DELETE', '/v1/tenants/t');
      await erased;
    };
    await rig.catchUp();
    expect([(await erased)?.status, await everyKey(rig.store, ['cache/', 'state/', 'files/'])]).toEqual([200, []]);
  },
);

it.each(['/views/', '/packs/', '/vectors/'])(
  'leaves nothing of a file that is purged just before it writes to %s',
  async (place) => {
    const rig = await openRig({ env: embeddings.env });
    const api = await rig.admin.tenant('t');
    await api.write('purged.pdf', asciiPdf());
    await upload(rig, '', 40);
    let purged: Promise<{ status: number }> | undefined;
    rig.background.hooks.before = async ({ method, key }) => {
      if (method !== 'put' || !key.includes(place)) return;
      purged ??= api.call('DELETE', '/v1/versions/purged.pdf');
      await purged;
    };
    await rig.catchUp();
    expect([(await purged)?.status, await everyKey(rig.store, ['cache/t/views/'])]).toEqual([200, []]);
    for (const key of await everyKey(rig.store, ['cache/'])) {
      const body = Buffer.from((await rig.store.get(key)).body);
      // A pack and a vector shard both name their files.
      expect(key.includes('/packs/') ? JSON.stringify(decodePack(body).files) : String(body)).not.toContain('purged');
    }
  },
);
