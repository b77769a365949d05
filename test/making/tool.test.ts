import { unzipSync } from 'fflate';
import { describe, expect, it, onTestFinished } from 'vitest';
import type { ImageKind } from '../../common/file-kinds.js';
import { WRITING_LIMITS } from '../../functions/documents/write/limits.js';
import { modelForSuite, openChat } from '../agent/chat-service.js';
import { inspectImage, makeImage, withOrientation } from '../documents/make-image.js';
import { inDraft } from '../drafts/support.js';
import { call, say } from '../support/scripted-model.js';
import { repeatReport } from './samples.js';
import { create, openTenant, readParts, TOOL } from './support.js';

const model = await modelForSuite();
const SALES = 'region,amount\nNorth,1.10\nNorth,2.20\nSouth,5.00\n';
const tables = [{ name: 's', fileName: 'sales.csv' }];
const BY_REGION = { sql: 'SELECT region, sum(amount) AS total FROM s GROUP BY 1 ORDER BY 1', tables };
const NOTE = { fileName: 'a.docx', markdown: '# A' };

it('is an ordinary write under overwrite, rules, quota, drafts and undo', async () => {
  const { admin, api } = await openTenant();
  expect((await create(await admin.issue('t', { write: ['out/**'] }), NOTE)).error.code).toBe('forbidden');
  const full = await admin.tenant('full', { storageQuotaBytes: 100 });
  expect((await create(full, NOTE)).error.code).toBe('quota_exceeded');
  expect([(await create(inDraft(api, 'd'), NOTE)).text, await api.paths()]).toEqual(['Saved "a.docx".', []]);
  await api.post('/v1/drafts/d/merge', {});
  expect((await create(api, NOTE)).error.code).toBe('already_exists');
  const replaced = await create(api, { ...NOTE, markdown: '# B', overwrite: true }, { 'x-change-set': 'set' });
  expect([replaced.text, (await api.get('/v1/text/a.docx')).text]).toEqual([
    expect.stringContaining('It replaced'),
    expect.stringContaining('# B'),
  ]);
  await api.post('/v1/changes/set/undo', {});
  expect((await api.get('/v1/text/a.docx')).text).toContain('# A');
});

it.each([
  [{ ...NOTE, fileName: 'a.pdf' }, 'must end in .docx, .xlsx or .csv'],
  [{ fileName: 'a.docx' }, 'either markdown, or both sql and tables'],
  [{ ...NOTE, ...BY_REGION }, 'either markdown, or both sql and tables'],
  [{ fileName: 'a.csv', sql: 'SELECT 1', tables: [{ ...tables[0], dateOrder: 'ymd' }] }, 'dateOrder'],
  [{ fileName: 'a.xlsx', markdown: 'Prose.' }, 'has no table'],
  [{ ...NOTE, markdown: 'a'.repeat(WRITING_LIMITS.markdownBytes + 1) }, 'larger than 1 MiB'],
])('refuses arguments that it cannot use, and writes nothing (%#)', async (args, cause) => {
  const { api } = await openTenant();
  expect([(await create(api, args)).error.message, await api.paths()]).toEqual([expect.stringContaining(cause), []]);
});

describe('a query', () => {
  it('goes into each format, with what was decided in reading its table', async () => {
    const { api } = await openTenant({ 'sales.csv': `${SALES}Total,8.30\n` });
    const loose = { ...BY_REGION, markdown: '', tables: [{ ...tables[0], header_row: '1', sheet: null }] };
    for (const fileName of ['a.XLSX', 'a.docx']) {
      expect((await create(api, { fileName, ...loose })).text).toMatch(/It has 2 rows.*\nTable "s": .*total/is);
      expect((await api.get(`/v1/text/${fileName}`)).text).toContain('| North | 3.30 |\n| South | 5.00 |');
    }
    await create(api, { fileName: 'a.csv', ...BY_REGION });
    expect((await api.read('a.csv')).bytes.toString()).toBe('\ufeffregion,total\r\nNorth,3.30\r\nSouth,5.00\r\n');
  });

  it('gives all its rows, and is refused past the limit', async () => {
    const { api } = await openTenant({ 'sales.csv': SALES });
    const exportRows = (count: number) =>
      create(api, { fileName: `${count}.csv`, sql: `SELECT * FROM range(${count})`, tables });
    const { rows } = WRITING_LIMITS;
    Object.assign(WRITING_LIMITS, { rows: 2500 });
    onTestFinished(() => void Object.assign(WRITING_LIMITS, { rows }));
    expect((await exportRows(2500)).result.tables).toEqual([{ rowCount: 2500 }]);
    expect((await api.read('2500.csv')).text).toMatch(/\n2498\r\n2499\r\n$/);
    expect((await exportRows(2501)).text).toMatch(/too_large.*gives 2,501 rows.*may have 2,500 rows/);
    const wide = { fileName: 'a.docx', sql: `SELECT ${Array(50).fill(1)} FROM range(501)`, tables };
    expect((await create(api, wide)).text).toMatch(/too_large.*501 rows of 50 columns.*may have 25,000 cells/);
  });

  it('is repeated with its first answer, even once its table is gone', async () => {
    const { api } = await openTenant({ 'sales.csv': SALES });
    const send = () => create(api, { fileName: 'a.xlsx', ...BY_REGION, overwrite: true }, { 'idempotency-key': 'k' });
    const first = await send();
    await api.remove('sales.csv');
    expect([first.ok, await send()]).toEqual([true, first]);
    expect((await api.read('a.xlsx')).headers.get('x-version-id')).toBe(first.result.versionId);
  });

  it('is shown for approval as text, and again if its table has changed meanwhile', async () => {
    const { api, chat } = await openChat(model);
    await api.write('sales.csv', SALES);
    model.script(call(TOOL, { fileName: 'a.xlsx', ...BY_REGION }), say('Done.'));
    const approve = async ({ sessionId, approvals }) =>
      (await api.post(`/v1/sessions/${sessionId}/approvals`, { approvalId: approvals[0].id, approve: true })).json;
    const first = await chat('Export.', { approval: 'writes' });
    expect(first.approvals[0].changes[0].diff).toContain('+| South | 5.00 |');
    await api.write('sales.csv', `${SALES}South,100.00\n`);
    const second = await approve(first);
    expect([second.approvals[0].askedAgain, await api.paths()]).toEqual([true, ['sales.csv']]);
    expect(second.approvals[0].changes[0].diff).toContain('+| South | 105.00 |');
    expect((await approve(second)).status).toBe('completed');
    expect((await api.get('/v1/text/a.xlsx')).text).toContain('| South | 105.00 |');
  });
});

