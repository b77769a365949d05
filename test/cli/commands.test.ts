import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { makePdf } from '../documents/make-pdf.js';
import { commandForSuite } from './command.js';

const { afs, json, client, cwd, main } = await commandForSuite();

test('any bytes go in by a pipe and come out the same, past the size of a request', async () => {
  const input = randomBytes(5_000_000);
  expect((await afs('put - big/data.bin', { input })).code).toBe(0);
  expect((await afs('cat big/data.bin')).bytes.equals(input)).toBe(true);

  const child = spawn(process.execPath, [main, 'cat', 'big/data.bin'], { cwd });
  child.stdout.once('data', () => child.stdout.destroy());
  expect(await Promise.all([text(child.stderr), once(child, 'close')])).toEqual(['', [141, null]]);
});

test('put, mv and rm -r do their work, and undo takes each back', async () => {
  writeFileSync(join(cwd, 'plan.md'), 'one\n');
  await afs('put plan.md work/');
  await client.files.createDirectory('work/deep/empty');
  const moved = await json('mv work/plan.md work/deep/');
  expect((await afs('ls -r work')).output).toBe('work/deep/empty/\nwork/deep/plan.md\n');
  expect((await afs('ls -l work/deep/plan.md')).output).toMatch(/^4 bytes {2}\d{4}-.* {2}work\/deep\/plan.md\n$/);
  expect([(await afs('rm work')).code, (await afs('rm -r work typo')).code]).toEqual([2, 3]);
  const removed = await json('rm -r work');
  expect([removed.deleted, (await afs('ls work')).code]).toEqual([['work/deep/plan.md'], 3]);
  for (const { changeSet } of [removed, moved]) await afs(`undo ${changeSet}`);
  expect(await client.store.listFiles('work', { recursive: true })).toEqual(['plan.md']);
});

test('cp and mv take a directory, and replace a file only when forced', async () => {
  for (const path of ['tree/a', 'tree/deep/b']) await client.files.write(path, path);
  expect((await json('cp tree twin')).files).toBe(2);
  const refused = await afs('mv tree twin');
  expect([refused.code, refused.errors]).toEqual([5, expect.stringContaining('--force')]);
  expect((await afs('mv -f tree twin')).output).toContain('(2 files)');
  expect([(await afs('ls tree')).code, (await afs('ls -r twin')).output]).toEqual([3, 'twin/a\ntwin/deep/b\n']);
});

test('the undo line that is printed names the storage, quoted for a shell', async () => {
  symlinkSync(join(cwd, '.data'), join(cwd, 'my data'));
  const { output } = await afs(['put', '-', 'z.txt', '--storage', 'my data'], { input: 'z' });
  expect(output).toMatch(/afs undo put-\w+ --storage 'my data'\n$/);
});

test('log, diff, cat --at and restore show and use history; an undo over later work needs --force', async () => {
  await client.files.write('story.md', 'first\n');
  await afs('put - story.md --change-set second', { input: 'second\n' });
  expect((await afs('log -n 1')).output).toMatch(/^second .* changed story.md\n$/);
  expect((await afs('diff')).output).toContain('-first\n+second\n');
  const [, { versionId }] = await json('log story.md');
  expect((await afs(`cat story.md --at ${versionId}`)).output).toBe('first\n');
  await client.files.write('story.md', 'third\n');
  expect(await afs('undo second --dry-run')).toMatchObject({ code: 5, output: 'conflict  story.md\n' });
  expect(await afs('undo second')).toMatchObject({ code: 5, errors: expect.stringContaining('second --force') });
  await afs('undo second --force');
  await client.files.delete('story.md');
  await afs('restore story.md');
  expect(await client.store.readFile('story.md')).toBe('first\n');
});

test("grep prints as grep does, without a file's escapes, and exits 1 on no match", async () => {
  await client.files.write('logs/a.txt', 'calm\nf(x) \u001b[2J\u009b\n');
  expect((await afs('grep -F F(X) logs')).output).toBe('logs/a.txt:2:f(x) \\u001b[2J\\u009b\n');
  expect((await json('grep x logs')).results[0].matchingLines[0].line).toBe('f(x) \u001b[2J\u009b');
  expect(await afs('grep storm logs')).toMatchObject({ code: 1, output: '', errors: '' });
});

test("search prints each passage under its source, without a file's escapes, and exits 1 on none", async () => {
  await client.files.write('asked/a.txt', 'The rent is due\non Friday. \u001b[2J\n');
  expect((await afs('search rents asked')).output).toBe(
    'asked/a.txt:1-2\n  The rent is due\n  on Friday. \\u001b[2J\n',
  );
  expect((await json('search friday asked --limit 1 -g *.txt')).passages).toMatchObject([{ endLine: 2 }]);
  expect(await afs('search zebra asked')).toMatchObject({ code: 1, errors: expect.stringContaining('No word') });
  expect((await afs('search rent nowhere')).code).toBe(3);
});

