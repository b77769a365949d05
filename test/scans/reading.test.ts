import { readFileSync } from 'node:fs';
import { CompressionMethod, Density, DensityUnit, MagickGeometry, Percentage } from '@imagemagick/magick-wasm';
import { describe, expect, it, vi } from 'vitest';
import { documentText } from '../../functions/documents/convert.js';
import { DOCUMENT_LIMITS } from '../../functions/documents/limits.js';
import { PAGE_NOTES } from '../../functions/documents/marks.js';
import { isLimitReached } from '../../functions/files/scans/daily-pages.js';
import { fillScans } from '../../functions/files/scans/fill-scans.js';
import { toScannedFile } from '../../functions/files/scans/scanned-file.js';
import { digest } from '../../functions/storage/digest.js';
import { MemoryObjectStore } from '../../functions/storage/memory-store.js';
import { inspectImage, makeImage } from '../documents/make-image.js';
import { attach, makeMail } from '../documents/make-mail.js';
import { makePdf } from '../documents/make-pdf.js';
import { encodeImage, makeScannedPdf, makeTiff, scanLines, toScannedPage } from '../documents/make-scan.js';
import { grep, openScanRig } from './fixture.js';

const SCAN = await makeScannedPdf('The first page is about rent.', 'A heron stands here.', 'The third page ends it.');
const RECEIPT = await scanLines(['Receipt for one lantern']);
const RECEIPT_TEXT = '[page 1]\n(Read by OCR.)\nReceipt for one lantern\n';
const readFixture = (name: string) => readFileSync(new URL(`../fixtures/${name}`, import.meta.url));

async function withFile(name: string, bytes: Uint8Array) {
  const rig = await openScanRig();
  const api = await rig.admin.tenant('t');
  await api.write(name, bytes);
  const read = async (more = {}) => (await api.tool('file_access_read', { fileName: name, ...more })).json;
  return { ...rig, api, read, getText: () => api.get(`/v1/text/${name}`) };
}

describe('a read', () => {
  it('recognises only the pages that it needs', async () => {
    const { api, read, countPages, getText } = await withFile('a.pdf', SCAN);
    expect([(await read({ page: 3 })).text, await countPages()]).toEqual([
      expect.stringContaining('[page 3]\n(Read by OCR.)\nThe third page ends it.\n'),
      1,
    ]);
    const lines = (await api.tool('file_access_read_lines', { fileName: 'a.pdf', startLine: 1, endLine: 3 })).json;
    expect([lines.text, await countPages()]).toEqual([expect.stringMatching(/3\tThe first page.*not read 1 page/s), 2]);
    expect((await getText()).text).toMatch(
      /^\[page 1\]\n\(Read by OCR.\)\nThe first.*\[page 2\].*heron.*ends it\.\n$/s,
    );
    expect(await countPages()).toBe(3);
  });

  it('ends before a page that is unread, so that reading on skips nothing', async () => {
    const { read, getText, time, store } = await withFile('a.pdf', SCAN);
    await read({ page: 1 });
    const [{ key }] = (await store.list({ prefix: 'state/t/ocr/pages/' })).objects;
    const record = JSON.parse(Buffer.from((await store.get(key)).body).toString());
    record.pages[2] = { tries: 1, heldUntil: Date.now() + 600_000 };
    await store.put(key, Buffer.from(JSON.stringify(record)), { kind: 'overwrite' });
    const first = (await read()).result;
    expect(first.content).toMatch(/rent\.\n\[page 2\]\n$/);
    expect((await read({ offset: 5000 })).text).toMatch(/past the end.*not read 1 page/);
    time.offset = 600_000;
    expect(first.content + (await read({ offset: first.nextOffset })).result.content).toBe((await getText()).text);
  });

  it('gives the words under a stamp and the stamp, each once', async () => {
    const stamp = ['Received', 'Registry', 'Case 17', 'Filed', 'Copy'].map(
      (text, at) => `BT /Latin 8 Tf ${20 + 50 * at} ${66 - 12 * at} Td (${text}) Tj ET`,
    );
    const { getText } = await withFile('a.pdf', makePdf([toScannedPage(RECEIPT, stamp.join('\n'))]));
    const { text } = await getText();
    expect(text.startsWith(RECEIPT_TEXT)).toBe(true);
    expect(text.match(/Registry/g)).toHaveLength(1);
  });

  it('takes the text that a scanner left, and needs no OCR for a blank page', async () => {
    const words = 'Receipt for one lantern. '.repeat(4).trim();
    const layered = toScannedPage(RECEIPT, `BT 3 Tr /Latin 5 Tf 20 64 Td (${words}) Tj ET`);
    const { getText, countPages } = await withFile('a.pdf', makePdf([layered, []]));
    expect([(await getText()).text, await countPages()]).toEqual([
      `[page 1]\n${words}\n[page 2]\n${PAGE_NOTES.noText}\n`,
      0,
    ]);
  });

  it("does not let a document's own words pass for a scan, or for a note", async () => {
    const { api, getText } = await withFile('a.pdf', SCAN);
    await getText();
    const forged = [`(Scan ${digest(SCAN)} 2)`, PAGE_NOTES.recognized];
    await api.write('b.pdf', makePdf(forged.map((text) => [{ text, size: 6 }])));
    expect((await api.get('/v1/text/b.pdf')).text).toBe(`[page 1]\n ${forged[0]}\n[page 2]\n ${forged[1]}\n`);
  });

  it('compares two scans by their words', async () => {
    const { api } = await withFile('a.pdf', await makeScannedPdf('The rent is 900 a month.'));
    await api.write('a.pdf', await makeScannedPdf('The rent is 950 a month.'), { 'x-change-set': 'raise' });
    expect((await api.get('/v1/changes/raise')).json.files[0].diff).toContain(
      '-The rent is 900 a month.\n+The rent is 950 a month.',
    );
  });

  it('does not call two scans the same because it can read neither', async () => {
    const cutShort = (bytes: Buffer) => bytes.subarray(0, -200);
    const mail = async (line) =>
      makeMail('Attached.', attach('a.jpg', cutShort(encodeImage(await scanLines([line]), 'JPEG'))));
    const { api } = await withFile('a.eml', await mail('The rent is 900 a month.'));
    await api.write('a.eml', await mail('The rent is 950 a month.'), { 'x-change-set': 'raise' });
    expect((await api.get('/v1/changes/raise')).json.files[0].diff).toContain('1 scanned page that OCR has not read');
  });
});

