import { expect, it } from 'vitest';
import { GuardedFiles } from '../../clients/typescript/adapters/guarded-files.js';
import { Client } from '../../clients/typescript/index.js';
import { collect } from '../../common/collect.js';
import { markTime } from '../support/mark-time.js';
import { openService } from '../support/service.js';

/** A client whose file "plan.md" said "one" at `at`, and says "two" now. `alter` may change each answer. */
async function openEdited(alter = (_: Response) => {}) {
  const { app, admin } = await openService();
  const fetch = async (url, init) => {
    const response = await app.http.request(String(url), init);
    alter(response);
    return response;
  };
  const client = new Client({ url: 'http://127.0.0.1', key: (await admin.tenant('t')).key, fetch, retries: 0 });
  await client.files.write('plan.md', 'one\n', { changeSet: 'first' });
  const at = await markTime();
  await client.files.write('plan.md', 'two\n', { changeSet: 'second' });
  return { client, at };
}

it('takes a time as a Date, or as text with any offset', async () => {
  const { client, at: date } = await openEdited();
  const inDelhi = new Date(date.getTime() + 330 * 60_000).toISOString().replace('Z', '+05:30');
  await client.files.write('new.md', '');
  for (const at of [date, inDelhi]) {
    expect(await client.files.text('plan.md', { at })).toBe('one\n');
    expect([(await client.files.stat('plan.md', { at }))?.size, await client.files.stat('new.md', { at })]).toEqual([
      4,
      null,
    ]);
    expect(await collect(client.files.list({ at }))).toMatchObject([{ path: 'plan.md' }]);
    expect(await collect(client.history.changeSets({ since: at }))).toMatchObject([{ id: 'second' }]);
    expect(await collect(client.history.diff(at, { until: at }))).toEqual([]);
  }
});

it('names a time that is none, and does not read the present in its place', async () => {
  const { files, history } = (await openEdited()).client;
  await expect(files.read('plan.md', { at: new Date('soon') })).rejects.toThrow('The option at is an invalid Date.');
  await expect(collect(history.diff(new Date('soon')))).rejects.toThrow('The option since is an invalid Date.');
  for (const at of ['', 'yesterday', '2020-01-01T09:00:00'])
    for (const call of [files.read, files.text, files.stat, files.downloadUrl])
      await expect(call.call(files, 'plan.md', { at })).rejects.toThrow(/at\b.* time such as/);
});

it("gives no URL for the present file when a proxy drops the old version's id", async () => {
  const { client, at } = await openEdited((response) => response.headers.delete('x-version-id'));
  await expect(client.files.downloadUrl('plan.md', { at })).rejects.toThrow('X-Version-Id');
});

it("gives each file's diff, though they are more than one answer has room for", async () => {
  const { client, at } = await openEdited();
  for (let index = 0; index < 501; index++) await client.files.write(`many/${index}`, 'line\n');
  const files = await collect(client.history.diff(at, { directory: 'many' }));
  expect(new Set(files.map(({ path }) => path)).size).toBe(501);
  expect(files.map(({ diff }) => diff)).toEqual(Array(501).fill(expect.stringContaining('+line')));
});

it('changes nothing in a dry run, and keeps the file in a purge of its old versions', async () => {
  const { client, at } = await openEdited();
  const { files } = await client.history.restoreTree(at, { dryRun: true });
  expect(files).toEqual([{ path: 'plan.md', action: 'restore' }]);
  await client.history.purge('plan.md', { keepCurrent: true });
  expect(await collect(client.history.versions('plan.md'))).toHaveLength(1);
  expect(await client.files.text('plan.md')).toBe('two\n');
});

it("does not let a read of the past stand for an adapter's read of the present", async () => {
  const { client, at } = await openEdited();
  const guarded = new GuardedFiles(client);
  await guarded.readText('plan.md');
  await client.files.read('plan.md', { at });
  await guarded.write('plan.md', Buffer.from('three\n'));
  await client.files.write('plan.md', 'theirs\n');
  await client.files.read('plan.md', { at: await markTime() });
  await expect(guarded.write('plan.md', Buffer.from('four\n'))).rejects.toMatchObject({ code: 'precondition_failed' });
});
