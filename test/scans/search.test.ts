import { zipSync } from 'fflate';
import { expect, it, vi } from 'vitest';
import { concludeSearch } from '../../clients/cli/search-outcome.js';
import { InMemoryAgentFileStore } from '../../functions/index.js';
import { RECOGNIZING } from '../../functions/search/corpus/scan-budget.js';
import { digest } from '../../functions/storage/digest.js';
import { makeImage } from '../documents/make-image.js';
import { attach, makeMail } from '../documents/make-mail.js';
import { makeDocx } from '../documents/make-office.js';
import { makeLockedPdf, makePdf } from '../documents/make-pdf.js';
import { encodeImage, makeScannedPdf, scanLines, toScannedPage } from '../documents/make-scan.js';
import { openService } from '../support/service.js';
import { everyKey, tokenOf } from '../tenants/users.js';
import { grep, listPlaces, openScanRig } from './fixture.js';

const SCAN = await makeScannedPdf('The first page is about rent.', 'A heron stands here.', 'The third page ends it.');
const PHOTO = encodeImage(await scanLines(['Receipt for a wooden heron']), 'JPEG');

it('says how many pages are unread, reads none itself, and is complete once the worker has', async () => {
  const rig = await openScanRig({ turnMs: 0 });
  const api = await rig.admin.tenant('t');
  const mixed = makePdf([['A typed heron.'], toScannedPage(await scanLines(['A scanned heron.']))]);
  for (const [name, bytes] of Object.entries({ 'a.pdf': SCAN, 'b.pdf': mixed, 'c.jpg': PHOTO }))
    await api.write(name, bytes);
  await api.write('flag.png', makeImage('png', 300, 200));
  for (let at = 0; at < 40; at++) await api.write(`notes/${at}.md`, 'Enough files for a pack.');
  const before = await grep(api, 'heron');
  expect(before).toMatchObject({
    complete: false,
    unreadPages: 6,
    notes: [expect.stringContaining('not read 6 pages yet')],
  });
  expect(before.skipped).toMatchObject(
    ['a.pdf', 'b.pdf', 'c.jpg', 'flag.png'].map((fileName) => ({ fileName, isPartial: true })),
  );
  expect([listPlaces(before), await rig.countPages()]).toEqual([['b.pdf: page 1'], 0]);
  expect((await api.post('/v1/retrieve', { query: 'wooden' })).json).toMatchObject({
    complete: false,
    unreadPages: 6,
    passages: [],
  });

  await rig.takeTurn();
  expect((await grep(api, 'heron')).unreadPages).toBe(6 - (await rig.countPages()));
  await rig.catchUp();
  for (const caller of [api, (await rig.newProcess()).admin.as(api.key)]) {
    const after = await grep(caller, 'heron');
    expect(listPlaces(after)).toEqual(['a.pdf: page 2', 'b.pdf: page 1', 'b.pdf: page 2', 'c.jpg: page 1']);
    expect([after.complete, after.unreadPages, after.binaryFiles]).toEqual([true, undefined, 1]);
    expect((await caller.post('/v1/retrieve', { query: 'wooden' })).json).toMatchObject({
      complete: true,
      passages: [{ fileName: 'c.jpg' }],
    });
  }
  expect([await rig.countPages(), rig.errors]).toEqual([6, []]);
});

it('recognises no page again for a root, a move, a copy, a draft, a mount, an attachment or an emptied cache', async () => {
  const rig = await openScanRig();
  const api = await rig.admin.tenant('t');
  await api.write('users/u/a.pdf', SCAN);
  await rig.catchUp();
  await api.post('/v1/copy', { from: 'users/u/a.pdf', to: 'users/u/copy.pdf' });
  await api.post('/v1/move', { from: 'users/u/a.pdf', to: 'users/u/moved.pdf' });
  await api.write('users/u/mail.eml', makeMail('See the scan.', attach('lease.pdf', SCAN)));
  await api.write('drafted.pdf', SCAN, { 'x-draft': 'd' });
  await rig.store.purgeAll('cache/');
  const guest = await rig.admin.tenant('guest', { mounts: [{ path: 'shared', tenant: 't', directory: 'users' }] });
  const { admin } = await rig.newProcess();
  const places = ['copy.pdf: page 2', 'mail.eml: attachment lease.pdf, page 2', 'moved.pdf: page 2'];
  const under = (prefix) => places.map((place) => prefix + place);
  expect(listPlaces(await grep(await tokenOf(admin.as(api.key), { root: 'users/u' }), 'heron'))).toEqual(places);
  expect(listPlaces(await grep(admin.as(guest.key), 'heron'))).toEqual(under('shared/u/'));
  expect(listPlaces(await grep(admin.as(api.key), 'heron', { 'x-draft': 'd' }))).toEqual([
    'drafted.pdf: page 2',
    ...under('users/u/'),
  ]);
  await rig.catchUp();
  expect([await rig.countPages(), await rig.countPages('guest'), rig.errors]).toEqual([3, 0, []]);
});

