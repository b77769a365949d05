import iconv from 'iconv-lite';
import { expect, it, onTestFinished } from 'vitest';
import { LIMITS } from '../../common/limits.js';
import { openService } from '../support/service.js';
import { makeZip, type TestEntry, zipFiles } from './zips.js';

async function unpack(zip: Uint8Array | TestEntry[], { encoding, ...settings }: Record<string, unknown> = {}) {
  const api = await (await openService()).admin.tenant('t', settings);
  await api.write('a.zip', Array.isArray(zip) ? makeZip(zip) : zip);
  const { json, code } = await api.post('/v1/unzip', { from: 'a.zip', to: 'out', encoding });
  const names = (await api.paths()).filter((path) => path !== 'a.zip').map((path) => path.replace(/^out\//, ''));
  return { names, code, message: json.error?.message, notes: json.notes };
}

const inEncoding = (encoding: string, ...names: string[]): TestEntry[] =>
  names.map((name) => ({ name: iconv.encode(name, encoding) }));

it.each<[string, TestEntry[], string[], object?]>([
  ['UTF-8 that is marked', [{ name: '合同/été.txt' }], ['合同/été.txt']],
  ['decomposed UTF-8 that is not, as macOS writes it', inEncoding('utf8', 'e\u0301te\u0301'), ['été']],
  ["Info-ZIP's Unicode field", [{ name: Buffer.from('??.txt'), unicodeName: '合同.txt' }], ['合同.txt']],
  ['CP437, by default', inEncoding('cp437', 'Größe März.txt'), ['Größe März.txt']],
  ['GBK', inEncoding('gbk', '合同.txt'), ['合同.txt'], { fallbackEncoding: 'gb18030' }],
  ['GBK that is marked as UTF-8', [{ name: iconv.encode('合同', 'gbk'), flags: 0x800 }], ['合同'], { encoding: 'gbk' }],
  [
    'Shift-JIS with the byte of a backslash',
    inEncoding('sjis', '表\\ソ.txt'),
    ['表/ソ.txt'],
    { encoding: 'shift_jis' },
  ],
  [
    'CP866 for a tenant with windows-1251, though one name could be UTF-8',
    inEncoding('cp866', 'Отчёт', 'сад'),
    ['Отчёт', 'сад'],
    { fallbackEncoding: 'windows-1251' },
  ],
  ['backslashes and dots', [{ name: 'a\\' }, { name: 'a\\b' }, { name: './c/./d' }, { name: '/' }], ['a/b', 'c/d']],
])('keeps names in %s', async (_, entries, names, settings) => {
  expect((await unpack(entries, { ...settings })).names).toEqual(names);
});

it('says which encoding it assumed, and what it left out', async () => {
  const { names, notes } = await unpack([
    ...inEncoding('cp437', 'é'),
    ...['__MACOSX/', '__MACOSX/._é', 'a/.DS_Store'].map((name) => ({ name })),
    { name: 'link', content: '../../secret', mode: 0o120777 },
  ]);
  expect(names).toEqual(['é']);
  expect(notes.join(' ')).toMatch(/read as cp437.*Left out 2 files that macOS adds.*1 symbolic link: "link"/);
});

it.each([
  ['gbk', '合同.txt'],
  ['shift_jis', '請求書.pdf'],
  ['cp866', 'Отчёт.doc'],
])('writes no garbled name for %s, and shows the right reading among others', async (encoding, name) => {
  expect(await unpack(inEncoding(encoding, name))).toMatchObject({
    names: [],
    message: expect.stringContaining(`"${name}" in ${encoding}`),
  });
});

const GOOD = { name: 'good', content: 'good' };
const LARGE = Buffer.alloc(2_000_000, 'large');
const named = (...names: string[]) => names.map((name) => ({ name }));
const claiming = (claims: TestEntry['claims'], content: string | Buffer = 'content') => [
  { name: 'b', content, claims },
];

it.each<[string, TestEntry[], string, RegExp]>([
  ...['../b', 'a/../../b', '..\\b', '/etc/b', 'C:\\b', '\\\\host\\b', '../'].map(
    (name): [string, TestEntry[], string, RegExp] => [`the name ${name}`, named(name), 'invalid_path', /outside/],
  ),
  ['a control character', named('a\x1b'), 'invalid_path', /control character/],
  ['a name that is too long', named('a'.repeat(300)), 'invalid_path', /longer than 255/],
  ['one name twice', named('b', 'b'), 'conflict', /"b" twice/],
  ['one name in two Unicode forms', named('é', 'e\u0301'), 'conflict', /twice/],
  ['a file above another', named('b/c', 'b'), 'conflict', /as a file and as a directory/],
  ['a password', [{ name: 'b', flags: 1 }], 'unsupported_encoding', /"a.zip" is protected by a password/],
  ['Deflate64', [{ name: 'b', method: 9 }], 'unsupported_encoding', /"b".*Deflate64/],
  ['a wrong checksum', claiming({ crc: 1 }), 'unsupported_encoding', /"b" in it fails its checksum/],
  ['a wrong checksum in a large file', claiming({ crc: 1 }, LARGE), 'unsupported_encoding', /checksum/],
  ['a size that is too small', claiming({ size: 1 }, 'x'.repeat(999)), 'unsupported_encoding', /another size/],
  ['the same in a large file', claiming({ size: 1_500_000 }, LARGE), 'unsupported_encoding', /another size/],
  ['a size that is too large', claiming({ size: 99 }), 'unsupported_encoding', /another size/],
  ['entries that overlap', claiming({ offset: 0 }), 'unsupported_encoding', /overlaps/],
  ['the ratio of a bomb', claiming({ size: 2 ** 30 }), 'too_large', /1 GiB, over 200 times/],
  ['too many bytes', claiming({ size: 2 ** 34 }), 'too_large', /16 GiB.*10 GiB/],
])('refuses a ZIP with %s, and writes nothing', async (_, entries, code, message) => {
  expect(await unpack(makeZip([GOOD, ...entries], { zip64: true }))).toMatchObject({
    names: [],
    code,
    message: expect.stringMatching(message),
  });
});

it('refuses more files than the limit, or than the ZIP counts', async () => {
  expect((await unpack(makeZip(named('a', 'b'), { count: 1 }))).message).toContain('more entries than its own count');
  const { jobFiles } = LIMITS;
  onTestFinished(() => void Object.assign(LIMITS, { jobFiles }));
  Object.assign(LIMITS, { jobFiles: 2 });
  expect(await unpack(named('a', 'b', 'c'))).toMatchObject({ names: [], code: 'too_large' });
  expect((await unpack(named('a/b/c/d'))).message).toContain('more than 2 directories');
});

it('names the cause for a file that is no whole ZIP, and for an unknown encoding', async () => {
  const zip = zipFiles({ a: 'A' });
  expect((await unpack(zip.subarray(0, -5))).message).toContain('damaged or incomplete');
  expect((await unpack(Buffer.from('text'))).message).toContain('is not a ZIP or an e-mail');
  expect((await unpack(zip, { encoding: 'klingon' })).message).toContain('"klingon" is not an encoding');
});
