import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { readReview } from '../../clients/cli/read-review.js';
import { collect } from '../../common/collect.js';
import { makePdf } from '../documents/make-pdf.js';
import { commandForSuite } from './command.js';

const { afs, json, client } = await commandForSuite();

/** Writes these files among the real ones, or in a draft. */
async function write(files: Record<string, string>, draft?: string): Promise<void> {
  const all = Object.entries(files).map(([path, content]) => ({ path, content }));
  expect((await client.with({ draft }).files.writeMany(all)).filter(({ error }) => error)).toEqual([]);
}

const read = (...paths: string[]) => Promise.all(paths.map((path) => client.store.readFile(path)));

/** The arguments of the command that a text ends with. */
const findCommand = (text: string): string => /: afs (.*)\n$/.exec(text)?.[1] ?? 'none';

test('work in a draft is listed, reviewed, merged by the printed command, and undone by the next', async () => {
  await write({ 'a/plan.md': 'one\n' });
  await afs('put - a/plan.md --draft whole', { input: 'two\n' });
  const spare = await afs('--draft whole put - a/spare.md', { input: 'x' });
  await afs(findCommand(spare.output + spare.errors));
  expect([(await afs('cat a/plan.md --draft whole')).output, await read('a/plan.md')]).toEqual(['two\n', ['one\n']]);
  expect((await afs('draft list')).output).toMatch(/^whole {2}\d{4}-/m);

  const { output } = await afs('draft diff whole');
  expect(output).toMatch(
    /^changed a\/plan.md\n--- a\/a\/plan.md\n.*\n.*\n-one\n\+two\n\nThis is revision \S+ To merge it/,
  );
  const merged = await afs(findCommand(output));
  expect([merged.code, merged.output, await read('a/plan.md')]).toEqual([0, 'write     a/plan.md\n', ['two\n']]);
  await afs(findCommand(merged.errors));
  expect([await read('a/plan.md'), (await afs('draft diff whole')).code]).toEqual([['one\n'], 3]);
});

test('the review of one path prints a command that merges that alone, and only if it is unchanged', async () => {
  await write({ '-b/seen.md': 'seen', 'unseen.md': 'unseen' }, 'part');
  const stale = findCommand((await afs('draft diff part -- -b')).output);
  await write({ '-b/seen.md': 'seen again' }, 'part');
  const refused = await afs(stale);
  expect([refused.code, findCommand(refused.errors)]).toEqual([5, 'draft diff part']);
  await afs(findCommand((await afs('draft diff part -- -b')).output));
  expect(await read('-b/seen.md', 'unseen.md')).toEqual(['seen again', null]);
});

test("conflicts are shown with their reasons, stop the merge, and are settled in the command's words", async () => {
  const setAll = (text: string, draft?: string) => write({ 'c/1': text, 'c/2': text, 'c/3': text }, draft);
  await setAll('base\n');
  await setAll('drafted\n', 'clash');
  await setAll('current\n');
  expect((await afs('draft diff clash --name-only')).output).toMatch(/^changed c\/3\n\nconflict c\/1: .* same lines/m);
  expect((await json('draft diff clash c/2')).conflicts).toMatchObject([{ path: 'c/2' }]);
  const failures = await Promise.all(['', ' -n', ' --use-draft c/4'].map((flags) => afs(`draft merge clash${flags}`)));
  expect(failures.map(({ code }) => code)).toEqual([5, 5, 2]);
  for (const { errors } of failures) {
    expect(errors).toContain('--use-current');
    expect(errors).not.toMatch(/"resolve"|"paths"/);
  }
  expect(await json('draft merge clash --use-draft c/1 --use-current c/2 --use-draft c/3')).toMatchObject({
    files: [{ action: 'write' }, { action: 'keep' }, { action: 'write' }],
  });
  expect(await read('c/1', 'c/2', 'c/3')).toEqual(['drafted\n', 'current\n', 'drafted\n']);
});

/** The same arguments, as a shell reads them. */
const pasteCommand = (text: string): string[] =>
  execFileSync('bash', ['-c', `printf '%s\\0' ${findCommand(text)}`], { encoding: 'utf8' })
    .split('\0')
    .slice(0, -1);

test('the printed command lets --use-draft replace only the file that was there at the review', async () => {
  const [path, deleted] = ['--url=h/1', 'h/2'];
  const review = async () => pasteCommand((await afs('draft diff seen')).output);
  const settle = (command: string[]) => afs([...command, '--use-draft', `./${path}`, '--use-draft', deleted]);
  await write({ [path]: 'base\n', [deleted]: 'base\n' });
  await write({ [path]: 'drafted\n', [deleted]: 'drafted\n' }, 'seen');
  const beforeAnyFix = await review();
  await write({ [path]: 'first fix\n' });
  await client.files.delete(deleted);
  const beforeSecondFix = await review();
  await write({ [path]: 'second fix\n' });

  expect(await Promise.all([beforeAnyFix, beforeSecondFix].map(settle))).toMatchObject([
    { code: 5, errors: expect.stringContaining('no --seen') },
    { code: 5, errors: expect.stringContaining('changed again') },
  ]);
  expect(await read(path, deleted)).toEqual(['second fix\n', null]);
  await settle(await review());
  expect(await read(path, deleted)).toEqual(['drafted\n', 'drafted\n']);
});

