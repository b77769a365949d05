import { randomBytes } from 'node:crypto';
import { buffer } from 'node:stream/consumers';
import { inspect } from 'node:util';
import { build } from 'esbuild';
import OpenAI from 'openai';
import { afterAll, afterEach, beforeAll, describe, expect, it } from 'vitest';
import { Client } from '../../clients/typescript/index.js';
import { allRoutes } from '../../functions/http/route-table.js';
import { listen } from '../../functions/local/listen.js';
import { askWeather, weather } from '../agent/caller-tool-samples.js';
import { zipFiles } from '../archives/zips.js';
import { conformsAsAgentFileStore } from '../conformance/store-suite.js';
import { makeDocx } from '../documents/make-office.js';
import { ADMIN_KEY } from '../support/api.js';
import { quickFolder } from '../support/backends.js';
import { spawnLambda } from '../support/lambda.js';
import { markTime } from '../support/mark-time.js';
import { createBucket, minioUrl } from '../support/minio.js';
import { call, MODEL_KEY, type ScriptedModel, say, startScriptedModel } from '../support/scripted-model.js';
import { openService } from '../support/service.js';

let model: ScriptedModel;
beforeAll(async () => {
  model = await startScriptedModel();
});
afterEach(() => model.verify());
afterAll(() => model.close());

async function all<T>(items: AsyncIterable<T>): Promise<T[]> {
  const found: T[] = [];
  for await (const item of items) found.push(item);
  return found;
}

const local = async () =>
  listen((await openService({ env: { ...model.env, AFS_STORAGE: quickFolder() } })).app, '127.0.0.1', 0);
const lambda = async () => {
  const { url, stop } = await spawnLambda({ ...(await createBucket()).env, ...model.env });
  return { url, close: stop };
};

