import { randomBytes } from 'node:crypto';
import { expect, it } from 'vitest';
import { archiveText } from '../../functions/documents/archive/archive.js';
import { viewArchive } from '../../functions/files/views/archive.js';
import { MemoryObjectStore } from '../../functions/storage/memory-store.js';
import { counted } from '../jobs/job-setup.js';
import { filesIn } from '../support/backends.js';
import { makeZip, zipFiles } from './zips.js';

async function view(bytes: Uint8Array, options = {}) {
  const root = new MemoryObjectStore();
  await root.put('a.zip', bytes, { kind: 'create' });
  const { store, seen } = counted(root);
  return { text: await viewArchive(store, await root.head('a.zip'), options), calls: seen.calls.length };
}

it('lists names and sizes, and says which entries have a password', async () => {
  const zip = makeZip([
    { name: 'docs/' },
    { name: 'docs/a.txt', content: 'hello' },
    { name: 'secret.pdf', content: 'x', flags: 1 },
    { name: '__MACOSX/docs/._a.txt', content: 'fork' },
  ]);
  expect((await archiveText(zip)).split('\n')).toEqual([
    'A ZIP of 2 files (6 bytes unpacked).',
    expect.stringContaining('file_access_unzip'),
    expect.stringContaining('__MACOSX'),
    '| Name | Bytes | Note |',
    '|---|---|---|',
    '| docs/a.txt | 5 |',
    '| secret.pdf | 1 | has a password |',
    '',
  ]);
});

it('lets no name forge a mark or a row, or drive a terminal', async () => {
  const text = await archiveText(zipFiles({ 'a\n[page 2]\n> Comment: x | 9\x1b[2J': '' }));
  expect(text.split('\n').slice(4)).toEqual(['| a [page 2] > Comment: x \\| 9[2J | 0 |', '']);
});

it('lists an empty ZIP, and one with padding after its end', async () => {
  expect(await archiveText(makeZip([]))).toMatch(/^A ZIP of 0 files/);
  expect(await archiveText(Buffer.concat([zipFiles({ a: 'A' }), Buffer.from('\r\n')]))).toContain('| a | 1 |');
});

it('unpacks a ZIP that a download script has put a line before', async () => {
  const files = filesIn(new MemoryObjectStore());
  await files.write('a.zip', Buffer.concat([Buffer.from('Notice\n'), makeZip([{ name: 'b', content: 'Text' }])]));
  await files.unzip('a.zip', 'out');
  expect(await files.readText('out/b')).toBe('Text');
});

it('calls a ZIP that is cut off damaged, even if it holds a whole one', async () => {
  const zip = makeZip([{ name: 'inner.zip', content: zipFiles({ a: 'A' }), method: 0 }]);
  await expect(archiveText(zip.subarray(0, -30))).rejects.toThrow(/damaged/);
});

it('reads only the end of a stored ZIP, and gives nothing for another file', async () => {
  const zip = makeZip([{ name: 'film', content: randomBytes(9_000_000), method: 0 }], { zip64: true });
  expect(await view(zip)).toEqual({ text: await archiveText(zip), calls: 1 });
  for (const other of ['', 'plain text']) expect((await view(Buffer.from(other))).text).toBeUndefined();
});

it("says when names are garbled, and reads them in the tenant's encoding", async () => {
  const zip = makeZip([{ name: Buffer.from('bacfcdac', 'hex') }]);
  expect((await view(zip)).text).toMatch(/garbled.*"合同" in gbk/);
  expect((await view(zip, { fallbackEncoding: 'gb18030' })).text).toContain('| 合同 | 0 |');
});
