import { setTimeout } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { MemoryObjectStore } from '../../functions/storage/memory-store.js';
import { findTraces } from '../cache/traces.js';
import { makeDocx, paragraph } from '../documents/make-office.js';
import { makePdf } from '../documents/make-pdf.js';
import type { Api } from '../support/api.js';
import { backends, intercepted } from '../support/backends.js';
import { markTime } from '../support/mark-time.js';
import { found } from '../tenants/users.js';
import { openDraft } from './support.js';

const docx = (text: string) => makeDocx([paragraph(text)]);
const readText = async (api: Api, path: string) => (await api.get(`/v1/text/${path}`)).text;

describe.each(backends)('on $name', ({ open }) => {
  test("a draft's documents are read, searched and compared by their text, which is never stored", async () => {
    const store = await open();
    const { real, draft, review } = await openDraft({ 'a.docx': docx('A lion.') }, store);
    expect(await readText(real, 'a.docx')).toContain('A lion.');
    const { versionId } = (await draft.write('a.docx', docx('The first zebra.'))).json;
    await draft.write('b.pdf', makePdf([['A zebra on a page.']]));
    // S3 gives its times in whole seconds.
    const passSecond = () => setTimeout(store.isRemote ? 1100 : 0);
    await passSecond();
    const at = (await markTime()).toISOString();
    expect(await readText(draft, `a.docx?at=${at}`)).toContain('The first zebra.');
    await passSecond();
    await draft.write('a.docx', docx('The second zebra.'));

    expect(await readText(draft, 'a.docx')).toContain('The second zebra.');
    expect(await readText(draft, `a.docx?at=${at}`)).toContain('The first zebra.');
    expect(await readText(draft, `a.docx?version=${versionId}`)).toContain('The first zebra.');
    expect((await draft.tool('file_access_read', { fileName: 'b.pdf' })).text).toContain('A zebra on a page.');
    expect(await found(draft, 'zebra')).toEqual(['a.docx', 'b.pdf']);
    expect(await found(draft, 'lion')).toEqual([]);
    expect((await draft.post('/v1/retrieve', { query: 'page' })).json.passages).toMatchObject([
      { fileName: 'b.pdf', location: 'page 1' },
    ]);
    expect((await review()).files.map(({ diff }: { diff: string }) => diff)).toEqual([
      expect.stringContaining('-A lion.\n+The second zebra.'),
      expect.stringContaining('+A zebra on a page.'),
    ]);

    expect(await findTraces(store)).toEqual([]);
    expect(await findTraces(store, 'A lion.')).not.toEqual([]);
    expect(await readText(real, 'a.docx')).toContain('A lion.');
  });
});

test('a document is fetched once, whether it is the real one that everybody shares or one of the draft', async () => {
  const fetched: string[] = [];
  const store = intercepted(new MemoryObjectStore(), (call, proceed) => {
    if (call.method === 'get' && call.key.endsWith('.docx')) fetched.push(call.key);
    return proceed();
  });
  const { real, draft } = await openDraft({ 'a.docx': docx('A lion.'), 'b.docx': docx('A tiger.') }, store);
  await draft.write('c.docx', docx('A zebra.'));
  await readText(real, 'a.docx');
  for (const path of ['b.docx', 'c.docx']) await readText(draft, path);

  fetched.length = 0;
  expect(await readText(draft, 'a.docx')).toContain('A lion.');
  expect(await readText(real, 'b.docx')).toContain('A tiger.');
  expect(await readText(draft, 'c.docx')).toContain('A zebra.');
  expect(await found(draft, 'lion|tiger|zebra')).toEqual(['a.docx', 'b.docx', 'c.docx']);
  expect(fetched).toEqual([]);
});
