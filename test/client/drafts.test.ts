import { afterAll, describe, expect, it } from 'vitest';
import { Client } from '../../clients/typescript/index.js';
import { collect } from '../../common/collect.js';
import { listen } from '../../functions/local/listen.js';
import { conformsAsAgentFileStore } from '../conformance/store-suite.js';
import { scratchFolder } from '../support/backends.js';
import { openService } from '../support/service.js';

const { app, admin } = await openService({ env: { AFS_STORAGE: scratchFolder() } });
const server = await listen(app, '127.0.0.1', 0);
afterAll(() => server.close());
let tenants = 0;

/** A new tenant's client, and the same in the draft `d`. */
async function openClients() {
  const real = new Client({ url: server.url, key: (await admin.tenant(`t${tenants++}`)).key });
  return { real, draft: real.with({ draft: 'd' }) };
}

describe('the store of a client in a draft', () =>
  conformsAsAgentFileStore(async () => (await openClients()).draft.store));

it("keeps the store's writes and deletes in the draft, through copies of the client too", async () => {
  const { real, draft } = await openClients();
  await real.store.writeFile('old.md', 'old');
  await draft.with({ changeSet: 'run' }).store.writeFile('new.md', 'new');
  await draft.store.deleteFile('old.md');
  const outside = draft.with({ draft: undefined });
  const lists = await Promise.all([draft, real, outside].map(({ store }) => store.listFiles()));
  expect(lists).toEqual([['new.md'], ['old.md'], ['old.md']]);
});

it('keeps a large file in the draft, and does not name the draft to its URL', async () => {
  const { real, draft } = await openClients();
  const sent = new Set<string>();
  const { files } = draft.with({
    fetch: (url, init) => {
      const headers = new Headers(init?.headers);
      sent.add(`${headers.has('authorization') ? 'service' : 'URL'} ${headers.get('x-draft')}`);
      return fetch(url, init);
    },
  });
  await files.write('large', new Uint8Array(5_000_000));
  expect((await files.read('large')).bytes).toHaveLength(5_000_000);
  expect([[...sent], await real.files.stat('large')]).toEqual([['service d', 'URL null'], null]);
});

it('lists every draft from within one, over several pages', async () => {
  const { real, draft } = await openClients();
  const ids = Array.from({ length: 101 }, (_, at) => `d${at}`);
  await Promise.all(ids.map((id) => real.with({ draft: id }).files.write('a', id)));
  expect((await collect(draft.drafts.list())).map(({ id }) => id).sort()).toEqual(ids.sort());
});

it('makes keys and tokens that are held to a draft, and cannot merge it', async () => {
  const { real } = await openClients();
  const { key } = await real.with({ key: admin.key }).tenants.createKey((await real.me()).tenant, { draft: 'd' });
  for (const [name, credential] of Object.entries({ key, token: (await real.createToken({ draft: 'd' })).token })) {
    const held = real.with({ key: credential });
    await held.files.write(name, 'x');
    await expect(held.drafts.merge('d')).rejects.toMatchObject({ code: 'forbidden' });
  }
  expect(await real.store.listFiles()).toEqual([]);
  expect((await real.drafts.get('d')).files).toMatchObject([{ path: 'key' }, { path: 'token' }]);
});

it.each(['', ' ', null])('never takes the id %j for no draft', (draft) => {
  expect(() => new Client({ draft })).toThrow('The draft has no id.');
  expect(() => new Client({ draft: 'd' }).with({ draft })).toThrow('The draft has no id.');
});

it('never takes an empty path for the whole draft', async () => {
  const { drafts } = new Client({ fetch: async () => Response.json({}) });
  const calls = [[], [''], ['a', '']].map((paths) => drafts.merge('d', { paths }));
  const outcomes = await Promise.allSettled([...calls, drafts.discard('d', { path: '' })]);
  expect(outcomes).toMatchObject(Array(4).fill({ reason: { code: 'invalid_path' } }));
});
