import { beforeAll, describe, expect, it } from 'vitest';
import type { Api } from '../support/api.js';
import { backends } from '../support/backends.js';
import { openService } from '../support/service.js';

/** Faults that users of other file tools have met. Parallel edits are in faults/processes.test.ts. */
describe('known faults', () => {
  let admin: Api;
  let count = 0;
  beforeAll(async () => {
    ({ admin } = await openService());
  });
  const tenant = (settings = {}) => admin.tenant(`case${count++}`, { writeRoot: '', ...settings });
  const hex = (text: string) => Buffer.from(text.replaceAll(' ', ''), 'hex');

  describe.each([
    {
      tool: 'file_access_replace',
      args: (oldString: string, newString: string) => ({ fileName: 'f', oldString, newString }),
    },
    { tool: 'EDIT', args: (old_text: string, new_text: string) => ({ path: 'f', old_text, new_text }) },
  ])('$tool', ({ tool, args }) => {
    const edit = async (before: string | Buffer, from: string, to: string, settings = {}) => {
      const api = await tenant(settings);
      await api.write('f', before);
      const { json } = await api.tool(tool, args(from, to));
      return { ...json, after: (await api.read('f')).bytes };
    };

    it.each([
      ['CRLF', 'a\r\nb\r\n', 'a\nb', 'x\ny', 'x\r\ny\r\n'],
      ['mixed line ends', 'a\r\nb\nc\rd', 'a\nb\nc\nd', '1\n2\n3\n4', '1\r\n2\n3\r4'],
      ['replacement syntax', 'v=X', 'X', '$&$$', 'v=$&$$'],
      ['a BOM', hex('EF BB BF 61'), 'a', 'b', hex('EF BB BF 62')],
      ['UTF-16LE', hex('FF FE 61 00 0D 00 0A 00'), 'a', '中', hex('FF FE 2D 4E 0D 00 0A 00')],
      ['UTF-16BE', hex('FE FF 00 61 00 0A'), 'a', 'b', hex('FE FF 00 62 00 0A')],
    ])('keeps %s', async (_, before, from, to, after) => {
      expect((await edit(before, from, to)).after).toEqual(Buffer.from(after));
    });

    it('keeps a legacy encoding, or refuses it with the cause', async () => {
      const before = hex('78 3D 31 0A D6 D0');
      expect((await edit(before, '1', '2', { fallbackEncoding: 'gb18030' })).after).toEqual(hex('78 3D 32 0A D6 D0'));
      expect(await edit(before, '1', '2')).toMatchObject({
        error: { code: 'unsupported_encoding' },
        text: expect.stringContaining('not valid UTF-8'),
        after: before,
      });
    });

    it('refuses a character that the encoding lacks', async () => {
      const refused = await edit(hex('63 61 66 E9'), 'caf', '中', { fallbackEncoding: 'windows-1252' });
      expect(refused).toMatchObject({ text: expect.stringContaining('has no "中"'), after: hex('63 61 66 E9') });
    });

    it.each([
      ['empty old text', 'abc', '', 'invalid_request', 'empty'],
      ['a failed match', 'keep', 'nope', 'no_match', 'nothing was changed'],
      ['a near miss', 'one\n  const limit = 10;\nthree', 'const limit = 11;', 'no_match', '2\t  const limit = 10;'],
      ['two matches', 'x\r\ny\r\nx', 'x', 'ambiguous_match', 'lines 1, 3'],
      ['overlapping matches', 'aaa', 'aa', 'ambiguous_match', '2 times'],
      ['half a character', '😀', '\ud83d', 'invalid_request', 'surrogate'],
      ['a binary file', 'a\0\u0001b', 'a', 'unsupported_encoding', 'binary'],
    ])('refuses %s and leaves the file', async (_, before, from, code, words) => {
      const expected = { ok: false, error: { code }, text: expect.stringContaining(words), after: Buffer.from(before) };
      expect(await edit(before, from, 'X')).toMatchObject(expected);
    });
  });

  it('refuses to replace every empty string', async () => {
    const api = await tenant();
    await api.write('f', 'abc');
    const { json } = await api.tool('file_access_replace', {
      fileName: 'f',
      oldString: '',
      newString: 'X',
      replaceAll: true,
    });
    expect([json.ok, (await api.read('f')).text]).toEqual([false, 'abc']);
  });

  it.each([
    ['file_access_read', 'fileName'],
    ['FileAccess_ReadFile', 'fileName'],
    ['READ', 'path'],
  ])('%s suggests a look-alike name', async (tool, argument) => {
    const api = await tenant();
    await api.write('9\u202fAM.txt', 'x');
    expect((await api.tool(tool, { [argument]: '9 AM.txt' })).json).toMatchObject({
      error: { code: 'not_found' },
      text: expect.stringContaining('"9\u202fAM.txt" (it holds U+202F)'),
    });
  });

  it('pages one huge line to its end, and says where the tools that cannot page stop', async () => {
    const api = await tenant();
    const line = `${'x'.repeat(1_000_000)}END`;
    await api.write('f', line);
    const first = (await api.tool('file_access_read_lines', { fileName: 'f', startLine: 1 })).json;
    let seen = first.result.content.slice('1\t'.length);
    for (let offset = first.result.nextOffset; offset !== undefined; ) {
      const { result, text } = (await api.tool('file_access_read', { fileName: 'f', offset })).json;
      expect(Buffer.byteLength(text)).toBeLessThanOrEqual(50_000);
      seen += result.content;
      offset = result.nextOffset;
      if (offset) expect(text).toContain(`offset ${offset}`);
    }
    expect(seen).toBe(line);
    for (const { json } of [
      await api.tool('READ', { path: 'f' }),
      await api.tool('FileAccess_ReadFile', { fileName: 'f' }),
    ]) {
      expect(Buffer.byteLength(json.text)).toBeLessThanOrEqual(256_000);
      expect(json.text).toMatch(/\[Cut at the limit .* of 1000003 characters/);
    }
    expect((await api.tool('FileAccess_SearchFiles', { regexPattern: 'END' })).json.text.includes('xEND')).toBe(true);
  });

  it('says how many lines there are, and which is next', async () => {
    const api = await tenant();
    await api.write('f', 'a\nb\nc\nd\ne\n');
    const { json } = await api.tool('file_access_read_lines', { fileName: 'f', startLine: 1, endLine: 2 });
    expect(json.text).toBe('1\ta\n2\tb\n[Lines 1 to 2 of 5. Line 3 is next.]');
  });

  it('refuses the second of two writes from one version', async () => {
    const api = await tenant();
    const condition = { 'if-match': (await api.write('f', '1')).headers.get('etag') as string };
    expect([(await api.write('f', '2', condition)).status, (await api.write('f', '3', condition)).status]).toEqual([
      200, 412,
    ]);
    expect((await api.read('f')).text).toBe('2');
  });

  it.each([
    ['file_access_write', { fileName: 'f', content: 'x', overwrite: true, append: true }, 'append'],
    ['FileAccess_SaveFile', { fileName: 'f', content: 'x', overwrite: true, append: true }, 'append'],
    ['WRITE', { path: 'f', content: 'x', mode: 'append' }, 'mode'],
  ])('%s names an argument that it does not have', async (tool, args, name) => {
    const api = await tenant();
    await api.write('f', 'keep');
    expect((await api.tool(tool, args)).json).toMatchObject({
      ok: false,
      text: expect.stringContaining(`"${name}" is unknown`),
    });
    expect((await api.read('f')).text).toBe('keep');
  });
});

describe.each(backends)('known faults of listings on $name', ({ open }) => {
  it('keeps a sibling prefix out of a write root, a key and a tenant', async () => {
    const { admin } = await openService({ store: await open() });
    const [t1, t10] = [await admin.tenant('t1', { writeRoot: 'out' }), await admin.tenant('t10')];
    await t10.write('secret', 'needle');
    expect((await t1.tool('WRITE', { path: 'out2/x', content: 'x' })).json.error.code).toBe('forbidden');
    expect((await (await admin.issue('t1', { write: ['out/**'] })).write('out2/x', 'x')).status).toBe(403);
    expect([(await t1.post('/v1/search', { pattern: 'needle' })).json.results, await t1.paths()]).toEqual([[], []]);
  });

  it.each(['*.py', '**/*.py', '*.PY', '*.{py,rb}'])('finds both files with the filter %s', async (glob) => {
    const api = await (await openService({ store: await open() })).admin.tenant('t');
    for (const path of ['a.py', 's/b.py', 'c.txt']) await api.write(path, 'x');
    const names = (items: { fileName?: string; path?: string }[]) => items.map((item) => item.fileName ?? item.path);
    expect([
      names((await api.tool('file_access_grep', { regexPattern: 'x', globPattern: glob })).json.result.results),
      names((await api.tool('FileAccess_SearchFiles', { regexPattern: 'x', filePattern: glob })).json.result),
      names((await api.get(`/v1/files?recursive=true&glob=${encodeURIComponent(glob)}`)).json.entries),
    ]).toEqual(Array(3).fill(['a.py', 's/b.py']));
  });
});