describe.each([
  { name: 'the local server', start: local },
  ...(minioUrl ? [{ name: 'the Lambda bundle over MinIO', start: lambda }] : []),
])('Client on $name', ({ start }) => {
  let server: Awaited<ReturnType<typeof local>>;
  let admin: Client;
  let count = 0;
  const seen = new Set<string>();
  const watched: typeof fetch = (url, init) => {
    seen.add(`${init?.method} ${String(url).replace(server.url, '').split('?')[0]}`);
    return fetch(url, init);
  };
  beforeAll(async () => {
    server = await start();
    admin = new Client({ url: server.url, key: ADMIN_KEY, fetch: watched });
  });
  afterAll(() => server.close());
  const tenant = async () => {
    const { id } = await admin.tenants.create({ id: `t${++count}` });
    return admin.with({ key: (await admin.tenants.createKey(id)).key });
  };

  describe('its store', () => conformsAsAgentFileStore(async () => (await tenant()).store));

  it('writes, reads and deletes many files of any size', async () => {
    const { files } = await tenant();
    const contents = [0, 100, 600_000, 5_000_000].map((size) => randomBytes(size));
    const written = await files.writeMany(contents.map((content, at) => ({ path: `many/${at}`, content })));
    const read = await files.readMany(written.map(({ path }) => path));
    expect(read.map(({ bytes, etag }, at) => [contents[at].equals(bytes), etag])).toEqual(
      written.map(({ etag }) => [true, etag]),
    );
    const deleted = await files.deleteMany(written.map(({ path, etag }) => ({ path, ifMatch: etag })));
    expect(deleted).toEqual(written.map(({ path }) => ({ path })));
    expect(await all(files.list({ recursive: true, glob: 'many/*' }))).toEqual([]);
  });

  it('moves a large file by presigned URL, both ways, and keeps its conditions', async () => {
    const client = await tenant();
    const large = randomBytes(9_000_000);
    const { etag } = await client.files.write('big/文.bin', large);
    const read = await client.files.read('big/文.bin');
    expect([large.equals(read.bytes), read.etag, read.size]).toEqual([true, etag, large.length]);
    expect(Buffer.from((await client.files.read('big/文.bin', { range: { start: 5, end: 8 } })).bytes)).toEqual(
      large.subarray(5, 8),
    );
    await expect(client.files.write('big/文.bin', large, { overwrite: false })).rejects.toMatchObject({
      code: 'already_exists',
    });
    await expect(client.files.write('big/文.bin', large, { ifMatch: 'stale' })).rejects.toMatchObject({
      code: 'precondition_failed',
    });
    expect([...seen]).toEqual(expect.arrayContaining(['POST /v1/uploads', 'POST /v1/downloads']));
  });

  it("gives a document's text, but never through the store's readFile", async () => {
    const client = await tenant();
    await client.files.write('offer.docx', makeDocx(['Thirty days.']));
    expect(await client.files.text('offer.docx')).toBe('Thirty days.\n');
    await expect(client.store.readFile('offer.docx')).rejects.toMatchObject({ code: 'unsupported_encoding' });
  });

  it.each(['no answer', 'a gateway timeout'])('writes once when a try lands and gets %s', async (fault) => {
    const client = await tenant();
    let tries = 0;
    const lossy: typeof fetch = async (url, init) => {
      const response = await fetch(url, init);
      if (++tries > 2) return response;
      await response.arrayBuffer();
      return fault === 'no answer' ? Promise.reject(new TypeError('fetch failed')) : new Response('', { status: 504 });
    };
    await client.with({ fetch: lossy }).tools.call('file_access_append', { fileName: 'f', content: 'once' });
    expect([tries, await client.store.readFile('f')]).toEqual([3, 'once']);
    tries = 0;
    await expect(client.with({ fetch: lossy, retries: 0 }).files.write('g', '')).rejects.toMatchObject({
      code: 'outcome_unknown',
    });
  });

  it('copies, moves and deletes a directory', async () => {
    const { files } = await tenant();
    for (const path of ['a/1', 'a/2']) await files.write(path, path);
    const answers = [await files.copy('a', 'b'), await files.move('b', 'c'), await files.deleteTree('a')];
    expect(answers.map((answer) => answer.files)).toEqual([2, 2, 2]);
    expect((await all(files.list({ recursive: true }))).map(({ path }) => path)).toEqual(['c/1', 'c/2']);
  });

  it('unpacks a ZIP', async () => {
    const { files } = await tenant();
    await files.write('a.zip', zipFiles({ 'deep/1': 'one' }));
    expect(await files.unzip('a.zip', 'a', { overwrite: true, encoding: 'gbk' })).toEqual({
      files: 1,
      paths: ['a/deep/1'],
    });
  });

  it("takes a turn through the caller's tools to checked output, and lists the models", async () => {
    const client = await tenant();
    await client.files.write('trip.md', 'To Oslo, then Rome.');
    model.script(askWeather(), askWeather('Rome'), say('{"dry": true}'));
    const request = { tools: [weather], attachments: ['trip.md'], responseFormat: { required: ['dry'] } };
    const first = await client.chat.send({ message: 'Will it be dry?', ...request });
    const resultsFor = (turn) => ({ results: [{ id: turn.pendingToolCalls[0].id, text: 'Dry.' }] });
    const second = await client.chat.sendToolResults(first.sessionId, resultsFor(first));
    const events = await all(client.chat.streamToolResults(first.sessionId, resultsFor(second)));
    expect(events.at(-1).turn.output).toEqual({ dry: true });
    expect(await client.chat.models()).toEqual(['scripted']);
  });

  it("streams to OpenAI's own client", async () => {
    const { id } = await admin.tenants.create({ id: `t${++count}` });
    const openai = new OpenAI({
      baseURL: `${server.url}/v1`,
      apiKey: (await admin.tenants.createKey(id)).key,
      fetch: watched,
    });
    model.script(say('Hello from the files.'));
    const stream = openai.chat.completions.stream({ model: 'scripted', messages: [{ role: 'user', content: 'Hi.' }] });
    expect(await stream.finalContent()).toBe('Hello from the files.');
  });

  it('streams a turn through an approval, and undoes it', async () => {
    const client = await tenant();
    model.script(
      call('file_access_write', { fileName: 'a', content: 'text' }),
      say('Saved.'),
      say('Noted.'),
      say('Hello.'),
    );
    const events = await all(client.chat.stream({ message: 'Save it.', approval: 'writes' }));
    const [{ turn }] = events.filter((event) => event.type === 'done');
    const resumed = await all(
      client.chat.streamAnswer(turn.sessionId, { approvalId: turn.approvals[0].id, approve: true }),
    );
    expect(resumed.flatMap((event) => (event.type === 'text' ? [event.delta] : [])).join('')).toBe('Saved.');
    expect((await client.history.changeSet(turn.turnId)).files).toMatchObject([
      { path: 'a', diff: expect.stringContaining('+text') },
    ]);
    await client.history.undo(turn.turnId);
    expect([await client.files.stat('a'), (await all(client.history.changeSets())).length]).toEqual([null, 2]);

    await client.chat.send({ message: 'Again.', sessionId: turn.sessionId });
    expect([
      (await client.sessions.get(turn.sessionId)).turns.length,
      (await client.sessions.cancel(turn.sessionId)).status,
    ]).toEqual([2, 'completed']);
    await client.sessions.delete(turn.sessionId);
    expect([await all(client.sessions.list()), (await client.chat.withMemory({ message: 'Hi.' })).content]).toEqual([
      [],
      'Hello.',
    ]);
    expect((await client.chat.usage()).totalTokens).toBeGreaterThan(0);
  });

  it("drops its tools into a user's own openai loop", async () => {
    const client = await tenant();
    model.script({
      calls: [
        { name: 'file_access_write', args: { fileName: 'f', content: 'x' } },
        { name: 'READ', args: {} },
        { name: 'file_access_ls', args: '{"dir' },
      ],
    });
    const { instructions, tools, run } = await client.tools.forOpenAi();
    const openai = new OpenAI({ baseURL: model.url, apiKey: MODEL_KEY });
    const { choices } = await openai.chat.completions.create({
      model: 'scripted',
      tools,
      messages: [
        { role: 'system', content: instructions },
        { role: 'user', content: 'Go.' },
      ],
    });
    const results = await Promise.all((choices[0].message.tool_calls ?? []).map((toolCall) => run(toolCall)));
    expect(results.map(({ content }) => content)).toEqual([
      'Saved "f".',
      expect.stringContaining('no tool named'),
      expect.stringContaining('not a whole JSON'),
    ]);
    await client.tools.memoryHandlers().create({ path: '/memories/n', file_text: 'note' });
    expect(await client.store.readFile('memories/n')).toBe('note');
  });

  it('restores and purges, and manages tenants, keys and tokens', async () => {
    const client = await tenant();
    const id = `t${count}`;
    await client.files.write('f', 'one');
    await client.files.write('f', 'two');
    await client.history.restore('f', (await all(client.history.versions('f')))[1].versionId);
    const reader = client.with({ key: (await client.createToken({ write: [] })).token });
    expect(await reader.store.readFile('f')).toBe('one');
    await expect(reader.history.purge('f')).rejects.toMatchObject({ code: 'forbidden' });
    await client.files.createDirectory('d');
    await client.files.deleteDirectory('d');
    expect(await reader.me()).toMatchObject({ tenant: id, write: [], mounts: [] });
    expect([await client.usage(), await admin.tenants.usage(id)]).toMatchObject([{ files: 1 }, { bytes: 3 }]);

    const neighbor = (await admin.tenants.create({ id: `t${++count}` })).id;
    // No tenant role is set here, so storage refuses nothing.
    expect(await admin.tenants.isolation(neighbor, id)).toEqual({ tenantRefused: false, serviceRefused: false });
    expect(await admin.tenants.worker(id)).toEqual({ enabled: true });
    await admin.tenants.update(id, { settings: { timeZone: 'Asia/Tokyo' } });
    expect([(await admin.tenants.get(id)).settings.timeZone, (await all(admin.tenants.list())).length]).toEqual([
      'Asia/Tokyo',
      count,
    ]);
    await admin.tenants.revokeKey(id, (await all(admin.tenants.keys(id)))[0].id);
    await expect(client.files.read('f')).rejects.toMatchObject({ code: 'unauthorized' });
    const user = admin.with({ key: (await admin.tenants.createKey(id, { root: 'users/ann' })).key });
    await user.files.write('diary', 'x');
    await admin.with({ tenantId: id }).history.eraseRoot('users/ann');
    await expect(user.history.restore('diary')).rejects.toMatchObject({ code: 'not_found' });
    await admin.tenants.erase(id);
    expect([await admin.health(), await admin.openApi()]).toMatchObject([{ status: 'ok' }, { openapi: '3.1.0' }]);
  });

  it('reads, compares and restores the past, and takes a large file whole from the version of that time', async () => {
    const { files, history } = await tenant();
    const large = randomBytes(5_000_000);
    await files.write('a/large.bin', large);
    await files.write('a/plan.md', 'one\n');
    await files.write('a/empty', '');
    const at = await markTime();
    await files.write('a/large.bin', 'small now');
    await files.write('a/plan.md', 'two\n');
    await files.write('a/new.md', 'new\n');

    expect(large.equals((await files.read('a/large.bin', { at })).bytes)).toBe(true);
    expect(large.equals(await buffer((await files.open('a/large.bin', { at })).stream))).toBe(true);
    expect(await (await fetch((await files.downloadUrl('a/plan.md', { at })).url)).text()).toBe('one\n');
    expect((await files.downloadUrl('a/empty', { at })).size).toBe(0);
    await expect(files.downloadUrl('a/new.md', { at })).rejects.toMatchObject({ code: 'not_found' });
    expect(await all(history.diff(at, { directory: 'a' }))).toMatchObject([
      { path: 'a/large.bin', kind: 'changed' },
      { path: 'a/new.md', kind: 'created' },
      { path: 'a/plan.md', diff: expect.stringContaining('-one\n+two\n') },
    ]);
    const { id } = await history.restoreTree(at, { directory: 'a' });
    expect([await files.text('a/plan.md'), await files.stat('a/new.md')]).toEqual(['one\n', null]);
    await history.undo(id);
    expect(await files.text('a/plan.md')).toBe('two\n');
  });

  it('finds the passage that answers a question', async () => {
    const client = await tenant();
    await client.files.write('asked/rent.md', 'The rent is due on Friday.');
    const { passages } = await client.retrieve({ query: 'When is rent due?', directory: 'asked' });
    expect(passages).toMatchObject([{ fileName: 'asked/rent.md', text: 'The rent is due on Friday.' }]);
  });

  it('works in a draft, and reviews, discards and merges it', async () => {
    const real = await tenant();
    const client = real.with({ draft: 'd' });
    for (const path of ['kept.md', 'dropped.md']) await client.files.write(path, 'new\n');
    expect([await real.store.listFiles(), await all(client.drafts.list())]).toMatchObject([[], [{ id: 'd' }]]);
    await client.drafts.discard('d', { path: 'dropped.md' });
    const { revision, files } = await client.drafts.get('d');
    expect(files).toMatchObject([{ path: 'kept.md', kind: 'created', diff: expect.stringContaining('+new') }]);
    const { id } = await client.drafts.merge('d', { revision });
    expect([await real.store.listFiles(), await all(client.drafts.list())]).toEqual([['kept.md'], []]);
    await real.history.undo(id);
    expect(await real.store.listFiles()).toEqual([]);
  });

  it('queries a table and stores the rows, and throws what the tool would tell a model', async () => {
    const client = await tenant();
    await client.files.write('sales.csv', 'region,amount\nNorth,0.10\nNorth,0.20\n');
    const query = { tables: [{ name: 's', fileName: 'sales.csv' }], sql: 'select sum(amount) as total from s' };
    expect((await client.query(query)).rows).toEqual([[0.3]]);
    const request = { ...query, fileName: 'total.xlsx' };
    expect(await client.createDocument(request)).toMatchObject({ path: 'total.xlsx', tables: [{ rowCount: 1 }] });
    await expect(client.createDocument(request)).rejects.toMatchObject({ code: 'already_exists' });
  });

  it('makes, lists and ends a link', async () => {
    const client = await tenant();
    await admin.tenants.update((await client.me()).tenant, { settings: { links: true } });
    await client.files.write('shared.md', 'For all.');
    const { url, ...link } = await client.links.create('shared.md', { expiresIn: 60 });
    expect(await all(client.links.list())).toEqual([link]);
    expect(url).toContain('/v1/shared/');
    await client.links.end(link.id);
    expect(await all(client.links.list())).toEqual([]);
  });

  it('has by now used every route but the pages and MCP', async () => {
    const unused = (await allRoutes()).filter(({ method, path }) => {
      const pattern = new RegExp(`^${method} ${path.replace('{path}', '.+').replace(/\{\w+\}/g, '[^/]+')}$`);
      return (
        !/^\/(docs|console|mcp|\.well-known|v1\/transfers|v1\/shared)/.test(path) &&
        ![...seen].some((request) => pattern.test(request))
      );
    });
    expect(unused.map(({ name }) => name)).toEqual([]);
  });
});

