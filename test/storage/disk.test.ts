import { execFileSync } from 'node:child_process';
import {
  chmodSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  unlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { FileSystemAgentFileStore } from '../../functions/index.js';
import { scratchFolder } from '../support/backends.js';

it('keeps plain files, and hides its own folder', async () => {
  const root = scratchFolder();
  const store = new FileSystemAgentFileStore(root);
  await store.writeFile('d/a.txt', 'plain');
  expect(readFileSync(join(root, 'd/a.txt'), 'utf8')).toBe('plain');
  expect((await store.files.list()).entries.map((entry) => entry.path)).toEqual(['d']);
  await expect(store.writeFile('.AFS/locks/x', '')).rejects.toMatchObject({ code: 'invalid_path' });
  await expect(store.listFiles('.afs')).rejects.toMatchObject({ code: 'invalid_path' });
});

it('never leaves its root through a symbolic link', async () => {
  const [root, outside] = [scratchFolder(), scratchFolder()];
  writeFileSync(join(outside, 'secret'), 'needle');
  symlinkSync(outside, join(root, 'dir'));
  symlinkSync(join(outside, 'secret'), join(root, 'file'));
  symlinkSync(join(outside, 'new'), join(root, 'dangling'));
  const store = new FileSystemAgentFileStore(root);
  for (const path of ['dir/secret', 'dir/new', 'file', 'dangling']) {
    for (const call of [
      () => store.readFile(path),
      () => store.writeFile(path, 'x'),
      () => store.deleteFile(path),
      () => store.createDirectory(path),
    ]) {
      await expect(call(), path).rejects.toMatchObject({ code: 'forbidden' });
    }
  }
  await expect(store.listFiles('dir')).rejects.toMatchObject({ code: 'forbidden' });
  expect([
    await store.listFiles('', { recursive: true }),
    await store.searchFiles('', 'needle', null, { recursive: true }),
  ]).toEqual([[], []]);
  expect([readdirSync(outside), readFileSync(join(outside, 'secret'), 'utf8')]).toEqual([['secret'], 'needle']);
});

it('does not wait on a named pipe', async () => {
  const root = scratchFolder();
  execFileSync('mkfifo', [join(root, 'pipe')]);
  expect(await new FileSystemAgentFileStore(root).readFile('pipe')).toBeNull();
});

it("keeps a file's permissions through an edit, a move and a restore", async () => {
  const root = scratchFolder();
  writeFileSync(join(root, 'run.sh'), 'echo 1');
  chmodSync(join(root, 'run.sh'), 0o750);
  const { files } = new FileSystemAgentFileStore(root);
  await files.replace('run.sh', { oldText: '1', newText: '2' });
  await files.move('run.sh', 'moved.sh');
  await files.history().restore('run.sh');
  expect(['run.sh', 'moved.sh'].map((name) => statSync(join(root, name)).mode & 0o777)).toEqual([0o750, 0o750]);
});

it('gives quick writes of one size different ETags', async () => {
  const { files } = new FileSystemAgentFileStore(scratchFolder());
  const etags = new Set();
  for (let index = 10; index < 40; index++) etags.add((await files.write('f', String(index))).etag);
  expect(etags.size).toBe(30);
});

it("takes an editor's changes and deletes into the history", async () => {
  const root = scratchFolder();
  mkdirSync(join(root, 'd'));
  writeFileSync(join(root, 'd/f'), 'by hand');
  const { files } = new FileSystemAgentFileStore(root);
  await files.write('d/f', 'ours');
  writeFileSync(join(root, 'd/f'), 'by hand again');
  await files.write('d/f', 'ours again');
  unlinkSync(join(root, 'd/f'));
  const { versions } = await files.history().versions('d/f');
  expect(await Promise.all(versions.map(({ versionId }) => files.readText('d/f', { versionId })))).toEqual([
    null,
    'ours again',
    'by hand again',
    'ours',
    'by hand',
  ]);
});
