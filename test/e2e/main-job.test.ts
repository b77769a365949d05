import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { GetObjectCommand } from '@aws-sdk/client-s3';
import pMap from 'p-map';
import { afterAll, afterEach, beforeAll, describe, expect, it } from 'vitest';
import type { Api } from '../support/api.js';
import { scratchFolder } from '../support/backends.js';
import { spawnLambda } from '../support/lambda.js';
import { createBucket, minioUrl } from '../support/minio.js';
import { call, type ScriptedModel, say, startScriptedModel } from '../support/scripted-model.js';
import { spawnServerFromSource } from '../support/service.js';

const PNG = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==',
  'base64',
);

async function onDisk() {
  const folder = scratchFolder();
  return { env: { AFS_STORAGE: folder }, stored: async (key: string) => readFileSync(join(folder, key), 'utf8') };
}

async function inBucket() {
  const { env, client, bucket } = await createBucket();
  return {
    env,
    stored: async (Key: string) =>
      (await client.send(new GetObjectCommand({ Bucket: bucket, Key }))).Body?.transformToString(),
  };
}

describe.each([
  { name: 'the local server', start: spawnServerFromSource, open: onDisk },
  ...(minioUrl ? [{ name: 'the Lambda bundle over MinIO', start: spawnLambda, open: inBucket }] : []),
])('$name', ({ start, open }) => {
  let model: ScriptedModel;
  let storage: Awaited<ReturnType<typeof inBucket | typeof onDisk>>;
  let service: { admin: Api; stop(): Promise<void> };
  const restart = async () => {
    await service?.stop();
    service = await start({ ...storage.env, ...model.env });
  };
  beforeAll(async () => {
    [model, storage] = await Promise.all([startScriptedModel(), open()]);
    await restart();
  });
  afterEach(() => model.verify());
  afterAll(() => Promise.all([service.stop(), model.close()]));

  it('holds a conversation about files across a restart', async () => {
    const { key } = await service.admin.tenant('talker');
    let sessionId: string | undefined;
    /** The model makes these calls one by one, then repeats the last result. */
    const turn = async (message: string, ...calls: [string, object][]) => {
      model.script(...calls.map(([name, args]) => call(`FileAccess_${name}`, args)), ({ last }) => say(last));
      const { json } = await service.admin.as(key).post('/v1/chat', { message, sessionId, toolset: 'classic' });
      expect(json.status).toBe('completed');
      sessionId = json.sessionId;
      return json;
    };
    await turn('Write "Hello world!" to foo.txt.', ['SaveFile', { fileName: 'foo.txt', content: 'Hello world!' }]);
    await turn('Write bar.txt too.', ['SaveFile', { fileName: 'bar.txt', content: 'Bar.' }]);
    expect(await storage.stored('files/talker/foo.txt')).toBe('Hello world!');

    await restart();
    const read = await turn('Read both.', ['ReadFile', { fileName: 'foo.txt' }], ['ReadFile', { fileName: 'bar.txt' }]);
    expect(read.toolCalls).toMatchObject([{ text: 'Hello world!' }, { text: 'Bar.' }]);
    expect(model.requests.at(-1)?.messages[0]?.text).toContain('Write "Hello world!" to foo.txt.');
    expect((await turn('List the files.', ['ListFiles', {}])).reply).toBe('bar.txt\nfoo.txt');
    expect((await turn('Delete bar.txt.', ['DeleteFile', { fileName: 'bar.txt' }])).changes).toEqual([
      { path: 'bar.txt', kind: 'deleted' },
    ]);
    expect((await turn('List them again.', ['ListFiles', {}])).reply).toBe('foo.txt');
  });

  it('keeps a diary, reads its memory and edits a line through /memory/chat, inside the write root only', async () => {
    const api = await service.admin.tenant('keeper');
    await api.write('memory_bench/server/memory/MEMORY.md', 'Likes tea.\n');
    await api.write('memory_bench/.env.benchmark', 'A=1\r\nMODE=slow\r\nB=2\r\n');
    await api.write('.git/config', 'token=classified');
    const ask = async (name: string, args: object): Promise<string> => {
      model.script(call(name, args), ({ last }) => say(last));
      const { json } = await api.post('/memory/chat', { message: `Use ${name}.`, session_id: 'day-one' });
      expect(json).toMatchObject({ session_id: 'day-one', model: 'scripted', created: expect.any(Number) });
      return json.content;
    };
    const today = () => new Date().toISOString().slice(0, 10);
    const days = [today()];
    for (const content of ['Rain.\n', 'Sun.\n']) await ask('WRITE', { purpose: 'diary', append: true, content });
    // The test may run across midnight.
    const diaries = await Promise.all(
      [...new Set([...days, today()])].map((day) => api.read(`memory_bench/data/diary/${day}.md`)),
    );
    expect(diaries.map(({ status, text }) => (status === 200 ? text : '')).join('')).toBe('Rain.\nSun.\n');

    expect(await ask('READ', { purpose: 'memory' })).toBe('Likes tea.\n');
    await ask('EDIT', { path: 'memory_bench/.env.benchmark', old_text: 'MODE=slow', new_text: 'MODE=fast' });
    expect(await storage.stored('files/keeper/memory_bench/.env.benchmark')).toBe('A=1\r\nMODE=fast\r\nB=2\r\n');
    expect(await ask('WRITE', { path: 'outside.md', content: 'x' })).toContain('forbidden');
    expect(await ask('READ', { path: '.git/config' })).toContain('excluded');
    expect([(await api.read('outside.md')).status, JSON.stringify(model.requests).includes('classified')]).toEqual([
      404,
      false,
    ]);
  });

  it('gives back a real folder byte for byte, searches it as grep does, and shows a second tenant none of it', {
    timeout: 300_000,
  }, async () => {
    const folder = scratchFolder();
    // The package has most modules three times: also as CommonJS and as types. Of those copies, a few are enough.
    const filter = (path: string) => !/dist\/(cjs|types)\/(?!utils)/.test(path);
    cpSync('node_modules/hono/', join(folder, 'hono'), { recursive: true, dereference: true, filter });
    mkdirSync(join(folder, '笔记'));
    for (const [path, content] of Object.entries({
      empty: '',
      'dot.png': PNG,
      '笔记/会议 记录.md': '第一行\nCookie 的 secret\n',
    }))
      writeFileSync(join(folder, path), content);
    const paths = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((path) =>
      statSync(join(folder, path)).isFile(),
    );
    const [api, other] = [await service.admin.tenant('real'), await service.admin.tenant('real2')];

    await pMap(
      paths,
      async (path) => expect((await api.write(path, readFileSync(join(folder, path)))).status).toBe(200),
      { concurrency: 8 },
    );
    expect((await api.paths()).sort()).toEqual(paths.toSorted());
    const comesBack = async (path: string) => {
      const { status, bytes } = await api.read(path);
      expect([status, bytes.equals(readFileSync(join(folder, path)))], path).toEqual([200, true]);
    };
    await pMap(paths, comesBack, { concurrency: 8 });

    for (const pattern of [
      'cookie.*secret',
      '^export (class|interface) [a-z]+',
      'status(code|text): [0-9]{3}|第一',
      'TODO',
    ]) {
      const grepped =
        execFileSync('grep', ['-rniE', pattern, '.'], { cwd: folder, encoding: 'utf8', maxBuffer: 1e8 }).match(
          /^[^:\n]+:\d+(?=:)/gm,
        ) ?? [];
      // On a slow machine the first search may stop at its deadline, and say so. The next goes further.
      let answer = (await api.post('/v1/search', { pattern })).json;
      for (let again = 0; again < 5 && answer.stopped?.reason === 'deadline'; again++)
        answer = (await api.post('/v1/search', { pattern })).json;
      const { results, complete } = answer;
      const found = results.flatMap((result: { fileName: string; matchingLines: { lineNumber: number }[] }) =>
        result.matchingLines.map(({ lineNumber }) => `./${result.fileName}:${lineNumber}`),
      );
      expect([complete, found.sort()], pattern).toEqual([true, grepped.sort()]);
    }
    expect([
      await other.paths(),
      (await other.post('/v1/search', { pattern: '.' })).json.results,
      (await other.read('dot.png')).status,
    ]).toEqual([[], [], 404]);
  });
});
