import pMap from 'p-map';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { namesIn } from '../jobs/job-setup.js';
import type { Api } from '../support/api.js';
import { scratchFolder } from '../support/backends.js';
import { createBucket, minioUrl } from '../support/minio.js';
import { type ServerProcess, spawnServer } from '../support/service.js';

const storages = [
  { name: 'disk', env: async () => ({ AFS_STORAGE: scratchFolder() }) },
  ...(minioUrl ? [{ name: 'MinIO', env: async () => (await createBucket()).env }] : []),
];

// The two run side by side, since each waits ten seconds for the lock of a process that was killed.
describe.concurrent.each(storages)('moves by several processes on $name', ({ env }) => {
  let servers: ServerProcess[] = [];
  let [first, second, doomed]: Api[] = [];
  beforeAll(async () => {
    const shared = await env();
    servers = await Promise.all([0, 1, 2].map(() => spawnServer(shared)));
    const { key } = await servers[0].admin.tenant('t');
    [first, second, doomed] = servers.map((server) => server.admin.as(key));
  });
  afterAll(() => Promise.all(servers.map((server) => server.stop())));

  const numberOf = (path: string) => path.slice(-5);
  const fill = (directory: string, count: number) =>
    pMap(namesIn(directory, count), (path) => first.write(path, `${numberOf(path)}\n`), { concurrency: 16 });
  const pathsIn = async (directory: string) =>
    (await second.paths()).filter((path) => path.startsWith(`${directory}/`));

  /** Returns once a move has copied something, so that it is part way. */
  async function untilBegun(target: string): Promise<void> {
    for (let look = 0; look < 5000; look++) if ((await second.read(`${target}/00000`)).status === 200) return;
    throw new Error('The move never began.');
  }

  it.sequential('keep every file when equal directories are moved onto each other', async () => {
    await Promise.all([fill('cross/a', 20), fill('cross/b', 20)]);
    const answers = await Promise.all([
      first.post('/v1/move', { from: 'cross/a', to: 'cross/b', overwrite: true }),
      second.post('/v1/move', { from: 'cross/b', to: 'cross/a', overwrite: true }),
    ]);
    expect(answers.map(({ json }) => json)).toEqual([{ files: 20 }, { files: 20 }]);
    expect((await pathsIn('cross')).map(numberOf)).toEqual(namesIn('', 20).map(numberOf));
  });

  it.sequential('bring every file back when a running move is undone', async () => {
    await fill('undone/a', 60);
    const moving = first.post('/v1/move', { from: 'undone/a', to: 'undone/b' }, { 'x-change-set': 'running' });
    await untilBegun('undone/b');
    const undone = await second.post('/v1/changes/running/undo');
    expect([(await moving).json, undone.status]).toEqual([{ files: 60 }, 200]);
    expect(await pathsIn('undone')).toEqual(namesIn('undone/a', 60));
  });

  it.sequential('keep each line once, with no stale copy, while others append', async () => {
    await fill('busy/a', 30);
    const append = (fileName: string) =>
      second.tool('file_access_append', { fileName, content: `+${numberOf(fileName)}\n` });
    const moving = first.post('/v1/move', { from: 'busy/a', to: 'busy/b' });
    await pMap(namesIn('busy/a', 30), append, { concurrency: 4 });
    const { files, skipped = [] } = (await moving).json;
    const texts = await pMap(await pathsIn('busy'), async (path) => (await first.read(path)).text, { concurrency: 16 });
    const numbers = namesIn('', 30).map(numberOf);
    expect(texts.join('').trim().split('\n').sort()).toEqual([...numbers.map((number) => `+${number}`), ...numbers]);
    expect([(await pathsIn('busy/b')).length, files + skipped.length]).toEqual([files, 30]);
  });

  it.sequential('let one of two processes claim a file', async () => {
    for (let round = 0; round < 5; round++) {
      await first.write('claim/task', 'work');
      const claim = (api: Api, index: number) =>
        api.post('/v1/move', { from: 'claim/task', to: `claim/${round}-${index}` });
      expect((await Promise.all([first, second].map(claim))).map(({ status }) => status).sort()).toEqual([200, 404]);
    }
  });

  it.sequential('finish the move of a killed process when it is sent again with no key', async () => {
    await fill('killed/a', 120);
    const move = { from: 'killed/a', to: 'killed/b' };
    const moving = doomed.post('/v1/move', move).catch(() => 'killed');
    await untilBegun('killed/b');
    await servers[2].stop('SIGKILL');
    expect(await moving).toBe('killed');
    const left = await pathsIn('killed/a');
    expect((await first.post('/v1/move', move)).json).toEqual({ files: left.length });
    expect(await pathsIn('killed')).toEqual(namesIn('killed/b', 120));
  });
});
