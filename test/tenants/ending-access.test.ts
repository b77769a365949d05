import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { listAll } from '../../functions/storage/listing.js';
import { gate, modelForSuite, openChat } from '../agent/chat-service.js';
import type { Api } from '../support/api.js';
import { backends } from '../support/backends.js';
import { createBucket, minioUrl } from '../support/minio.js';
import { call, say } from '../support/scripted-model.js';
import { openService } from '../support/service.js';

const model = await modelForSuite();
const asTenant = { 'x-tenant-id': 't' };
const write = (fileName: string) => call('file_access_write', { fileName, content: 'text' });

const endings = {
  revoked: (admin: Api, api: Api) => admin.call('DELETE', `/v1/tenants/t/keys/${api.key?.split('.')[2]}`),
  suspended: (admin: Api) => admin.call('PATCH', '/v1/tenants/t', { status: 'suspended' }),
  erased: (admin: Api) => admin.call('DELETE', '/v1/tenants/t'),
};

describe('a running turn', () => {
  it.each(['revoked', 'suspended'] as const)('writes no more once it is %s on another instance', async (ending) => {
    const { admin, api, instance } = await openChat(model);
    const { token } = (await api.post('/v1/tokens', {})).json;
    const held = gate();
    model.script(write('before'), () => held.pass(write('after')));
    const turn = (await instance()).as(token).post('/v1/chat', { message: 'Write.' });
    await held.reached;
    await endings[ending](admin, api);
    held.open();
    expect((await turn).json).toMatchObject({
      status: 'failed',
      error: { message: expect.stringContaining(ending) },
      changes: [{ path: 'before' }],
    });
    expect((await admin.get('/v1/files', asTenant)).json.entries).toMatchObject([{ path: 'before' }]);
  });

  it('writes no more once its token has expired', async () => {
    const { api, time } = await openChat(model);
    const { token } = (await api.post('/v1/tokens', { expiresIn: 5 })).json;
    model.script(() => {
      time.now += 5000;
      return write('late');
    });
    expect((await api.as(token).post('/v1/chat', { message: 'Write.' })).code).toBe('unauthorized');
    expect(await api.paths()).toEqual([]);
  });

  it.each([{}, { dailyTokenBudget: 1e6 }])('leaves no record after an erase, with %j', async (settings) => {
    const { admin, store, time, instance } = await openChat(model, { settings });
    const held = gate();
    model.script(write('before'), () => held.pass(say('Done.')));
    const turn = (await instance()).post('/v1/chat', { message: 'Write.' });
    await held.reached;
    await endings.erased(admin);
    time.now += 1000;
    held.open();
    expect((await turn).code).toBe('forbidden');
    const keys: unknown[] = [];
    for await (const entry of listAll(store, { prefix: '' })) keys.push(Object(entry).key);
    expect(keys).toEqual(['control/tenants/t.json']);
  });

  it('takes no outside write into its change set', async () => {
    const { api, chat } = await openChat(model);
    model.script(write('own'), say('Done.'));
    const { turnId } = await chat('Write.');
    const joining = { 'x-change-set': turnId };
    await api.write('dir/a', 'x');
    const refused = [
      await api.write('outside', 'x', joining),
      await api.post('/v1/uploads', { path: 'big', size: 1 }, joining),
      await api.post('/v1/move', { from: 'dir', to: 'moved' }, joining),
    ];
    expect(refused.map(({ code }) => code)).toEqual(Array(3).fill('invalid_request'));
    expect((await api.get(`/v1/changes/${turnId}`)).json.files).toMatchObject([{ path: 'own' }]);
    expect((await api.write('outside', 'x', { 'x-change-set': 'turn-1' })).status).toBe(200);
  });
});

/** A body of two bytes whose second waits at a gate. */
function slowBody(held: ReturnType<typeof gate>) {
  let sent = 0;
  const pull = async (controller: ReadableStreamDefaultController) => {
    if (sent++ === 0) return controller.enqueue(Buffer.from('a'));
    controller.enqueue(await held.pass(Buffer.from('b')));
    controller.close();
  };
  return { method: 'PUT', body: new ReadableStream({ pull }, { highWaterMark: 0 }), duplex: 'half' };
}

describe.each(backends.filter(({ name }) => ['memory', 'disk'].includes(name)))('on $name', ({ open }) => {
  it.each(
    (['revoked', 'suspended', 'erased'] as const).flatMap((ending) => [
      [ending, 'URL'] as const,
      [ending, 'key'] as const,
    ]),
  )('an upload does not land if it is %s while the bytes come, by %s', async (ending, way) => {
    const { admin } = await openService({ store: await open() });
    const api = await admin.tenant('t');
    const { url } = (await api.post('/v1/uploads', { path: 'late', size: 2 })).json;
    const held = gate();
    const headers = { authorization: `Bearer ${api.key}` };
    const upload = api.send(way === 'URL' ? new URL(url).pathname : '/v1/files/late', { ...slowBody(held), headers });
    await held.reached;
    await endings[ending](admin, api);
    if (ending === 'erased') await admin.tenant('t');
    held.open();
    expect((await upload).status).toBe(ending === 'revoked' ? 401 : 403);
    expect((await admin.get('/v1/files', asTenant)).json.entries).toEqual([]);
  });
});

describe.skipIf(!minioUrl)('an erased id on S3', () => {
  const REST_MS = 15 * 60_000 + 24 * 3_600_000;

  async function openOnS3() {
    const { env, endpoint } = await createBucket();
    vi.stubEnv('AWS_ENDPOINT_URL_S3', endpoint);
    onTestFinished(() => void vi.unstubAllEnvs());
    const time = { now: Date.now() };
    // The setting cannot shorten the rest.
    const { admin, app } = await openService({ env: { ...env, AFS_ID_REUSE_SECONDS: '0' }, clock: () => time.now });
    return { admin, time, store: app.store };
  }

  it('rests until no upload can land, and the next tenant gets nothing that landed meanwhile', async () => {
    const { admin, time, store } = await openOnS3();
    const first = await admin.tenant('t');
    const { url, headers } = (await first.post('/v1/uploads', { path: 'hr/pay.txt', size: 6, expiresIn: 900 })).json;
    await endings.erased(admin);
    const freeAt = new Date(time.now + REST_MS).toISOString();
    expect((await fetch(url, { method: 'PUT', headers, body: 'salary' })).status).toBe(200);
    time.now += REST_MS - 1;
    expect((await admin.post('/v1/tenants', { id: 't' })).json.error).toMatchObject({
      code: 'conflict',
      message: expect.stringContaining(`until ${freeAt}`),
    });
    expect(await store.head('files/t/hr/pay.txt')).not.toBeNull();
    time.now += 1;
    expect(await (await admin.tenant('t')).paths()).toEqual([]);
    expect((await store.versions('files/t/hr/pay.txt')).versions).toEqual([]);
  });

  it('does not rest longer because the erase was repeated', async () => {
    const { admin, time } = await openOnS3();
    await admin.tenant('t');
    await endings.erased(admin);
    time.now += REST_MS;
    expect((await endings.erased(admin)).status).toBe(200);
    expect((await admin.post('/v1/tenants', { id: 't' })).status).toBe(201);
  });
});
