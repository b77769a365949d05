import { expect, test } from 'vitest';
import { AfsError } from '../../common/errors.js';
import { MemoryObjectStore } from '../../functions/storage/memory-store.js';
import { S3ObjectStore } from '../../functions/storage/s3/s3-store.js';
import { appendLine, askWeather } from '../agent/caller-tool-samples.js';
import { LEASE_MS, modelForSuite, openChat } from '../agent/chat-service.js';
import { fill, namesIn } from '../jobs/job-setup.js';
import { intercepted } from '../support/backends.js';
import { dyingAt } from '../support/dying-store.js';
import { createBucket, minioUrl } from '../support/minio.js';
import { call, say } from '../support/scripted-model.js';
import { answered, complete, GO, messageIn, refusal, tools, tryNumber, turnOf } from './endpoint.js';

const model = await modelForSuite();
const KEY = { 'idempotency-key': 'k' };
const RETRIES = [
  ['says nothing', {}, {}],
  ['says that it is a first try', tryNumber(0), tryNumber(0)],
  ['is numbered', tryNumber(0), tryNumber(1)],
  ['has an Idempotency-Key', KEY, KEY],
];
const logOf = async (api) => (await api.read('log.txt')).text;
const failAfter = (work) => () => work().then(() => refusal);

/** A store that refuses the calls which `refuses` picks. */
const refusing = (store, refuses) =>
  intercepted(store, (made, proceed) =>
    refuses(made) ? Promise.reject(new AfsError('unavailable', 'No.')) : proceed(),
  );

test.each(RETRIES)(
  "a failed turn is undone, others' writes stay, and a retry that %s writes once",
  async (_, first, retry) => {
    const { api } = await openChat(model);
    await api.write('log.txt', 'Start.\n');
    const rival = () => api.tool('file_access_append', { fileName: 'log.txt', content: 'A rival.\n' });
    model.script(appendLine, failAfter(rival), appendLine, say('Logged.'));
    const failed = await complete(api, GO, {}, first);
    expect([failed.status, await logOf(api)]).toEqual([502, 'Start.\nA rival.\n']);
    expect(failed.json.error.message).toContain('changes were undone');
    expect(messageIn(await complete(api, GO, {}, retry)).content).toBe('Logged.');
    expect(await logOf(api)).toBe('Start.\nA rival.\nA line.\n');
  },
);

test('a failed turn is undone under a root, and for a key that may not read what it wrote', async () => {
  const { admin, api } = await openChat(model);
  const blind = await admin.issue('t', { root: 'ann', read: [] });
  const seen = [];
  const write = call('file_access_write', { fileName: 'a', content: 'x', overwrite: true });
  model.script(
    write,
    failAfter(async () => seen.push(...(await api.paths()))),
  );
  expect([(await complete(blind, GO)).status, seen, await api.paths()]).toEqual([502, ['ann/a'], []]);
});

test("a key's retry after the undone turn's session was deleted is a new turn", async () => {
  const { api } = await openChat(model);
  model.script(appendLine, refusal, appendLine, say('Logged.'));
  const failed = await complete(api, GO, {}, KEY);
  await api.call('DELETE', `/v1/sessions/${failed.headers.get('x-session-id')}`);
  await complete(api, GO, {}, KEY);
  expect(await logOf(api)).toBe('A line.\n');
});

test('a turn that has answered with calls keeps its changes when it fails, and the same results resume it', async () => {
  const { api } = await openChat(model);
  model.script(appendLine, askWeather(), appendLine, refusal, say('Done.'));
  const messages = [...GO, ...answered(await complete(api, GO, { tools }))];
  expect((await complete(api, messages, { tools })).status).toBe(502);
  expect(messageIn(await complete(api, messages, { tools })).content).toBe('Done.');
  expect(await logOf(api)).toBe('A line.\nA line.\n');
});

test('if later work overlaps, the changes stay, and no client is led to retry or let through for a while', async () => {
  const { api, time } = await openChat(model);
  model.script(
    appendLine,
    failAfter(() => api.write('log.txt', 'A line, reworded.\n')),
    say('Anew.'),
  );
  const failed = await complete(api, GO);
  expect([failed.status, failed.code, failed.headers.get('x-should-retry')]).toEqual([400, 'conflict', 'false']);
  expect(failed.json.error.message).toContain(`/v1/changes/${turnOf(failed)}/undo`);
  expect([(await complete(api, GO)).status, await logOf(api)]).toEqual([400, 'A line, reworded.\n']);
  time.now += 3 * 60_000;
  expect(messageIn(await complete(api, GO)).content).toBe('Anew.');
});

const rename = (api, fileName, newName) => api.tool('file_access_move', { fileName, newName });
const renameAndRemake = async (api) => {
  await rename(api, 'log.txt', 'kept.txt');
  await api.write('log.txt', 'Start.\n');
};

test.each([
  ['made', undefined, (api) => rename(api, 'log.txt', 'kept.txt'), []],
  ['changed', 'Start.\n', renameAndRemake, ['kept.txt', 'log.txt']],
])('a failed turn is undone under the new name of a file that it %s', async (_, start, rival, paths) => {
  const { api } = await openChat(model);
  if (start) await api.write('log.txt', start);
  model.script(
    appendLine,
    failAfter(() => rival(api)),
  );
  const failed = await complete(api, GO);
  expect(failed.json.error.message).toContain('were undone');
  expect(await api.paths()).toEqual(paths);
  for (const path of paths) expect((await api.read(path)).text).toBe(start);
});

