import { afterAll, expect, test } from 'vitest';
import { Client } from '../../clients/typescript/index.js';
import { AfsError } from '../../common/errors.js';
import { listen } from '../../functions/local/listen.js';
import { MemoryObjectStore } from '../../functions/storage/memory-store.js';
import { makeZip, zipFiles } from '../archives/zips.js';
import { fill, namesIn } from '../jobs/job-setup.js';
import { intercepted } from '../support/backends.js';
import { openService } from '../support/service.js';
import { commandForSuite } from './command.js';

const { afs } = await commandForSuite();
const root = new MemoryObjectStore();
const store = intercepted(root, async ({ method, key }, proceed) => {
  if (method === 'put' && key === 'files/t/copy/00100') throw new AfsError('unavailable', 'Storage denied it.');
  if (method === 'delete' && key.endsWith('/busy')) await root.put(key, Buffer.from('theirs'), { kind: 'overwrite' });
  return proceed();
});
const { app, admin } = await openService({ store });
const server = await listen(app, '127.0.0.1', 0);
afterAll(() => server.close());
const env = { AFS_URL: server.url, AFS_KEY: (await admin.tenant('t')).key ?? '' };

test('a copy stops at a file that storage refuses for good, and gives the cause and the way back', async () => {
  await fill(root, namesIn('a', 200));
  const { code, output, errors } = await afs('cp a copy', { env });
  expect([code, output]).toEqual([7, '']);
  expect(errors).toMatch(/afs undo cp-.*of 200 files.*Storage denied it/s);
});

test('a move or a delete that leaves a file alone says so, in JSON too', async () => {
  await fill(root, ['m/busy', 'm/quiet', 'r/busy', 'r/quiet']);
  expect(await afs('mv m n', { env })).toMatchObject({
    code: 5,
    output: expect.stringContaining('(1 file), and left 1 file alone'),
    errors: expect.stringContaining('m/busy'),
  });
  const { code, output } = await afs('rm -r r --json', { env });
  expect([code, JSON.parse(output)]).toMatchObject([5, { deleted: ['r/quiet'], skipped: ['r/busy'] }]);
});

test('unzip unpacks beside the ZIP, and its refusals name its own flags', async () => {
  const { files } = new Client({ url: env.AFS_URL, key: env.AFS_KEY });
  await files.write('z/pack.zip', zipFiles({ a: 'A', '.DS_Store': '' }));
  await files.write('z/old.zip', makeZip([{ name: Buffer.from('bacfcdac', 'hex') }]));
  expect(await afs('unzip z/pack.zip', { env })).toMatchObject({
    code: 0,
    output: expect.stringMatching(/^Unpacked 1 file into z\/pack\. To take it back: afs undo unzip-/),
    errors: expect.stringContaining('Left out 1 file'),
  });
  expect((await afs('unzip z/pack.zip', { env })).errors).toContain('add --force');
  expect((await afs('unzip z/old.zip', { env })).errors).toContain('with --encoding');
  expect((await afs('unzip z/old.zip z --encoding gbk', { env })).code).toBe(0);
  expect([await files.text('z/pack/a'), await files.text('z/合同')]).toEqual(['A', '']);
});

test('an undo does not count a file that it could not take back', async () => {
  const client = new Client({ url: env.AFS_URL, key: env.AFS_KEY });
  for (const name of ['u/purged', 'u/back']) await client.files.write(name, 'old');
  await afs('rm -r u --change-set partly', { env });
  await client.history.purge('u/purged');
  expect((await afs('undo partly --force', { env })).errors).toContain('Took back 1 file, and left 1');
});
