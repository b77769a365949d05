import { afterAll, expect, it } from 'vitest';
import { toolSetName } from '../../common/contract/tools.js';
import { InMemoryAgentFileStore } from '../../functions/library/stores.js';
import { combinedTools } from '../../functions/tools/tool-sets.js';
import { call, say, startScriptedModel } from '../support/scripted-model.js';
import { openService } from '../support/service.js';

const model = await startScriptedModel();
afterAll(() => model.close());
const open = async () => (await openService({ env: model.env })).admin.tenant('t');

it('offers each tool of several sets once', async () => {
  const api = await open();
  const get = async (list: string) => (await api.get(`/v1/tools?format=anthropic&toolset=${list}`)).json;
  const both = await get('memory,search');
  expect(both.tools.map((tool) => tool.name)).toEqual([
    'memory',
    'file_access_find',
    'file_access_grep',
    'file_access_search',
  ]);
  expect(both.instructions).toMatch(/\/memories[\s\S]*file_access_find/);
  expect(await get('memory,%20search,memory')).toEqual(both);
  expect(await get('files,search')).toEqual(await get('files'));
  for (const list of ['memory,', 'memory,nope', 'memory;search'])
    expect((await get(list)).error.message).toContain('such as memory,search');
});

it('offers no pattern or long bound, which a server that makes grammars would refuse, and still checks them', async () => {
  const api = await open();
  const { json, text } = await api.get('/v1/tools?toolset=files,classic,workspace,memory');
  expect(json.tools.length).toBeGreaterThan(15);
  expect(text).not.toMatch(/"pattern":|"max(Length|Items)":\d{4}/);
  for (const query of [' ', 'x'.repeat(2001)])
    expect((await api.tool('file_access_search', { query })).json).toMatchObject({ ok: false });
});

it('keeps a list of sets for the rest of a session', async () => {
  const api = await open();
  model.otherwise = ({ tools }) => say(tools.join());
  const { sessionId } = (await api.post('/v1/chat', { message: 'One.', toolset: 'memory,search' })).json;
  const { reply } = (await api.post('/v1/chat', { message: 'Two.', sessionId })).json;
  expect(reply).toBe('memory,file_access_find,file_access_grep,file_access_search');
});

it('lets /memory/chat search, but not in the excluded directories', async () => {
  const api = await open();
  for (const path of ['notes/tea.md', 'app/node_modules/tea.md']) await api.write(path, 'oolong');
  const calls = [call('file_access_find', { globPattern: 'tea*' }), call('file_access_grep', { regexPattern: 'ool' })];
  model.otherwise = ({ messages }) => {
    const results = messages.filter(({ role }) => role === 'tool');
    return calls[results.length] ?? say(results.map(({ text }) => text).join('\n'));
  };
  const { content } = (await api.post('/memory/chat', { message: 'What do I drink?' })).json;
  expect(content.match(/notes\/tea\.md/g)).toHaveLength(2);
  expect(content).not.toContain('node_modules');
});

it("builds each tool's schema once, and not for each request", () => {
  const listTools = () =>
    combinedTools(toolSetName.options.join(), { files: new InMemoryAgentFileStore().files, settings: {} }).tools;
  const [first, second] = [listTools(), listTools()];
  expect(first.length).toBeGreaterThan(20);
  expect(first.filter((tool, at) => tool.schema !== second[at]?.schema).map(({ name }) => name)).toEqual([]);
});
