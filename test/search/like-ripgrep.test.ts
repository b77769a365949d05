import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import type { SearchAnswer, SearchRequest } from '../../common/contract/search.js';
import { toRows } from '../../common/contract/search-rows.js';
import { onPath, reportMissing } from '../support/programs.js';
import { SEED } from '../support/random.js';
import { Instance } from './fixture.js';

const rg = onPath('rg');
if (!rg) reportMissing('ripgrep', 'Put rg on PATH.');

const WORDS = [
  ...['room', 'ROOM', 'Müller', 'café', 'ÉCOLE', 'école', 'desk', 'DES\u212a', 'de\u017fk', 'a_b', '12', '٤٢'],
  ...['кот', 'Котик', 'λόγος', 'ΛΌΓΟΣ', 'كتاب', 'שלום', 'हिन्दी', '😀', 'a.b', '(x)'],
];
/** Here a word may end at any letter, which ripgrep does not allow for. So spaces stand around these. */
const UNSPACED = ['接口', '한국어', 'ไทย'];

const pick = <T>(...choices: T[]) => fc.constantFrom(...choices);
const joined = (part: fc.Arbitrary<string>, maxLength: number, glue = '') =>
  fc.array(part, { minLength: 1, maxLength }).map((parts) => parts.join(glue));

const line = joined(pick(...WORDS, ...UNSPACED.map((word) => ` ${word} `), ' ', ' ', ' ', '-', '\t'), 6);
const texts = fc.sample(joined(line, 8, '\n'), { seed: SEED, numRuns: 40 });
const corpus = Object.fromEntries(texts.map((text, at) => [`d${at % 3}/${at + 10}.${at % 2 ? 'md' : 'py'}`, text]));

const word = pick(...WORDS, ...UNSPACED);
const plainWord = word.map((it) => it.replace(/[.()]/g, '\\$&'));
const set = pick(
  '.',
  '\\w',
  '\\W',
  '\\d',
  '\\D',
  '\\s',
  '\\S',
  '[a-f]',
  '[^\\W\\d]',
  '[\\W_]',
  '[а-я]',
  '[[:xdigit:]]',
  '\\p{Greek}',
  '\\pN',
  '\\x{e9}',
);
const repeated = fc.tuple(set, pick('', '', '+', '*', '?', '{2}', '+?')).map((parts) => parts.join(''));
const group = joined(fc.oneof(plainWord, repeated), 2, '|').map((inside) => `(?:${inside})`);
const sequence = joined(fc.oneof(plainWord, repeated, group), 3);
const edged = (edge: fc.Arbitrary<string>) => fc.tuple(edge, plainWord, edge).map((parts) => parts.join(''));

const matching = fc.oneof(
  fc.record({ pattern: fc.tuple(pick('', '', '^', '(?i)'), sequence, pick('', '$')).map((it) => it.join('')) }),
  fc.record({ pattern: edged(pick('', '\\b', '\\b', '\\B')) }),
  fc.record({ pattern: joined(plainWord, 2, '|'), wholeWord: fc.constant(true) }),
  fc.record({ pattern: word, literal: fc.constant(true), wholeWord: fc.boolean() }),
);
const options = fc.record({
  caseSensitive: fc.boolean(),
  context: pick(0, 0, 1, 3),
  output: pick<SearchRequest['output']>('lines', 'lines', 'files', 'count'),
  glob: pick(undefined, undefined, '*.md'),
  exclude: pick(undefined, undefined, 'd1', '2*'),
  limit: pick(undefined, undefined, 3),
});

function flagsFor(query: SearchRequest): string[] {
  return [
    query.caseSensitive ? '-s' : '-i',
    query.literal && '-F',
    query.wholeWord && '-w',
    { lines: `-nC${query.context}`, files: '-l', count: '-c' }[query.output ?? 'lines'],
    query.glob && `--glob=${query.glob}`,
    query.exclude && `--glob=!${query.exclude}`,
  ].flatMap((flag) => flag || []);
}

function printed({ results }: SearchAnswer, { output }: SearchRequest): string[] {
  if (output === 'files') return results.map((it) => it.fileName);
  if (output === 'count') return results.map((it) => `${it.fileName}:${it.count}`);
  return toRows(results).map((it) => [it.fileName, it.lineNumber, it.line].join(it.isMatch ? ':' : '-'));
}

describe.skipIf(!rg)('on text in several scripts', () => {
  let cwd: string;
  beforeAll(() => {
    cwd = mkdtempSync(join(tmpdir(), 'afs-rg-'));
    for (const [path, text] of Object.entries(corpus)) {
      mkdirSync(dirname(join(cwd, path)), { recursive: true });
      writeFileSync(join(cwd, path), `${text}\n`);
    }
  });
  afterAll(() => rmSync(cwd, { recursive: true }));

  function ripgrep(query: SearchRequest): string[] {
    const args = ['--no-config', '--no-ignore', '--sort=path', ...flagsFor(query), '-e', query.pattern];
    const { stdout, stderr } = spawnSync(rg as string, args, {
      cwd,
      encoding: 'utf8',
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    expect(stderr).toBe('');
    const rows = stdout.split('\n').filter((row) => row !== '' && row !== '--');
    const fileOf = (row: string) => row.split(/[:-]/)[0];
    const files = [...new Set(rows.map(fileOf))].slice(0, query.limit ?? undefined);
    return rows.filter((row) => files.includes(fileOf(row)));
  }

  it('packed search finds what ripgrep finds, with each option', async () => {
    const instance = await new Instance().put(corpus);
    await instance.search('');
    let found = 0;
    const property = fc.asyncProperty(matching, options, async (what, how) => {
      const query = { ...what, ...how };
      const rows = printed(await instance.search(query), query);
      expect(rows).toEqual(ripgrep(query));
      found += Math.sign(rows.length);
    });
    await fc.assert(property, { seed: SEED, numRuns: 150 });
    expect(found).toBeGreaterThan(70);
  });
});
