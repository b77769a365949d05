import { join } from 'node:path';
import { Client as Client2 } from '@modelcontextprotocol/client';
import { StdioClientTransport as Transport2 } from '@modelcontextprotocol/client/stdio';
import { Client as Client1 } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport as Transport1 } from '@modelcontextprotocol/sdk/client/stdio.js';
import { describe, expect, it, onTestFinished } from 'vitest';
import { commandForSuite } from '../cli/command.js';

const { afs, main, cwd, client: api, server } = await commandForSuite();
const info = { name: 'test', version: '1' };

describe.each([
  { id: 'one', name: 'the 1.x client', make: () => new Client1(info), Transport: Transport1 },
  { id: 'two', name: 'the 2.x client', make: () => new Client2(info), Transport: Transport2 },
  {
    id: 'pinned',
    name: 'the 2.x client on revision 2026-07-28',
    make: () => new Client2(info, { versionNegotiation: { mode: { pin: '2026-07-28' } } }),
    Transport: Transport2,
  },
])('afs mcp with $name', ({ id, make, Transport }) => {
  /** From another folder, as a desktop client starts it. */
  async function connect(options: string[], env = {}): Promise<Client1> {
    const client = make() as Client1;
    const args = [main, 'mcp', '--storage', join(cwd, '.data'), ...options];
    await client.connect(new Transport({ command: process.execPath, args, env, stderr: 'ignore' }) as Transport1);
    onTestFinished(() => client.close());
    return client;
  }

  it('gives the instructions and tools, writes in a change set, and reports a failure to the model', async () => {
    const client = await connect(['--change-set', id]);
    const { tools } = await client.listTools();
    expect({ instructions: client.getInstructions(), tools }).toEqual(await api.tools.list({ format: 'mcp' }));
    expect(tools.find(({ name }) => name === 'file_access_read')?.annotations?.readOnlyHint).toBe(true);
    const write = { name: 'file_access_write', arguments: { fileName: `${id}.txt`, content: 'Hello 世界' } };
    expect([(await client.callTool(write)).isError, (await client.callTool(write)).isError]).toEqual([false, true]);
    expect(await api.store.readFile(`${id}.txt`)).toBe('Hello 世界');
    expect((await api.history.changeSet(id)).files).toMatchObject([{ path: `${id}.txt` }]);
  });

  it('keeps its writes in the draft that --draft names', async () => {
    const client = await connect(['--draft', id]);
    await client.callTool({ name: 'file_access_write', arguments: { fileName: 'drafted.txt', content: id } });
    const read = (draft?: string) => api.with({ draft }).store.readFile('drafted.txt');
    expect([await read(id), await read()]).toEqual([id, null]);
  });

  it('offers and runs only the chosen sets, and of that what the key can use', async () => {
    const { token } = await api.createToken({ write: [] });
    const client = await connect(['--toolset', 'workspace,search'], { AFS_URL: server.url, AFS_KEY: token });
    expect((await client.listTools()).tools.map(({ name }) => name)).toEqual([
      'READ',
      'file_access_find',
      'file_access_grep',
      'file_access_search',
    ]);
    expect((await client.callTool({ name: 'file_access_ls', arguments: {} })).isError).toBe(true);
  });
});

it('prints nothing but the protocol, and ends with its input', async () => {
  expect(await afs('mcp')).toMatchObject({ code: 0, output: '', errors: expect.stringContaining('afs undo mcp-') });
  expect(await afs('mcp', { env: { AFS_KEY: 'wrong' } })).toMatchObject({ code: 4, output: '' });
});
