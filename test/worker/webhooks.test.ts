import { Webhook } from 'standardwebhooks';
import { expect, it } from 'vitest';
import { WEBHOOK_TIMES } from '../../functions/events/webhooks.js';
import { tenantRecords } from '../../functions/tenants/tenants.js';
import { waitFor } from '../support/processes.js';
import { tokenOf } from '../tenants/users.js';
import { openEndpoint, openRig } from './fixture.js';

async function withWebhook(options = {}, webhook = {}) {
  const [rig, endpoint] = [await openRig(options), await openEndpoint()];
  const api = await rig.admin.tenant('t');
  const settings = { webhook: { url: endpoint.url, ...webhook } };
  const { webhookSecret } = (await rig.admin.call('PATCH', '/v1/tenants/t', { settings })).json;
  return { ...rig, endpoint, api, settings, webhookSecret };
}

it("sends signed events for the files that match, with paths from the tenant's top", async () => {
  const { api, endpoint, catchUp, webhookSecret } = await withWebhook({}, { glob: '*.md' });
  const user = await tokenOf(api, { root: 'ann' });
  const { etag, versionId } = (await user.write('é +%.md', 'four')).json;
  await api.write('other.txt', 'x');
  await api.post('/v1/directories', { path: 'folder.md' });
  await user.remove('é +%.md');
  expect(await catchUp()).toEqual([]);
  const [file, timestamp] = [{ tenant: 't', path: 'ann/é +%.md' }, expect.stringMatching(/Z$/)];
  expect(endpoint.received.map(({ body, headers }) => new Webhook(webhookSecret).verify(body, headers))).toEqual([
    { type: 'file.written', timestamp, data: { ...file, size: 4, etag, versionId } },
    { type: 'file.deleted', timestamp, data: { ...file, versionId: expect.any(String) } },
  ]);
});

it('sends what a stored list of globs was meant to pick, and warns of it', async () => {
  const { store, admin, api, endpoint, catchUp } = await withWebhook();
  const settings = { webhook: { url: endpoint.url, glob: '*.md, *.txt' } };
  await tenantRecords.update(store, 'control/tenants/t.json', (tenant) => tenant && { ...tenant, settings });
  for (const path of ['a.md', 'd/b.txt', 'c.csv']) await api.write(path, 'x');
  await catchUp();
  expect(endpoint.told().sort()).toEqual(['file.written a.md', 'file.written d/b.txt']);
  expect((await admin.get('/v1/tenants/t')).json.warnings).toEqual([expect.stringContaining('{*.md,*.txt}')]);
});

it('tells of moves, undos, purges and an erased root', async () => {
  const { api, endpoint, catchUp } = await withWebhook();
  const toldOf = async (work: Promise<unknown>) => {
    endpoint.received.length = 0;
    await work.then(catchUp);
    return endpoint.told().sort();
  };
  await toldOf(Promise.all([api.write('a', 'x'), api.write('ann/c', 'x')]));
  const move = api.post('/v1/move', { from: 'a', to: 'b' }, { 'x-change-set': 'move' });
  expect(await toldOf(move)).toEqual(['file.deleted a', 'file.written b']);
  expect(await toldOf(api.post('/v1/changes/move/undo'))).toEqual(['file.deleted b', 'file.written a']);
  expect(await toldOf(api.call('DELETE', '/v1/versions/a'))).toEqual(['file.deleted a']);
  expect(await toldOf(api.call('DELETE', '/v1/roots/ann'))).toEqual(['file.deleted ann/c']);
});

it.each([500, 410, 307])('after a %i, fails only that message, and sends it again with the same id', async (status) => {
  const { api, endpoint, messages, background, errors } = await withWebhook();
  for (const path of ['refused', 'taken']) await api.write(path, 'x');
  endpoint.answer = ({ data }) => (data.path === 'refused' ? status : 200);
  expect(await background.worker.handle(messages)).toEqual([messages[0].id]);
  endpoint.answer = () => 200;
  expect(await background.worker.handle([{ ...messages[0], isRetry: true }])).toEqual([]);
  const ids = (path) =>
    endpoint.received.filter((it) => it.event.data.path === path).map((it) => it.headers['webhook-id']);
  expect([...ids('refused'), ...ids('taken')].map((id) => id === ids('refused')[0])).toEqual([true, true, false]);
  expect(new Set(endpoint.received.map(({ url }) => url))).toEqual(new Set(['/hook']));
  expect(errors).toEqual([`webhook failed: The endpoint answered ${status}.`]);
});

