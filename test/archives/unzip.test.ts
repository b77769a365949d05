import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { zipSync } from 'fflate';
import { describe, expect, it } from 'vitest';
import type { PlannedChange } from '../../functions/files/write-options.js';
import { jobPlans } from '../../functions/jobs/job-store.js';
import { PIECE_BYTES } from '../../functions/storage/bodies.js';
import { isExecutable } from '../../functions/storage/executable.js';
import { MemoryObjectStore } from '../../functions/storage/memory-store.js';
import { storedOperation } from '../../functions/storage/records.js';
import { tenantStores } from '../../functions/tenants/layout.js';
import { counted, dyingAtFile, namesIn, untilDone } from '../jobs/job-setup.js';
import { backends, filesIn } from '../support/backends.js';
import { treeOf } from '../support/operations.js';
import { openService } from '../support/service.js';
import { makeZip, zipFiles } from './zips.js';

const zipMany = (content: string) => zipFiles(Object.fromEntries(namesIn('d', 300).map((name) => [name, content])));
const outOfTime = { stop: AbortSignal.abort() };

async function storeZip(zip: Uint8Array, root = new MemoryObjectStore()) {
  const files = filesIn(root);
  await files.write('a.zip', zip);
  return { root, files, operation: storedOperation(root, 'one') };
}

describe.each(backends)('on $name', ({ open }) => {
  it('unpacks files, empty directories and the executable bit, and undoes that', async () => {
    const files = filesIn(await open());
    const zip = makeZip([
      { name: 'bytes', content: Uint8Array.of(0, 255), method: 0 },
      { name: 'deep/run.sh', content: 'new', mode: 0o104755 },
      { name: 'empty/' },
      { name: 'nothing' },
    ]);
    await files.write('a.zip', zip);
    await files.write('out/deep/run.sh', 'old');
    await expect(files.unzip('a.zip', 'out')).rejects.toMatchObject({ code: 'already_exists' });
    expect(await files.unzip('a.zip', 'out', { overwrite: true, changeSet: { id: 'set' } })).toEqual({
      files: 3,
      paths: ['out/bytes', 'out/deep/run.sh', 'out/nothing'],
      replaced: ['out/deep/run.sh'],
    });
    const [bytes, script] = [await files.readBytes('out/bytes'), await files.readBytes('out/deep/run.sh')];
    expect([[...bytes.body], isExecutable(bytes), isExecutable(script)]).toEqual([[0, 255], false, true]);
    expect(await files.directoryExists('out/empty')).toBe(true);
    await files.history().undo('set');
    expect([await files.readText('out/deep/run.sh'), await files.stat('out/bytes')]).toEqual(['old', null]);
  });

  it('streams a file of several pieces, from a ZIP that another library wrote', async () => {
    const files = filesIn(await open());
    const large = Buffer.alloc(PIECE_BYTES + 1_500_000, randomBytes(20_000));
    await files.write('a.zip', zipSync({ large, small: Buffer.from('small') }, { level: 1 }));
    await files.unzip('a.zip', '');
    expect([large.equals((await files.readBytes('large')).body), await files.readText('small')]).toEqual([
      true,
      'small',
    ]);
  });
});

it('reads many small files from the ZIP with one request', async () => {
  const { store, seen } = counted((await storeZip(zipMany('x'))).root);
  await filesIn(store).unzip('a.zip', 'out');
  expect(seen.calls.filter((call) => call === 'get files/t/a.zip')).toHaveLength(1);
});

it('goes on with the version that it began with, and spares what others write meanwhile', async () => {
  const { files, operation } = await storeZip(zipMany('first'));
  await expect(files.unzip('a.zip', 'out', { operation, ...outOfTime })).rejects.toMatchObject({
    progress: { done: 250, total: 300 },
  });
  await files.write('a.zip', zipMany('second'));
  await files.write('out/d/00298', 'theirs');
  expect(await files.unzip('a.zip', 'out', { operation })).toMatchObject({ files: 299, skipped: ['out/d/00298'] });
  expect([await files.readText('out/d/00298'), await files.readText('out/d/00299')]).toEqual(['theirs', 'first']);
});

