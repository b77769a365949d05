import { readFileSync } from 'node:fs';
import { beforeEach, expect, it } from 'vitest';
import { MemoryObjectStore } from '../../functions/storage/memory-store.js';
import type { Api } from '../support/api.js';
import { openService } from '../support/service.js';

let admin: Api;
let api: Api;
beforeEach(async () => {
  ({ admin } = await openService());
  api = await admin.tenant('t');
});
const key = { 'idempotency-key': 'abc' };
const append = (caller: Api, content: string, headers: Record<string, string> = key) =>
  caller.tool('file_access_append', { fileName: 'f', content }, headers);

it('gives a retry the first answer, and writes nothing more', async () => {
  const first = await append(api, 'a');
  await append(api, 'b', {});
  expect([(await append(api, 'a')).text, (await api.read('f')).text]).toEqual([first.text, 'ab']);
});

it('does not let a late retry of a delete take a new file', async () => {
  await api.write('f', 'old');
  await api.remove('f', key);
  await api.write('f', 'new');
  expect([(await api.remove('f', key)).status, (await api.read('f')).text]).toEqual([200, 'new']);
});

it('refuses the same key with another body, path or change set', async () => {
  await append(api, 'a');
  for (const answer of [
    await append(api, 'b'),
    await api.write('g', 'a', key),
    await append(api, 'a', { ...key, 'x-change-set': 's' }),
  ]) {
    expect(answer).toMatchObject({ status: 409, text: expect.stringContaining('Idempotency-Key') });
  }
  expect([await api.paths(), (await api.read('f')).text]).toEqual([['f'], 'a']);
});

it("keeps one caller's keys apart from another's", async () => {
  await append(api, 'a');
  await append(await admin.issue('t'), 'a');
  expect((await api.read('f')).text).toBe('aa');
});

it('refuses a key that is too long', async () => {
  expect([(await append(api, 'a', { 'idempotency-key': 'k'.repeat(256) })).code, await api.paths()]).toEqual([
    'invalid_request',
    [],
  ]);
});

const tokenOf = async (maker: Api, request: object = {}) =>
  maker.as((await maker.post('/v1/tokens', request)).json.token);

it.each([{}, { subject: 'ann' }, { root: 'users/ann' }, { deny: ['private/**'] }])(
  'joins a retry that carries a fresh token made with %j',
  async (request) => {
    const first = await append(await tokenOf(api, request), 'a');
    const second = await tokenOf(api, request);
    expect([(await append(second, 'a')).text, (await append(second, 'a')).text]).toEqual([first.text, first.text]);
    expect((await second.read('f')).text).toBe('a');
  },
);

it('joins tries with fresh tokens that run at once', async () => {
  const tokens = await Promise.all([1, 2, 3, 4].map(() => tokenOf(api)));
  const answers = await Promise.all(tokens.map((token) => append(token, 'a')));
  expect([answers.map(({ json }) => json.ok), (await api.read('f')).text]).toEqual([[true, true, true, true], 'a']);
});

it('shares no answer between tokens of other users, roots, rules or keys', async () => {
  const requests = [{}, { subject: 'ann' }, { subject: 'bob' }, { deny: ['x'] }, { root: 'ann' }, { root: 'bob' }];
  const callers = await Promise.all(requests.map((request) => tokenOf(api, request)));
  for (const caller of [...callers, api, await tokenOf(await admin.issue('t'))]) await append(caller, 'a');
  const texts = await Promise.all(['f', 'ann/f', 'bob/f'].map(async (path) => (await api.read(path)).text));
  expect(texts).toEqual(['aaaaaa', 'a', 'a']);
});

it('lets two tokens use one key for different requests, but not one token', async () => {
  const [one, other] = [await tokenOf(api), await tokenOf(api)];
  const answers = [await append(one, 'a'), await append(other, 'b'), await append(one, 'c')];
  await append(await tokenOf(api), 'b');
  expect([answers.map(({ status }) => status), (await api.read('f')).text]).toEqual([[200, 200, 409], 'ab']);
});

it("finds another token's receipt by a stored note of format 1", async () => {
  const sample = JSON.parse(readFileSync('test/fixtures/records/first-sender-format-1.json', 'utf8'));
  const store = new MemoryObjectStore();
  for (const [place, record] of Object.entries(sample.records))
    await store.put(place, Buffer.from(JSON.stringify(record)), { kind: 'create' });
  const maker = (await openService({ store })).admin.as(sample.key);
  expect([(await append(await tokenOf(maker), 'a')).json.ok, await maker.paths()]).toEqual([true, []]);
});
