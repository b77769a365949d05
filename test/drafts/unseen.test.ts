import { expect, it, onTestFinished } from 'vitest';
import type { Api } from '../support/api.js';
import { call, say, startScriptedModel } from '../support/scripted-model.js';
import { tokenOf } from '../tenants/users.js';
import { openEndpoint, openRig } from '../worker/fixture.js';
import { inDraft, move } from './support.js';

/** All that a caller can learn of the directory `docs`, and of the tenant's history. */
async function lookAround(api: Api, since: string): Promise<Record<string, string>> {
  const paths = ['changed', 'deleted', 'moved', 'renamed', 'new', 'chatted'].map((name) => `docs/${name}.txt`);
  const urls = [
    ...['/v1/files?recursive=true', '/v1/files?recursive=true&deleted=true', `/v1/diff?since=${since}`],
    ...['/v1/changes', '/v1/changes/work', '/v1/sessions', '/v1/sessions/talk'],
    ...paths.flatMap((path) => [`/v1/files/${path}`, `/v1/versions/${path}`]),
  ];
  const seen: Record<string, string> = {};
  for (const url of urls) {
    const { status, text } = await api.get(url, { 'x-explain-missing': 'true' });
    expect([200, 403, 404], `${url}: ${text}`).toContain(status);
    seen[url] = text;
  }
  seen.search = JSON.stringify((await api.post('/v1/search', { pattern: 'text' })).json.results);
  seen.retrieve = JSON.stringify((await api.post('/v1/retrieve', { query: 'secret text' })).json.passages);
  return seen;
}

it('shows nothing of a draft to the real files, another draft, a mount or a webhook, until it is merged', async () => {
  const [model, endpoint] = [await startScriptedModel(), await openEndpoint()];
  onTestFinished(() => model.close());
  const { admin, catchUp } = await openRig({ env: model.env });
  const real = await admin.tenant('t', { writeRoot: '', webhook: { url: endpoint.url } });
  for (const name of ['changed', 'deleted', 'moved']) await real.write(`docs/${name}.txt`, `real text, ${name}`);
  const mounting = await admin.tenant('reader', { mounts: [{ path: 'docs', tenant: 't', directory: 'docs' }] });
  const since = new Date().toISOString();
  const outsiders = [real, inDraft(real, 'another'), mounting, inDraft(mounting, 'd')];
  const lookOutside = () => Promise.all(outsiders.map((api) => lookAround(api, since)));
  const before = await lookOutside();
  await catchUp();
  endpoint.received.length = 0;

  const held = await tokenOf(real, { draft: 'd' });
  for (const name of ['changed', 'new'])
    await held.write(`docs/${name}.txt`, 'secret text', { 'x-change-set': 'work' });
  await held.remove('docs/deleted.txt');
  await move(held, 'docs/moved.txt', 'docs/renamed.txt');
  model.script(call('WRITE', { path: 'docs/chatted.txt', content: 'secret text' }), say('Done.'));
  await held.post('/memory/chat', { message: 'Write the secret.', session_id: 'talk' });
  const inside = await lookAround(held, since);
  expect(Object.keys(inside).filter((url) => inside[url] === before[0]?.[url])).toEqual([]);

  await catchUp();
  expect(await lookOutside()).toEqual(before);
  expect(endpoint.told()).toEqual([]);

  await real.post('/v1/drafts/d/merge');
  await catchUp();
  expect(endpoint.told()).toContain('file.written docs/new.txt');
  expect((await mounting.read('docs/new.txt')).text).toBe('secret text');
});