it('names the rest as skipped if that version is gone', async () => {
  const { files, operation } = await storeZip(zipMany('first'), new MemoryObjectStore({ versioned: () => false }));
  await expect(files.unzip('a.zip', 'out', { operation, ...outOfTime })).rejects.toThrow(/stopped/);
  await files.write('a.zip', zipMany('second'));
  const { files: count, skipped } = await files.unzip('a.zip', 'out', { operation });
  expect([count, skipped.length, await files.stat('out/d/00299')]).toEqual([250, 50, null]);
});

it('without a key, starts from the ZIP and the files as they are', async () => {
  const { files } = await storeZip(zipMany('first'));
  const send = () => files.unzip('a.zip', 'out', { overwrite: true, ...outOfTime });
  await expect(send()).rejects.toThrow(/stopped/);
  await files.write('a.zip', zipMany('other'));
  const { result, stops } = await untilDone(send);
  expect([result.files, stops]).toEqual([300, [{ done: 250, total: 300 }]]);
  expect([await files.readText('out/d/00000'), await files.readText('out/d/00299')]).toEqual(['other', 'other']);
});

it('goes on with a plan of format 6', async () => {
  const { root, files, operation } = await storeZip(makeZip([{ name: 'a', content: 'A', method: 0, mode: 0o100755 }]));
  await expect(
    filesIn(dyingAtFile(root, ({ method }) => method === 'put')).unzip('a.zip', 'out', { operation }),
  ).rejects.toThrow();
  const { state } = tenantStores(root, 't');
  const { key } = (await state.list({ prefix: 'receipts/jobs/' })).objects.find(({ key }) => key.includes('plan-'));
  const frozen = JSON.parse(readFileSync('test/fixtures/records/unzip-plan-format-6.json', 'utf8'));
  frozen.details.archive.versionId = (await files.stat('a.zip')).versionId;
  await jobPlans.update(state, key, () => jobPlans.decode(Buffer.from(JSON.stringify(frozen))));
  expect(await files.unzip('a.zip', 'out', { operation })).toMatchObject({ files: 1, notes: ['Frozen.'] });
  expect([await files.readText('out/a'), isExecutable(await files.stat('out/a'))]).toEqual(['A', true]);
});

it('shows an approval what it replaces, and another state once the ZIP has changed', async () => {
  const { files } = await storeZip(zipFiles({ new: 'N', old: 'O' }));
  await files.write('out/old', 'mine');
  const changes: PlannedChange[] = [];
  const preview = () =>
    files.unzip('a.zip', 'out', { overwrite: true, dryRun: true, inspect: (it) => void changes.push(it) });
  await preview();
  await files.write('a.zip', zipFiles({ new: 'n', old: 'o' }));
  await preview();
  expect(changes[0]).toMatchObject({ kind: 'overwrite', path: 'out', files: 2 });
  expect(await changes[0].diff()).toMatch(/replaces 1 file:\n {2}"out\/old"\nIt adds 1 file:\n {2}"out\/new"/);
  expect(changes[1].etag).not.toBe(changes[0].etag);
  expect([await files.readText('out/old'), await files.stat('out/new')]).toEqual(['mine', null]);
});

it.each([
  ['a directory where a file goes', 'b/inner', { a: '', b: '' }, /"b" is a directory/],
  ['a file where a directory goes', 'b', { a: '', 'b/c': '' }, /"b" is a file/],
  ['a file where an empty directory goes', 'b', { a: '', 'b/': '' }, /"b" is a file/],
  ['the ZIP itself', 'b', { a: '', 'a.zip': '' }, /both replaced and read/],
])('does not replace %s, even with overwrite', async (_, existing, entries, message) => {
  const { files } = await storeZip(zipFiles(entries));
  await files.write(existing, 'mine');
  await expect(files.unzip('a.zip', '.', { overwrite: true })).rejects.toThrow(message);
  expect(await files.stat('a')).toBeNull();
});

it('replaces a file that is stored under a decomposed name, and makes no twin', async () => {
  const { root, files } = await storeZip(zipFiles({ é: 'new' }));
  await root.put('files/t/out/e\u0301', Buffer.from('old'), { kind: 'create' });
  await files.unzip('a.zip', 'out', { overwrite: true });
  await files.delete('a.zip');
  expect([...(await treeOf(files)).values()]).toEqual(['new']);
});

