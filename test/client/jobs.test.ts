import { expect, it } from 'vitest';
import { Client } from '../../clients/typescript/index.js';
import { AfsError } from '../../common/errors.js';
import { MemoryObjectStore } from '../../functions/storage/memory-store.js';
import { fill, namesIn } from '../jobs/job-setup.js';
import { intercepted } from '../support/backends.js';
import { openService } from '../support/service.js';

/** A client with no retries, for a service whose storage fails to delete the files that `fails` picks. */
async function clientWhere(fails: (key: string) => boolean) {
  const root = new MemoryObjectStore();
  await fill(root, namesIn('a', 1200));
  const store = intercepted(root, ({ method, key }, proceed) =>
    method === 'delete' && fails(key) ? Promise.reject(new AfsError('unavailable', 'No answer.')) : proceed(),
  );
  const api = await (await openService({ store })).admin.tenant('t');
  const send = (url, init) => api.send(String(url).replace('http://127.0.0.1', ''), init);
  return { api, client: new Client({ url: 'http://127.0.0.1', key: api.key, fetch: send, retries: 0 }) };
}

it('goes on with a job for as long as it gets further, and tells of its progress', async () => {
  const failing = new Set(['files/t/a/00100', 'files/t/a/01100']);
  const { api, client } = await clientWhere((key) => failing.delete(key));
  const totals = [];
  const answer = await client.files.move('a', 'b', { onProgress: ({ total }) => totals.push(total) });
  expect([answer.files, totals, await api.paths()]).toEqual([1200, [1200, 1200], namesIn('b', 1200)]);
});

it('gives up on a job that gets no further, and says how far it came', async () => {
  const { client } = await clientWhere((key) => key === 'files/t/a/00300');
  await expect(client.files.deleteTree('a')).rejects.toMatchObject({
    code: 'outcome_unknown',
    progress: { total: 1200 },
  });
});

/** A client whose requests get these answers in turn, and the last one for ever. A number is a stop with so many done. */
function clientAnswered(answers: (number | [number, number] | 'lost' | 'done')[]) {
  const keys: string[] = [];
  const fetch = async (_url, init) => {
    const answer = answers[Math.min(keys.push(init.headers['Idempotency-Key']), answers.length) - 1];
    if (answer === 'lost') throw new TypeError('fetch failed');
    if (answer === 'done') return Response.json({ files: 200 });
    const [done, total = 200] = [answer].flat();
    const error = { code: 'outcome_unknown', message: 'Storage refused a file.', progress: { done, total } };
    return Response.json({ error }, { status: 503 });
  };
  return { keys, client: new Client({ fetch, retries: 1 }) };
}

it('gives up on a job whose count only goes up and down, under one key, and says why', async () => {
  const { keys, client } = clientAnswered([120, 100, 131, 99, 130, 100, 131, 'done']);
  const told = [];
  await expect(client.files.copy('a', 'b', { onProgress: ({ done }) => told.push(done) })).rejects.toMatchObject({
    code: 'outcome_unknown',
    message: 'Storage refused a file.',
  });
  expect([told, keys.length, new Set(keys).size]).toEqual([[120, 131], 5, 1]);
});

it('goes on with an undo whose count falls as it turns from records to files', async () => {
  const { client } = clientAnswered([[300, 3000], [40, 90], [50, 90], [70, 90], 'done']);
  expect(await client.history.undo('set')).toEqual({ files: 200 });
});

it('goes on with a restore under one key, and tells of its progress', async () => {
  const { keys, client } = clientAnswered([50, 100, 150, 'done']);
  const told = [];
  await client.history.restoreTree(new Date(), { onProgress: ({ done }) => told.push(done) });
  expect([told, keys]).toEqual([[50, 100, 150], Array(4).fill(expect.stringMatching(keys[0]))]);
});

it('goes on with a merge under one key', async () => {
  const { keys, client } = clientAnswered([50, 100, 150, 'done']);
  await client.drafts.merge('d');
  expect(keys).toEqual(Array(4).fill(expect.stringMatching(keys[0])));
});

it('tells how far a job came when the service then falls silent', async () => {
  await expect(clientAnswered([50, 'lost']).client.files.move('a', 'b')).rejects.toMatchObject({
    code: 'outcome_unknown',
    message: expect.stringMatching(/25% done.*No usable answer/),
    progress: { done: 50, total: 200 },
  });
});
