import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { deadlineError } from '../../common/deadline.js';
import { readConfig } from '../../functions/config.js';
import { DAY_MS } from '../../functions/core/clock.js';
import { refused } from '../../functions/documents/conversion.js';
import { convertInThread } from '../../functions/documents/converter.js';
import { DOCUMENT_LIMITS, EXTRACTOR_VERSION } from '../../functions/documents/limits.js';
import { Files } from '../../functions/file-api/files.js';
import { FileSystemAgentFileStore, InMemoryAgentFileStore } from '../../functions/index.js';
import { sweep } from '../../functions/local/sweep.js';
import { decodeFrame, encodeFrame } from '../../functions/storage/cache/frame.js';
import { digest } from '../../functions/storage/digest.js';
import { keyOf, listAll } from '../../functions/storage/listing.js';
import { MemoryObjectStore } from '../../functions/storage/memory-store.js';
import type { ObjectStore } from '../../functions/storage/object-store.js';
import { RecordKind } from '../../functions/storage/records.js';
import { makeDocx } from '../documents/make-office.js';
import { makeLockedPdf } from '../documents/make-pdf.js';
import { Instance, namesIn } from '../search/fixture.js';
import { backends, filesIn, intercepted, scratchFolder } from '../support/backends.js';
import { openService } from '../support/service.js';
import { asciiPdf } from './samples.js';

vi.mock('../../functions/documents/converter.js', { spy: true });
const convert = vi.mocked(convertInThread);
beforeEach(() => void convert.mockReset());
afterEach(() => void vi.useRealTimers());

const HERON = makeDocx(['A heron.']);

async function viewsIn(store: ObjectStore): Promise<string[]> {
  const keys: string[] = [];
  for await (const entry of listAll(store, { prefix: 'cache/' })) keys.push(keyOf(entry));
  return keys.filter((key) => key.includes('/views/') && !key.endsWith('/'));
}

describe.each(backends)('on $name', ({ open }) => {
  it('converts and downloads a document once, and again when it changes', async () => {
    const root = await open();
    const downloads: string[] = [];
    const watched = intercepted(root, (call, proceed) => {
      if (call.method === 'get' && call.key.startsWith('files/')) downloads.push(call.key);
      return proceed();
    });
    await filesIn(root).write('a.docx', HERON);
    await filesIn(root).write('locked.pdf', makeLockedPdf());
    for (let round = 0; round < 2; round++) {
      expect(await filesIn(watched).search({ pattern: 'heron' })).toMatchObject({ results: [{}], skipped: [{}] });
      expect((await filesIn(watched).view('a.docx'))?.text).toBe('A heron.\n');
      await expect(filesIn(watched).view('locked.pdf')).rejects.toThrow('"locked.pdf" is protected');
    }
    expect([convert.mock.calls.length, downloads.length]).toEqual([2, 2]);
    await filesIn(root).write('a.docx', makeDocx(['A crane.']));
    expect((await filesIn(root).view('a.docx'))?.text).toBe('A crane.\n');
    expect(await viewsIn(root)).toHaveLength(2);
  });

  it.each(['after', 'during', 'just before the save of'])(
    'leaves no text after a purge %s a conversion',
    async (when) => {
      const root = await open();
      await filesIn(root).write('a.docx', HERON);
      const purge = async () => filesIn(root).history().purge('a.docx');
      const racing = intercepted(root, async ({ method, key }, proceed) => {
        if (when.startsWith('just') && method === 'put') await purge();
        const result = await proceed();
        if (when === 'during' && method === 'get' && key.startsWith('files/')) await purge();
        return result;
      });
      await filesIn(racing).view('a.docx');
      if (when === 'after') {
        expect(await viewsIn(root)).toHaveLength(1);
        await purge();
      }
      expect([await viewsIn(root), (await root.oldVersions('cache/')).count]).toEqual([[], 0]);
    },
  );
});

it('drops views with their tenant, and after the days that versions are kept', async () => {
  let now = Date.now();
  const store = new MemoryObjectStore({ clock: () => now });
  const { app, admin } = await openService({ store, clock: () => now });
  for (const api of [await admin.tenant('gone'), await admin.tenant('kept')]) {
    await api.write('a.docx', HERON);
    await api.get('/v1/text/a.docx');
  }
  await admin.call('DELETE', '/v1/tenants/gone');
  await sweep(app, readConfig({}));
  expect(await viewsIn(store)).toEqual([expect.stringContaining('/kept/')]);
  now += 31 * DAY_MS;
  await sweep(app, readConfig({}));
  expect(await viewsIn(store)).toEqual([]);
});

it("keeps views in the library's folder until a prune, and in memory for a store with no cache", async () => {
  const root = scratchFolder();
  writeFileSync(join(root, 'a.docx'), HERON);
  const inMemory = new InMemoryAgentFileStore();
  await inMemory.files.write('a.docx', HERON);
  for (const store of [new FileSystemAgentFileStore(root), new FileSystemAgentFileStore(root), inMemory, inMemory]) {
    expect(await store.searchFiles('', 'heron')).toMatchObject([{ fileName: 'a.docx' }]);
  }
  expect([convert.mock.calls.length, readdirSync(root)]).toEqual([2, ['.afs', 'a.docx']]);
  const view = join(root, '.afs/cache/views', digest('a.docx', 32), 'text');
  expect(existsSync(view)).toBe(true);
  await new FileSystemAgentFileStore(root).prune({ retentionDays: 0 });
  expect(existsSync(view)).toBe(false);
});

it('shares one conversion among readers who come together, whatever the name', async () => {
  const files = filesIn();
  await files.write('upload-17', HERON);
  await Promise.all([1, 2, 3].map(() => files.view('upload-17')));
  await files.view('upload-17');
  expect(convert).toHaveBeenCalledTimes(1);
});

