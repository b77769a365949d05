import { expect, it } from 'vitest';
import { MemoryObjectStore } from '../../functions/storage/memory-store.js';
import type { StoreCall } from '../support/backends.js';
import { codesOf, file, numbered, openTenant, writeMany } from './batch-calls.js';

const inSet = (key: string) => ({ 'idempotency-key': key, 'x-change-set': 'set' });

const looksAtFiles = ({ method, key }: StoreCall) => method !== 'put' && key.startsWith('files/');

/** A tenant whose directory `d` holds 20,000 files. */
async function openCrowded() {
  const root = new MemoryObjectStore();
  for (const path of numbered(20_000)) await root.put(`files/t/${path}`, new Uint8Array(), { kind: 'create' });
  return openTenant(root);
}

it.each([
  ['one directory', (digits: string) => `new/${digits}`],
  ['a directory each', (digits: string) => `new/${digits}/inner/file`],
  ['the end of a crowded directory', (digits: string) => `d/z${digits}`],
])('writes 1,000 new files in %s with little more than a put for each', async (_, pathOf) => {
  const { api, calls } = await openCrowded();
  calls.length = 0;
  const answer = await writeMany(
    api,
    numbered(1000, pathOf).map((path) => file(path)),
    inSet('k'),
  );
  expect(new Set(codesOf(answer))).toEqual(new Set(['ok']));
  expect(calls.filter(looksAtFiles).length).toBeLessThanOrEqual(3);
  expect(calls.length).toBeLessThan(1070);
});

it.each([
  [3, 10, 0],
  [20, 50, 3000],
  [1000, 70, 30_000],
])('looks up %i files all over a crowded directory in %i requests and %i listed keys', async (count, looks, keys) => {
  const { api, calls, hooks } = await openCrowded();
  const paths = numbered(20_000).filter((_, at) => at % Math.ceil(20_000 / count) === 0);
  calls.length = 0;
  await writeMany(
    api,
    paths.map((path) => file(`${path}.new`)),
  );
  expect(calls.filter(looksAtFiles).length).toBeLessThanOrEqual(looks);
  expect(hooks.listed).toBeLessThanOrEqual(keys);
  expect(calls.filter(({ method }) => method === 'put')).toHaveLength(count);
});

it('lets a batch run to its end while another of the same directory and change set is held up', async () => {
  const { api, hooks } = await openTenant();
  const batch = (name: string) =>
    writeMany(
      api,
      numbered(300, (digits) => `d/${digits}${name}`).map((path) => file(path)),
      inSet(name),
    );
  let second: string[] = [];
  hooks.before = async ({ method, key }) => {
    if (method === 'put' && key === 'files/t/d/00000a') second = codesOf(await batch('b'));
  };
  expect([...codesOf(await batch('a')), ...second]).toEqual(Array(600).fill('ok'));
});

it('stores no content in its records', async () => {
  const root = new MemoryObjectStore();
  const sent = file('a', 'the content of the file');
  await writeMany((await openTenant(root)).api, [sent], inSet('k'));
  const { objects } = await root.list({ prefix: 'state/' });
  const records = await Promise.all(objects.map(async ({ key }) => Buffer.from((await root.get(key)).body).toString()));
  expect(records.join()).toContain('"steps"');
  expect(records.join()).not.toMatch(new RegExp(`the content|${sent.content}`));
});
