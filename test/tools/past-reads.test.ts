import { expect, it } from 'vitest';
import { makeDocx, paragraph } from '../documents/make-office.js';
import { makePdf } from '../documents/make-pdf.js';
import { openPast } from './past-setup.js';

const FIRST = '2026-03-01T09:30:00Z';

it("reads a file under its earlier name, at a time in the tenant's zone", async () => {
  const { call, writeHourly } = await openPast();
  await writeHourly('a.md', 'old', 'new');
  await call('move', { fileName: 'a.md', newName: 'b.md' });
  expect(await call('read', { fileName: 'b.md', at: '2026-03-01 10:30' })).toMatchObject({
    text: '["b.md" as it was at 2026-03-01T10:30:00+01:00 (read in the time zone Europe/Paris). It was named "a.md" then.]\nold',
    result: { content: 'old', path: 'a.md' },
  });
});

it('keeps the time in its advice for the next part', async () => {
  const { call, writeHourly } = await openPast();
  await writeHourly('a', `${'x'.repeat(60_000)}end`, 'new');
  const [, offset, at] = /offset (\d+) and at "(.*)"/.exec((await call('read', { fileName: 'a', at: FIRST })).text);
  expect((await call('read', { fileName: 'a', offset, at })).text).toMatch(/xend$/);
});

it('keeps the old and the present text of a document apart', async () => {
  const { call, writeHourly } = await openPast();
  await writeHourly('a.docx', makeDocx([paragraph('Old')]), makeDocx([paragraph('New')]));
  const texts = [];
  for (const at of [FIRST, null, FIRST, null])
    texts.push((await call('read', { fileName: 'a.docx', at })).result.content);
  expect(texts.map((text) => text.trim())).toEqual(['Old', 'New', 'Old', 'New']);
});

it('shows a page of a deleted PDF', async () => {
  const { api, call, writeHourly } = await openPast();
  await writeHourly('a.pdf', makePdf([['One'], ['Two']]));
  await api.remove('a.pdf');
  const { text, images } = await call('read', { fileName: 'a.pdf', page: 2, at: FIRST });
  expect(text).toMatch(/Two[\s\S]*keep at/);
  expect(images).toHaveLength(1);
});

it.each([
  [
    '2026-03-01',
    'There was no file "a" at 2026-03-01T00:00:00+01:00 (read in the time zone Europe/Paris). file_access_history',
  ],
  ['2026-03-01T09:00:00Z#2', 'has no version 2026-03-01T10:00:00+01:00#2'],
  ['2026-02-30', 'does not exist'],
  ['2999-01-01', 'future'],
])('tells the model why it cannot read at %s', async (at, words) => {
  const { call, writeHourly } = await openPast();
  await writeHourly('a', 'a');
  expect(await call('read', { fileName: 'a', at })).toMatchObject({ ok: false, text: expect.stringContaining(words) });
});

it("shows no old version of another tenant's mounted file", async () => {
  const { admin, writeHourly } = await openPast();
  await writeHourly('a', 'withdrawn', 'published');
  const guest = await admin.tenant('guest', { mounts: [{ path: 'shared', tenant: 't' }] });
  const calls: [string, object][] = [
    ['read', { fileName: 'shared/a', at: FIRST }],
    ['read', { fileName: 'shared/a', at: '2026-03-01T09:00:00Z#1' }],
    ['history', { fileName: 'shared/a' }],
    ['history', { directory: 'shared' }],
    ['restore', { fileName: 'shared/a', at: FIRST }],
  ];
  for (const [name, args] of calls) {
    expect((await guest.tool(`file_access_${name}`, args)).json).toMatchObject({
      ok: false,
      text: expect.stringMatching(/shared and read-only/),
    });
  }
});

it("keeps to a token's root, and takes either spelling of an accented name", async () => {
  const { api, writeHourly } = await openPast();
  await writeHourly('ann/caf\u00e9', 'old\n', 'new\n');
  await writeHourly('bob/a', 'private\n');
  const ann = api.as((await api.post('/v1/tokens', { root: 'ann' })).json.token);
  const call = async (name: string, args: object) => (await ann.tool(`file_access_${name}`, args)).json;
  const fileName = 'cafe\u0301';
  expect((await call('history', {})).result.files).toEqual([{ path: 'caf\u00e9', kind: 'created' }]);
  expect((await call('history', { fileName })).text).toContain('  -old\n  +new');
  expect((await call('read', { fileName, at: FIRST })).text).toMatch(/\+01:00\.\]\nold/);
  await call('restore', { fileName, at: FIRST });
  expect((await api.read('ann/caf\u00e9')).text).toBe('old\n');
});
