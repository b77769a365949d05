import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { inspectImage, makeImage } from '../documents/make-image.js';
import { makeCompoundFile, makeDocx } from '../documents/make-office.js';
import { makeLockedPdf, makePdf, SCANNED_PAGE } from '../documents/make-pdf.js';
import { makeScannedPdf } from '../documents/make-scan.js';
import type { Api } from '../support/api.js';
import { spawnLambda } from '../support/lambda.js';
import { createBucket, minioUrl } from '../support/minio.js';
import { spawnServerFromSource } from '../support/service.js';
import { asciiPdf, DOCUMENTS, largeSheet } from './samples.js';

const fromSource = () => spawnServerFromSource({ AFS_WORKER: 'false' });
const bundled = async () => spawnLambda(minioUrl ? (await createBucket()).env : {});

const READS = (path: string) =>
  [
    ['file_access_read', { fileName: path }],
    ['file_access_read_lines', { fileName: path, startLine: 1 }],
    ['FileAccess_ReadFile', { fileName: path }],
    ['READ', { path }],
    ['memory', { command: 'view', path: `/${path}` }],
  ] as const;

describe.each([
  { name: 'from source, over a folder', start: fromSource },
  { name: 'in the Lambda bundle', start: bundled },
])('documents $name', ({ start }) => {
  let service: { admin: Api; stop(): unknown };
  let count = 0;
  beforeAll(async () => {
    service = await start();
  });
  afterAll(() => service.stop());
  const tenant = async (files: Record<string, Uint8Array | string>, settings?: object) => {
    const api = await service.admin.tenant(`t${++count}`, settings);
    for (const [path, bytes] of Object.entries(files)) await api.write(path, bytes);
    return api;
  };

  it.each(Object.entries(DOCUMENTS))(
    'gives %s to every reader, with the same lines',
    async (name, { bytes, location }) => {
      const path = `memories/${name}`;
      const api = await tenant({ [path]: bytes });
      const { text, headers } = await api.get(`/v1/text/${path}`);
      expect(headers.get('content-type')).toBe('text/plain; charset=utf-8');
      for (const [tool, args] of READS(path)) expect((await api.tool(tool, args)).json.text).toContain('A heron 苍鹭.');
      expect((await api.tool('file_access_read', { fileName: path })).json.result.content).toBe(text);

      const [hit] = (await api.post('/v1/search', { pattern: '苍鹭' })).json.results[0].matchingLines;
      expect([hit.line, hit.location]).toEqual([text.split('\n')[hit.lineNumber - 1], location]);
      const range = { fileName: path, startLine: hit.lineNumber, endLine: hit.lineNumber };
      expect((await api.tool('file_access_read_lines', range)).json.text).toBe(`${hit.lineNumber}\t${hit.line}\n`);
      expect((await api.tool('file_access_grep', { regexPattern: 'heron' })).json.text).toBe(
        `${path}:${hit.lineNumber}:${location ? `[${location}] ` : ''}${hit.line}`,
      );
      expect((await api.read(path)).bytes.equals(bytes)).toBe(true);
    },
  );

  it('goes by the bytes, whatever the name or the fallback encoding', async () => {
    const files = { 'plain.pdf': asciiPdf(), 'word.txt': makeDocx(['A heron.']), 'text.docx': '[page 9]\nA heron.' };
    const api = await tenant(files, { fallbackEncoding: 'windows-1252' });
    const texts = await Promise.all(Object.keys(files).map(async (path) => (await api.get(`/v1/text/${path}`)).text));
    expect(texts).toEqual(['[page 1]\nA plain heron.\n', 'A heron.\n', '[page 9]\nA heron.']);
    const { results } = (await api.post('/v1/search', { pattern: 'heron|obj' })).json;
    expect(results.map((it: { matchingLines: unknown }) => it.matchingLines)).toEqual([
      [{ lineNumber: 2, line: 'A plain heron.', location: 'page 1' }],
      [{ lineNumber: 2, line: 'A heron.' }],
      [{ lineNumber: 1, line: 'A heron.' }],
    ]);
  });

  it('names the cause for each document that cannot be read, and searches the rest', async () => {
    const bad: Record<string, [Uint8Array, RegExp]> = {
      'bomb.docx': [makeDocx(['a'.repeat(40_000_000)]), /unpack|compress/],
      'cut.docx': [makeDocx(['Lost.']).subarray(0, 300), /damaged/],
      'locked.pdf': [makeLockedPdf(), /password/],
      'old.doc': [makeCompoundFile('WordDocument'), /damaged/],
      'plans.rar': [Buffer.from('Rar!\x1a\x07\x00\x00'), /RAR archive.*ZIP/],
    };
    const files = Object.fromEntries(Object.entries(bad).map(([path, [bytes]]) => [path, bytes]));
    const api = await tenant({ ...files, 'part.pdf': makePdf([['A heron.'], SCANNED_PAGE]) });
    const answer = (await api.post('/v1/search', { pattern: 'heron' })).json;
    expect(answer).toMatchObject({ complete: false, results: [{ fileName: 'part.pdf' }], binaryFiles: 0 });
    expect(answer.notes).toEqual([expect.stringContaining('"part.pdf" (page 2)')]);
    const told = (await api.tool('file_access_grep', { regexPattern: 'heron' })).json.text;
    for (const [at, [fileName, [, cause]]] of Object.entries(bad).entries()) {
      const { error } = (await api.get(`/v1/text/${fileName}`)).json;
      expect(error.message).toMatch(cause);
      expect(answer.skipped[at]).toMatchObject({ fileName, code: error.code, reason: error.message });
    }
    expect(told).toContain('"bomb.docx", "cut.docx", "locked.pdf" and 2 more');
  });

  it("gives a scan's words to every reader, and finds them", async () => {
    const api = await tenant({ 'memories/a.pdf': await makeScannedPdf('A heron stands here.') });
    for (const [tool, args] of READS('memories/a.pdf'))
      expect((await api.tool(tool, args)).json.text).toMatch(/\(Read by OCR\.\).*A heron stands here/s);
    expect((await api.post('/v1/search', { pattern: 'heron' })).json).toMatchObject({ complete: true, results: [{}] });
  });

  it('gives a photo, scaled down, through every reading tool', async () => {
    const api = await tenant({ 'memories/p.jpg': makeImage('jpeg', 3136, 200) });
    for (const [tool, args] of READS('memories/p.jpg')) {
      const { images, text } = (await api.tool(tool, args)).json;
      expect([text, images]).toEqual([
        expect.stringContaining('1568 by 100'),
        [{ mediaType: 'image/jpeg', data: expect.any(String) }],
      ]);
      expect(inspectImage(Buffer.from(images[0].data, 'base64')).width).toBe(1568);
    }
    expect((await api.get('/v1/text/memories/p.jpg')).json.error.message).toContain('is an image');
    expect((await api.post('/v1/search', { pattern: 'x' })).json).toMatchObject({ complete: true, binaryFiles: 1 });
  });

  it("gives a scan's page as an image, and says when there is no such page", async () => {
    const api = await tenant({ 'scan.pdf': makePdf([SCANNED_PAGE, SCANNED_PAGE]), 'a.txt': 'x' });
    const read = async (fileName: string, page: number) =>
      (await api.tool('file_access_read', { fileName, page })).json;
    const { result, images } = await read('scan.pdf', 2);
    expect(result).toMatchObject({ content: expect.stringContaining('[page 2]'), page: 2, pageCount: 2 });
    expect(inspectImage(Buffer.from(images[0].data, 'base64')).height).toBe(1568);
    expect((await read('scan.pdf', 3)).error.code).toBe('invalid_request');
    expect((await read('a.txt', 1)).text).toContain('without page');
  });

  it('gives more text than a buffered Lambda answer holds', async () => {
    const { text } = await (await tenant({ 'a.xlsx': largeSheet() })).get('/v1/text/a.xlsx');
    expect([text.length > 12_000_000, text.slice(-400)]).toEqual([true, expect.stringContaining('| 39999 long')]);
  });

  it('keeps cached text from a key that may not read the file', async () => {
    const api = await tenant({ 'hr/a.pdf': DOCUMENTS['a.pdf'].bytes });
    expect((await api.get('/v1/text/hr/a.pdf')).status).toBe(200);
    const other = await service.admin.issue(`t${count}`, { deny: ['hr/**'] });
    expect((await other.get('/v1/text/hr/a.pdf')).code).toBe('forbidden');
    expect((await other.post('/v1/search', { pattern: 'heron' })).json).toMatchObject({ results: [], skipped: [] });
    await api.remove('hr/a.pdf');
    expect((await api.get('/v1/text/hr/a.pdf')).code).toBe('not_found');
  });
});
