import fc from 'fast-check';
import pMap from 'p-map';
import { beforeAll, describe, expect, it } from 'vitest';
import { collect } from '../../common/collect.js';
import type { Rules } from '../../common/contract/tenants.js';
import { Policy } from '../../common/rules/policy.js';
import type { Files } from '../../functions/file-api/files.js';
import { delegateTo } from '../../functions/storage/guarded-store.js';
import { MemoryObjectStore } from '../../functions/storage/memory-store.js';
import type { ObjectStore } from '../../functions/storage/object-store.js';
import { Instance, namesIn, numbered, PACKS } from '../search/fixture.js';
import type { Api } from '../support/api.js';
import { backends, filesIn, intercepted } from '../support/backends.js';
import { markTime } from '../support/mark-time.js';
import { SEED } from '../support/random.js';
import { openService } from '../support/service.js';

const put = (store: ObjectStore, key: string) =>
  store.put(`files/t/${key}`, Buffer.from(key.endsWith('/') ? '' : 'word'), { kind: 'overwrite' });

describe('a key among 20,000 files that it may not read', () => {
  const VISIBLE = ['docs/a.md', 'docs/b.md', 'users/émile/c.md'.normalize('NFD')];
  let admin: Api;
  let at: string;
  let lists = 0;
  beforeAll(async () => {
    const store = new MemoryObjectStore();
    const counted = intercepted(store, ({ method, key }, proceed) => {
      if (/^list/.test(method) && key.startsWith('files/')) lists++;
      return proceed();
    });
    ({ admin } = await openService({ store: counted }));
    const api = await admin.tenant('t');
    for (const top of ['Docs', 'archive', 'docs-old', 'users/emil', 'zone'])
      for (let file = 0; file < 4000; file++) await put(store, `${top}/${file % 7}/${file}.md`);
    for (const key of [...VISIBLE, 'docs/gone.md']) await put(store, key);
    at = (await markTime()).toISOString();
    await api.remove('docs/gone.md');
  });

  const countLists = async (ask: () => Promise<{ text: string }>, expected: string) => {
    lists = 0;
    const { text } = await ask();
    expect(text).toContain(expected);
    expect(text).not.toMatch(/Docs|archive|docs-old|emil\b|zone/);
    return lists;
  };
  const measure = async (api: Api) => ({
    flat: await countLists(() => api.get('/v1/files'), '"path"'),
    recursive: await countLists(() => api.get('/v1/files?recursive=true'), '/c.md'),
    glob: await countLists(() => api.get('/v1/files?recursive=true&glob=*.md'), '/c.md'),
    grep: await countLists(() => api.post('/v1/search', { pattern: 'word' }), '/c.md'),
    recall: await countLists(() => api.post('/v1/retrieve', { query: 'word' }), '/c.md'),
    tool: await countLists(() => api.tool('file_access_find', { globPattern: '*.md' }), '/c.md'),
    suggestion: await countLists(() => api.tool('file_access_read', { fileName: 'users/émile/cc.md' }), '/c.md'),
    deleted: await countLists(() => api.get('/v1/files?recursive=true&deleted=true'), '"entries"'),
    past: await countLists(() => api.get(`/v1/files?recursive=true&at=${at}`), '/c.md'),
    diff: await countLists(() => api.get(`/v1/diff?since=${at}`), '"files"'),
    restore: await countLists(() => api.post('/v1/restore', { at, dryRun: true }), '"files"'),
  });
  const each = (lists: number, others: object) => ({
    ...Object.fromEntries(
      ['recursive', 'glob', 'grep', 'recall', 'tool', 'deleted', 'past', 'diff', 'restore'].map((it) => [it, lists]),
    ),
    ...others,
  });

  it('lists once for one directory, in whichever Unicode form that is stored', async () => {
    const api = await admin.issue('t', { read: ['users/émile/**'] });
    expect(await measure(api)).toEqual(each(1, { flat: 2, suggestion: 2 }));
  });

  it.each([[['docs/**', 'users/émile/']], [['{docs,users/émile}/**/*.md']]])(
    'lists a few times for %j',
    async (read) => {
      expect(await measure(await admin.issue('t', { read }))).toEqual(each(3, { flat: 3, suggestion: 4, restore: 4 }));
    },
  );

  it('spends one listing on each large directory that is denied', async () => {
    const api = await admin.issue('t', { deny: ['DOCS', 'archive/*', '*-old/**', '**/emil', 'zone/**/*'] });
    expect(await measure(api)).toEqual(each(6, { flat: 5, suggestion: 7 }));
  });

  it('copies a directory without listing the hidden files in it', async () => {
    const api = await admin.issue('t', { read: ['users/émile/**', 'zz/**'] });
    expect(
      await countLists(() => api.post('/v1/copy', { from: 'users', to: 'zz/copy' }), '"files":1'),
    ).toBeLessThanOrEqual(4);
    await api.call('DELETE', '/v1/directories/zz?recursive=true');
  });

  it("lists once for a token with a root, under its key's rules", async () => {
    const key = await admin.issue('t', { read: ['users/émile/**'] });
    const token = key.as((await key.post('/v1/tokens', { root: 'users' })).json.token);
    expect(await countLists(() => token.get('/v1/files?recursive=true'), '/c.md')).toBe(1);
  });
});

it('leaves the cached text of the files that a search skips, and stores that of the others', async () => {
  const instance = await new Instance().put({ a: 'note', ...numbered(40, 'hidden'), ...numbered(40, 'shown') });
  const policy = Policy.OPEN.withRules({ deny: ['hidden'] });
  expect(namesIn(await instance.search('note', { policy }))).toHaveLength(41);
  expect(await instance.keys(PACKS)).not.toEqual([]);
  await instance.search('note');
  for (const scope of [{ policy }, { policy }, {}]) {
    const another = instance.another();
    await another.search('note', scope);
    expect([...another.called('get', 'files/'), ...another.called('put', 'cache/')]).toEqual([]);
  }
});

