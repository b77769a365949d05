import { expect, test } from 'vitest';
import { makeDocx } from '../documents/make-office.js';
import { markTime } from '../support/mark-time.js';
import { commandForSuite } from './command.js';

const { afs, json, client, server } = await commandForSuite();
const { files, history } = client;
const mark = async () => (await markTime()).toISOString();

/** Fills a directory, and then edits, deletes and adds a file in it with no change set. Gives the time between. */
async function editAfterMark(directory: string): Promise<string> {
  for (const name of ['edited', 'deleted', 'same']) await files.write(`${directory}/${name}`, 'one\n');
  const time = await mark();
  await files.write(`${directory}/edited`, 'two \u001b[2J\n');
  await files.delete(`${directory}/deleted`);
  await files.write(`${directory}/new`, 'new\n');
  return time;
}

test('cat and ls show the files of a time', async () => {
  await files.write('seen/offer.docx', makeDocx(['Thirty days.']));
  const time = await editAfterMark('seen');
  await files.delete('seen/offer.docx');
  expect(await afs(`cat --at ${time} seen/edited seen/deleted`)).toMatchObject({ output: 'one\none\n', errors: '' });
  expect((await afs(`cat --text --at ${time} seen/offer.docx`)).output).toBe('Thirty days.\n');
  expect((await afs(`ls --at ${time} seen`)).output).toBe('seen/deleted\nseen/edited\nseen/offer.docx\nseen/same\n');
  expect(await json(`ls --at ${time} seen/deleted`)).toMatchObject([{ path: 'seen/deleted', size: 4 }]);
  expect((await afs(`ls --at ${time} seen/new`)).code).toBe(3);
});

