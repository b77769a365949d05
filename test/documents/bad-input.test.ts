import { once } from 'node:events';
import { createServer } from 'node:http';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { isAfsError } from '../../common/errors.js';
import { documentText, imageForModel, readPage } from '../../functions/documents/convert.js';
import { linesIn } from './convert.js';
import { makeImage } from './make-image.js';
import { chart, makeCompoundFile, makeDocx, makePptx, paragraph, part, zipOf } from './make-office.js';
import { makeLockedPdf, makePdf } from './make-pdf.js';
import { makeXlsx } from './make-xlsx.js';

const MIB = 1024 * 1024;
const PICTURE = { picture: { type: 'image', path: 'word/media/image1.png', xml: '' } };

/** Changes what the ZIP's directory says about the main part of a Word file. */
function withField(docx: Buffer, field: 'checksum' | 'size', value: number): Buffer {
  docx.writeUInt32LE(value, docx.lastIndexOf('word/document.xml') - 46 + (field === 'size' ? 24 : 16));
  return docx;
}

it.each<[string, string, () => Uint8Array]>([
  ['a.pdf', 'password', makeLockedPdf],
  ['a.docx', 'password', () => makeCompoundFile('EncryptedPackage')],
  ['a.pdf', 'damaged', () => makePdf([['Hello']]).subarray(0, 200)],
  ['a.pdf', 'damaged', () => Buffer.alloc(500)],
  ['a.xlsx', 'damaged', () => makeXlsx({ A: [[1]] }).subarray(0, -30)],
  ['a.xlsx', 'damaged', () => makeXlsx({ A: [[{ xml: '<c t="s"><v>5</v></c>' }]] })],
  ['a.docx', 'damaged', () => makeDocx(['<w:p>'])],
  ['a.docx', 'damaged', () => makeDocx([`${'<w:p>'.repeat(9999)}${'</w:p>'.repeat(9999)}`])],
  ['a.docx', 'damaged', () => withField(makeDocx(['Hello']), 'checksum', 1)],
  ['a.docx', 'embedded HTML', () => makeDocx(['<w:altChunk r:id="x"/>'])],
  ['a.docx', 'pictures but no text', () => makeDocx([paragraph('<wp:docPr descr="A close-up of a page"/>')], PICTURE)],
  ['a.pptx', 'pictures but no text', () => makePptx([[], []], PICTURE)],
  ['a.docx', 'a ZIP archive', () => zipOf({ 'a.txt': 'Hello' })],
  ['a.tiff', 'not a TIFF image', () => makeImage('tiff', 300, 300).subarray(0, 200)],
  ['a.bmp', 'not a BMP image', () => makeImage('bmp', 4, 4).subarray(0, 30)],
])('refuses %s with "%s"', async (name, cause, make) => {
  const error = await documentText(make(), name).catch((it) => it);
  expect(error.code).toBe('unsupported_encoding');
  expect(error.message).toContain(`The file "${name}" `);
  expect(error.message).toContain(cause);
});

it.each<[string, () => Uint8Array]>([
  ['larger than 64 MiB', () => Buffer.alloc(64 * MIB + 1)],
  ['unpacks to more than 256 MiB', () => withField(makeDocx(['Hello']), 'size', 257 * MIB)],
  ['as a zip bomb does', () => withField(makeDocx(['<w:p/>'.repeat(MIB)]), 'size', 255 * MIB)],
  [
    'more than it declares',
    () =>
      withField(
        makeDocx([Array.from({ length: 40_000 }, (_, at) => `<w:p n="${Math.sin(at)}"/>`.padEnd(900)).join('')]),
        'size',
        33 * MIB,
      ),
  ],
  ['more than it declares', () => withField(makeDocx(['a'.repeat(MIB)]), 'size', 1000)],
  ['more than 16 MiB of text', () => makeDocx([`<w:p>${' '.repeat(17 * MIB)}</w:p>`])],
  ['more than 16 MiB of text', () => makeXlsx({ A: Array(600).fill(['word '.repeat(6000)]) })],
  ['too large to read', () => makeDocx([paragraph('<w:r/>'.repeat(500_001))])],
])('refuses a file with "%s"', async (cause, make) => {
  await expect(documentText(make(), 'a.docx')).rejects.toMatchObject({
    code: 'too_large',
    message: expect.stringContaining(cause),
  });
});