const NAMES = [
  'a',
  'A',
  'a0',
  'a.b',
  '.a',
  'b',
  '0',
  'K',
  '\u212a',
  'é',
  'É',
  'ệ',
  'e\u0301',
  'ê\u0323',
  '한',
  '한'.normalize('NFD'),
  '😀',
];
const name = fc.constantFrom(...NAMES);
const wildcard = fc.constantFrom(
  '*',
  '**',
  '**',
  '?',
  'a*',
  '*.b',
  '.*',
  '[ab]',
  '{a,b}',
  '{A,é/b}',
  '{a,b/**}',
  '{**/a,b}',
  'a{,0}',
  '{0..2}',
);
const glob = fc.array(fc.oneof(name, wildcard), { minLength: 1, maxLength: 3 }).map((parts) => parts.join('/'));
const globs = fc.array(glob, { maxLength: 3 });
const rules = fc.record<Rules>({ read: globs, deny: globs, readOnly: globs }, { requiredKeys: [] });
const key = fc
  .tuple(fc.array(name, { minLength: 1, maxLength: 4 }), fc.constantFrom('', '', '', '/'))
  .map(([names, end]) => names.join('/') + end);

/** The same answers to `allows`, from a policy that has no globs to skip by. */
const toPlainFilter = (policy: Policy): Policy =>
  Policy.OPEN.narrow((access, path, orWithin) => {
    const passes = orWithin ? policy.allowsWithin(access, path) : policy.allows(access, path);
    return passes ? undefined : `this key may not ${access} it`;
  }, policy.hidesFiles);

/** Short pages make a listing jump often. */
const inShortPages = (store: ObjectStore): ObjectStore => ({
  ...delegateTo(store),
  list: (options) => store.list({ ...options, limit: 2 }),
  listVersions: async (options) => {
    const { keys, next } = await store.listVersions(options);
    return { keys: keys.slice(0, 2), next: keys.length > 2 ? keys[1]?.key : next };
  },
});

async function listInPages(files: Files, query: object) {
  const entries: unknown[] = [];
  let cursor: string | undefined;
  do {
    const page = await files.list({ ...query, cursor, limit: 5 });
    entries.push(page.entries);
    cursor = page.nextCursor;
  } while (cursor);
  return entries;
}

const askEverything = (files: Files, at: string, directory: string, glob: string) =>
  Promise.all(
    [
      ...[{}, { at }, { deleted: true }, { glob }].flatMap((query) =>
        [true, false].map((recursive) => listInPages(files, { ...query, directory, recursive })),
      ),
      files.search({ pattern: 'word', directory }),
      files.search({ pattern: 'word', directory, glob }),
      files.history().diff({ since: at, directory, diffs: false }),
      files.directoryExists(directory),
    ].map((answer) => answer.catch((error) => (error.code ? error.message : Promise.reject(error)))),
  );

it.each(backends)('answers as a test of each key does, whatever the rules, on $name', async (backend) => {
  const isMemory = backend.name === 'memory';
  const options = { seed: SEED, numRuns: isMemory ? 60 : 4 };
  const store = await backend.open();
  // A file never has a directory's name, which a folder cannot hold.
  const all = [...new Set(fc.sample(key, { seed: SEED, numRuns: isMemory ? 120 : 40 }))];
  const keys = all.filter((one) => !all.some((other) => other.startsWith(`${one}/`)));
  await pMap(keys.slice(5), (one) => put(store, one), { concurrency: 8 });
  const at = (await markTime()).toISOString();
  for (const one of keys.slice(0, 5)) await put(store, one);
  for (const one of keys.filter((_, index) => index % 5 === 0)) await store.delete(`files/t/${one}`);
  expect(await collect(filesIn(store).entries({ deleted: true, recursive: true }))).not.toEqual([]);

  const root = fc.option(fc.tuple(name, fc.array(name, { maxLength: 1 }), rules), { freq: 2 });
  const directory = fc.oneof(fc.constant(''), fc.constant(''), name);
  const property = fc.asyncProperty(rules, root, directory, glob, async (rules, root, directory, glob) => {
    const own = Policy.OPEN.withRules(rules);
    const unmoved = root?.[1].map((path) => path.normalize('NFC'));
    const policy = root ? own.translated(`${root[0].normalize('NFC')}/`, unmoved).withRules(root[2]) : own;
    const [skipping, plain] = [
      filesIn(inShortPages(store), { policy }),
      filesIn(store, { policy: toPlainFilter(policy) }),
    ];
    expect(await askEverything(skipping, at, directory, glob)).toEqual(await askEverything(plain, at, directory, glob));
  });
  await fc.assert(property, { ...options, endOnFailure: true });
});

it('skips no key that the rules allow', async () => {
  const store = new MemoryObjectStore();
  for (const one of fc.sample(key, { seed: SEED, numRuns: 600 })) await put(store, one);
  const list = (policy: Policy) => collect(filesIn(store, { policy }).entries({ recursive: true }));
  const property = fc.asyncProperty(fc.constantFrom('read', 'deny'), glob, async (rule, glob) => {
    const policy = Policy.OPEN.withRules({ [rule]: [glob] });
    expect(await list(policy)).toEqual(await list(toPlainFilter(policy)));
  });
  await fc.assert(property, { seed: SEED, numRuns: 200 });
});