it('has the worker read what no notification told of: in a root, a draft, a mount, or an attachment of an attachment', async () => {
  const rig = await openScanRig();
  const api = await rig.admin.tenant('t');
  const user = await tokenOf(api, { root: 'users/u' });
  const guest = await rig.admin.tenant('guest', { mounts: [{ path: 'shared', tenant: 't', directory: 'public' }] });
  const forwarded = attach('old.eml', makeMail('Attached.', attach('photo.jpg', PHOTO)), 'message/rfc822');
  await user.write('mail.eml', makeMail('Forwarded.', forwarded));
  await user.write('in/drafted.pdf', await makeScannedPdf('A drafted heron.'), { 'x-draft': 'd' });
  await api.write('public/no ending', await makeScannedPdf('A shared heron.'));
  rig.messages.length = 0;
  const searchAll = async () => [await grep(user, 'heron', { 'x-draft': 'd' }), await grep(guest, 'heron')];
  expect((await searchAll()).map(({ unreadPages }) => unreadPages)).toEqual([2, 1]);
  await rig.catchUp();
  expect((await searchAll()).flatMap(listPlaces)).toEqual([
    'in/drafted.pdf: page 1',
    'mail.eml: attachment old.eml, attachment photo.jpg, page 1',
    'shared/no ending: page 1',
  ]);
});

it("stops at the day's limit, says so, and goes on the next day", async () => {
  const rig = await openScanRig();
  const api = await rig.admin.tenant('t', { dailyOcrPages: 2 });
  await api.write('a.pdf', SCAN);
  await rig.catchUp();
  const limited = await grep(api, 'page');
  expect(limited).toMatchObject({
    complete: false,
    unreadPages: 1,
    notes: [expect.stringContaining('dailyOcrPages'), expect.any(String)],
  });
  expect((await api.tool('file_access_read', { fileName: 'a.pdf' })).json.text).toMatch(
    /heron.*not read yet.*dailyOcrPages/s,
  );
  expect([await rig.countPages(), rig.messages]).toEqual([2, []]);
  rig.time.offset = 86_400_000;
  await grep(api, 'page');
  await rig.catchUp();
  expect([(await grep(api, 'third')).complete, await rig.countPages()]).toEqual([true, 1]);
});

it('logs no error for the scans that it leaves when the server stops', async () => {
  const rig = await openScanRig();
  const api = await rig.admin.tenant('t');
  for (const name of ['a.jpg', 'b.jpg', 'c.jpg']) await api.write(name, PHOTO);
  await rig.takeTurn();
  const stop = new AbortController();
  const turn = rig.takeTurn(stop.signal);
  await vi.waitUntil(() => rig.countPages(), { timeout: 30_000, interval: 5 });
  stop.abort();
  await turn;
  expect(rig.errors).toEqual([]);
});

it('shares the pages between readers and a worker who come at once, and keeps tenants apart', async () => {
  const rig = await openScanRig();
  const [api, other] = [await rig.admin.tenant('t'), await rig.admin.tenant('other')];
  await api.write('a.pdf', SCAN);
  const second = (await rig.newProcess()).admin.as(api.key);
  const [, ...reads] = await Promise.all([rig.catchUp(), api.get('/v1/text/a.pdf'), second.get('/v1/text/a.pdf')]);
  for (const { text } of reads) expect(text).toMatch(/rent.*heron.*ends it/s);
  expect(await rig.countPages()).toBe(3);
  await other.write('a.pdf', SCAN);
  expect((await grep(other, 'heron')).unreadPages).toBe(3);
});

