// These describe tables and run no SQL, so they need no engine.
import { readFileSync } from 'node:fs';
import { beforeEach, describe, expect, it, onTestFinished } from 'vitest';
import type { TableSpec } from '../../common/contract/tables.js';
import { evictNestedTrees } from '../../functions/storage/cache/memory.js';
import { keyOf, listAll } from '../../functions/storage/listing.js';
import { MemoryObjectStore } from '../../functions/storage/memory-store.js';
import { QUERY_LIMITS } from '../../functions/tables/limits.js';
import { decodeEntry } from '../../functions/tables/table-cache.js';
import { makeDocx } from '../documents/make-office.js';
import { makeXlsx } from '../documents/make-xlsx.js';
import type { Api } from '../support/api.js';
import { filesIn, intercepted } from '../support/backends.js';
import { openService } from '../support/service.js';

const makeCsv = (rows: number) => `item,units\n${'pen,2\n'.repeat(rows)}`;

describe('the tool', () => {
  let admin: Api;
  let api: Api;
  beforeEach(async () => {
    ({ admin } = await openService());
    api = await admin.tenant('t');
  });
  const look = async (fileName: string, more = {}, caller = api, headers = {}) =>
    (await caller.tool('file_access_query', { tables: [{ name: 't', fileName, ...more }] }, headers)).json;
  const countRows = async (...args: Parameters<typeof look>) => {
    const { result, error } = await look(...args);
    return error?.code ?? result.rowCount;
  };

  it('describes a table, and the other sheets of its workbook', async () => {
    const Sales = [
      ['item', 'units'],
      ['pen', 2],
      ['ink', 3],
    ];
    await api.write(
      'book.xlsx',
      makeXlsx({
        Sales,
        Staff: [
          ['person', 'age'],
          ['a', 30],
        ],
      }),
    );
    const { text } = await look('book.xlsx', { sheet: 'Sales' });
    expect(text).toMatch(/^\[The table "t" has 2 rows.\]\n"item" VARCHAR \| "units" \w+\npen \| 2\nink \| 3\n/);
    expect(text).toMatch(/Staff.*person/);
    expect(await countRows('book.xlsx', { sheet: 'Staff' })).toBe(1);
  });

  it('takes a name as it is before it takes it as a glob', async () => {
    await api.write('q1.csv', makeCsv(1));
    expect(await countRows('q[12].csv')).toBe(1);
    await api.write('q[12].csv', makeCsv(5));
    expect(await countRows('q[12].csv')).toBe(5);
  });

  it('joins the files of a glob that the key may read, without temporary files or other directories', async () => {
    const rows = { 'a.csv': 1, 'x/a.csv': 2, 'x/b.csv': 4, 'x/._a.csv': 8, 'x/old/a.csv': 16 };
    for (const [path, count] of Object.entries(rows)) await api.write(path, makeCsv(count));
    expect([await countRows('*.csv'), await countRows('x/*.csv'), await countRows('**/a.csv')]).toEqual([1, 6, 19]);
    expect((await look('x/*.csv')).text).toContain('as temporary files: "x/._a.csv"');
    expect((await look('x/{a,c}.csv')).text).toContain('matches only "x/a.csv"');
    expect(await countRows('y/*.csv')).toBe('not_found');

    const limited = await admin.issue('t', { deny: ['x/b.csv'] });
    expect([await countRows('x/*.csv', {}, limited), await countRows('x/b.csv', {}, limited)]).toEqual([
      2,
      'forbidden',
    ]);
    expect((await look('x/*.csv', {}, limited)).text).not.toContain('b.csv');
  });

  it('reads a file of a glob again with the date order that the others prove', async () => {
    await api.write('m/1.csv', 'day,units\n03/04/2026,1\n');
    await api.write('m/2.csv', 'day,units\n25/05/2026,2\n');
    expect((await look('m/*.csv')).result.rows[0]).toContain('2026-04-03');
  });

  it('sees the files of a root, a draft and a mount', async () => {
    await api.write('a.csv', makeCsv(1));
    await api.write('team/a.csv', makeCsv(2));
    const draft = { 'x-draft': 'd1' };
    expect(await countRows('a.csv', {}, api, draft)).toBe(1);
    await api.write('a.csv', makeCsv(3), draft);
    const rooted = await admin.issue('t', { root: 'team' });
    const mounting = await admin.tenant('m', { mounts: [{ path: 'shared', tenant: 't', directory: 'team' }] });
    expect([
      await countRows('a.csv'),
      await countRows('a.csv', {}, rooted),
      await countRows('*.csv', {}, api, draft),
      await countRows('shared/*.csv', {}, mounting),
    ]).toEqual([1, 2, 3, 2]);

    await mounting.write('own/a.csv', makeCsv(1));
    await admin.call('PATCH', '/v1/tenants/t', { status: 'suspended' });
    expect((await look('*/a.csv', {}, mounting)).text).toContain('"shared" is closed');
    expect((await look('own/*.csv', {}, mounting)).text).not.toContain('closed');
  });

  it('decodes text as the reading tools do', async () => {
    await api.write('a.csv', Buffer.from('item,units\ncafé,2\n', 'latin1'));
    expect((await look('a.csv')).text).toContain('again with encoding "windows-1252"');
    expect((await look('a.csv', { encoding: 'windows-1252' })).result.rows).toEqual([['café', 2]]);
    await admin.call('PATCH', '/v1/tenants/t', { settings: { fallbackEncoding: 'windows-1251' } });
    expect((await look('a.csv')).result.rows).toEqual([['cafй', 2]]);
  });

  it('refuses a document that is no workbook, and a name that is given twice', async () => {
    await api.write('a.docx', makeDocx(['A heron.']));
    expect((await look('a.docx')).text).toContain('"a.docx" cannot be queried: its format is docx');
    const tables = ['t', 'T'].map((name) => ({ name, fileName: 'a.csv' }));
    expect((await api.tool('file_access_query', { tables })).json.text).toContain('"T" is given twice');
  });

  it('is named by a reading tool that cuts a table, where it is offered', async () => {
    for (const path of ['a.csv', 'a.txt']) await api.write(path, makeCsv(50_000));
    await api.write('small.csv', makeCsv(1));
    const suggests = async (toolset: string, name: string, args: object) => {
      const call = { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name, arguments: args } };
      const { text } = await api.post(`/mcp?toolset=${toolset}`, call, {
        accept: 'application/json, text/event-stream',
      });
      expect(text).toContain('pen,2');
      return text.includes('use file_access_query');
    };
    expect([
      await suggests('files', 'file_access_read', { fileName: 'a.csv' }),
      await suggests('files', 'file_access_read_lines', { fileName: 'a.csv', startLine: 1 }),
      await suggests('workspace,tables', 'READ', { path: 'a.csv' }),
      await suggests('workspace', 'READ', { path: 'a.csv' }),
      await suggests('files', 'file_access_read', { fileName: 'a.txt' }),
      await suggests('files', 'file_access_read', { fileName: 'small.csv' }),
    ]).toEqual([true, true, true, false, false, false]);
  });
});