it('describes a file for approval where there can be no diff', async () => {
  const { api, chat } = await openChat(model);
  await api.write('a.csv', Buffer.from([0, 1, 0, 0]));
  model.script(call(TOOL, { fileName: 'a.csv', markdown: '|a|\n|-|\n|1|', overwrite: true }));
  const { approvals } = await chat('Export.', { approval: 'destructive' });
  expect(approvals[0].changes[0].diff).toMatch(/^No diff: .* It has 1 row\.$/);
});

describe('images', () => {
  const png = makeImage('png', 8, 4);
  async function embed(files: Record<string, Buffer>, markdown: string) {
    const { api } = await openTenant(files);
    const { text } = await create(api, { fileName: 'out/a.docx', markdown });
    expect(text).toBe('Saved "out/a.docx".');
    const { bytes } = await api.read('out/a.docx');
    const body = readParts(bytes)['word/document.xml'];
    const media = Object.entries(unzipSync(bytes)).filter(([name]) => /media\/./.test(name));
    const sizes = [...body.matchAll(/<wp:extent cx="(\d+)" cy="(\d+)"/g)].map(([, x, y]) =>
      [x, y].map((emus) => Math.round(Number(emus) / 9525)),
    );
    return { body, sizes, types: new Set(media.map(([, image]) => inspectImage(image).mediaType)) };
  }

  it('are found beside the document and then from the root, and are fitted to the page', async () => {
    const files = {
      'out/a.png': png,
      'a.png': makeImage('png', 1240, 10),
      'my pics/b.jpg': withOrientation(makeImage('jpeg', 20, 10), 6),
    };
    const { body, sizes } = await embed(
      files,
      `![An "alt" text](a.png) ![](/a.png) ![](../a.png) ![](my%20pics/b.jpg) ![](my pics/b.jpg) <img src="data:image/png;base64,${png.toString('base64')}">`,
    );
    expect(sizes.join(' ')).toBe('8,4 620,5 620,5 10,20 10,20 8,4');
    expect(body).toContain('descr="An &quot;alt&quot; text"');
    expect(new Set(body.match(/docPr id="\d+"/g)).size).toBe(6);
  });

  it('are converted to formats that every Word opens', async () => {
    const kinds: ImageKind[] = ['webp', 'tiff', 'bmp'];
    const files = Object.fromEntries(kinds.map((kind) => [kind, makeImage(kind, 8, 4)]));
    const { sizes, types } = await embed(files, kinds.map((kind) => `![](${kind})`).join('\n\n'));
    expect([sizes.length, [...types]]).toEqual([3, ['image/png']]);
  });

  it('are refused by name if missing, hidden by the rules, outside the root or no image', async () => {
    const { admin, api } = await openTenant({ 'secret/a.png': png, 'a.svg': '<svg/>' });
    const limited = await admin.issue('t', { deny: ['secret/**'] });
    const refuse = async (path: string) => (await create(limited, { ...NOTE, markdown: `![](${path})` })).text;
    expect(await refuse('gone.png')).toMatch(/not_found.*no file "gone.png"/);
    expect(await refuse('secret/a.png')).toContain('forbidden');
    expect(await refuse('secret/gone.png')).toContain('forbidden');
    expect(await refuse('../t/secret/a.png')).toContain('names no stored file');
    expect(await refuse('a.svg')).toContain('"a.svg" is not a PNG, JPEG');
    expect(await api.paths()).not.toContain('a.docx');
  });
});

// It comes last, since it ends the thread that the others share.
it('stops a writer that runs out of time, and writes nothing', async () => {
  const { api } = await openTenant();
  const { workMs } = WRITING_LIMITS;
  Object.assign(WRITING_LIMITS, { workMs: 1 });
  onTestFinished(() => void Object.assign(WRITING_LIMITS, { workMs }));
  const { text } = await create(api, { ...NOTE, markdown: repeatReport(200) });
  expect([text, await api.paths()]).toEqual([expect.stringMatching(/too_large.*"a.docx" was not made/), []]);
});
