import { randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { scratchFolder } from '../support/backends.js';
import { commandForSuite } from './command.js';
import { folderOf, namesIn, pairingOf, pull, push, storages } from './folders.js';

const { json, client } = await commandForSuite();

const modeOf = (folder: string, path: string) => fs.statSync(join(folder, path)).mode & 0o777;
const executablesIn = (folder: string) => namesIn(folder).filter((path) => modeOf(folder, path) & 0o100);

function chmod(folder: string, mode: number, ...paths: string[]): void {
  for (const path of paths) fs.chmodSync(join(folder, path), mode);
}

test.each(storages)(
  'over $name, the bit reaches another machine, and so does a change of it alone',
  async ({ open }) => {
    const here = { env: await open() };
    const there = { env: { ...here.env, XDG_CACHE_HOME: scratchFolder() } };
    const sent = folderOf({ small: 'a', middle: randomBytes(600_000), large: randomBytes(5_000_000), plain: 'b' });
    const fetched = scratchFolder();
    chmod(sent, 0o755, 'small', 'middle', 'large');
    await json(`push ${sent} bits`, here);
    await json(`pull bits ${fetched}`, there);
    expect(executablesIn(fetched)).toEqual(['large', 'middle', 'small']);

    chmod(sent, 0o644, 'small', 'middle', 'large');
    chmod(sent, 0o755, 'plain');
    const updated = ['large', 'middle', 'plain', 'small'];
    expect(await json(`push ${sent} bits`, here)).toMatchObject({ updated });
    expect(await json(`push ${fetched} bits`, there)).toMatchObject({ unchanged: 4 });
    expect(await json(`pull bits ${fetched}`, there)).toMatchObject({ updated });
    expect(executablesIn(fetched)).toEqual(['plain']);
  },
);

test('a change of the bit on one side and of the bytes on the other are both kept', async () => {
  const folder = folderOf({ mine: 'old', theirs: 'old' });
  const pairing = pairingOf(client, folder, 'crossed');
  await push(pairing);
  chmod(folder, 0o755, 'mine');
  await client.files.write('crossed/mine', 'new');
  await pull(pairing);
  await client.files.write('crossed/theirs', 'old', { executable: true });
  fs.writeFileSync(join(folder, 'theirs'), 'new');
  expect((await push(pairing)).updated).toEqual(['mine', 'theirs']);
  await pull(pairing);
  expect(executablesIn(folder)).toEqual(['mine', 'theirs']);
  expect((await client.files.stat('crossed/mine'))?.executable).toBe(true);
});

test.each([
  { umask: 0o022, made: 0o755, changed: 0o755 },
  { umask: 0o077, made: 0o700, changed: 0o744 },
])('pull gives the bit only to those whom a umask of $umask allows', async ({ umask, made, changed }) => {
  const folder = folderOf({ changed: 'a' });
  chmod(folder, 0o644, 'changed');
  for (const name of ['made', 'changed']) await client.files.write(`masked/${name}`, 'a', { executable: true });
  const former = process.umask(umask);
  await json(`pull masked ${folder}`).finally(() => process.umask(former));
  expect([modeOf(folder, 'made'), modeOf(folder, 'changed')]).toEqual([made, changed]);
});

test('on Windows, even a first push by force clears no bit', async () => {
  await client.files.write('windows/run', 'old', { executable: true });
  const pairing = { ...pairingOf(client, folderOf({ run: 'new' }), 'windows'), force: true };
  const platform = vi.spyOn(process, 'platform', 'get').mockReturnValue('win32');
  onTestFinished(() => platform.mockRestore());
  await push(pairing);
  platform.mockRestore();
  expect([await client.files.text('windows/run'), (await client.files.stat('windows/run'))?.executable]).toEqual([
    'new',
    true,
  ]);
});