it('reads a frozen view of each format, but not one that is damaged or of another extractor', async () => {
  const kind = new RecordKind('document view', 2);
  const { header, body } = decodeFrame(kind, readFileSync(new URL('../fixtures/views/text-2.bin', import.meta.url)));
  const framed = encodeFrame(kind, { ...header, extractor: EXTRACTOR_VERSION }, [body]);
  const frozen = readFileSync(new URL('../fixtures/views/text-1.txt', import.meta.url), 'utf8');
  const ofExtractor = (version: number) => frozen.replace('"extractor":1', `"extractor":${version}`);
  const current = ofExtractor(EXTRACTOR_VERSION);
  const conversions = [];
  for (const view of [current, current.slice(0, -3), ofExtractor(0), '', framed, framed.subarray(0, -3)]) {
    convert.mockClear();
    const instance = await new Instance().put({ 'a.pdf': asciiPdf() });
    await instance.root.put(`cache/t/views/${digest('a.pdf', 32)}/text`, Buffer.from(view), { kind: 'create' });
    expect((await new Files(instance.scope).view('a.pdf'))?.text).toBe('[page 1]\nA plain heron.\n');
    conversions.push(convert.mock.calls.length);
  }
  expect(conversions).toEqual([0, 1, 1, 1, 0, 1]);
});

it('still reads a document while the cache fails', async () => {
  const instance = await new Instance().put({ 'a.docx': HERON });
  instance.before = ({ key }) => key.startsWith('cache/') && Promise.reject(deadlineError());
  expect((await new Files(instance.scope).view('a.docx'))?.text).toBe('A heron.\n');
});

it('keeps the progress of a search that runs out of time', async () => {
  const names = Array.from({ length: 12 }, (_, at) => `${at}.docx`);
  const instance = await new Instance().put(Object.fromEntries(names.map((name) => [name, HERON])));
  const timeUp = new AbortController();
  const saved: string[] = [];
  instance.before = ({ method, key }) =>
    method === 'put' && key.includes('/views/') && saved.push(key) === 4 && timeUp.abort();
  expect((await instance.search({ pattern: 'heron', signal: timeUp.signal })).stopped?.reason).toBe('deadline');
  convert.mockClear();
  const next = instance.another();
  expect(namesIn(await next.search('heron'))).toHaveLength(12);
  expect([saved.length < 12, convert.mock.calls.length]).toEqual([true, 12 - saved.length]);
  const third = instance.another();
  expect(namesIn(await third.search('heron'))).toHaveLength(12);
  expect([...third.called('get', 'files/'), ...third.called('get', 'cache/t/views/')]).toEqual([]);
});

describe('a document that ran out of time', () => {
  const timeOut = () => refused({ code: 'too_large', message: 'Slow.', retryAt: Date.now() + 3_600_000 });
  const SKIPPED = [{ fileName: 'a.docx', code: 'too_large', reason: 'Slow.', isDocument: true }];

  it('is converted again by the next read', async () => {
    const files = filesIn();
    await files.write('a.docx', HERON);
    convert.mockResolvedValueOnce(timeOut());
    await expect(files.view('a.docx')).rejects.toMatchObject({ code: 'too_large', message: 'Slow.' });
    expect((await files.view('a.docx'))?.text).toBe('A heron.\n');
  });

  it('is a failure that no client repeats by itself, and that a model can go on from', async () => {
    const api = await (await openService()).admin.tenant('acme');
    await api.write('a.docx', HERON);
    convert.mockResolvedValue(timeOut());
    const answer = await api.get('/v1/text/a.docx');
    expect([answer.status, answer.headers.has('retry-after')]).toEqual([413, false]);
    const read = await api.post('/v1/tools/file_access_read', { fileName: 'a.docx' });
    expect(read).toMatchObject({ status: 200, text: expect.stringContaining('Slow.') });
  });

  it('is skipped by searches, which try it again after an hour', async () => {
    const instance = await new Instance().put({ 'a.docx': HERON });
    convert.mockResolvedValueOnce(timeOut());
    for (const _ of [1, 2]) expect((await instance.search('heron')).skipped).toEqual(SKIPPED);
    vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 3_600_001 });
    expect(namesIn(await instance.search('heron'))).toEqual(['a.docx']);
  });

  it('is searched as soon as a read in any process has succeeded', async () => {
    const others = Object.fromEntries(Array.from({ length: 40 }, (_, at) => [`${at}.txt`, 'A crane.']));
    const instance = await new Instance().put({ 'a.docx': HERON, ...others });
    convert.mockResolvedValueOnce(timeOut());
    expect((await instance.search('heron')).skipped).toEqual(SKIPPED);
    await new Files(instance.another().scope).view('a.docx');
    expect(await instance.search('heron')).toMatchObject({ results: [{ fileName: 'a.docx' }], complete: true });
  });

  it("does not make a store's search fail", async () => {
    const store = new InMemoryAgentFileStore();
    await store.files.write('a.docx', HERON);
    await store.writeFile('b.txt', 'A heron.');
    convert.mockResolvedValueOnce(timeOut());
    expect(await store.searchFiles('', 'heron')).toMatchObject([{ fileName: 'b.txt' }]);
  });
});

it('refuses a document past the limit on size without downloading it', async () => {
  const instance = await new Instance().put({ 'big.pdf': Buffer.alloc(DOCUMENT_LIMITS.fileBytes + 1) });
  expect((await instance.search('x')).skipped).toMatchObject([
    { code: 'too_large', reason: expect.stringContaining('64 MiB') },
  ]);
  await expect(new Files(instance.scope).view('big.pdf')).rejects.toThrow('64 MiB');
  expect(instance.called('get', 'files/')).toEqual([]);
});