test("diff --since shows a directory's or a file's changes, without a file's escapes", async () => {
  const time = await editAfterMark('told');
  expect((await afs(`diff --since ${time} told --name-only`)).output).toBe(
    'deleted told/deleted\nchanged told/edited\ncreated told/new\n',
  );
  expect((await afs(`diff --since ${time} told/edited`)).output).toMatch(/^changed.*-one\n\+two \\u001b\[2J\n$/s);
  expect((await json(`diff --since ${time} --path told/deleted`)).files).toMatchObject([{ kind: 'deleted' }]);
  expect(await afs(`diff --since ${time} --until ${time} told`)).toMatchObject({
    code: 0,
    output: '',
    errors: 'Nothing differs.\n',
  });
});

test("restore --to puts a tenant back to a time on the tenant's clock, and prints the line that undoes it", async () => {
  const admin = client.with({ key: server.keys.adminKey });
  await admin.tenants.create({ id: 'acme', settings: { timeZone: 'Asia/Tokyo' } });
  const theirs = admin.with({ tenantId: 'acme' });
  await theirs.files.write('plan.md', 'one\n');
  const time = await markTime();
  await theirs.files.write('plan.md', 'two\n');
  await theirs.files.write('new.md', 'new\n');
  const inTokyo = new Date(time.getTime() + 9 * 3_600_000).toISOString().slice(0, -1);
  const command = `restore --tenant acme --to ${inTokyo}`;
  const output = 'delete    new.md\nrestore   plan.md\n';

  const dry = await afs(`${command} --dry-run`, { env: { TZ: 'America/Lima' } });
  expect([dry.code, dry.output, await theirs.files.text('plan.md')]).toEqual([0, output, 'two\n']);
  expect(dry.errors).toContain(`Asia/Tokyo, as ${time.toISOString()}. On this machine's clock`);
  const done = await afs(command);
  expect([done.code, done.output, await theirs.files.text('plan.md')]).toEqual([0, output, 'one\n']);
  await afs(/To take it back: afs (undo \S+ --tenant acme)\n$/.exec(done.errors)?.[1] ?? '');
  expect([await theirs.files.text('plan.md'), await theirs.files.text('new.md')]).toEqual(['two\n', 'new\n']);
});

test('restore --to names the files that it left alone, and exits with 5', async () => {
  const time = await editAfterMark('part');
  await afs('purge part/edited --keep-current --yes');
  expect((await afs(`ls --at ${time} part`)).errors).toMatch(/"part\/edited".* gone/);
  expect(await afs(`restore --to ${time} part --change-set back`)).toMatchObject({
    code: 5,
    output: 'restore   part/deleted\ngone      part/edited\ndelete    part/new\n',
    errors: expect.stringMatching(/Left alone \(gone.*: part\/edited\nRestored 1 file and deleted 1.*afs undo back\n$/),
  });
  expect(await afs(`restore --to ${time} part --json`)).toMatchObject({ code: 5, errors: '' });
  expect(await files.text('part/edited')).toContain('two');
});

test('restore --to puts back one file alone, and does not delete one that is newer', async () => {
  const time = await editAfterMark('one');
  expect((await afs(`restore --to ${time} one/edited -n`)).output).toBe('restore   one/edited\n');
  expect([await files.text('one/edited'), (await json(`restore --to ${time} one/same`)).files]).toEqual([
    expect.stringContaining('two'),
    [],
  ]);
  const { id } = await json(`restore --to ${time} one/edited`);
  expect([await files.text('one/edited'), await files.stat('one/deleted')]).toEqual(['one\n', null]);
  expect((await history.undo(id)).files).toEqual([{ path: 'one/edited', action: 'restore' }]);
  expect([(await afs(`restore --to ${time} one/new`)).code, await files.text('one/new')]).toEqual([3, 'new\n']);
});

test('restore --to does not empty a directory whose name was a file then', async () => {
  await files.write('swapped', 'file');
  const time = await mark();
  await files.delete('swapped');
  await files.write('swapped/inner', 'inner');
  expect([(await afs(`restore --to ${time} swapped`)).code, await files.text('swapped/inner')]).toEqual([5, 'inner']);
});

test('log shows the earlier name of a renamed file, whose old versions cat and restore reach', async () => {
  const time = await editAfterMark('old');
  await files.move('old/edited', 'new/renamed');
  expect((await afs('log new/renamed')).output).toMatch(/ {2}old\/edited\n$/);
  expect((await afs(`diff --since ${time} new/renamed --name-only`)).output).toBe('moved old/edited to new/renamed\n');
  const { versionId } = (await json('log new/renamed')).at(-1);
  for (const at of [versionId, time]) expect((await afs(`cat new/renamed --at ${at}`)).output).toBe('one\n');
  for (const which of [versionId, `--to ${time}`]) {
    await files.write('new/renamed', 'later\n');
    await afs(`restore new/renamed ${which}`);
    expect([await files.text('new/renamed'), await files.stat('old/edited')]).toEqual(['one\n', null]);
  }
});

test('log --since leaves out earlier change sets and versions', async () => {
  await files.write('logged', 'one', { changeSet: 'early' });
  const time = await mark();
  await files.write('logged', 'two', { changeSet: 'late' });
  expect(await json(`log --since ${time}`)).toMatchObject([{ id: 'late' }]);
  expect(await json(`log logged --since ${time}`)).toMatchObject([{ changeSet: 'late' }]);
});

test('purge removes nothing without --yes, and with it the old versions or the whole file', async () => {
  for (const text of ['secret', 'clean']) await files.write('purged', text);
  expect(await afs('purge purged')).toMatchObject({ code: 2, errors: expect.stringContaining('--yes') });
  expect(await json('log purged')).toHaveLength(2);
  expect((await afs('purge purged --keep-current --yes')).output).toBe('Purged the old versions of "purged".\n');
  expect([(await json('log purged')).length, await files.text('purged')]).toEqual([1, 'clean']);
  expect(await json('purge purged --yes')).toEqual({ path: 'purged' });
  expect((await afs('log purged')).code).toBe(3);
});

test.each([
  ['restore', 2, '--to'],
  ['restore kept/a --dry-run', 2, 'needs --to'],
  ['restore --to yesterday', 2, 'Write it as'],
  ['restore --to 2999-01-01', 2, 'future'],
  ['restore --to NOW ', 2, 'The path is empty'],
  ['restore --to NOW kept/a 1', 2, 'no version'],
  ['restore --to NOW typo', 3, 'no file or directory "typo"'],
  ['diff --since NOW typo', 3, 'no file or directory "typo"'],
  ['diff --until NOW', 2, 'needs --since'],
  ['diff 2020-01-01', 3, 'put --since before it'],
  ['cat kept/a --at yesterday', 3, 'To give --at a time'],
  ['cat kept/a --at 2020-02-30', 2, 'does not exist'],
  ['purge kept --yes', 2, 'is a directory'],
  ['purge typo --yes', 3, 'typo'],
])('afs %s exits with %i, and says why on standard error', async (args, code, why) => {
  await files.write('kept/a', '');
  const answer = await afs(args.replace('NOW', await mark()));
  expect(answer).toMatchObject({ code, output: '', errors: expect.stringContaining(why) });
});
