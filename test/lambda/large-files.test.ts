import { randomBytes } from 'node:crypto';
import { truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import { Client } from '../../clients/typescript/index.js';
import type { Api } from '../support/api.js';
import { scratchFolder } from '../support/backends.js';
import { type LambdaProcess, spawnLambda } from '../support/lambda.js';
import { openService } from '../support/service.js';

const MIB = 1024 * 1024;

describe('a client behind a gateway that renames Content-Length', () => {
  async function open() {
    const { app, admin } = await openService();
    const { key } = await admin.tenant('t');
    const streamed: number[] = [];
    const fetch = async (url, init) => {
      const response = await app.http.request(String(url), init);
      if (init.method === 'GET' && String(url).includes('/v1/files/'))
        streamed.push(Number(response.headers.get('content-length')));
      response.headers.delete('content-length');
      return response;
    };
    return { app, streamed, files: new Client({ url: 'http://127.0.0.1', key, fetch }).files };
  }

  it.each([0, 1, 4 * MIB, 4 * MIB + 1, 9 * MIB])(
    'reads %d bytes, and makes the function send 4 MiB at most',
    async (size) => {
      const { files, streamed } = await open();
      const bytes = randomBytes(size);
      const { etag } = await files.write('f', bytes);
      const read = await files.read('f');
      expect([bytes.equals(read.bytes), read.size, read.etag]).toEqual([true, size, etag]);
      expect(streamed).toEqual([Math.min(size, 4 * MIB)]);
      expect((await files.stat('f'))?.size).toBe(size);
    },
  );

  it('reads short, long and open ranges, and refuses one past the end', async () => {
    const { files, streamed } = await open();
    const bytes = randomBytes(9 * MIB);
    await files.write('f', bytes);
    for (const [start, end] of [[5, 8], [1, 5 * MIB], [1], [8 * MIB], [8 * MIB, 99 * MIB]]) {
      const read = await files.read('f', { range: { start, end } });
      expect([bytes.subarray(start, end).equals(read.bytes), read.size]).toEqual([true, 9 * MIB]);
    }
    expect(streamed).toEqual([3, 4 * MIB, 4 * MIB, MIB, MIB]);
    await expect(files.read('f', { range: { start: 9 * MIB } })).rejects.toThrow('past the end');
  });

  it.each([[0, 0], [3, 3], [3, 1], [-2], [0.5], [0, 1.5], [0, Number.NaN]].map(([start, end]) => ({ start, end })))(
    'refuses the range %j, and does not give the whole file for it',
    async (range) => {
      const { files } = await open();
      await files.write('f', 'small');
      await expect(files.read('f', { range })).rejects.toThrow('A range needs');
    },
  );

  it('fails, and does not take the first part for the whole file, if X-File-Size is dropped too', async () => {
    const fetch = async () => new Response('the first part', { status: 206 });
    const { files } = new Client({ url: 'http://127.0.0.1', key: 'k', fetch, retries: 0 });
    await expect(files.read('f')).rejects.toThrow('X-File-Size');
  });

  it('costs one request to storage for a small file', async () => {
    const { app, files } = await open();
    await files.write('f', 'small');
    const spies = [vi.spyOn(app.store, 'get'), vi.spyOn(app.store, 'head')];
    await files.read('f');
    expect(spies.map(({ mock }) => mock.calls.filter(([key]) => key === 'files/t/f').length)).toEqual([1, 0]);
  });
});

describe('a file that is larger than Lambda can stream', () => {
  const size = 201 * MIB;
  let lambda: LambdaProcess;
  let api: Api;
  beforeAll(async () => {
    const folder = scratchFolder();
    lambda = await spawnLambda({ AFS_STORAGE: folder });
    api = await lambda.admin.tenant('t');
    await api.write('first', '');
    writeFileSync(join(folder, 'files/t/huge'), 'start');
    truncateSync(join(folder, 'files/t/huge'), size);
  });
  afterAll(() => lambda.stop());

  it('is refused with the way to get it, while its size and its ranges are given', async () => {
    const whole = await api.read('huge');
    expect([whole.status, whole.code]).toEqual([413, 'too_large']);
    expect(whole.json.error.message).toMatch(/at most 200 MiB.*201 MiB.*POST \/v1\/downloads/);
    expect((await api.read('huge', { range: 'bytes=1-' })).code).toBe('too_large');
    expect((await api.read('huge', { range: 'bytes=0-4' })).text).toBe('start');
    expect((await api.call('HEAD', '/v1/files/huge')).headers.get('x-file-size')).toBe(String(size));
  });

  it('is refused in the same way when `fetch` asks for it', async () => {
    const answer = await fetch(`${lambda.url}/v1/files/huge`, { headers: { authorization: `Bearer ${api.key}` } });
    expect([answer.status, (await answer.json()).error.code]).toEqual([413, 'too_large']);
  });
});