describe('the cache', () => {
  function watchDownloads() {
    const root = new MemoryObjectStore();
    const downloads: string[] = [];
    const files = filesIn(
      intercepted(root, ({ method, key }, proceed) => {
        if (method === 'get' && key.startsWith('files/')) downloads.push(key.replace('files/t/', ''));
        return proceed();
      }),
    );
    const countRows = async (fileName: string, more: Partial<TableSpec> = {}) =>
      (await files.query({ tables: [{ name: 't', fileName, ...more }] })).rowCount;
    return { root, files, downloads, countRows };
  }

  it('reads a file once for each way of reading it, in this process and in the next', async () => {
    const { root, files, downloads, countRows } = watchDownloads();
    await files.write('a.csv', makeCsv(3));
    await files.write('b.csv', makeCsv(4));
    downloads.length = 0;
    await Promise.all([countRows('a.csv'), countRows('a.csv')]);
    for (let round = 0; round < 2; round++) {
      expect([await countRows('a.csv'), await countRows('b.csv'), await countRows('*.csv')]).toEqual([3, 4, 7]);
      evictNestedTrees(root);
    }
    expect(downloads).toEqual(['a.csv', 'b.csv']);
    expect([await countRows('a.csv', { range: 'A1:B2' }), await countRows('a.csv')]).toEqual([1, 3]);
    await files.write('a.csv', makeCsv(5));
    expect(await countRows('a.csv')).toBe(5);
  });

  it('loses the tables of a file that is purged', async () => {
    const { root, files, downloads, countRows } = watchDownloads();
    const listEntries = async () => {
      const keys: string[] = [];
      for await (const entry of listAll(root, { prefix: 'cache/' })) keys.push(keyOf(entry));
      return keys.filter((key) => key.includes('/tables-'));
    };
    await files.write('a.csv', makeCsv(3));
    await countRows('a.csv');
    expect(await listEntries()).toHaveLength(1);
    await files.history().purge('a.csv');
    expect(await listEntries()).toEqual([]);
    // The same bytes have the same ETag, so an entry that was left in memory would serve.
    await files.write('a.csv', makeCsv(3));
    downloads.length = 0;
    await countRows('a.csv');
    expect(downloads).toEqual(['a.csv']);
  });

  it('is not asked, and nothing is downloaded, if the files are too large together', async () => {
    const { files, downloads, countRows } = watchDownloads();
    const { fileBytes } = QUERY_LIMITS;
    onTestFinished(() => void Object.assign(QUERY_LIMITS, { fileBytes }));
    for (const path of ['a.csv', 'b.csv']) await files.write(path, makeCsv(10));
    QUERY_LIMITS.fileBytes = 100;
    downloads.length = 0;
    await expect(countRows('*.csv')).rejects.toThrow('at most 100 bytes, and this one would read 142 bytes');
    expect(downloads).toEqual([]);
  });

  it('reads a frozen entry, but not one that is damaged or of another reader', () => {
    const frozen = readFileSync(new URL('../fixtures/views/tables-1.bin', import.meta.url));
    expect(decodeEntry(frozen, 1)?.file.tables).toMatchObject([{ rowCount: 3, batches: [expect.any(Uint8Array)] }]);
    expect([decodeEntry(frozen, 0), decodeEntry(frozen.subarray(0, -3), 1)]).toEqual([undefined, undefined]);
  });
});