test('a turn does not count as undone once a copy of a file that it made has outlived the file', async () => {
  const { api } = await openChat(model);
  const rival = () => api.post('/v1/copy', { from: 'log.txt', to: 'kept.txt' }).then(() => api.remove('log.txt'));
  model.script(appendLine, failAfter(rival));
  const failed = await complete(api, GO);
  expect([failed.status, failed.headers.get('x-should-retry')]).toEqual([400, 'false']);
  expect(failed.json.error.message).toContain('could not be undone');
  expect([(await complete(api, GO)).status, await api.paths()]).toEqual([400, ['kept.txt']]);
});

test("a key's retry moves nothing again once the failed turn's moved file has been renamed", async () => {
  const { api } = await openChat(model);
  await api.write('a', 'text');
  model.script(
    call('file_access_move', { fileName: 'a', newName: 'b' }),
    failAfter(() => rename(api, 'b', 'c')),
    say('Moved.'),
  );
  await complete(api, GO, {}, KEY);
  expect([messageIn(await complete(api, GO, {}, KEY)).content, await api.paths()]).toEqual(['Moved.', ['c']]);
});

test("a key's retry resumes a turn that could not be undone", async () => {
  const { api } = await openChat(model);
  model.script(
    appendLine,
    failAfter(() => api.write('log.txt', 'A line, reworded.\n')),
    say('Logged.'),
  );
  const failed = await complete(api, GO, {}, KEY);
  const retried = await complete(api, GO, {}, KEY);
  expect([failed.status, turnOf(retried), messageIn(retried).content]).toEqual([502, turnOf(failed), 'Logged.']);
});

test.skipIf(!minioUrl)('in a bucket without versions, an append that cannot be undone is not made again', async () => {
  const { api } = await openChat(model, { store: new S3ObjectStore(await createBucket({ versioned: false })) });
  model.script(appendLine, refusal);
  const statuses = [(await complete(api, GO)).status, (await complete(api, GO)).status];
  expect([statuses, await logOf(api)]).toEqual([[400, 400], 'A line.\n']);
});

test('an undo that storage refuses for good is given up, and a key does not resume what is left', async () => {
  const root = new MemoryObjectStore();
  const store = refusing(root, ({ method, key }) => method === 'delete' && key === 'files/t/log.txt');
  const { api } = await openChat(model, { store });
  await api.write('a', 'old');
  model.script(call('file_access_write', { fileName: 'a', content: 'new', overwrite: true }), appendLine, refusal);
  const statuses = [];
  while (statuses.length < 8 && statuses.at(-1) !== 400) statuses.push((await complete(api, GO, {}, KEY)).status);
  expect([statuses.at(-1), (await api.read('a')).text, await logOf(api)]).toEqual([400, 'old', 'A line.\n']);
});

test.each(RETRIES)(
  'an undo that storage cut short is finished before a retry that %s begins',
  async (_, first, retry) => {
    const outage = { isOn: false };
    const store = refusing(new MemoryObjectStore(), ({ key }) => outage.isOn && key.endsWith('/log.txt'));
    const { api } = await openChat(model, { store });
    model.script(
      appendLine,
      failAfter(async () => (outage.isOn = true)),
      appendLine,
      say('Logged.'),
    );
    expect((await complete(api, GO, {}, first)).status).toBe(503);
    outage.isOn = false;
    expect([await logOf(api), (await complete(api, GO, {}, retry)).status]).toEqual(['A line.\n', 200]);
    expect(await logOf(api)).toBe('A line.\n');
  },
);

test('a job of which storage refuses one file for good ends, and is undone', async () => {
  const root = new MemoryObjectStore();
  await fill(root, namesIn('a', 20));
  const store = refusing(root, ({ method, key }) => method === 'put' && key === 'files/t/b/00010');
  const { api } = await openChat(model, { store });
  model.script(call('file_access_move', { fileName: 'a', newName: 'b' }));
  expect((await complete(api, GO)).status).toBe(503);
  expect(await api.paths()).toEqual(namesIn('a', 20));
});

test.each([
  ['says that it is a first try', tryNumber(0), say('Logged.')],
  ['says nothing, of a turn that fails', {}, refusal],
  ['has an Idempotency-Key, of a turn that fails', KEY, refusal],
])('wherever an instance dies, a retry that %s leaves one line', async (_, headers, ending) => {
  let died = true;
  for (let fatal = 1; died && fatal < 100; fatal++) {
    const { api, store, time, instance } = await openChat(model);
    await api.write('log.txt', 'Start.\n');
    const dying = dyingAt(store, fatal);
    model.otherwise = ({ last }) => (last === 'Go.' ? appendLine : ending);
    await complete(await instance({ store: dying.store }), GO, {}, headers);
    died = dying.died();
    // An answer that is lost after its turn has ended is the one case that only a key tells from a new request.
    if ((await api.get('/v1/sessions')).json.sessions[0]?.status === 'completed') continue;
    time.now += LEASE_MS + 1;
    model.otherwise = ({ last }) => (last === 'Go.' ? appendLine : say('Logged.'));
    const { status } = await complete(api, GO, {}, headers);
    expect([fatal, status, await logOf(api)]).toEqual([fatal, 200, 'Start.\nA line.\n']);
  }
  expect(died).toBe(false);
});

test("a retry that comes before a dead instance's lease has run out is told how long to wait", async () => {
  const { api, store, instance } = await openChat(model);
  const state = { isDead: false };
  model.script(
    appendLine,
    failAfter(async () => (state.isDead = true)),
  );
  await complete(await instance({ store: refusing(store, () => state.isDead) }), GO);
  const early = await complete(api, GO);
  expect([early.status, early.headers.get('retry-after'), await logOf(api)]).toEqual([503, '30', 'A line.\n']);
});
