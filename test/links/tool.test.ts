import { expect, it } from 'vitest';
import { TOOL_SET_NAMES } from '../../common/contract/choices.js';
import { modelForSuite } from '../agent/chat-service.js';
import { Api } from '../support/api.js';
import { call, say } from '../support/scripted-model.js';
import { CONTENT, DAY_MS, FILE, listPaths, openLinks } from './support.js';

const model = await modelForSuite();
const URL_IN_TEXT = /https:\/\/api\.example\.com\/prod(\/v1\/shared\/[\w.]+)/;

/** The caller reaches the service behind a stage. */
async function openStaged() {
  const world = await openLinks({ env: model.env });
  const send = async (path: string, init: RequestInit) =>
    world.app.http.request(`https://api.example.com${path}`, init, { basePath: '/prod' });
  const api = new Api(send, world.api.key);
  const download = async (text: string) => (await api.as(undefined).get(URL_IN_TEXT.exec(text)?.[1] ?? '/')).text;
  return { api, download };
}

it('is in the set share alone, and no error tells a model of it', async () => {
  const { api } = await openLinks();
  for (const set of TOOL_SET_NAMES)
    expect((await api.get(`/v1/tools?toolset=${set}`)).text.includes('file_access_link'), set).toBe(set === 'share');
  expect((await api.tool('file_access_share')).text).not.toContain('file_access_link');
});

it('gives a URL that works over MCP, for the days that were asked', async () => {
  const { api, download } = await openStaged();
  const params = { name: 'file_access_link', arguments: { fileName: FILE, days: '0.5' } };
  const { text } = await api.post(
    '/mcp?toolset=share',
    { jsonrpc: '2.0', id: 1, method: 'tools/call', params },
    { accept: 'application/json, text/event-stream' },
  );
  expect(await download(text)).toBe(CONTENT);
  const [{ createdAt, expiresAt }] = (await api.get('/v1/links')).json.links;
  expect(Date.parse(expiresAt) - Date.parse(createdAt)).toBe(DAY_MS / 2);
});

it.each(['writes', 'destructive'])(
  'waits for approval under %s, and again if the file has changed',
  async (approval) => {
    const { api, download } = await openStaged();
    model.script(call('file_access_link', { fileName: FILE }), say('Here it is.'));
    let turn = (await api.post('/v1/chat', { message: 'Share the plan.', toolset: 'files,share', approval })).json;
    expect(turn.approvals[0].changes).toEqual([
      { kind: 'link', path: FILE, diff: expect.stringMatching(/^Anyone .* 7 days\.$/) },
    ]);
    const approve = async ({ sessionId, approvals } = turn) =>
      (await api.post(`/v1/sessions/${sessionId}/approvals`, { approvalId: approvals[0].id, approve: true })).json;
    await api.write(FILE, 'the second plan');
    turn = await approve();
    expect([turn.approvals[0].askedAgain, await listPaths(api)]).toEqual([true, []]);
    const done = await approve();
    await approve();
    expect([done.status, await download(done.toolCalls[0].text), await listPaths(api)]).toEqual([
      'completed',
      'the second plan',
      [FILE],
    ]);
  },
);
