import { deepStrictEqual, ok, strictEqual } from 'node:assert';
import pMap from 'p-map';
import { randomId } from '../../common/ids.js';
import { namesIn } from '../jobs/job-setup.js';
import type { Answer, Api } from '../support/api.js';
import { limitRow } from './limits.js';
import type { Bench } from './rig.js';

const MIB = 1024 * 1024;

/** Sends a request again for as long as it stops with progress, and insists that each call gets further. */
export async function toTheEnd(send: () => Promise<Answer>): Promise<Answer> {
  for (let share = -1; ; ) {
    const answer = await send();
    const { status, json, text } = answer;
    if (status === 200) return answer;
    const { done, total } = json.error.progress ?? {};
    ok(done / total > share, text);
    share = done / total;
  }
}

/** A new tenant, which is emptied afterwards. */
async function withTenant<T>(
  { rig }: Bench,
  files: [path: string, body: Buffer][],
  use: (key: string) => Promise<T>,
): Promise<T> {
  const { id, key } = await rig.tenantWith(new Map([['name', Buffer.from(randomId())]]));
  await pMap(files, ([path, body]) => rig.put(`files/${id}/${path}`, body), { concurrency: 16 });
  try {
    return await use(key);
  } finally {
    for (const kind of ['files', 'state']) await rig.direct.purgeAll(`${kind}/${id}/`);
  }
}

const inSet = (id: string) => ({ 'x-change-set': id });
const move = (api: Api) => toTheEnd(() => api.post('/v1/move', { from: 'a', to: 'b' }, inSet('move')));
const remove = (api: Api) =>
  toTheEnd(() => api.call('DELETE', '/v1/directories/a?recursive=true', undefined, inSet('delete')));
const undo = (id: string) => (api: Api) => toTheEnd(() => api.post(`/v1/changes/${id}/undo`));

const JOBS = { move, 'undo the move of': undo('move'), delete: remove, 'undo the delete of': undo('delete') };

/** Work on many files, and on large ones. */
export async function jobRows(bench: Bench): Promise<void> {
  const { rig, report } = bench;
  const timesFor = (count: number) => {
    const paths = namesIn('a', count);
    const files = paths.map((path): [string, Buffer] => [path, Buffer.from(path.repeat(100))]);
    return withTenant(bench, files, async (key) => {
      const times: number[] = [];
      for (const [job, work] of Object.entries(JOBS)) {
        const name = `${job} ${count.toLocaleString('en')} files`;
        const { ms, requests } = await limitRow(bench, name, key, work);
        report.hold(`${name}: S3 requests a file`, requests.length / count, 'at most', 6);
        times.push(ms);
      }
      deepStrictEqual(await rig.withService(key, ({ api }) => api.paths()), [...paths, 'name']);
      return times;
    });
  };
  const [small, large] = [await timesFor(1000), await timesFor(10_000)];
  for (const [at, job] of Object.keys(JOBS).entries()) {
    report.hold(`${job} 10,000 files: time over that of 1,000`, large[at] / small[at], 'at most', 12);
  }

  const body = Buffer.alloc(129 * MIB, 'large');
  await withTenant(
    bench,
    namesIn('a', 8).map((path) => [path, body]),
    async (key) => {
      await rig.withService(key, ({ api }) => remove(api));
      await limitRow(bench, 'undo 8 deletes of 129 MiB', key, undo('delete'));
    },
  );

  await withTenant(bench, [], async (key) => {
    const theirs = namesIn('theirs', 300).map((line) => `${line}\n`);
    await rig.withService(key, async ({ api }) => {
      for (const content of theirs) {
        await api.tool('file_access_append', { fileName: 'log', content: 'ours\n' }, inSet('log'));
        await api.tool('file_access_append', { fileName: 'log', content });
      }
    });
    await limitRow(bench, "undo 300 appends among another writer's 300", key, async (api) => {
      await undo('log')(api);
      strictEqual((await api.read('log')).text, theirs.join(''));
    });
  });
}
