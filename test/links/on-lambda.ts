import { randomBytes } from 'node:crypto';
import { expect } from 'vitest';
import { Client } from '../../clients/typescript/index.js';
import { Api } from '../support/api.js';
import { sendThrough } from '../support/gateway.js';
import type { LambdaProcess } from '../support/lambda.js';

/** A link has the base path, and sends a large file, a mounted one too, by a brief URL of its version. */
export async function checkLinksOnLambda(lambda: LambdaProcess): Promise<void> {
  const large = randomBytes(5 * 1024 * 1024);
  const upload = ({ key }: Api, path: string) => new Client({ url: lambda.url, key }).files.write(path, large);
  await upload(await lambda.admin.tenant('library'), 'public/März.bin');
  const mounts = [{ path: 'shared', tenant: 'library', directory: 'public' }];
  const { key } = await lambda.admin.tenant('t', { links: true, mounts });
  const api = new Api(sendThrough(lambda.invoke, '/team/store'), key);
  await upload(api, 'own/März.bin');

  for (const path of ['own/März.bin', 'shared/März.bin']) {
    const { url } = (await api.post('/v1/links', { path })).json;
    const [base, route = ''] = url.split(/(?=\/v1\/shared\/)/);
    expect(base).toBe('https://api.example.com/team/store');
    await api.write('own/März.bin', 'replaced');
    const [head, redirect] = [await api.as(undefined).call('HEAD', route), await api.as(undefined).get(route)];
    expect([head.status, head.headers.get('x-file-size'), redirect.status]).toEqual([200, String(large.length), 302]);
    const signed = new URL(redirect.headers.get('location') ?? '');
    expect([signed.searchParams.get('X-Amz-Expires'), signed.searchParams.has('versionId')]).toEqual(['60', true]);
    const response = await fetch(signed);
    expect(large.equals(Buffer.from(await response.arrayBuffer()))).toBe(true);
    expect(Object.fromEntries(response.headers)).toMatchObject({
      'content-disposition': `attachment; filename="Marz.bin"; filename*=UTF-8''M%C3%A4rz.bin`,
      'content-type': 'application/octet-stream',
      'cache-control': 'no-store',
    });
    expect(lambda.output()).not.toContain(url.split('.').at(-1));
  }
}
