import { chmodSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, describe, expect, it } from 'vitest';
import { Client } from '../../clients/typescript/index.js';
import { LIMITS } from '../../common/limits.js';
import { quickFolder } from '../support/backends.js';
import { createBucket, minioUrl } from '../support/minio.js';
import { spawnServer } from '../support/service.js';

async function open(env: Record<string, string>) {
  const server = await spawnServer(env);
  afterAll(() => server.stop());
  const api = await server.admin.tenant('t');
  const client = new Client({ url: server.url, key: api.key });
  const hasBit = async (path: string) => (await client.files.read(path)).executable ?? false;
  return { api, client, files: client.files, history: client.history, hasBit };
}

const folder = quickFolder();
const onDisk = await open({ AFS_STORAGE: folder });
const services = [
  { name: 'memory', ...(await open({ AFS_STORAGE: 'memory:' })) },
  { name: 'a folder', ...onDisk },
  ...(minioUrl ? [{ name: 'MinIO', ...(await open((await createBucket()).env)) }] : []),
];

describe.each(services)('on $name, the executable bit', ({ api, files, history, hasBit }) => {
  it.each([4, LIMITS.requestBodyBytes + 1])('of a file of %i bytes stays until a write clears it', async (size) => {
    const found: boolean[] = [];
    for (const executable of [undefined, true, undefined, false, undefined]) {
      await files.write(`size-${size}`, Buffer.alloc(size), { executable });
      found.push(await hasBit(`size-${size}`));
    }
    expect(found).toEqual([false, true, true, false, false]);
  });

  it("outlasts an agent's edit, append and overwrite", async () => {
    await files.write('edited', 'one\n', { executable: true });
    await api.tool('file_access_replace', { fileName: 'edited', oldString: 'one', newString: 'two' });
    await api.tool('file_access_append', { fileName: 'edited', content: 'three\n' });
    expect([await files.text('edited'), await hasBit('edited')]).toEqual(['two\nthree\n', true]);
    await api.tool('file_access_write', { fileName: 'edited', content: 'four\n', overwrite: true });
    expect([await files.text('edited'), await hasBit('edited')]).toEqual(['four\n', true]);
  });

  it('goes with a file that is moved or copied, alone or in a directory, also over another file', async () => {
    await files.write('one/run', 'a', { executable: true });
    await files.write('one/plain', 'b');
    await files.copy('one', 'two');
    await files.move('two', 'three');
    await files.copy('three/run', 'copied');
    await files.move('copied', 'moved');
    await files.copy('one/plain', 'one/run', { overwrite: true });
    const found = await Promise.all(['three/run', 'three/plain', 'moved', 'one/run'].map(hasBit));
    expect(found).toEqual([true, false, true, false]);
  });

  it('comes back with an undo, a version and a restore to a time', async () => {
    const { versionId } = await files.write('back/run', 'a', { executable: true });
    await sleep(1100);
    const then = new Date();
    await sleep(1100);
    await files.deleteTree('back', { changeSet: 'removal' });
    await history.undo('removal');
    expect(await hasBit('back/run')).toBe(true);
    await files.write('back/run', 'b', { executable: false });
    await history.restoreTree(then, { directory: 'back' });
    expect(await hasBit('back/run')).toBe(true);
    await files.write('back/run', 'c', { executable: false });
    await history.restore('back/run', versionId);
    expect(await hasBit('back/run')).toBe(true);
  });

  it('is taken back by the undo of a change to it alone', async () => {
    await files.write('alone', 'a');
    await files.write('alone', 'a', { executable: true, changeSet: 'bit' });
    await history.undo('bit');
    expect(await hasBit('alone')).toBe(false);
  });

  it("is merged apart from the bytes, so an undo keeps others' later change to either", async () => {
    await files.writeMany(['later-bit', 'later-bytes'].map((path) => ({ path, content: 'old' })));
    await files.write('later-bit', 'new', { changeSet: 'mixed' });
    await files.write('later-bytes', 'old', { executable: true, changeSet: 'mixed' });
    await files.write('later-bit', 'new', { executable: true });
    await files.write('later-bytes', 'theirs');
    await history.undo('mixed');
    expect([await files.text('later-bit'), await hasBit('later-bit')]).toEqual(['old', true]);
    expect([await files.text('later-bytes'), await hasBit('later-bytes')]).toEqual(['theirs', false]);
  });
});

it('a value that is neither true nor false is refused, and nothing is written', async () => {
  const { status, json } = await onDisk.api.call('PUT', '/v1/files/odd?executable=755', 'a');
  expect([status, await onDisk.files.stat('odd')]).toEqual([400, null]);
  expect(json.error.message).toContain('true or false');
});

it("on a folder the bit is the file's own mode, for those who may read it, and an undo finds it", async () => {
  const { files, history, hasBit } = onDisk;
  const file = join(folder, 'files/t/own');
  await files.write('own', 'a');
  chmodSync(file, 0o640);
  await files.write('own', 'b', { executable: true });
  expect(statSync(file).mode & 0o777).toBe(0o750);
  chmodSync(file, 0o600);
  await files.delete('own', { changeSet: 'own' });
  await history.undo('own');
  expect([await hasBit('own'), statSync(file).mode & 0o777]).toEqual([false, 0o600]);
});