it('follows cursors by itself', async () => {
  const { app, admin } = await openService();
  const { key } = await admin.tenant('t');
  for (let index = 0; index < 1001; index++)
    await app.store.put(`files/t/${index}`, new Uint8Array(), { kind: 'create' });
  const client = new Client({
    url: 'http://127.0.0.1',
    key,
    fetch: async (url, init) => app.http.request(String(url), init),
  });
  expect(await all(client.files.list())).toHaveLength(1001);
});

it('throws when a stream ends before its turn does', async () => {
  const client = new Client({ fetch: async () => new Response('data: {"type":"heartbeat"}\n\n') });
  await expect(all(client.chat.stream({ message: 'Hi.' }))).rejects.toMatchObject({ code: 'outcome_unknown' });
});

it('names a bad URL, and never shows its key', async () => {
  expect(() => new Client({ url: 'localhost:8787' })).toThrow('must start with http');
  const client = new Client({ url: 'http://127.0.0.1:9', key: 'secret\nkey' });
  expect(inspect([client, await client.health().catch((error) => error)], { depth: 9 })).not.toContain('secret');
});

it('bundles for a browser without Node modules or zod', async () => {
  const { metafile } = await build({
    entryPoints: ['clients/typescript/index.ts'],
    bundle: true,
    platform: 'browser',
    write: false,
    metafile: true,
  });
  expect(
    Object.keys(metafile.inputs).filter(
      (path) => path.includes('node_modules') && !path.includes('eventsource-parser'),
    ),
  ).toEqual([]);
});
