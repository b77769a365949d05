import { betaMemoryTool } from '@anthropic-ai/sdk/helpers/beta/memory';
import { beforeEach, describe, expect, it } from 'vitest';
import { InMemoryAgentFileStore, memoryHandlers } from '../../functions/index.js';
import type { Api } from '../support/api.js';
import { backends } from '../support/backends.js';
import { openService } from '../support/service.js';

describe('the memory tool', () => {
  let admin: Api;
  let api: Api;
  beforeEach(async () => {
    ({ admin } = await openService());
    api = await admin.tenant('t');
  });
  const memory = async (command: string, args: object, caller = api) =>
    (await caller.tool('memory', { command, ...args })).json;

  it('creates, edits and views notes under memories/', async () => {
    const path = '/memories/a.md';
    expect((await memory('view', { path: '/memories' })).text).toContain('is empty');
    await memory('create', { path, file_text: 'one\r\nthree' });
    await memory('insert', { path, insert_line: 1, insert_text: 'two' });
    await memory('insert', { path, insert_line: 3, insert_text: 'four\n' });
    await memory('str_replace', { path, old_str: 'one\ntwo', new_str: '$&\n2' });
    expect((await api.read('memories/a.md')).text).toBe('$&\r\n2\r\nthree\r\nfour\r\n');
    expect((await memory('view', { path, view_range: [2, 3] })).text).toBe(
      '"/memories/a.md", lines 2 to 3 of 4. Line 4 is next.\n2\t2\r\n3\tthree\r\n',
    );
    expect((await memory('view', { path: '/memories', view_range: [-3, -1] })).text).toContain(path);
    expect((await memory('view', { path, view_range: [4, -1] })).text).toContain('4\tfour');
  });

  it.each(backends)('lists two levels, and renames and deletes directories as one set on $name', async ({ open }) => {
    api = await (await openService({ store: await open() })).admin.tenant('t');
    for (const path of ['memories/d/a', 'memories/d/e/b', 'memories/d2/c']) await api.write(path, 'xy');
    await api.post('/v1/directories', { path: 'memories/d/empty' });
    expect((await memory('view', { path: '/memories/' })).text.split('\n').slice(1)).toEqual([
      '/memories/d/a\t2 bytes',
      '/memories/d/e/',
      '/memories/d/empty/',
      '/memories/d2/c\t2 bytes',
    ]);
    await api.tool(
      'memory',
      { command: 'rename', old_path: '/memories/d', new_path: '/memories/n' },
      { 'x-change-set': 's', 'idempotency-key': 'k' },
    );
    const listed = async () =>
      (await api.get('/v1/files?recursive=true')).json.entries.map((entry: { path: string }) => entry.path);
    expect(await listed()).toEqual(['memories/d2/c', 'memories/n/a', 'memories/n/e/b', 'memories/n/empty']);
    expect((await api.get('/v1/changes/s')).json.files).toMatchObject([{ kind: 'moved' }, { kind: 'moved' }]);
    await memory('delete', { path: '/memories/n' });
    expect(await listed()).toEqual(['memories/d2/c']);
  });

  it('changes nothing for a bad path, a clash, a stray argument or a denied file', async () => {
    const paths = ['memories/d/a', 'memories/d/b', 'memories/e/b', 'other'];
    for (const path of paths) await api.write(path, 'x');
    const scoped = await admin.issue('t', { write: ['memories/d/a'] });
    const refusals = [
      await memory('view', { path: '/other' }),
      await memory('view', { path: '/memories/../other' }),
      await memory('create', { path: '/memories2/x', file_text: '' }),
      await memory('delete', { path: '/memories' }),
      await memory('delete', { path: '/memories/d/a', old_str: 'x' }),
      await memory('create', { path: '/memories/d/a' }),
      await memory('insert', { path: '/memories/d/a', insert_line: 9, insert_text: 'y' }),
      await memory('rename', { old_path: '/memories/d', new_path: '/memories/d/in' }),
      await memory('rename', { old_path: '/memories/d', new_path: '/memories/e' }),
      await memory('rename', { old_path: '/memories/d/a', new_path: '/memories/d/b' }),
      await memory('delete', { path: '/memories/none' }),
      await memory('delete', { path: '/memories/d' }, scoped),
    ];
    expect(refusals.map(({ error }) => error?.code)).toEqual([
      ...Array(4).fill('invalid_path'),
      ...Array(4).fill('invalid_request'),
      'already_exists',
      'already_exists',
      'not_found',
      'forbidden',
    ]);
    expect(await api.paths()).toEqual(paths);
  });

  it('pages a huge line to its end', async () => {
    await api.write('memories/big', `${'x'.repeat(120_000)}END`);
    let { text } = await memory('view', { path: '/memories/big' });
    for (let pages = 0; pages < 5 && !text.endsWith('END'); pages++) {
      ({ text } = await memory('view', { path: '/memories/big', offset: Number(/offset (\d+)/.exec(text)?.[1]) }));
    }
    expect(text.slice(-4)).toBe('xEND');
  });
});

it("plugs into the Anthropic SDK's memory helper", async () => {
  const store = new InMemoryAgentFileStore();
  const tool = betaMemoryTool(memoryHandlers(store));
  await tool.run({ command: 'create', path: '/memories/n.md', file_text: 'note' });
  expect([await store.readFile('memories/n.md'), await tool.run({ command: 'view', path: '/memories/n.md' })]).toEqual([
    'note',
    expect.stringContaining('1\tnote'),
  ]);
  await expect(tool.run({ command: 'delete', path: '/memories/none' })).rejects.toThrow('not found');
});