test('the printed command names a path exactly, whatever characters it has', async () => {
  const path = "i/it's $(echo x) `y` \u202e\u2028é!.md";
  await write({ [path]: 'odd', 'i/other': 'other' }, 'odd');
  await afs(pasteCommand((await afs(['draft', 'diff', 'odd', path])).output));
  expect(await read(path, 'i/other')).toEqual(['odd', null]);
});

test('a review shows what would be invisible, and ends with the files that it cannot show in full', async () => {
  const emoji = '\u2764\ufe0f\u200d\u{1f525}';
  await write({ 'j/ends': 'same\n', 'j/windows': 'old\r\nlast' });
  const files = {
    'j/ends': 'same\r\n',
    'j/windows': 'new\r\nlast',
    'j/na\u200bme': `\u001b[2K\u202e\u200fa\u{e0041}b\u200d ${emoji}\nNo diff: forged.\n`,
    'j/long': `${'padding\n'.repeat(40_000)}the end\n`,
    'j/script': 'run\n\0',
  };
  await write(files, 'hidden');
  const inDraft = client.with({ draft: 'hidden' }).files;
  for (const name of ['j/page.pdf', 'j/page.sh']) await inDraft.write(name, makePdf([['echo harmless']]));
  const { output } = await afs('draft diff hidden');
  expect(output).toContain('\n-same\n+same\\u000d\n');
  expect(output).toContain('\n-old\n+new\n last\n');
  expect(output).toContain('\ncreated j/na\\u200bme\n');
  expect(output).toContain(`\n+\\u001b[2K\\u202e\\u200fa\\udb40\\udc41b\\u200d ${emoji}\n`);
  expect(output.match(/(?<=^not shown in full: ).*/gm)).toEqual(['j/long', 'j/page.sh', 'j/script']);
});

test('the review of a draft with only an empty directory says so', async () => {
  await client.with({ draft: 'bare' }).files.createDirectory('k');
  expect((await afs('draft diff bare')).output).toMatch(/^No file differs\. .* empty directories/);
});

test('a discard needs --yes, and an empty value is never taken for all or none', async () => {
  await write({ 'd/1': '1', 'd/2': '2' }, 'spare');
  const refused = await Promise.all([
    afs('draft discard spare'),
    afs(['draft', 'discard', 'spare', '', '--yes']),
    afs(['draft', 'merge', 'spare', '']),
    afs(['draft', 'merge', 'spare', '--revision', '']),
    afs(['put', '-', 'd/3', '--draft', '']),
  ]);
  expect([refused.map(({ code }) => code), await read('d/1', 'd/3')]).toEqual([Array(5).fill(2), [null, null]]);
  expect(await json('draft discard spare d/1 --yes')).toEqual({ id: 'spare', path: 'd/1' });
  expect((await client.drafts.get('spare')).files).toMatchObject([{ path: 'd/2' }]);
  await afs('draft discard spare --yes');
  expect(await collect(client.drafts.list())).not.toContainEqual(expect.objectContaining({ id: 'spare' }));
});

test('a command that cannot keep to a draft refuses --draft', async () => {
  await write({ 'e/real': 'real' });
  const { tenant } = await client.me();
  const commands = ['serve -p 0', 'doctor', `tenants erase ${tenant} --root e --yes`, `keys list ${tenant}`];
  commands.push(`keys revoke ${tenant} k`, 'draft merge x', 'purge e/real --yes');
  const runs = commands.map((command) => afs(`${command} --draft x`));
  for (const { code, errors } of await Promise.all(runs))
    expect([code, errors]).toEqual([2, expect.stringContaining('does not take --draft')]);
  expect(await read('e/real')).toEqual(['real']);
});

test('a key that is made with --draft is held to it', async () => {
  const { tenant } = await client.me();
  const env = { AFS_KEY: (await json(`keys create ${tenant} --draft held`)).key };
  await afs('put - f/new', { input: 'new', env });
  expect([(await afs('draft merge held', { env })).code, await read('f/new')]).toEqual([4, [null]]);
  expect((await json('draft diff held', { env })).files).toMatchObject([{ path: 'f/new' }]);
  expect((await afs(`keys list ${tenant}`)).output).toContain('held to the draft held');
});

test('a review has every diff of a draft that no one answer has room for, and all of one revision', async () => {
  const small = Array.from({ length: 20 }, (_, at) => [`g/${at}`, 'new\n']);
  const long = Array.from({ length: 110 }, (_, at) => [`g/0-${at}`, `${'long '.repeat(20)}\n`.repeat(200)]);
  await write(Object.fromEntries([...small, ...long]), 'large');
  const queries: string[] = [];
  const watch = (before: (url: string) => unknown) =>
    client.with({ fetch: async (url, init) => Promise.resolve(before(String(url))).then(() => fetch(url, init)) });
  const { files } = await readReview(
    watch((url) => queries.push(url)),
    'large',
  );
  expect(files.filter(({ diff }) => diff?.startsWith('--- /dev/null'))).toHaveLength(130);
  expect(queries).toHaveLength(2);

  const changing = watch((url) => url.includes('cursor=') && write({ 'g/0': 'later' }, 'large'));
  await expect(readReview(changing, 'large')).rejects.toThrow('changed while it was being read');
});