test("grep takes grep's flags, and a file as its target", async () => {
  await client.files.write('shop/list.md', 'a\nMilk\nb\nc\nd\nmilky\n');
  await client.files.write('shop/old/list.txt', 'milk\n');
  const output = async (args: string) => (await afs(`grep ${args}`)).output;
  expect(await output('-rn -A 1 milk shop/list.md')).toBe(
    'shop/list.md:2:Milk\nshop/list.md-3-b\n--\nshop/list.md:6:milky\n',
  );
  expect(await output('-w --no-ignore-case milk shop')).toBe('shop/old/list.txt:1:milk\n');
  expect(await output('-c milk shop --exclude-dir old --exclude *.py')).toBe('shop/list.md:2\n');
  expect(await output('-l milk shop --include *.md --include *.txt')).toBe('shop/list.md\nshop/old/list.txt\n');
  expect(await afs('grep -l milk shop --limit 1')).toMatchObject({ code: 0, output: 'shop/list.md\n' });
  expect(await afs('grep milk shop -g *.md,*.txt')).toMatchObject({
    code: 1,
    errors: expect.stringContaining('{*.md,*.txt}'),
  });
});

test.each([
  ['frobnicate', 2, 'unknown command'],
  ['ls --bad --json', 2, '{"error":{"code":"invalid_request"'],
  ['ls taken -g *.md', 2, 'is a file'],
  ['log logs', 2, 'is a directory'],
  ['cat ../x', 2, 'not valid'],
  ['put .', 2, 'afs push'],
  ['put nowhere.txt', 3, 'no such file or folder'],
  ['cat nowhere.txt --json', 3, '{"error":{"code":"not_found"'],
  ['grep x nowhere', 3, 'no file or directory'],
  ['put - taken -n', 5, '--no-clobber'],
  ['tenants erase default', 2, '--yes'],
])('afs %s exits with %i, and says why on standard error', async (args, code, why) => {
  for (const path of ['taken', 'logs/b.txt']) await client.files.write(path, '');
  expect(await afs(args)).toMatchObject({ code, output: '', errors: expect.stringContaining(why) });
});

test('tenants and keys are managed with the saved admin key, and a key obeys its rules until revoked', async () => {
  const tenant = await json('tenants create acme timeZone=Europe/Paris dailyTokenBudget=5');
  expect(tenant.settings).toMatchObject({ timeZone: 'Europe/Paris', dailyTokenBudget: 5 });
  await afs('put - secret.md --tenant acme', { input: 'theirs' });
  const env = { AFS_KEY: (await afs('keys create acme --read-only --expires-in 1h')).output.trim() };
  expect([(await afs('ls', { env })).output, (await afs('rm secret.md', { env })).code]).toEqual(['secret.md\n', 4]);
  const [{ id }] = await json('keys list acme');
  await afs(`keys revoke acme ${id}`);
  expect((await afs('ls', { env })).code).toBe(4);
  expect((await json('keys create acme --root users/ann')).root).toBe('users/ann');
  expect((await afs('tenants erase acme --root users/ann --yes')).output).toBe('Erased users/ann in acme.\n');
  await afs('tenants erase acme --yes');
  expect((await afs('tenants list')).output).toMatch(/^default +active[^\n]*\n$/);
});

test('a doubtful rule is warned of beside the key, and whoami shows the rules', async () => {
  const { output, errors } = await afs('keys create default --read-only-glob skills --write reports');
  expect(errors).toMatch(/Warning: .*"reports\/\*\*"/);
  expect((await afs('whoami', { env: { AFS_KEY: output.trim() } })).output).toMatch(
    /^tenant=default\n.*readOnly=\["skills"\]/s,
  );
});

test('a list that is given as one glob is refused, with the flags to use', async () => {
  const { code, errors } = await afs('keys create default --deny ["private/**","skills/**"]');
  expect([code, errors]).toEqual([2, expect.stringContaining("use --deny 'private/**' --deny 'skills/**'")]);
});

test('no saved key is sent to any address but the saved one', async () => {
  let requests = 0;
  const other = createServer((_, response) => response.end(`${++requests}`)).listen(0, '127.0.0.1');
  await once(other, 'listening');
  onTestFinished(() => void other.close());
  const url = `http://127.0.0.1:${(other.address() as AddressInfo).port}`;
  for (const command of ['ls', 'tenants list', 'doctor', 'mcp'])
    expect((await afs(`${command} --url ${url}`)).code).toBe(4);
  expect(requests).toBe(0);
});

test("cat --text gives a document's text, and grep names the page", async () => {
  await client.files.write('papers/a.pdf', makePdf([['One.'], ['A heron.']]));
  expect((await afs('cat --text papers/a.pdf')).output).toMatch(/^\[page 1\]\nOne\.\n+\[page 2\]\nA heron\.\n$/);
  expect((await afs('grep heron papers')).output).toMatch(/^papers\/a\.pdf:\d:\[page 2\] A heron\.\n$/);
  const { versionId } = await client.files.read('papers/a.pdf');
  await client.files.write('papers/a.pdf', makePdf([['Two.']]));
  expect((await afs(`cat --text --at ${versionId} papers/a.pdf`)).output).toContain('A heron.');
  expect((await afs('cat --text --at 999999 papers/a.pdf')).code).toBe(3);
});

test('ls gives the deleted files, and those of a time or later', async () => {
  for (const name of ['kept', 'gone']) await client.files.write(`dated/${name}`, 'x');
  await client.files.delete('dated/gone');
  const filters = ['--deleted', '--modified-since 2020-01-01', '--modified-since 2100-01-01T09:00Z'];
  const listed = await Promise.all(filters.map(async (flags) => (await afs(`ls dated ${flags}`)).output));
  expect(listed).toEqual(['dated/gone\n', 'dated/kept\n', '']);
  expect((await afs('ls --modified-since yesterday')).code).toBe(2);
});
