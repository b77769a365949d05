import { Client as Client2, StreamableHTTPClientTransport as Transport2 } from '@modelcontextprotocol/client';
import { Client as Client1 } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport as Transport1 } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { listen } from '../../functions/local/listen.js';
import { makeImage } from '../documents/make-image.js';
import type { Api } from '../support/api.js';
import { openService } from '../support/service.js';

let server: Awaited<ReturnType<typeof listen>>;
let admin: Api;
let count = 0;
beforeAll(async () => {
  const service = await openService({ env: { AFS_CORS_ORIGINS: 'https://app.example.com' } });
  admin = service.admin;
  server = await listen(service.app, '127.0.0.1', 0);
});
afterAll(() => server.close());

const info = { name: 'test', version: '1' };

describe.each([
  { name: 'the 1.x client', make: () => new Client1(info), Transport: Transport1 },
  { name: 'the 2.x client', make: () => new Client2(info), Transport: Transport2 },
  {
    name: 'the 2.x client on revision 2026-07-28',
    make: () => new Client2(info, { versionNegotiation: { mode: { pin: '2026-07-28' } } }),
    Transport: Transport2,
  },
])('MCP with $name', ({ make, Transport }) => {
  async function connect(api: Api, query = '', headers = {}): Promise<Client1> {
    const client = make() as Client1;
    const requestInit = { headers: { authorization: `Bearer ${api.key}`, ...headers } };
    await client.connect(new Transport(new URL(`${server.url}/mcp${query}`), { requestInit }) as Transport1);
    onTestFinished(() => client.close());
    return client;
  }

  it('gives an image as an image block', async () => {
    const api = await admin.tenant(`t${++count}`);
    const png = makeImage('png', 8, 4);
    await api.write('a.png', png);
    const { content } = await (await connect(api)).callTool({
      name: 'file_access_read',
      arguments: { fileName: 'a.png' },
    });
    expect(content).toEqual([
      { type: 'text', text: expect.stringContaining('8 by 4') },
      { type: 'image', mimeType: 'image/png', data: png.toString('base64') },
    ]);
  });

  it('gives the instructions and annotated tools, and writes in a change set', async () => {
    const api = await admin.tenant(`t${++count}`);
    const client = await connect(api, '', { 'x-change-set': 'run' });
    const { tools } = await client.listTools();
    const hints = (name: string) => tools.find((tool) => tool.name === `file_access_${name}`)?.annotations;
    expect(client.getInstructions()).toContain('file_access_');
    expect(tools).toEqual((await api.get('/v1/tools?format=mcp')).json.tools);
    expect([hints('read'), hints('append'), hints('delete'), hints('restore')]).toMatchObject([
      { readOnlyHint: true },
      { readOnlyHint: false, destructiveHint: false },
      { destructiveHint: true },
      { readOnlyHint: false, destructiveHint: true },
    ]);
    await client.callTool({ name: 'file_access_write', arguments: { fileName: 'foo.txt', content: 'Hello 世界' } });
    expect(await client.callTool({ name: 'file_access_read', arguments: { fileName: 'foo.txt' } })).toMatchObject({
      isError: false,
      content: [{ text: 'Hello 世界' }],
    });
    expect((await api.get('/v1/changes/run')).json.files).toMatchObject([{ path: 'foo.txt' }]);
  });

  it('hands the model an error that it can mend', async () => {
    const client = await connect(await admin.tenant(`t${++count}`), '?toolset=workspace');
    for (const [name, args, words] of [
      ['READ', { path: 'none' }, 'not found'],
      ['READ', { file: 'x' }, 'unknown'],
      ['nope', {}, 'READ, WRITE, EDIT'],
    ] as const) {
      expect(await client.callTool({ name, arguments: args })).toMatchObject({
        isError: true,
        content: [{ text: expect.stringContaining(words) }],
      });
    }
  });

  it('offers a read-only key only the tools that it can use', async () => {
    await admin.tenant(`t${++count}`);
    const reader = await admin.issue(`t${count}`, { write: [] });
    const names = async (query: string) =>
      (await (await connect(reader, query)).listTools()).tools.map((tool) => tool.name);
    expect([await names(''), await names('?toolset=memory,search')]).toEqual([
      ['read', 'read_lines', 'ls', 'find', 'grep', 'search', 'query', 'history'].map((name) => `file_access_${name}`),
      ['memory', 'file_access_find', 'file_access_grep', 'file_access_search'],
    ]);
    const refused = await (await connect(reader)).callTool({
      name: 'file_access_write',
      arguments: { fileName: 'f', content: '' },
    });
    expect([refused.isError, await reader.paths()]).toEqual([true, []]);
  });
});

it('checks Origin and the key, and holds no GET open', async () => {
  const api = await admin.tenant('origins');
  const list = (caller: Api, headers: object) =>
    caller.post(
      '/mcp',
      { jsonrpc: '2.0', id: 1, method: 'tools/list' },
      { accept: 'application/json, text/event-stream', ...headers },
    );
  const answers = [
    await list(api, { origin: 'https://app.example.com' }),
    await list(api, { origin: 'https://evil.example' }),
    await list(api, { origin: 'null' }),
    await list(api.as(undefined), {}),
    await api.get('/mcp'),
  ];
  expect(answers.map(({ status }) => status)).toEqual([200, 403, 403, 401, 405]);
});