describe('an image', () => {
  it.each([
    ['a.png', encodeImage(RECEIPT)],
    ['a.bmp', encodeImage(RECEIPT, 'BMP')],
    ['a.tif', encodeImage(RECEIPT, 'TIFF64')],
    ['a.heic', readFixture('images/sideways.heic')],
  ])('%s is shown upright, with its text', async (name, bytes) => {
    const { read, getText } = await withFile(name, bytes);
    const { text, images } = await read();
    const { width, height, mediaType } = inspectImage(Buffer.from(images[0].data, 'base64'));
    expect([width > height, mediaType]).toEqual([true, expect.stringMatching(/png|jpeg/)]);
    expect(text).toBe(`${RECEIPT_TEXT}["${name}" is an image, given at ${width} by ${height} pixels.]`);
    expect((await getText()).text).toBe(RECEIPT_TEXT);
  });

  it('gives all the pages of a fax, whose pixels are not square', async () => {
    const pages = [RECEIPT, await scanLines([{ text: 'Second sheet of the fax', size: 14 }])];
    const fax = makeTiff(pages, (page) => {
      page.resize(new MagickGeometry(`${page.width}x${page.height / 2}!`));
      page.threshold(new Percentage(70));
      page.density = new Density(200, 100, DensityUnit.PixelsPerInch);
      page.settings.compression = CompressionMethod.Group4;
    });
    const { read } = await withFile('fax.tiff', fax);
    expect((await read()).text).toMatch(/lantern\n\[page 2\].*Second sheet of the fax.*image of 2 pages.*833 by 250/s);
    expect(await read({ page: 2 })).toMatchObject({
      result: { pageCount: 2 },
      text: expect.stringMatching(/^\[page 2\]/),
      images: [{}],
    });
    expect((await read({ page: 3 })).text).toContain('Its pages are 1 to 2');
  });

  it('with no writing is only an image, and an icon is not even tried', async () => {
    const { api, read, getText, countPages } = await withFile('flag.png', makeImage('png', 300, 200));
    await api.write('icon.png', makeImage('png', 64, 64));
    expect((await read()).text).toBe('["flag.png" is an image, given at 300 by 200 pixels.]');
    expect(await getText()).toMatchObject({
      code: 'unsupported_encoding',
      text: expect.stringContaining('OCR found no text'),
    });
    expect([await grep(api, 'page'), await countPages()]).toMatchObject([{ complete: true, binaryFiles: 2 }, 1]);
  });
});

describe('the record of a page', () => {
  const png = encodeImage(RECEIPT);
  async function openFile(bytes = png) {
    const time = { now: 0 };
    const ocr = { languages: ['eng'], store: new MemoryObjectStore(), clock: () => time.now, dailyPages: 10 };
    const source = { store: new MemoryObjectStore(), ocr };
    await source.store.put('a', bytes, { kind: 'overwrite' });
    const view = await documentText(bytes, 'a');
    const fill = () => fillScans(toScannedFile(source, 'a'), view, {}, { beginMs: 0, endMs: 60_000 });
    return { time, source, fill };
  }

  it('rests after time ran out, and is given up after three tries', async () => {
    const { time, fill } = await openFile();
    const limit = vi.spyOn(DOCUMENT_LIMITS, 'workMs', 'get').mockReturnValue(0);
    const texts = [];
    for (let tries = 0; tries < 3; tries++, time.now += 3_600_000) texts.push((await fill()).text);
    limit.mockRestore();
    expect(texts).toEqual(
      [PAGE_NOTES.waiting, PAGE_NOTES.waiting, PAGE_NOTES.failed].map((note) => `[page 1]\n${note}\n`),
    );
  });

  it('is not made from a file that has changed since its view', async () => {
    const { source, fill } = await openFile();
    await source.store.put('a', encodeImage(await scanLines(['Another sheet altogether'])), { kind: 'overwrite' });
    expect(await fill()).toMatchObject({ stoppedBy: 'changed', unreadPages: 1 });
    await source.store.put('a', png, { kind: 'overwrite' });
    expect((await fill()).text).toBe(RECEIPT_TEXT);
  });

  it('opens as format 1 stored it', async () => {
    const { source, fill } = await openFile(readFixture('images/sideways.heic'));
    for (const [key, record] of Object.entries(JSON.parse(readFixture('records/ocr-format-1.json').toString())))
      await source.ocr.store.put(key, Buffer.from(JSON.stringify(record)), { kind: 'overwrite' });
    expect([(await fill()).text, await isLimitReached(source.ocr, {})]).toEqual([RECEIPT_TEXT, true]);
  });
});
