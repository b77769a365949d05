import { rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { readConfig } from '../../functions/config.js';
import { DAY_MS } from '../../functions/core/clock.js';
import { FileSystemAgentFileStore } from '../../functions/index.js';
import { sweep } from '../../functions/local/sweep.js';
import { DiskObjectStore } from '../../functions/storage/disk/disk-store.js';
import { MemoryObjectStore } from '../../functions/storage/memory-store.js';
import { lifecycleRules } from '../../infra/lifecycle-rules.js';
import type { Api } from '../support/api.js';
import { backends, scratchFolder } from '../support/backends.js';
import { openService } from '../support/service.js';
import { markMoment } from './history-setup.js';

const oldVersions = async (api: Api) => (await api.get('/v1/usage')).json.oldVersions;

it.each(backends)("on $name, usage reports the tenant's own old versions", async ({ open }) => {
  const { admin } = await openService({ store: await open() });
  const [api, other] = [await admin.tenant('t'), await admin.tenant('t2')];
  for (const text of ['1', '22', '333']) await Promise.all([api.write('f', text), other.write('f', text)]);
  await api.write('deleted', '4444');
  await api.remove('deleted');
  expect((await api.get('/v1/usage')).json).toMatchObject({
    bytes: 3,
    oldVersions: { count: 3, bytes: 7, complete: true },
  });
});

it.each(['memory', 'disk'])('on %s, a cap removes what is past it and a day old', async (kind) => {
  let now = Date.now();
  const clock = () => now;
  const store = kind === 'disk' ? new DiskObjectStore(scratchFolder(), { clock }) : new MemoryObjectStore({ clock });
  const { app, admin } = await openService({ store, clock });
  const api = await admin.tenant('t');
  for (let size = 1; size <= 6; size++) await api.write('f', 'x'.repeat(size));
  const capped = readConfig({ AFS_MAX_OLD_VERSIONS: '2' });
  await sweep(app, capped);
  now += 2 * DAY_MS;
  await sweep(app, readConfig({}));
  expect(await oldVersions(api)).toMatchObject({ count: 5 });
  await sweep(app, capped);
  expect([await oldVersions(api), (await api.read('f')).text]).toMatchObject([{ count: 2, bytes: 9 }, 'xxxxxx']);
});

it('keeps, from the sweep on, what a file that another program put in the folder held before its next save', async () => {
  const store = new DiskObjectStore(scratchFolder());
  const { app, admin } = await openService({ store });
  const api = await admin.tenant('t');
  await api.write('ours', 'x');
  const path = join(store.root, 'files/t/theirs');
  await writeFile(path, 'old');
  await sweep(app, readConfig({}));
  const at = await markMoment('disk');
  await writeFile(`${path}~`, 'new');
  await rename(`${path}~`, path);
  await api.post('/v1/restore', { at });
  expect((await api.read('theirs')).text).toBe('old');
});

it('gives the cap a lifecycle rule of its own, and refuses one that S3 would', () => {
  const rules = lifecycleRules({ maxOldVersions: 10 }).filter(({ prefix }) => prefix === 'files/');
  expect(rules.map((rule) => [rule.noncurrentVersionExpiration?.toDays(), rule.noncurrentVersionsToRetain])).toEqual([
    [30, undefined],
    [1, 10],
  ]);
  for (const cap of ['0', '101']) expect(() => readConfig({ AFS_MAX_OLD_VERSIONS: cap })).toThrow('from 1 to 100');
});

it("prunes the library's folder store when asked", async () => {
  const store = new FileSystemAgentFileStore(scratchFolder());
  for (const text of ['1', '22', '333', '4444']) await store.writeFile('f', text);
  const bytesAfter = async (options?: object) => {
    await store.prune(options);
    return (await new DiskObjectStore(store.root).oldVersions('')).bytes;
  };
  await expect(store.prune({ retentionDays: Number.NaN })).rejects.toThrow('retentionDays must be');
  expect([await bytesAfter(), await bytesAfter({ maxOldVersions: 1 }), await bytesAfter({ retentionDays: 0 })]).toEqual(
    [6, 3, 0],
  );
  expect(await store.readFile('f')).toBe('4444');
});
