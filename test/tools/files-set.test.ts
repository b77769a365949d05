import { beforeEach, expect, it } from 'vitest';
import type { Api } from '../support/api.js';
import { openService } from '../support/service.js';

let api: Api;
beforeEach(async () => {
  api = await (await openService()).admin.tenant('t');
});
const call = async (name: string, args: object) => (await api.tool(`file_access_${name}`, args)).json;
const text = async (path: string) => (await api.read(path)).text;

it("is the default set, in each vendor's format", async () => {
  const { instructions, tools } = (await api.get('/v1/tools')).json;
  expect(instructions).toContain('file_access_');
  expect(
    tools.map((tool: { function: { name: string } }) => tool.function.name.replace('file_access_', '')).sort(),
  ).toEqual([
    'append',
    'copy',
    'create_document',
    'delete',
    'find',
    'grep',
    'history',
    'ls',
    'move',
    'query',
    'read',
    'read_lines',
    'replace',
    'replace_lines',
    'restore',
    'search',
    'unzip',
    'write',
  ]);
  const { name, description, parameters } = tools[0].function;
  expect((await api.get('/v1/tools?format=responses')).json.tools[0]).toEqual({
    type: 'function',
    name,
    description,
    parameters,
    strict: false,
  });
  expect((await api.get('/v1/tools?format=anthropic')).json.tools[0]).toEqual({
    name,
    description,
    input_schema: parameters,
  });
  expect((await api.get('/v1/tools?format=xml')).code).toBe('invalid_request');
});

it('keeps its definitions, which are in every prompt, under 12,000 characters', async () => {
  expect((await api.get('/v1/tools')).text.length).toBeLessThan(12_000);
});

it.each(['files', 'classic', 'workspace'])('gives each argument of the %s set one plain type', async (toolset) => {
  expect((await api.get(`/v1/tools?toolset=${toolset}`)).text).not.toMatch(/"type":\[|anyOf|\$ref/);
});

it('leaves an existing file alone unless told, and forgives null and quoted values', async () => {
  await call('write', { fileName: 'f', content: 'one\ntwo', overwrite: null });
  expect(await call('write', { fileName: 'f', content: 'x', overwrite: 'FALSE' })).toMatchObject({
    ok: false,
    text: expect.stringContaining('overwrite'),
  });
  expect((await call('read_lines', { fileName: 'f', startLine: '2', endLine: 99 })).text).toBe('2\ttwo');
  await call('write', { fileName: 'f', content: 'x', overwrite: 'True' });
  expect(await text('f')).toBe('x');
});

it.each([
  ['write', { fileName: 'f' }, '"content" is missing'],
  ['write', { fileName: 'f', content: 7 }, '"content" must be of type string'],
  ['write', { fileName: 'f', content: 'x', overwrite: 'yes' }, 'must be of type boolean'],
  ['write', { fileName: '../f', content: 'x' }, '".." segment'],
  ['read_lines', { fileName: 'a', startLine: 9 }, 'the file has 1'],
  ['read', { fileName: 'a', offset: 9 }, 'past the end'],
  ['read', { fileName: 'd' }, 'is a directory'],
  ['ls', { directory: 'nowhere' }, 'no directory'],
  ['grep', { regexPattern: 'x', directory: 'nowhere' }, 'no directory'],
  ['delete', { fileName: 'gone' }, 'not found'],
  ['move', { fileName: 'a', newName: 'd/b' }, 'already exists'],
  ['move', { fileName: 'a', newName: './a' }, 'already has that name'],
  [
    'replace_lines',
    { fileName: 'a', edits: [{ line_number: 1, new_line: 'x', extra: 1 }] },
    '"edits.0.extra" is unknown',
  ],
])('tells the model what is wrong with %s(%j)', async (name, args, words) => {
  await api.write('a', 'a');
  await api.write('d/b', 'b');
  expect(await call(name, args)).toMatchObject({ ok: false, text: expect.stringContaining(words) });
  expect([await api.paths(), await text('a'), await text('d/b')]).toEqual([['a', 'd/b'], 'a', 'b']);
});

it('lists directories first, and greps with names from the root', async () => {
  for (const path of ['d/a.md', 'd/b.txt', 'd/z/c.md']) await api.write(path, 'hit');
  expect((await call('ls', { directory: 'd' })).result).toEqual([
    { name: 'z', type: 'directory' },
    { name: 'a.md', type: 'file' },
    { name: 'b.txt', type: 'file' },
  ]);
  expect((await call('ls', { directory: 'd', globPattern: '*.md' })).text).toMatch(
    /^a\.md\t3 bytes\t\d{4}-\d\d-\d\dT\d\d:\d\dZ$/,
  );
  expect((await call('grep', { regexPattern: 'HIT', directory: 'd', globPattern: '*.md' })).text).toBe(
    'd/a.md:1:hit\nd/z/c.md:1:hit',
  );
});

it('makes all line edits or none', async () => {
  await api.write('f', 'a\r\nb\r\nc');
  const edit = (...edits: object[]) => call('replace_lines', { fileName: 'f', edits });
  const first = { line_number: 1, new_line: 'x\ny\n' };
  for (const bad of [{ line_number: 4, new_line: '' }, { line_number: 2, new_line: '', expected_line: 'B' }, first]) {
    expect([(await edit(first, bad)).ok, await text('f')]).toEqual([false, 'a\r\nb\r\nc']);
  }
  await edit({ line_number: 2, new_line: '', expected_line: 'b\n' }, first);
  expect(await text('f')).toBe('x\ny\nc');
});

it('replaces all, and moves any bytes', async () => {
  await api.write('f', 'a-a-a');
  expect(
    (await call('replace', { fileName: 'f', oldString: 'a', newString: 'aa', replaceAll: true })).result.count,
  ).toBe(3);
  await api.write('bin', Buffer.from([0, 255]));
  await call('move', { fileName: 'bin', newName: 'f', overwrite: true });
  expect([await api.paths(), (await api.read('f')).bytes]).toEqual([['f'], Buffer.from([0, 255])]);
});

it('answers 404 for a tool that does not exist', async () => {
  expect(await api.tool('constructor')).toMatchObject({
    status: 404,
    text: expect.stringContaining('file_access_read'),
  });
});
