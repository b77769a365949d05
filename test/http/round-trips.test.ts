import { setImmediate } from 'node:timers/promises';
import { afterAll, expect, it } from 'vitest';
import { TokenMeter, usageOn } from '../../functions/agent/token-meter.js';
import { dateOf } from '../../functions/core/clock.js';
import { MemoryObjectStore } from '../../functions/storage/memory-store.js';
import { isVersioned } from '../../functions/tenants/layout.js';
import type { Answer, Api } from '../support/api.js';
import { silentLogger } from '../support/logger.js';
import { countRoundTrips } from '../support/round-trips.js';
import { say, startScriptedModel } from '../support/scripted-model.js';
import { openService } from '../support/service.js';

const model = await startScriptedModel();
model.otherwise = say('Done.');
afterAll(() => model.close());

async function open() {
  // Each reading of the clock is a little later, so no two versions share a time and no record grows stale.
  let now = Date.now();
  const clock = () => ++now;
  const { store, during } = countRoundTrips(new MemoryObjectStore({ clock, versioned: isVersioned }));
  const api = await (await openService({ env: model.env, store, clock })).admin.tenant('t');
  // The first request looks the key up.
  await api.get('/v1/me');
  const measure = async (call: () => Promise<Answer>) => {
    let answer!: Answer;
    const trips = await during(async () => (answer = await call()));
    return { json: answer.json, trips, calls: trips.flat() };
  };
  return { api, measure };
}

async function writeVersions(api: Api, count: number): Promise<void> {
  for (let at = 0; at < count; at++) {
    await api.write('a.txt', `${at}\n`, { 'x-change-set': `set-${at}` });
    // A change set has the system's time, and two in one millisecond have no order.
    for (const last = Date.now(); Date.now() === last; ) await setImmediate();
  }
}

it('fetches the diffs of a change set together', async () => {
  const { api, measure } = await open();
  for (let at = 0; at < 48; at++) await api.write(`${at}.txt`, `line ${at}\n`, { 'x-change-set': 'run' });
  const { json, trips } = await measure(() => api.get('/v1/changes/run'));
  expect(json.files.filter(({ path, diff }) => diff.includes(`+line ${Number.parseInt(path, 10)}\n`))).toHaveLength(48);
  expect(trips.length).toBeLessThanOrEqual(8);
});

it('gives the diff of a large file among small ones', async () => {
  const { api } = await open();
  const text = 'A line that stays as it is.\n'.repeat(40_000);
  await api.write('large.txt', text);
  await api.write('large.txt', `${text}new\n`, { 'x-change-set': 'run' });
  await api.write('small.txt', 'new\n', { 'x-change-set': 'run' });
  const { files } = (await api.get('/v1/changes/run')).json;
  expect(files.map(({ diff }) => diff.endsWith('+new\n'))).toEqual([true, true]);
});

it('reads a page of change sets together, and one set past it', async () => {
  const { api, measure } = await open();
  await writeVersions(api, 30);
  const { json, trips, calls } = await measure(() => api.get('/v1/changes'));
  expect(json.changeSets.map(({ id }) => id)).toEqual(Array.from({ length: 20 }, (_, at) => `set-${29 - at}`));
  expect(calls.filter((call) => call.includes('changes/sets/'))).toHaveLength(21);
  expect(trips.length).toBeLessThanOrEqual(5);
});

it("lists a file's versions twice for a page of its history, and looks at few beyond the page", async () => {
  const { api, measure } = await open();
  await writeVersions(api, 60);
  const { json, trips, calls } = await measure(() => api.tool('file_access_history', { fileName: 'a.txt' }));
  expect(json.result.versions).toHaveLength(10);
  expect(calls.filter((call) => call.startsWith('versions '))).toHaveLength(2);
  expect(calls.filter((call) => call.startsWith('head '))).toHaveLength(20);
  expect(trips.length).toBeLessThanOrEqual(4);
});

it("counts a turn's tokens while it saves the session, and reads a transcript's pages together", async () => {
  const { api, measure } = await open();
  const first = await measure(() => api.post('/v1/chat', { message: 'Hello.' }));
  const counting = first.trips.find((calls) => calls.some((call) => call.startsWith('get state/t/usage/')));
  expect(counting).toContain(`put state/t/sessions/${first.json.sessionId}.json`);
  expect((await api.get('/v1/chat/usage')).json.inputTokens).toBe(first.json.usage.inputTokens);

  const { sessionId } = first.json;
  for (let turn = 1; turn < 35; turn++) await api.post('/v1/chat', { message: 'Hello.', sessionId });
  const { json, trips } = await measure(() => api.get(`/v1/sessions/${sessionId}`));
  expect(json.turns).toHaveLength(35);
  expect(trips).toHaveLength(2);
});

it('stores the tokens of turns that end together in few writes, and loses none', async () => {
  const store = new MemoryObjectStore();
  const counted = countRoundTrips(store);
  const meters = Array.from({ length: 30 }, () => new TokenMeter(counted.store, () => 0, silentLogger));
  const settle = (meter: TokenMeter) => {
    meter.add({ inputTokens: 2, outputTokens: 1 });
    return meter.settled();
  };
  // The first is under way when the others come.
  const trips = await counted.during(() =>
    Promise.all(meters.map((meter, at) => (at === 0 ? settle(meter) : setImmediate().then(() => settle(meter))))),
  );
  expect(await usageOn(store, dateOf(0))).toEqual({ inputTokens: 60, outputTokens: 30 });
  expect(trips.flat().filter((call) => call.startsWith('put '))).toHaveLength(2);
});
