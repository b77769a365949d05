import fc from 'fast-check';
import { expect, it } from 'vitest';
import { Policy } from '../../common/rules/policy.js';
import type { Scope } from '../../functions/files/scope.js';
import type { SearchQuery } from '../../functions/search/search.js';
import { SEED } from '../support/random.js';
import { Instance, plainScan } from './fixture.js';

const joined = (parts: string[], maxLength: number) =>
  fc.array(fc.constantFrom(...parts), { maxLength, size: 'max' }).map((chosen) => chosen.join(''));

const text = joined(
  ['abcd', 'ABC', 'a', 'b', 'x41', 'k', ' ', '.', '{', '\n', '\r\n', '\r', 'é', 'É', '中文', '\u212a'],
  16,
);

const path = fc
  .tuple(
    fc.constantFrom('', 'a/', 'a/b/', 'a-b/', 'z/', 'caf\u00e9/', 'cafe\u0301/'),
    fc.nat(7),
    fc.constantFrom('.md', '.py'),
  )
  .map((parts) => parts.join(''));

const content = fc.oneof(
  { weight: 6, arbitrary: text },
  text.map((it) => Buffer.from(`\ufeff${it}`, 'utf16le')),
  fc.constantFrom(Buffer.from('abcd \xd6\xd0\xce\xc4', 'latin1'), Buffer.from([1, 0, 0, 2, 97])),
);

const query = fc.record(
  {
    pattern: fc.constantFrom('abcd', '^$', 'a.*b', '中文', 'Ö|abc '),
    directory: fc.constantFrom('', '', 'a', 'a/b', 'z', 'caf\u00e9'),
    glob: fc.constantFrom(undefined, undefined, '*.py', 'b/*'),
    recursive: fc.constantFrom(true, true, false),
  },
  { requiredKeys: ['pattern'] },
);

const caller = fc.record({
  policy: fc.constantFrom(Policy.OPEN, Policy.OPEN, Policy.OPEN.withRules({ deny: ['a/**', '**/3.*'] })),
  fallbackEncoding: fc.constantFrom(undefined, 'gb18030', 'windows-1252'),
});

const searches = fc.array(fc.record({ instance: fc.nat(2), query, caller }), { minLength: 1, maxLength: 2 });

const step = fc.record({
  writes: fc.dictionary(path, content, { maxKeys: 25, size: 'max' }),
  deletes: fc.array(fc.nat(), { maxLength: 12 }),
  damage: fc.array(fc.tuple(fc.nat(), fc.constantFrom('delete', 'flip', 'cut', 'swap'), fc.nat()), { maxLength: 2 }),
  searches,
});

async function damage({ root }: Instance, keys: string[], [pick, kind, at]: [number, string, number]): Promise<void> {
  const key = keys[pick % keys.length];
  const object = key && (await root.get(kind === 'swap' ? (keys[at % keys.length] as string) : key));
  if (!object) return;
  if (kind === 'delete') return void (await root.delete(key));
  const body = Buffer.from(object.body);
  if (kind === 'flip' && body.length > 0) body[at % body.length] ^= 1 << (at % 7);
  await root.put(key, kind === 'cut' ? body.subarray(0, at % (body.length + 1)) : body, { kind: 'overwrite' });
}

async function expectPlainAnswer(instance: Instance, asked: SearchQuery, scope: Partial<Scope> = {}): Promise<void> {
  const { results, skipped, complete } = await instance.search(asked, scope);
  const expected = await plainScan({ ...instance.scope, ...scope }, asked);
  expect({ results, skipped: skipped.map((file) => file.fileName) }).toEqual(expected);
  expect(complete).toBe(expected.skipped.length === 0);
}

it('finds what a plain scan finds, under random writes, deletes, damaged packs and rival instances', async () => {
  const property = fc.asyncProperty(fc.array(step, { minLength: 4, maxLength: 10 }), async (steps) => {
    const first = new Instance();
    const lasting = [first, first.another()];
    for (const { writes, deletes, damage: faults, searches } of steps) {
      await first.put(writes);
      const files = await first.keys('files/');
      for (const pick of files.length > 0 ? deletes : []) await first.root.delete(files[pick % files.length] as string);
      for (const fault of faults) await damage(first, await first.keys('cache/'), fault);
      await Promise.all(
        searches.map((it) => expectPlainAnswer(lasting[it.instance] ?? first.another(), it.query, it.caller)),
      );
    }
    // Whatever happened, the packs settle: soon a new process fetches no file and writes nothing.
    for (let round = 0; round < 4; round++) await expectPlainAnswer(first.another(), { pattern: 'a' });
    const last = first.another();
    await last.search('a');
    expect(last.called('put', '')).toEqual([]);
    if ((await first.keys('files/')).length > first.tuning.fewFiles) expect(last.called('get', 'files/')).toEqual([]);
  });
  await fc.assert(property, { seed: SEED, numRuns: 30 });
});

it('loses no match to its shortcuts, whatever the pattern', async () => {
  const atoms = [
    'abcd',
    'abc',
    'a',
    'B',
    'k',
    ' ',
    'é',
    'ask',
    '한국',
    '更新',
    '中文',
    '.',
    '\\.',
    '\\b',
    '\\w',
    '\\x41',
    '\\x4',
    '\\u0061',
    '\\1',
    '\\k<n>',
  ];
  const syntax = ['[ab]', '[^a]', '[(|]', '|', '^', '$', '*', '+', '?', '{0}', '{0,2}', '{1,2}', '{', '+?'];
  const flat = joined([...atoms, ...syntax], 4);
  const group = fc
    .tuple(fc.constantFrom('(', '(?:', '(?=', '(?!', '(?<=', '(?<!', '(?<n>'), flat)
    .map(([open, inner]) => `${open}${inner})`);
  const pattern = fc.array(fc.oneof(flat, group), { minLength: 1, maxLength: 3 }).map((parts) => parts.join(''));
  const isValid = (source: string) => {
    try {
      return Boolean(new RegExp(source));
    } catch {
      return false;
    }
  };
  const otherSpellings = ['a\u017f\u212a', '한국'.normalize('NFD'), '\uf901新', 'abce\u0301'];
  const texts = [...fc.sample(text, { seed: SEED, numRuns: 30 }), ...otherSpellings];
  const instance = await new Instance().put(Object.fromEntries(texts.entries()));
  await fc.assert(
    fc.asyncProperty(pattern.filter(isValid), (source) => expectPlainAnswer(instance, { pattern: source })),
    { seed: SEED, numRuns: 600 },
  );
});
