import fc from 'fast-check';
import { expect, it } from 'vitest';
import { isAfsError } from '../../../common/errors.js';
import { documentText } from '../../../functions/documents/convert.js';
import { loadParser } from '../../../functions/documents/other/anydoc.js';
import { limitMemory } from '../../../functions/documents/other/wasm-memory.js';
import { linesIn } from '../convert.js';
import { makeEpub } from './make-epub.js';
import { cell, makeOdf, p, row, table } from './make-odf.js';
import { makeXlsb } from './make-xlsb.js';
import { makeContract, makePrices, makeTalk, readFrozen } from './samples.js';

/** A frozen file with some bytes changed, so far after the first place that holds `near`. All are hexadecimal. */
function patch(name: string, near: string, offset: number, bytes: string): Buffer {
  const file = readFrozen(name);
  file.write(bytes, file.indexOf(near, 0, 'hex') + offset, 'hex');
  return file;
}
const [WORD_HEAD, WORKBOOK_HEAD, PLAIN_DECK] = ['eca50101', '0908100000060500', '5fc091e3'];
const rtf = (body: string) => Buffer.from(`{\\rtf1 ${body}}`);

it.each<[string, string, () => Uint8Array]>([
  ['a.doc', 'password', () => patch('contract.doc', WORD_HEAD, 11, '13')],
  ['a.xls', 'password', () => patch('prices.xls', WORKBOOK_HEAD, 20, '2f00')],
  ['a.ppt', 'password', () => patch('talk.ppt', PLAIN_DECK, 0, 'dfc4d1f3')],
  [
    'a.odt',
    'password',
    () => makeOdf('text', '', { files: { 'META-INF/manifest.xml': '<file-entry><encryption-data/></file-entry>' } }),
  ],
  [
    'a.epub',
    'DRM',
    () => makeEpub(['x'], '', { 'META-INF/encryption.xml': '<CipherReference URI="book/text/part%200.xhtml"/>' }),
  ],
  [
    'a.doc',
    'Word 95 or older, which cannot be read. Save it as .docx',
    () => patch('contract.doc', WORD_HEAD, 0, 'dca56800'),
  ],
  [
    'a.xls',
    'Excel 95 or older, which cannot be read. Save it as .xlsx',
    () => patch('prices.xls', WORKBOOK_HEAD, 4, '0005'),
  ],
  ['a.doc', 'damaged', () => readFrozen('contract.doc').subarray(0, 6000)],
  ['a.xls', 'damaged', () => readFrozen('prices.xls').subarray(0, 3000)],
  ['a.ppt', 'damaged', () => readFrozen('talk.ppt').subarray(0, -2000)],
  ['a.rtf', 'damaged', () => readFrozen('contract.rtf').subarray(0, -200)],
  ['a.rtf', 'damaged', () => rtf(`${'{'.repeat(9999)}${'}'.repeat(9999)}`)],
  ['a.odt', 'damaged', () => makeOdf('text', '<text:p>')],
  [
    'a.ods',
    'damaged',
    () => makeOdf('text', '', { files: { mimetype: 'application/vnd.oasis.opendocument.spreadsheet' } }),
  ],
  [
    'a.epub',
    'damaged',
    () => makeEpub(['x'], '', { 'book/a.opf': '<p><item id="a" href="gone"/><itemref idref="a"/></p>' }),
  ],
  ['a.rtf', 'pictures but no text', () => rtf('{\\pict\\pngblip 00}')],
  ['a.odp', 'pictures but no text', () => makeOdf('presentation', '<draw:page/>', { files: { 'Pictures/a.png': '' } })],
  ['a.epub', 'pictures but no text', () => makeEpub(['<img alt="Page 1"/>'])],
])('refuses %s with "%s"', async (name, cause, make) => {
  await expect(documentText(make(), name)).rejects.toMatchObject({
    code: 'unsupported_encoding',
    message: expect.stringContaining(cause),
  });
});

const repeated = (rows: number) => [
  row([cell('word', 'table:number-columns-repeated="100"')], `table:number-rows-repeated="${rows}"`),
];

it.each<[string, string, () => Uint8Array]>([
  ['a.rtf', 'more than 16 MiB of text', () => rtf('word '.repeat(3_400_000))],
  ['a.ods', 'more than 16 MiB of text', () => makeOdf('spreadsheet', table(1, repeated(1e9)))],
  ['a.odt', 'more than 200000 cells', () => makeOdf('text', table(1, repeated(1e9)))],
])('refuses %s with "%s"', async (name, cause, make) => {
  await expect(documentText(make(), name)).rejects.toMatchObject({
    code: 'too_large',
    message: expect.stringContaining(cause),
  });
});

it("refuses a file that needs more than the engine's memory, and has all of that again for the next one", async () => {
  const parse = await loadParser();
  const large = Buffer.alloc(140_000_000);
  // The engine holds the file, and has no room for a copy of this picture.
  large.write('{\\rtf1\\ansicpg1252 {\\pict\\bin139000000 ');
  expect(() => parse(large, 'rtf')).toThrow('needs more than 256 MiB of memory');
  expect(() => parse(large.fill(0, 0, 5), 'rtf')).toThrow('not an RTF file');
  expect(await linesIn(readFrozen('contract.doc'))).toContain('# Supply terms');
});

it('reads a long part that is stored without compression', async () => {
  expect(await linesIn(makeOdf('text', `${`<a>${' '.repeat(1024 * 1024)}</a>`.repeat(17)}${p('End')}`))).toEqual([
    'End',
  ]);
});

it("gives a module's memory a maximum", () => {
  // A module that exports one memory of one page, under the name m.
  const module = Buffer.from('0061736d01000000' + '0503010001' + '070501016d0200', 'hex');
  const memory = new WebAssembly.Instance(new WebAssembly.Module(limitMemory(module, 200 * 65_536))).exports
    .m as WebAssembly.Memory;
  expect(memory.grow(199)).toBe(1);
  expect(() => memory.grow(1)).toThrow(RangeError);
});

it.each([
  ...['contract.doc', 'contract.rtf', 'prices.xls', 'talk.ppt'].map((name): [string, Buffer] => [
    name,
    readFrozen(name),
  ]),
  ['a.odt', makeContract()],
  ['a.ods', makePrices()],
  ['a.odp', makeTalk()],
  ['a.xlsb', makeXlsb([{ name: 'A', rows: [['Hello', 1]] }])],
  ['a.epub', makeEpub(['<p>Hello</p>'])],
])('reads or refuses %s with any bytes changed, and fails in no other way', async (name, original) => {
  const changes = fc.array(fc.tuple(fc.nat(original.length - 1), fc.integer({ min: 1, max: 255 })), { minLength: 1 });
  const property = fc.asyncProperty(changes, async (list) => {
    const bytes = Buffer.from(original);
    for (const [at, bits] of list) bytes[at] ^= bits;
    await documentText(bytes, name).catch((error) =>
      expect(isAfsError(error, 'unsupported_encoding', 'too_large'), error.stack).toBe(true),
    );
  });
  await fc.assert(property, { seed: 1, numRuns: 30 });
});