it("sends a neighbour's events while an endpoint is silent", async () => {
  const times = { ...WEBHOOK_TIMES, timeoutMs: 3_600_000 };
  const { api, admin, endpoint, catchUp } = await withWebhook({ times });
  const other = await openEndpoint();
  endpoint.answer = () => undefined;
  for (let at = 0; at < 40; at++) await api.write(`${at}`, 'x');
  await (await admin.tenant('other', { webhook: { url: other.url } })).write('last', 'x');
  void catchUp();
  await waitFor('the webhook', () => other.told().includes('file.written last'));
});

it('waits for a silent endpoint once, and then lets it rest', async () => {
  let now = Date.now();
  const times = { ...WEBHOOK_TIMES, timeoutMs: 50, patienceMs: 0 };
  const { api, endpoint, messages, background, errors } = await withWebhook({ times, clock: () => now });
  endpoint.answer = () => undefined;
  for (let at = 0; at < 40; at++) await api.write(`${at}`, 'x');
  for (const waited of [0, 1000, WEBHOOK_TIMES.restMs]) {
    now += waited;
    expect(await background.worker.handle(messages)).toHaveLength(40);
  }
  expect(errors.map((line) => line.includes('TimeoutError'))).toEqual([true, false, true]);
  expect(endpoint.received.length).toBeLessThanOrEqual(32);
});

it('lets an endpoint rest whose proxy is slow to give up', async () => {
  let now = Date.now();
  const times = { ...WEBHOOK_TIMES, batchMs: 3_600_000 };
  const { api, endpoint, messages, background } = await withWebhook({ times, clock: () => now });
  endpoint.answer = () => {
    now += WEBHOOK_TIMES.patienceMs / 2;
    return 504;
  };
  for (let at = 0; at < 60; at++) await api.write(`${at}`, 'x');
  expect(await background.worker.handle(messages)).toHaveLength(60);
  expect(endpoint.received.length).toBeLessThanOrEqual(17);
  endpoint.received.length = 0;
  now += WEBHOOK_TIMES.restMs / 2;
  expect([(await background.worker.handle(messages)).length, endpoint.received]).toEqual([60, []]);
});

it("tells of a file's purged versions once, and with the same id in a retry", async () => {
  const { endpoint, background } = await withWebhook();
  const messages = ['a', 'a', 'a', 'b'].map((path, at) => {
    const object = { key: `files/t/${path}`, versionId: `v${at}`, sequencer: `${at}` };
    const record = { eventName: 'ObjectRemoved:Delete', eventTime: new Date().toISOString(), s3: { object } };
    return { id: `${at}`, body: JSON.stringify({ Records: [record] }), isRetry: false };
  });
  endpoint.answer = ({ data }) => (data.path === 'a' ? 500 : 200);
  expect(await background.worker.handle(messages)).toEqual(['2']);
  endpoint.answer = () => 200;
  expect(await background.worker.handle([messages[2]])).toEqual([]);
  expect(endpoint.told().sort()).toEqual(['file.deleted a', 'file.deleted a', 'file.deleted b']);
  expect(new Set(endpoint.received.map(({ headers }) => headers['webhook-id'])).size).toBe(2);
});

it("tells nothing of an erased tenant, nor of its late upload, to the id's next tenant", async () => {
  let now = Date.now();
  const { api, admin, endpoint, settings, catchUp, messages, background, bucket } = await withWebhook({
    clock: () => now++,
  });
  await api.write('private', 'x');
  await admin.call('DELETE', '/v1/tenants/t');
  expect(await background.worker.handle(messages)).toEqual([]);
  now += 1000;
  await bucket.put('files/t/late', Buffer.from('x'), { kind: 'create' });
  await (await admin.tenant('t', settings)).write('new', 'x');
  await catchUp();
  expect(endpoint.told()).toEqual(['file.written new']);
});

it('asks again for the messages of a tenant whose record cannot be read, and for no others', async () => {
  const { api, admin, messages, background } = await withWebhook();
  await api.write('a', 'x');
  await (await admin.tenant('other')).write('b', 'x');
  background.hooks.before = async ({ key }) => {
    if (key.endsWith('/t.json')) throw new Error('Storage is down.');
  };
  expect(await background.worker.handle(messages)).toEqual([messages[0].id]);
});
