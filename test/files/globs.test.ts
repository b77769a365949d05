import fc from 'fast-check';
import pMap from 'p-map';
import { describe, expect, it } from 'vitest';
import { compileFilter, toRegex } from '../../common/globs/compile.js';
import { linearTest } from '../../common/globs/linear-match.js';
import { isNameable } from '../../common/paths.js';
import { compileBan, compileGrant } from '../../common/rules/rule-globs.js';
import { MemoryObjectStore } from '../../functions/storage/memory-store.js';
import type { ListOptions, ObjectStore } from '../../functions/storage/object-store.js';
import { findTool } from '../../functions/tools/sets/files/list-tools.js';
import { runTool } from '../../functions/tools/tool.js';
import { backends, filesIn } from '../support/backends.js';
import { SEED } from '../support/random.js';

const joined = (pieces: string[], maxLength: number) =>
  fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength }).map((chosen) => chosen.join(''));

it('matches without backtracking just what the regular expression matches', () => {
  const syntax = [
    '*',
    '*',
    '**',
    '**/',
    '/',
    '?',
    '[!a]',
    '[a-b]',
    '{a,b*}',
    '{,/}',
    '{1..12}',
    '..',
    ...'[]{},.(+^$!aaB',
  ];
  const paths = fc.array(joined([...'aaAb./1(😀'], 6).filter(isNameable), { minLength: 10, maxLength: 10 });
  let matched = 0;
  const property = fc.property(joined(syntax, 6), paths, (glob, names) => {
    let regex: RegExp;
    try {
      regex = toRegex(glob);
    } catch {
      return;
    }
    const expected = names.filter((name) => regex.test(name));
    expect(names.filter(linearTest(regex))).toEqual(expected);
    matched += expected.length;
  });
  fc.assert(property, { seed: SEED, numRuns: 5000 });
  expect(matched).toBeGreaterThan(1000);
});

it('answers a glob on which backtracking would never end', () => {
  const test = compileFilter(`${'*a'.repeat(100)}*b`);
  expect([test('a'.repeat(250)), test(`${'a'.repeat(249)}B`), test(`${'a'.repeat(99)}b`)]).toEqual([
    false,
    true,
    false,
  ]);
});

it.each([
  ['{**/*.md,**/*.txt}', ['a.md', 'a.txt', 'd/e/a.md'], ['a.js']],
  ['a/{**/x,y}', ['a/x', 'a/d/e/x', 'a/y'], ['x', 'a/dx']],
  ['{b,{c,**/secret/**}}', ['secret/a', 'd/secret/e/f'], ['nosecret/a']],
])('lets a ** in the braces of %s stand for no directory', (glob, inside, outside) => {
  for (const compile of [compileFilter, compileGrant, compileBan])
    expect([...inside, ...outside].filter(compile(glob))).toEqual(inside);
});

it.each([
  ['*.{md, txt}', ['a.md', 'd/a.txt'], ['a.js']],
  ['{ a, b }', ['a', 'b', ' a'], ['c']],
  ['src/**.ts', ['src/a.ts', 'src/d/e/a.ts'], ['a.ts', 'src/d/a.js']],
])('picks all that %s means in a filter, but does not widen a rule', (glob, inside, outside) => {
  expect([...inside, ...outside].filter(compileFilter(glob))).toEqual(inside);
  expect(inside.filter(compileGrant(glob))).not.toEqual(inside);
});

it.each([
  ['ann.lee/{2025..2027}/**', 'ann.lee/2026/a', 'ann-lee/2026/a'],
  ['v1.0/[[:digit:].]*', 'v1.0/.a', 'v1/0/.a'],
  ['{a.b,c}/d..e/***', 'a.b/d..e/f', 'a.b/dxxe/f'],
])('takes a dot in %s for a dot', (glob, inside, outside) => {
  for (const compile of [compileFilter, compileGrant, compileBan])
    expect([inside, outside].filter(compile(glob))).toEqual([inside]);
});

