import pMap from 'p-map';
import { beforeEach, describe, expect, it } from 'vitest';
import { MemoryObjectStore } from '../../functions/storage/memory-store.js';
import type { Api } from '../support/api.js';
import { backends } from '../support/backends.js';
import { openService } from '../support/service.js';

/* The slips that models make, each in every set that it can happen in. */

const FILE = 'memories/f';
const replacers = (old: string, next: string): [string, object][] => [
  ['file_access_replace', { fileName: FILE, oldString: old, newString: next }],
  ['EDIT', { path: FILE, old_text: old, new_text: next }],
  ['memory', { command: 'str_replace', path: FILE, old_str: old, new_str: next }],
];
const writers = (path: string): [string, object][] => [
  ['file_access_write', { fileName: path, content: 'x', overwrite: true }],
  ['file_access_append', { fileName: path, content: 'x' }],
  ['FileAccess_SaveFile', { fileName: path, content: 'x', overwrite: true }],
  ['WRITE', { path, content: 'x' }],
  ['WRITE', { path, content: 'x', append: true }],
  ['memory', { command: 'create', path, file_text: 'x' }],
];

describe('a tool', () => {
  let api: Api;
  beforeEach(async () => {
    api = await (await openService()).admin.tenant('t', { writeRoot: 'memories' });
  });
  const said = async (name: string, args: object) => (await api.tool(name, args)).json.text;
  const stored = async () => (await api.read(FILE)).text;
  const editLines = (...edits: object[]) => said('file_access_replace_lines', { fileName: FILE, edits });

  it('says to leave out line numbers that were copied from a read', async () => {
    await api.write(FILE, 'apples\r\npears\r\nplums\r\n');
    for (const old of ['2\tpears\n3\tplums', 'pears\n3\tplums', '     2→pears', '2\tpeers'])
      for (const call of replacers(old, 'x')) expect(await said(...call)).toMatch(/leave the line numbers out/i);
    expect(await editLines({ line_number: 2, new_line: '', expected_line: '2\tpears' })).toContain('numbers out');
    expect(await stored()).toBe('apples\r\npears\r\nplums\r\n');
  });

  it('takes arguments in another shape, but not one given twice', async () => {
    await api.write(FILE, 'a\nb\n');
    await said('file_access_replace_lines', { file_name: FILE, edits: '[{"lineNumber": "1", "new_line": "A\\n"}]' });
    await said('file_access_replace_lines', { FileName: FILE, edits: { line_number: 2, new_line: 'B\n' } });
    await said('EDIT', { path: FILE, oldText: 'A', newText: '[1]' });
    expect(await said('FileAccess_ReadFile', { file_name: FILE })).toBe('[1]\nB\n');
    expect(await said('memory', { command: 'view', path: FILE, viewRange: '[2, 2]' })).toMatch(/of 2\.\n2\tB\n$/);
    expect(await said('file_access_read', { file_name: 'x', fileName: FILE })).toContain('"file_name" is unknown');
    expect(await said('file_access_replace_lines', { fileName: FILE, edits: '[{' })).toContain('edits: [{line_number');
  });

  it.each(backends)('makes no name with white space at an end, and reaches one on $name', async ({ open }) => {
    api = await (await openService({ store: await open() })).admin.tenant('t', { writeRoot: 'memories' });
    await api.write('memories/plan.md', 'plan');
    for (const path of ['memories/plan.md ', 'memories/\u00a0plan.md', 'memories/ /plan.md'])
      for (const call of writers(path)) expect(await said(...call)).toContain('Use "memories/plan.md"');
    for (const call of writers('memories/   ')) expect(await said(...call)).toContain('Give the file a name');
    expect(await api.paths()).toEqual(['memories/plan.md']);
    await api.write('memories/old /kept ', 'kept');
    for (const path of ['memories/old /kept ', 'memories/old /new'])
      for (const call of writers(path)) expect((await api.tool(...call)).json.ok).toBe(true);
  });

  it("tells an edit's true effect", async () => {
    await api.write(FILE, 'b = 2\nc = 3\n');
    expect(await editLines({ line_number: 1, new_line: 'b = 20' })).toContain('Two lines were joined, now line 1');
    expect(await stored()).toBe('b = 20c = 3\n');
    for (const [old, next, words] of [
      ['b\n', 'B', /^[^.]*\. Two lines were joined, now line 2.*now has 2 lines; it had 3/],
      ['b\n', '', /^[^.]*\. The file now has 2 lines; it had 3\.$/],
      ['c\n', 'C', /^[^.]*\. The last line now has no line end\.$/],
      ['b', 'b', /^Nothing changed/],
      ['b', 'B', /^[^.]*\.$/],
    ] as const) {
      for (const call of replacers(old, next)) {
        await api.write(FILE, 'a\nb\nc\n');
        expect(await said(...call)).toMatch(words);
      }
    }
    for (const [name, args] of writers(FILE)) {
      await api.write(FILE, 'no line end');
      expect(await said(name, args)).toMatch(/append/i.test(name) || 'append' in args ? /joined/ : /It replaced/);
    }
    expect(await said('file_access_append', { fileName: FILE, content: '\nnext' })).not.toContain('joined');
  });

  it.each([
    ['a\nb\n', 3, 'a\nb\nc\n'],
    ['a\r\nb', 3, 'a\r\nb\r\nc\n'],
    ['', 1, 'c\n'],
  ])('appends to %j at line %i', async (before, line, after) => {
    await api.write(FILE, before);
    expect(await editLines({ line_number: line + 1, new_line: 'c\n' })).toContain(`give line ${line}`);
    expect(await editLines({ line_number: line, new_line: 'c\n' })).not.toContain('joined');
    expect(await stored()).toBe(after);
    await api.write(FILE, before);
    await said('memory', { command: 'insert', path: FILE, insert_line: line, insert_text: 'c' });
    expect((await stored()).replace(/\r\n$/, '\n')).toBe(after);
  });

  it('counts matches on one line, and names replaceAll only where there is one', async () => {
    await api.write(FILE, 'one one');
    for (const [name, args] of replacers('one', 'x')) {
      const text = await said(name, args);
      expect(text).toContain('2 times, on line 1,');
      expect(text.includes('replaceAll')).toBe(name === 'file_access_replace');
    }
    await api.write(FILE, 'one one\none');
    expect(await said('EDIT', { path: FILE, old_text: 'one', new_text: 'x' })).toContain('on lines 1 (2 times), 2,');
  });

  it('replaces whole words, in any script', async () => {
    const replace = (oldString: string) =>
      said('file_access_replace', { fileName: FILE, oldString, newString: 'X', wholeWord: true, replaceAll: true });
    await api.write(FILE, 'id idé id_ grid 𝐚id id\u0301 使用id接口\r\n(id)');
    await replace('id');
    expect(await stored()).toBe('X idé id_ grid 𝐚id id\u0301 使用X接口\r\n(X)');
    expect(await replace('gri')).toContain('Leave out wholeWord');
  });

  it('says to leave path out when a purpose was given too', async () => {
    for (const [name, args] of [
      ['WRITE', { content: 'x' }],
      ['READ', {}],
    ] as const)
      expect(await said(name, { ...args, path: 'diary', purpose: 'diary' })).toContain('leave path out');
    expect(await said('WRITE', { content: 'x', path: 'a/b.md' })).toContain('such as "memories/b.md"');
  });

  it('finds a near name beyond the first page of a directory', async () => {
    const store = new MemoryObjectStore();
    api = await (await openService({ store })).admin.tenant('t');
    const names = Array.from({ length: 1100 }, (_, n) => `files/t/memories/note-${String(n).padStart(5, '0')}.md`);
    await pMap(names, (key) => store.put(key, Buffer.from('x'), { kind: 'create' }), { concurrency: 16 });
    for (const name of ['Note-01090.md', 'ntoe_01090.md', 'note-01090.txt'])
      for (const [tool, argument] of [
        ['file_access_read', 'fileName'],
        ['READ', 'path'],
      ] as const)
        expect(await said(tool, { [argument]: `memories/${name}` })).toContain('Did you mean "memories/note-01090.md"');
    expect(await said('READ', { path: 'Memories/note-01090.md' })).toContain('mean "memories/note-01090.md"?');
  });
});