it('counts a part against the limit each time that it is unpacked', async () => {
  const large = chart('Title', 'Series', {});
  large.xml += ' '.repeat(8 * MIB);
  const docx = makeDocx(Array(40).fill(paragraph('<w:drawing><c:chart r:id="c"/></w:drawing>')), { c: large });
  await expect(documentText(docx, 'a.docx')).rejects.toThrow('unpacks to more than 256 MiB');
});

it('refuses a PDF that unpacks past its memory, and reads the next one', async () => {
  const bomb = makePdf([{ drawing: ' '.repeat(300 * MIB) }]);
  await expect(documentText(bomb, 'a.pdf')).rejects.toMatchObject({ code: 'too_large' });
  expect(await linesIn(makePdf([['Hello']]))).toEqual(['[page 1]', 'Hello']);
});

it('says so when a page or an image is asked of another kind of file', async () => {
  await expect(readPage(makeDocx(['Hello']), 'a.pdf', 1)).rejects.toThrow('cannot be read by page: its format is docx');
  await expect(imageForModel(Buffer.from('<svg/>'), 'a.png')).rejects.toThrow(
    'is not a PNG, JPEG, GIF, WebP, TIFF, HEIC or BMP image',
  );
});

it('fetches nothing that a document links to', async () => {
  let connections = 0;
  const server = createServer((_, response) => response.end('fetched')).on('connection', () => connections++);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${server.address().port}/`;
  try {
    expect(
      await linesIn(makeDocx([paragraph('<w:drawing><c:chart r:id="x"/></w:drawing>'), 'Hi'], { x: url })),
    ).toEqual(['Hi']);
    const header = part('header', 'w:hdr', '<w:p><w:t>&x;</w:t></w:p>');
    header.xml = header.xml.replace('?>', `?><!DOCTYPE a [<!ENTITY x SYSTEM "${url}">]>`);
    await expect(linesIn(makeDocx(['Hi'], { header }))).rejects.toThrow('damaged');
    expect(await linesIn(makePdf([{ lines: ['Hi'], entries: `/AA << /O << /S /URI /URI (${url}) >> >>` }]))).toContain(
      'Hi',
    );
    expect(connections).toBe(0);
  } finally {
    server.close();
  }
});

it.each([
  ['a.docx', makeDocx(['Hello'])],
  ['a.xlsx', makeXlsx({ A: [['Hello', 1]] })],
  ['a.pptx', makePptx([['Hello']])],
  ['a.pdf', makePdf([['Hello']])],
  ['a.jpg', makeImage('jpeg', 16, 16)],
  ['a.gif', makeImage('gif', 16, 16)],
])('reads or refuses %s with any byte changed, and fails in no other way', async (name, original) => {
  const convert = /jpg|gif/.test(name) ? imageForModel : documentText;
  const property = fc.asyncProperty(fc.nat(original.length - 1), fc.integer({ min: 1, max: 255 }), async (at, bits) => {
    const bytes = Buffer.from(original);
    bytes[at] ^= bits;
    await convert(bytes, name).catch((error) =>
      expect(isAfsError(error, 'unsupported_encoding', 'too_large'), error.stack).toBe(true),
    );
  });
  await fc.assert(property, { seed: 1, numRuns: 60 });
});

it('reads a document that has words beside its pictures, and one that is empty', async () => {
  expect(await linesIn(makeDocx(['Hello'], PICTURE))).toEqual(['Hello']);
  expect(await documentText(makeDocx([]), 'a.docx')).toBe('');
});