it('matches every number of a range, and no other', () => {
  const numbers = Array.from({ length: 1200 }, (_, number) => number);
  const property = fc.property(fc.nat(1100), fc.nat(1100), (a, b) => {
    const test = compileFilter(`f{${a}..${b}}.txt`);
    expect(numbers.filter((n) => test(`f${n}.txt`))).toEqual(numbers.slice(Math.min(a, b), Math.max(a, b) + 1));
  });
  fc.assert(property, { seed: SEED, examples: [[1, 12]] });
  expect(['01', '1', '12', '13'].filter(compileFilter('{01..12}'))).toEqual(['01', '12']);
  expect(['a', 'C', 'd'].filter(compileFilter('{a..c}'))).toEqual(['a', 'C']);
});

/** Gives pages of a few keys, so that a small tree takes many, and counts them. */
function paged(store: ObjectStore, limit: number) {
  const seen = { pages: 0 };
  const list = (options: ListOptions) => {
    seen.pages++;
    return store.list({ ...options, limit });
  };
  return { seen, files: filesIn(Object.create(store, { list: { value: list } })) };
}

async function fill(store: ObjectStore, paths: string[]): Promise<void> {
  await pMap(paths, (path) => store.put(`files/t/${path}`, Buffer.from('x'), { kind: 'overwrite' }), {
    concurrency: 8,
  });
}

async function picked(files: ReturnType<typeof filesIn>, glob: string, recursive = true) {
  const listed: string[] = [];
  for await (const { path } of files.entries({ glob, recursive })) listed.push(path);
  const { results } = await files.search({ pattern: 'x', glob, recursive });
  return { listed, searched: results.map((result) => result.fileName) };
}

describe.each(backends)('a glob with a fixed start on $name', ({ open }) => {
  it('skips the pages that cannot match, and finds each spelling', async () => {
    const store = await open();
    const others = ['Archive', 'a', 'docs-old', 'docs2', 'z', '資'].flatMap((directory) =>
      Array.from({ length: 50 }, (_, index) => `${directory}/${index}.md`),
    );
    const wanted = ['DOCS/a.md', 'Docs/b.md', 'docs/c.md'];
    await fill(store, [...others, ...wanted, '資料/a.md', 'a/0/1 2/x']);
    const { files, seen } = paged(store, 5);
    expect(await picked(files, 'docs/*.md')).toEqual({ listed: wanted, searched: wanted });
    // Listing everything twice would take 122.
    expect(seen.pages).toBeLessThan(20);
    seen.pages = 0;
    expect((await runTool(findTool(files), { globPattern: 'docs/*.md' })).result).toHaveLength(3);
    expect(seen.pages).toBeLessThan(8);
    seen.pages = 0;
    expect((await picked(files, '資料/**')).searched).toEqual(['資料/a.md']);
    expect(seen.pages).toBeLessThan(8);
    expect((await picked(files, 'A/0/1 2/*')).listed).toEqual(['a/0/1 2/x']);
  });
});

it('loses no match to a fixed start, however the names are spelled', async () => {
  const letters = [...'aAkK\u212a0 -/////éÉσςΣß豈\uf900😀', 'e\u0301', 'e'];
  const paths = fc.uniqueArray(joined(letters, 4).filter(isNameable), { minLength: 20, maxLength: 40 });
  const endings = fc.constantFrom('', '*', '/**', '/*', '*/**');
  let matched = 0;
  const property = fc.asyncProperty(paths, fc.nat(3), endings, fc.boolean(), async (names, cut, ending, recursive) => {
    const start = [...(names[0] ?? '')].slice(0, cut + 1).join('');
    const variants = [start.toUpperCase(), start.toLowerCase().normalize('NFD')].flatMap((name) => [name, `${name}/a`]);
    const store = new MemoryObjectStore();
    await fill(store, [...names, ...variants.filter(isNameable)]);
    const glob = start + ending;
    const everything = await picked(filesIn(store), '**', recursive);
    const [listed, searched] = [everything.listed, everything.searched].map((all) => all.filter(compileFilter(glob)));
    expect(await picked(paged(store, 1).files, glob, recursive)).toEqual({ listed, searched });
    matched += listed?.length ?? 0;
  });
  await fc.assert(property, { seed: SEED, numRuns: 200 });
  expect(matched).toBeGreaterThan(150);
});
