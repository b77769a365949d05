import { expect, it } from 'vitest';
import { readConfig } from '../../functions/config.js';
import { DAY_MS } from '../../functions/core/clock.js';
import { withReports } from '../../functions/local/reporting-store.js';
import { sweep } from '../../functions/local/sweep.js';
import { DiskObjectStore } from '../../functions/storage/disk/disk-store.js';
import { MemoryObjectStore } from '../../functions/storage/memory-store.js';
import { quickFolder } from '../support/backends.js';
import { openService } from '../support/service.js';
import { findStored, listStoredKeys } from './stored.js';
import { actionsOf, inDraft, openDraft, readTree } from './support.js';

it.each(['memory', 'disk'])(
  "on %s, the sweep takes a draft's old versions and records, and never its changes",
  async (kind) => {
    let now = Date.now();
    const clock = () => now;
    const store = kind === 'disk' ? new DiskObjectStore(quickFolder(), { clock }) : new MemoryObjectStore({ clock });
    const { app, admin } = await openService({ store, clock });
    const real = await admin.tenant('t');
    const draft = inDraft(real, 'd');
    await real.write('a', '1\n2\n3\n');
    for (const text of ['old 1', 'old 2', 'old 3', '1\n2\nthree\n']) await draft.write('a', text);
    await real.write('a', 'one\n2\n3\n');
    for (const writer of [draft, inDraft(await admin.issue('t', { root: 'ann' }), 'd')])
      await writer.write('b', 'b', { 'x-change-set': 'set', 'idempotency-key': 'once' });
    const listRecords = async () => (await listStoredKeys(store, 'state/')).filter((key) => key.includes('/drafts/'));

    now += 2 * DAY_MS;
    await sweep(app, readConfig({ AFS_MAX_OLD_VERSIONS: '2' }));
    expect(await findStored(store, 'old ', 'draft/')).toHaveLength(2);
    expect(new Set((await listRecords()).map((key) => key.split('/')[2]))).toEqual(
      new Set(['drafts', 'receipts', 'roots']),
    );
    now += 1000 * DAY_MS;
    await sweep(app, readConfig({}));
    expect([await findStored(store, 'old ', 'draft/'), await listRecords()]).toEqual([[], []]);
    expect(actionsOf(await real.post('/v1/drafts/d/merge', {}))).toEqual({ a: 'merge', b: 'write' });
    expect(await readTree(real)).toEqual({ a: 'one\n2\nthree\n', b: 'b' });
  },
);

it("tells the local worker of a draft's changes only when they are merged", async () => {
  const reported: string[] = [];
  const report = (_: string, body: string) =>
    reported.push(decodeURIComponent(JSON.parse(body).Records[0].s3.object.key));
  const { draft, merge } = await openDraft({ a: 'a' }, withReports(new MemoryObjectStore(), report, Date.now));
  reported.length = 0;
  await draft.remove('a');
  await draft.write('files/t/b', 'b');
  expect(reported).toEqual([]);
  await merge();
  expect(reported.sort()).toEqual(['files/t/a', 'files/t/files/t/b']);
});
