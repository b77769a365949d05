import { beforeAll, expect, it } from 'vitest';
import { MemoryObjectStore } from '../../functions/storage/memory-store.js';
import { runTool, type Tool } from '../../functions/tools/tool.js';
import { toolSets } from '../../functions/tools/tool-sets.js';
import type { Api } from '../support/api.js';
import { filesIn, intercepted } from '../support/backends.js';
import { openService } from '../support/service.js';

const reads = { now: 0, most: 0 };
let api: Api;
beforeAll(async () => {
  const store = intercepted(new MemoryObjectStore(), async ({ method, key }, proceed) => {
    if (method !== 'get' || !key.startsWith('files/')) return proceed();
    reads.most = Math.max(reads.most, ++reads.now);
    await new Promise((resolve) => setImmediate(resolve));
    return proceed().finally(() => reads.now--);
  });
  api = await (await openService({ store })).admin.tenant('t');
});

const ROUTES = ['/v1/tools/file_access_replace_lines', '/mcp', '/v1/tokens', '/v1/search', '/v1/chat'];
const fields = (count: number) => Array.from({ length: count }, (_, index) => `"k${index}":0`).join(',');

it.each([
  ['a million entries', `{"edits":[${'{},'.repeat(1_300_000)}{}]}`, 'more than 100000 values'],
  ['a long list', `{"edits":[${'{},'.repeat(10_000)}{}]}`, '"edits" has 10001 entries, and the limit is 10000'],
  ['a long record', `{${fields(10_001)}}`, 'it has 10001 entries'],
  [
    'deep nesting after a string that ends in a backslash',
    `{"a":"\\\\","edits":${'['.repeat(65)}`,
    'nested more than 64 deep',
  ],
  ['deep nesting', `{"edits":${'['.repeat(2_000_000)}${']'.repeat(2_000_000)}}`, 'nested more than 64 deep'],
])('refuses %s by name on every route', async (_, body, why) => {
  for (const route of ROUTES) {
    expect((await api.post(route, body)).json.error).toEqual({
      code: 'invalid_request',
      message: expect.stringContaining(why),
    });
  }
});

it('does not count what is inside strings, and takes the longest list that it allows', async () => {
  const content = '[{\\",\n'.repeat(200_000);
  expect((await api.tool('file_access_write', { fileName: 'f', content })).json.ok).toBe(true);
  const edits = Array.from({ length: 10_000 }, (_, at) => ({
    line_number: 10_000 - at,
    new_line: '',
    expected_line: '[{\\",',
  }));
  expect((await api.tool('file_access_replace_lines', { fileName: 'f', edits })).json).toMatchObject({ ok: true });
  expect((await api.read('f')).text.length).toBe(6 * 190_000);
});

it("holds a model's own calls to the same limit", async () => {
  const edits = Array(1_000_000).fill({});
  const { tools } = toolSets.files({ files: filesIn(), settings: {} });
  const answer = await runTool(tools.find(({ name }) => name === 'file_access_replace_lines') as Tool, { edits });
  expect(answer).toMatchObject({ ok: false, text: expect.stringContaining('"edits" has 1000000 entries') });
});

it('runs the calls of an MCP batch one after another, and refuses a batch of more than 100', async () => {
  await api.write('note', 'hello');
  const params = { name: 'file_access_read', arguments: { fileName: 'note' } };
  const send = (length: number) =>
    api.post(
      '/mcp',
      Array.from({ length }, (_, id) => ({ jsonrpc: '2.0', id, method: 'tools/call', params })),
      { accept: 'application/json, text/event-stream' },
    );
  reads.most = 0;
  expect([(await send(100)).text.match(/hello/g)?.length, reads.most]).toEqual([100, 1]);
  expect((await send(101)).status).toBe(400);
});
