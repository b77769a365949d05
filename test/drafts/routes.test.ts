import { expect, it, onTestFinished } from 'vitest';
import type { LogFields } from '../../functions/core/log.js';
import { allRoutes } from '../../functions/http/route-table.js';
import type { Api } from '../support/api.js';
import { call, startScriptedModel } from '../support/scripted-model.js';
import { openService } from '../support/service.js';
import { inDraft, openDraft, readTree } from './support.js';

const writeByMcp = (api: Api, query: string) =>
  api.post(
    `/mcp${query}`,
    {
      jsonrpc: '2.0',
      id: 1,
      method: 'tools/call',
      params: { name: 'file_access_write', arguments: { fileName: 'a', content: 'by MCP' } },
    },
    { accept: 'application/json, text/event-stream' },
  );

it('works in the draft that /mcp is given in its URL', async () => {
  const { admin, real, draft } = await openDraft();
  const held = await admin.issue('t', { draft: 'd' });
  for (const api of [real, draft, held]) expect((await writeByMcp(api, '?toolset=files&draft=d')).status).toBe(200);
  expect([await readTree(draft), await readTree(real)]).toEqual([{ a: 'by MCP' }, {}]);
  expect((await writeByMcp(held, '?draft=e')).code).toBe('forbidden');
});

it('takes no empty, doubtful or misplaced draft for none', async () => {
  const { admin, real, draft } = await openDraft({ b: 'real' });
  const held = await admin.issue('t', { draft: 'd' });
  const refused = {
    'is empty': [
      inDraft(real, '').write('a', 'x'),
      inDraft(real, ' ').read('b'),
      inDraft(held, '').write('a', 'x'),
      inDraft(admin, '').get('/v1/tenants'),
      writeByMcp(real, '?draft='),
      writeByMcp(real, '?draft'),
      writeByMcp(draft, '?draft='),
    ],
    'two drafts': [writeByMcp(draft, '?draft=e'), writeByMcp(real, '?draft=d&draft=e')],
    'takes no ?draft=': [real.get('/v1/files/b?draft=d'), real.call('DELETE', '/v1/versions/b?draft=')],
    '1 to 128 letters': [inDraft(real, 'a/b').write('a', 'x'), writeByMcp(real, '?draft=%0A')],
  };
  for (const [cause, answers] of Object.entries(refused))
    for (const { json } of await Promise.all(answers))
      expect(json.error).toMatchObject({ code: 'invalid_request', message: expect.stringContaining(cause) });
  expect(await readTree(real)).toEqual({ b: 'real' });
  expect((await real.get('/v1/drafts')).json.drafts).toEqual([]);
});

it('shows X-Draft in the OpenAPI document on all routes of a tenant but those that cannot honour it', async () => {
  const { paths } = (await (await openService()).admin.get('/openapi.json')).json;
  const routes = await allRoutes();
  const shown = routes.filter(({ path, method }) =>
    paths[path][method.toLowerCase()].parameters.some(({ name }: { name: string }) => name === 'X-Draft'),
  );
  expect(shown.filter(({ access }) => access !== 'tenant')).toEqual([]);
  const others = routes.filter((route) => route.access === 'tenant' && !shown.includes(route));
  expect(others.map(({ name }) => name).sort()).toEqual([
    'createLink',
    'endLink',
    'eraseRoot',
    'getUsage',
    'listLinks',
    'mergeDraft',
    'purgeFile',
  ]);
});

it('tells a model in a draft that its changes will be reviewed, and offers it the same tools', async () => {
  const { real, draft } = await openDraft();
  const [inside, outside] = [(await draft.get('/v1/tools')).json, (await real.get('/v1/tools')).json];
  expect(inside.instructions.replace(outside.instructions, '')).toMatch(/^\n\n[^.]*draft[^.]*review[^.]*\.$/);
  expect(inside.tools).toEqual(outside.tools);
});

it("names a request's draft in the log, also when it is refused", async () => {
  const lines: LogFields[] = [];
  const note = (_: string, fields: LogFields = {}) => void lines.push(fields);
  const { admin } = await openService({ logger: { info: note, error: note } });
  const [real, held] = [await admin.tenant('t'), await admin.issue('t', { draft: 'held' })];
  const { url } = (await held.post('/v1/uploads', { path: 'a', size: 1 })).json;
  lines.length = 0;
  await real.read('a');
  await inDraft(real, 'named').read('a');
  await inDraft(real, 'named').get('/v1/usage');
  await held.get('/v1/usage');
  await held.as(undefined).call('PUT', url, 'x');
  expect(lines.map(({ draft }) => draft)).toEqual([undefined, 'named', 'named', 'held', 'held']);
});

it('lets a page from an allowed origin send X-Draft', async () => {
  const origin = 'https://app.example.com';
  const { admin } = await openService({ env: { AFS_CORS_ORIGINS: origin } });
  const asked = { origin, 'access-control-request-method': 'PUT', 'access-control-request-headers': 'x-draft' };
  const { headers } = await admin.as(undefined).call('OPTIONS', '/v1/files/a', undefined, asked);
  expect(headers.get('access-control-allow-headers')).toBe('x-draft');
});

it('undoes a failed turn of the OpenAI endpoint within its draft', async () => {
  const model = await startScriptedModel();
  onTestFinished(() => model.close());
  const { admin } = await openService({ env: model.env });
  const [real, held] = [await admin.tenant('t'), await admin.issue('t', { draft: 'd' })];
  await real.write('a', 'real');
  model.script(call('file_access_append', { fileName: 'a', content: '!' }), { status: 400, body: {} });
  const asked = { model: 'scripted', messages: [{ role: 'user', content: 'Go.' }] };
  expect((await held.post('/v1/chat/completions', asked)).status).toBeGreaterThanOrEqual(400);
  const countVersions = async (api: Api) => (await api.get('/v1/versions/a')).json.versions.length;
  expect([(await held.read('a')).text, await countVersions(held), await countVersions(real)]).toEqual(['real', 3, 1]);
});