it('leaves no readable word or digest of a purged scan, and nothing of an erased tenant', async () => {
  const rig = await openScanRig();
  const api = await rig.admin.tenant('t');
  await api.write('a.pdf', SCAN);
  await rig.catchUp();
  await api.call('DELETE', '/v1/versions/a.pdf');
  await api.remove('a.pdf');
  await api.call('DELETE', '/v1/versions/a.pdf');
  const keys = await everyKey(rig.store, ['state/', 'cache/']);
  const stored = await Promise.all(keys.map(async (key) => key + Buffer.from((await rig.store.get(key))?.body ?? '')));
  expect(keys.filter((key) => key.includes('/ocr/pages/'))).toHaveLength(1);
  expect(stored.join()).not.toMatch(new RegExp(`heron|${digest(SCAN, 16)}`));
  await rig.admin.call('DELETE', '/v1/tenants/t');
  expect(await everyKey(rig.store, ['state/t/'])).toEqual([]);
});

it('is incomplete over a scan while OCR is off, and finds it once OCR is on', async () => {
  const rig = await openScanRig({ env: { AFS_OCR_LANGUAGES: 'none' } });
  const api = await rig.admin.tenant('t');
  await Promise.all([api.write('a.pdf', SCAN), api.write('c.jpg', PHOTO)]);
  for (let at = 0; at < 40; at++) await api.write(`notes/${at}.md`, 'Enough files for a pack.');
  await rig.catchUp();
  expect(await grep(api, 'heron')).toMatchObject({ complete: false, binaryFiles: 1, results: [] });
  expect((await api.get('/v1/text/a.pdf')).text).toContain('OCR is off');
  const on = (await rig.newProcess({ AFS_OCR_LANGUAGES: 'eng' })).admin.as(api.key);
  expect((await grep(on, 'heron')).unreadPages).toBe(4);
  expect(await rig.countPages()).toBe(0);
});

it('reads scans itself where there is no worker, in the service and in the library', async () => {
  const api = await (await openService()).admin.tenant('t');
  const store = new InMemoryAgentFileStore();
  await Promise.all([api.write('a.pdf', SCAN), store.files.write('a.pdf', SCAN)]);
  for (const search of [() => grep(api, 'heron'), () => store.files.search({ pattern: 'heron' })]) {
    // Each search reads at least one page.
    for (let at = 0; at < 2; at++) await search();
    const answer = await search();
    expect([answer.complete, listPlaces(answer)]).toEqual([true, ['a.pdf: page 2']]);
  }
});

it('gets past a page that is too slow for it, where there is no worker, and leaves that to a read', async () => {
  const { files } = new InMemoryAgentFileStore();
  await files.write('a.jpg', PHOTO);
  const hurry = vi.spyOn(RECOGNIZING, 'endMs', 'get').mockReturnValue(0);
  await files.search({ pattern: 'heron' });
  hurry.mockRestore();
  await files.write('b.pdf', await makeScannedPdf('A quick heron.'));
  const answer = await files.search({ pattern: 'heron' });
  expect([listPlaces(answer), answer.unreadPages]).toEqual([['b.pdf: page 1'], 1]);
  await files.view('a.jpg');
  expect((await files.search({ pattern: 'heron' })).complete).toBe(true);
});

it('gives the command another exit code for unread pages than for words that are nowhere', () => {
  const codes = [undefined, 2].map((unreadPages) => {
    concludeSearch({ skipped: [], notes: [], unreadPages }, 0);
    return process.exitCode;
  });
  process.exitCode = undefined;
  expect(codes).toEqual([1, 7]);
});

it('tells a model briefly of all that it did not search', async () => {
  const api = await (await openScanRig()).admin.tenant('t');
  for (let at = 0; at < 8; at++) {
    await api.write(`invoices/scan ${at}.pdf`, SCAN);
    await api.write(`invoices/locked ${at}.pdf`, makeLockedPdf());
    await api.write(`old/archive ${at}.zip`, zipSync({ 'a.txt': Buffer.from('heron') }));
  }
  await api.write('word.zip', makeDocx(['A heron.']));
  await api.write('mail.eml', makeMail('Hello.', attach('locked.pdf', makeLockedPdf())));
  const { text } = (await api.tool('file_access_grep', { regexPattern: 'heron' })).json;
  for (const part of [
    'not look inside a ZIP',
    'not read 24 pages yet',
    'could not be searched, in "mail.eml"',
    'word.zip:1:',
  ])
    expect(text).toContain(part);
  expect(text.length).toBeLessThan(650);
});
