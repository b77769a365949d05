import iconv from 'iconv-lite';
import { beforeEach, describe, expect, it } from 'vitest';
import type { Api } from '../support/api.js';
import { openService } from '../support/service.js';

const FILE = 'memories/f';
const PROGRAM = Buffer.from('7f454c4602010100000000000000000003003e0001000000', 'hex');
const BAD_BYTE = Buffer.concat([Buffer.from('café '), Buffer.from([0xff]), Buffer.from(' end\n')]);

describe('a tool', () => {
  let api: Api;
  beforeEach(async () => {
    api = await (await openService()).admin.tenant('t', { writeRoot: '' });
  });
  const call = async (name: string, args: object) =>
    (await api.tool(`file_access_${name}`, { fileName: FILE, ...args })).json;
  const bytes = async () => (await api.read(FILE)).bytes;

  it.each(['windows-1252', 'gb18030', 'utf-16le', 'utf-16be', 'utf-32le'])('reads and edits %s', async (encoding) => {
    const encode = (text: string) => iconv.encode(text, encoding, { addBOM: encoding === 'utf-32le' });
    await api.write(FILE, encode('name;price\r\ncafé;2\r\n'));
    expect((await call('read', {})).text).toContain('Call file_access_read again with encoding');
    expect((await call('read_lines', { startLine: 2, encoding })).text).toBe('2\tcafé;2\r\n');
    await call('replace', { oldString: 'café', newString: 'thé', encoding });
    await call('append', { content: 'à;3\n', encoding });
    await call('replace_lines', { edits: [{ line_number: 1, new_line: 'é\r\n' }], encoding });
    expect(await bytes()).toEqual(encode('é\r\nthé;2\r\nà;3\r\n'));
  });

  it.each([
    [BAD_BYTE, 'café \ufffd end\n'],
    [Buffer.from(`${'ok '.repeat(30)}\0 end\n`), 'ok \ufffd end\n'],
  ])('marks bad bytes, and edits no such file', async (content, shown) => {
    await api.write(FILE, content);
    expect((await call('read', {})).text).toContain('"utf-8"');
    expect((await call('read', { encoding: 'utf-8' })).text).toContain(`${shown}\n[\ufffd marks bytes`);
    expect((await call('replace', { oldString: 'end', newString: 'x', encoding: 'utf-8' })).ok).toBe(false);
    expect(await bytes()).toEqual(content);
  });

  it('lets no wrong encoding damage a file', async () => {
    await api.write(FILE, 'café');
    await call('append', { content: ' thé', encoding: 'windows-1252' });
    expect(await bytes()).toEqual(Buffer.from('café thé'));
    for (const encoding of ['nope', 'base64', 'hex', 'utf-7', 'constructor', '__proto__'])
      expect((await call('read', { encoding })).text).toContain('is not known');
    await api.write(FILE, PROGRAM);
    expect((await call('read', { encoding: 'latin1' })).text).toContain('is binary');
  });

  it('names the tool, and no route or setting, when it cannot take a file', async () => {
    for (const content of [PROGRAM, BAD_BYTE, Buffer.from('a\0b\0c\0d\0')]) {
      await api.write(FILE, content);
      for (const [name, args] of [
        ['file_access_read', { fileName: FILE }],
        ['file_access_append', { fileName: FILE, content: 'x' }],
        ['file_access_write', { fileName: 'new', content: '\0' }],
        ['FileAccess_ReadFile', { fileName: FILE }],
        ['READ', { path: FILE }],
        ['EDIT', { path: FILE, old_text: 'a', new_text: 'b' }],
        ['memory', { command: 'view', path: FILE }],
      ] as const) {
        const answer = await api.tool(name, args);
        expect(answer.json).toMatchObject({ ok: false, text: expect.stringContaining(name) });
        expect(answer.text).not.toMatch(/\/v1\/|fallbackEncoding/);
        if (!name.startsWith('file_access')) expect(answer.json.text).not.toContain('with encoding');
      }
    }
  });
});
