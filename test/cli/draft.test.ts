import { expect, test } from 'vitest';
import { readReview } from '../../clients/cli/read-review.js';
import { collect } from '../../common/collect.js';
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
  const runs = [...commands, `keys revoke ${tenant} k`, 'draft merge x'].map((command) => afs(`${command} --draft x`));
  for (const { code, errors } of await Promise.all(runs))
    expect([code, errors]).toEqual([2, expect.stringContaining('does not take --draft')]);
  expect((await afs('purge e/real --yes --draft x')).code).not.toBe(0);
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
  const small = Array.from({ length: 201 }, (_, at) => [`g/${at}`, 'new\n']);
  const long = Array.from({ length: 110 }, (_, at) => [`g/0-${at}`, `${'long '.repeat(20)}\n`.repeat(200)]);
  await write(Object.fromEntries([...small, ...long]), 'large');
  const queries: string[] = [];
  const watch = (before: (url: string) => unknown) =>
    client.with({ fetch: async (url, init) => Promise.resolve(before(String(url))).then(() => fetch(url, init)) });
  const { files } = await readReview(
    watch((url) => queries.push(url)),
    'large',
  );
  expect(files.filter(({ diff }) => diff?.startsWith('--- /dev/null'))).toHaveLength(311);
  expect(queries.join()).toMatch(/path=.*cursor=/);

  const changing = watch((url) => url.includes('cursor=') && write({ 'g/0': 'later' }, 'large'));
  await expect(readReview(changing, 'large')).rejects.toThrow('changed while it was being read');
});
