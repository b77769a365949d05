import { describe, expect, it } from 'vitest';
import { MemoryObjectStore } from '../../functions/storage/memory-store.js';
import { makeDocx, paragraph } from '../documents/make-office.js';
import { backends } from '../support/backends.js';
import { openService } from '../support/service.js';
import { openPast, withoutAuthors } from './past-setup.js';

describe("a file's history", () => {
  it('gives its versions with their diffs, through a rename and a delete', async () => {
    const { api, call, writeHourly, passHours } = await openPast();
    await writeHourly('a.md', 'one\ntwo\n', 'one\n2\n');
    await call('move', { fileName: 'a.md', newName: 'b.md' });
    passHours();
    await api.remove('b.md');
    const { text } = await call('history', { fileName: 'b.md' });
    expect(text).toMatch(/6 bytes, by "/);
    expect(withoutAuthors(text).split('\n').slice(1)).toEqual([
      '2026-03-01T13:00:00+01:00 deleted',
      '2026-03-01T12:00:00+01:00 6 bytes, renamed from "a.md"',
      '2026-03-01T11:00:00+01:00 6 bytes, named "a.md"',
      '  @@ line 2',
      '  -two',
      '  +2',
      '2026-03-01T10:00:00+01:00 8 bytes, named "a.md"',
    ]);
  });

  it('compares no version with that of another file which had the name', async () => {
    const { call, writeHourly } = await openPast();
    await writeHourly('a', 'a1\n');
    await writeHourly('b', 'b1\n');
    await writeHourly('a', 'a2\n');
    await writeHourly('b', 'b2\n');
    await call('move', { fileName: 'a', newName: 'b', overwrite: true });
    const rows = withoutAuthors((await call('history', { fileName: 'b' })).text).split('\n');
    expect(rows.filter((row) => /^ {2}[-+]/.test(row)).join('')).toBe('  -b1  +b2  -a1  +a2');
    expect(rows.filter((row) => row.includes('renamed'))).toEqual([
      '2026-03-01T14:00:00+01:00 3 bytes, renamed from "a"',
    ]);
  });

  it('names a version that was made before the earliest time that can be asked for', async () => {
    const { api, call, writeHourly, passHours } = await openPast();
    await writeHourly('a', 'old');
    passHours(24 * 100);
    await api.write('a', 'new');
    const { at } = (await call('history', { fileName: 'a' })).result.versions[1];
    await call('restore', { fileName: 'a', at });
    expect((await api.read('a')).text).toBe('old');
  });

  it('goes back to the version that the file had at since', async () => {
    const { call, writeHourly } = await openPast();
    await writeHourly('a', '1', '2', '3');
    const { text, result } = await call('history', { fileName: 'a', since: '2026-03-01T11:30' });
    expect(text).toContain('back to 2026-03-01T11:30:00+01:00 (read in the time zone Europe/Paris)');
    expect(result.versions.map(({ at }) => at)).toEqual(['2026-03-01T12:00:00+01:00', '2026-03-01T11:00:00+01:00']);
    expect((await call('history', { fileName: 'a', since: '2026-03-01T12:30' })).text).toContain('has not changed');
  });

  it("shows the place where a document's long paragraph changed", async () => {
    const { call, writeHourly } = await openPast();
    const terms = (days: number) => makeDocx([paragraph(`${'Whereas. '.repeat(200)}Pay in ${days} days.`)]);
    await writeHourly('a.docx', terms(30), terms(60));
    expect((await call('history', { fileName: 'a.docx' })).text).toMatch(
      / {2}-….{9,40}30 days\.\n {2}\+….{9,40}60 days/,
    );
  });

  it('keeps a page short, and names each of many versions of one instant', async () => {
    const { api, call } = await openPast();
    const contents = Array.from({ length: 105 }, (_, n) => `${n} ${'語'.repeat(100)}\n`.repeat(20));
    for (const content of contents) await api.write('a', content);
    const first = await call('history', { fileName: 'a' });
    expect(Buffer.byteLength(first.text)).toBeLessThan(20_000);
    expect(first.text).toContain('[32 more changed lines]');
    expect(first.text).toContain('Call again with offset 10.');
    const last = await call('history', { fileName: 'a', offset: 100 });
    const read = [];
    for (const { at } of [...first.result.versions, ...last.result.versions]) {
      read.push((await call('read', { fileName: 'a', at })).result.content);
    }
    expect(read).toEqual([...contents.slice(0, 5), ...contents.slice(95)].reverse());
    expect(last.text).not.toContain('left out');
  });
});

it.each(backends)('prints times that name exactly their versions, on $name', async ({ open }) => {
  const api = await (await openService({ store: await open() })).admin.tenant('t');
  const call = async (name: string, args: object) => (await api.tool(`file_access_${name}`, args)).json;
  await api.write('b', 'another file');
  for (const content of ['1', '2', '3']) await api.write('a', content);
  await api.remove('b');
  await call('move', { fileName: 'a', newName: 'b' });
  await api.write('b', '4');
  await api.remove('b');
  const { versions } = (await call('history', { fileName: 'b' })).result;
  const read = [];
  for (const { at, versionId } of versions.filter(({ deleted }) => !deleted)) {
    const { result } = await call('read', { fileName: 'b', at });
    expect(result.versionId).toBe(versionId);
    read.push(result.content);
  }
  expect(read).toEqual(expect.arrayContaining(['4', '3', '2', '1']));
});

describe("a directory's history", () => {
  it('gives what changed in the last 24 hours, unless since says otherwise', async () => {
    const { api, call, writeHourly, passHours } = await openPast();
    for (const path of ['d/changed', 'd/deleted', 'd/from', 'd/same']) await api.write(path, 'old\n');
    passHours(48);
    await writeHourly('d/changed', 'new\n');
    await writeHourly('elsewhere', 'new\n');
    await api.remove('d/deleted');
    await call('move', { fileName: 'd/from', newName: 'd/to' });
    expect((await call('history', { directory: 'd' })).text.split('\n')).toEqual([
      'Changes under "d" since 2026-03-02T12:01:00+01:00 (about 24 hours ago):',
      '"d/changed" changed',
      '  @@ line 1',
      '  -old',
      '  +new',
      '"d/deleted" deleted',
      '  @@ line 1',
      '  -old',
      '"d/to" moved from "d/from"',
    ]);
    const { files } = (await call('history', { fileName: '', since: '2026-03-01' })).result;
    expect(files.map(({ path, kind }) => `${path} ${kind}`)).toEqual(
      ['d/changed', 'd/same', 'd/to', 'elsewhere'].map((path) => `${path} created`),
    );
    passHours(25);
    expect((await call('history', {})).text).toMatch(/^No file differs .* earlier since/);
  });

  it('gives many changes in pages that leave none out', async () => {
    const { api, call } = await openPast();
    const paths = Array.from({ length: 250 }, (_, n) => `${1000 + n}`);
    for (const path of paths) await api.write(path, `${'x'.repeat(500)}\n`.repeat(20));
    const first = await call('history', {});
    expect(Buffer.byteLength(first.text)).toBeLessThan(20_000);
    expect(first.text).toContain('Only the first 10 have diffs');
    const [, since, offset] = /Call again with since "(.*)" and offset (\d+)/.exec(first.text);
    const second = await call('history', { since, offset });
    expect([...first.result.files, ...second.result.files].map(({ path }) => path)).toEqual(paths);
    expect(second.result.nextOffset).toBeUndefined();
  });
});

it('shows nothing of a file or an earlier name that the key may not read', async () => {
  const { admin, call, writeHourly } = await openPast();
  await writeHourly('secret/a', 'classified\n', 'public\n');
  await call('move', { fileName: 'secret/a', newName: 'a' });
  await writeHourly('secret/b', 'classified\n');
  const narrow = await admin.issue('t', { deny: ['secret/**'] });
  const ask = async (name: string, args: object) => (await narrow.tool(`file_access_${name}`, args)).json;
  const answers = [
    await ask('history', {}),
    await ask('history', { fileName: 'a' }),
    await ask('read', { fileName: 'a', at: '2026-03-01T09:00:00Z' }),
    await ask('read', { fileName: 'a', at: '2026-03-01T09:00:00Z#1' }),
  ];
  expect(answers.map(({ ok }) => ok)).toEqual([true, true, false, false]);
  expect(JSON.stringify(answers)).not.toMatch(/secret|classified/);
  expect((await ask('history', { fileName: 'secret/b' })).error.code).toBe('forbidden');
});

it.each([
  [{ since: 'Monday' }, 'Write it as 2027-01-31'],
  [{ since: '2999-01-01' }, 'future'],
  [{ fileName: 'd/a', since: '2999-01-01' }, 'future'],
  [{ fileName: 'd' }, 'Give it as directory'],
  [{ fileName: 'never' }, 'never existed'],
  [{ directory: 'nowhere' }, 'There is no directory "nowhere"'],
  [{ fileName: 'a', directory: 'd' }, 'not both'],
  [{ fileName: 'd/a', offset: 1 }, 'lower offset'],
  [{ offset: 1 }, 'lower offset'],
])('tells the model what is wrong with %j', async (args, words) => {
  const { call, writeHourly } = await openPast();
  await writeHourly('d/a', 'a');
  expect(await call('history', args)).toMatchObject({ ok: false, text: expect.stringContaining(words) });
});

it('says so where the bucket keeps no versions', async () => {
  const store = Object.assign(new MemoryObjectStore(), { keepsVersions: async () => false });
  const { admin } = await openService({ store });
  const api = await admin.tenant('t');
  await api.write('a', 'a');
  const at = new Date().toISOString();
  const calls: [string, object][] = [
    ['history', {}],
    ['history', { fileName: 'a' }],
    ['read', { fileName: 'a', at }],
    ['restore', { fileName: 'a', at }],
    ['restore', { fileName: 'b' }],
  ];
  for (const [name, args] of calls) {
    expect((await api.tool(`file_access_${name}`, args)).json.text).toContain('does not have versioning on');
  }
});
