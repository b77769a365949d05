import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { expect, it, onTestFinished } from 'vitest';
import { VERSION } from '../../common/version.js';
import { allRoutes } from '../../functions/http/route-table.js';
import { onPath } from '../support/programs.js';
import { openService, spawnServer } from '../support/service.js';

it('shows every route with an example, and loads nothing from elsewhere', async () => {
  const { text, headers } = await (await openService()).admin.as(undefined).get('/docs');
  const routes = await allRoutes();
  for (const { method, path } of routes) expect(text).toContain(`<h2>${method} ${path}</h2>`);
  expect(text.match(/<pre>curl /g)).toHaveLength(routes.length);
  expect(text).not.toMatch(/<script|src=|href="(?!#|openapi\.json)|url\(/);
  expect(headers.get('content-security-policy')).toMatch(/^default-src 'none'; style-src 'sha256-/);
});

it('gives examples that their own schemas accept', async () => {
  for (const { body, name } of await allRoutes()) {
    if (typeof body !== 'object') continue;
    for (const example of (body.meta()?.examples ?? []) as unknown[])
      expect(body.safeParse(example).error, name).toBeUndefined();
  }
});

it('knows the version of the package', () => {
  expect(VERSION).toBe(JSON.parse(readFileSync('package.json', 'utf8')).version);
});

it('gives examples that a shell can read', async () => {
  const { text } = await (await openService()).admin.as(undefined).get('/docs');
  const lines = [...text.matchAll(/<pre>(curl .*?)<\/pre>/gs)].map(([, line = '']) =>
    line.replaceAll('&quot;', '"').replaceAll('&#39;', "'"),
  );
  expect(lines.some((line) => line.includes('today') && line.includes("'\\''"))).toBe(true);
  for (const input of lines) expect(spawnSync('sh', ['-n'], { input }).status, input).toBe(0);
});

it.skipIf(!onPath('curl'))(
  'writes a file and takes it back, with the examples that its introduction names',
  async () => {
    const server = await spawnServer();
    onTestFinished(() => server.stop());
    const api = await server.admin.tenant('reader');
    const { text } = await api.get('/docs');
    const steps = [...(/To try an undo.*/.exec(text)?.[0] ?? '').matchAll(/href="#(\w+)"/g)].map(([, id]) => {
      const [, example = ''] = new RegExp(`<section id="${id}">.*?<pre>(.*?)</pre>`, 's').exec(text) ?? [];
      const env = { PATH: process.env.PATH, AFS_URL: server.url, AFS_KEY: api.key };
      const input = example.replaceAll('&quot;', '"').replaceAll('&#39;', "'");
      return JSON.parse(spawnSync('sh', { input, env, encoding: 'utf8' }).stdout);
    });
    expect(steps).toMatchObject([
      { created: true },
      { files: [{ kind: 'created' }] },
      { files: [{ action: 'delete' }] },
    ]);
    expect(await api.paths()).toEqual([]);
  },
);