it("holds to a key's rules and to the quota before it writes", async () => {
  const { admin } = await openService();
  const api = await admin.tenant('t', { storageQuotaBytes: 2000 });
  await api.write('in/a.zip', zipFiles({ 'a.md': 'A', 'b.txt': 'B' }));
  await api.write('in/large.zip', zipFiles({ a: 'A', b: 'B'.repeat(2000) }));
  const unzipAs = async (rules: object, from = 'in/a.zip') =>
    (await (await admin.issue('t', rules)).post('/v1/unzip', { from, to: 'out' })).code;
  expect(await unzipAs({ read: ['out/**'] })).toBe('forbidden');
  expect(await unzipAs({ write: ['out/*.md'] })).toBe('forbidden');
  expect(await unzipAs({}, 'in/large.zip')).toBe('quota_exceeded');
  expect(await api.paths()).toEqual(['in/a.zip', 'in/large.zip']);
  expect(await unzipAs({ read: ['in/**'], write: ['out/**'] })).toBeUndefined();
});

it("unpacks from a mount into a key's root, and never into a mount", async () => {
  const { admin } = await openService();
  await (await admin.tenant('shared')).write('a.zip', zipFiles({ a: 'A' }));
  const owner = await admin.tenant('t', { mounts: [{ path: 'lent', tenant: 'shared' }] });
  const ann = await admin.issue('t', { root: 'users/ann' });
  expect((await ann.post('/v1/unzip', { from: 'lent/a.zip', to: 'lent/out' })).code).toBe('forbidden');
  expect((await ann.post('/v1/unzip', { from: 'lent/a.zip', to: '' })).json).toEqual({ files: 1, paths: ['a'] });
  expect((await owner.read('users/ann/a')).text).toBe('A');
});

it('tells a model which files are in the way, and then which it replaced', async () => {
  const api = await (await openService()).admin.tenant('t');
  await api.write('a.zip', zipFiles({ a: 'A', b: 'B', c: 'C' }));
  for (const name of ['a', 'b']) await api.write(`out/${name}`, 'mine');
  const call = async (overwrite: boolean) =>
    (await api.tool('file_access_unzip', { fileName: 'a.zip', directory: 'out/', overwrite })).json.text;
  expect(await call(false)).toContain('2 files that it holds already exist: "out/a", "out/b"');
  expect(await call(true)).toMatch(/^Unpacked 3 files.*"out\/c"\nIt replaced "out\/a", "out\/b"\.$/s);
});

it("saves an e-mail's attachments under distinct names within the directory", async () => {
  const api = await (await openService()).admin.tenant('t');
  const parts = ['a.pdf', 'A.pdf', 'a (2).pdf', '../../up.txt', '..'].map(
    (name, at) =>
      `--b\nContent-Type: application/octet-stream\nContent-Disposition: attachment; filename="${name}"\nContent-Transfer-Encoding: base64\n\n${btoa(`file ${at}`)}\n`,
  );
  const head = 'From: a@example.com\nSubject: Files\nMIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=b\n\n';
  await api.write('m.eml', `${head}--b\nContent-Type: text/plain\n\nHello\n${parts.join('')}--b--\n`);
  const { paths } = (await api.post('/v1/unzip', { from: 'm.eml', to: 'out' })).json;
  expect(paths).toEqual(
    ['a.pdf', 'A (2).pdf', 'a (2) (2).pdf', '_.._up.txt', 'attachment'].map((name) => `out/${name}`),
  );
  expect((await api.read('out/A (2).pdf')).text).toBe('file 1');

  const control = '--b\nContent-Type: application/pgp-encrypted\n\nVersion: 1\n';
  await api.write('secret.eml', `${head.replace('mixed', 'encrypted')}${control}${parts[0]}--b--\n`);
  const secret = await api.post('/v1/unzip', { from: 'secret.eml', to: 'none' });
  expect(secret.json).toMatchObject({ files: 0, notes: [expect.stringContaining('encrypted')] });
});
