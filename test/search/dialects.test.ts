import { describe, expect, it } from 'vitest';
import { listCharacterSpellings } from '../../functions/search/grep/spellings.js';
import type { SearchQuery } from '../../functions/search/search.js';
import { Instance } from './fixture.js';

/** The second search reads the text from a pack, through its filter. */
async function search(text: string, pattern: string, options: Partial<SearchQuery> = {}) {
  const instance = await new Instance().put({ a: text });
  await instance.search('');
  return instance.search({ pattern, ...options });
}

describe('a pattern', () => {
  it.each([
    ['M\\w+ller', 'Herr Müller'],
    ['\\bcafé\\b', 'un café noir'],
    ['\\bкот\\b', 'мой КОТ спит'],
    ['^\\w+$', 'हिन्दी'],
    ['\\bAPI\\b', '使用API接口'],
    ['\\b接口\\b', '使用接口调用'],
    ['\\bAPI\\b', 'API를'],
    ['^[^\\W\\d_]+$', 'Zoë'],
    ['^[\\w-.]+$', 'é-a.b'],
    ['^\\d+$', '٤٢'],
    ['room[[:space:]][[:digit:]]+', 'room 12'],
    ['^[[:^digit:][:punct:]]+$', 'é!'],
    ['\\Aroom \\d+\\z', 'room 12'],
    ['room\\h\\K12\\Z', 'room 12'],
    ['\\Qa.b(\\E+', 'a.b(('],
    ['(?x) room \\s \\d+  # a number', 'room 12'],
    ['ro(?#comment)om', 'room'],
    ['^ro{,2}m', 'room'],
    ['(?>ro+)m\\s*+1', 'room 12'],
    ['^[]a]+$', 'a]'],
    ['a[^]*b', 'a-b'],
    ['\\p{Greek}\\pL\\p{^L}', 'αb1'],
    ['\\x{e9}\\U0001F600\\101', 'é😀A'],
    ['(o)\\g{1}', 'room'],
    ['\\"a\\" {b} ]', '"a" {b} ]'],
    ['^.$', '😀'],
    ['[\\ud800-\\udbff][\\udc00-\\udfff]', '😀'],
    ['(?=a)*a', 'a'],
    ['caf\u00e9 noir', 'cafe\u0301 noir'],
    ['cafe\u0301 noir', 'caf\u00e9 noir'],
    ['cafe\\u0301 noir', 'caf\u00e9 noir'],
    ['caf[e\u0301]$', 'caf\u00e9'],
    ['\\bcaf.\\b', 'cafe\u0301'],
    ['\\p{M}', 'cafe\u0301'],
    ['한국어', '한국어'.normalize('NFD')],
    ['がっこう', 'がっこう'.normalize('NFD')],
    ['更新する', '\uf901新する'],
    ['300 kelvins', '300 \u212aelvin\u017f'],
  ])('%s finds %j', async (pattern, line) => {
    const { results } = await search(`\n${line}\n`, pattern);
    expect(results[0]?.matchingLines).toEqual([{ lineNumber: 2, line }]);
  });

  it.each([
    ['\\bcaf\\b', 'café', {}],
    ['ller', 'Müller', { wholeWord: true }],
    ['milk', 'Milk', { caseSensitive: true }],
    ['(?-i)milk', 'Milk', {}],
    ['a.c', 'abc', { literal: true }],
    ['^(tea|milk)+$', 'abc', {}],
    ['x[0-9]+.*y', 'abc', {}],
    ['[^\\n]*x\\(', 'abc', {}],
  ])('%s does not find %j with %j, and needs no note', async (pattern, line, options) => {
    expect(await search(line, pattern, options)).toMatchObject({ results: [], notes: [], searchedFiles: 1 });
  });

  it.each([
    ['Shop\\nmilk', 'one at a time'],
    ['Shop\nmilk', 'one at a time'],
    ['Shop\\r?\\nmilk|milk', 'one at a time'],
    ['Shop[\\s\\S]*milk', 'one at a time'],
    ['(?s)Shop.*milk', 'one at a time'],
    ['milk\\|bread', 'basic grep'],
    ['\\(mi\\)l\\{1\\}k', 'basic grep'],
    ['\\<milk\\>', 'write \\b'],
    ['\\b{start}milk', 'Write \\b'],
    ['[:digit:]', '[[:digit:]]'],
    ['[a-z&&[^m]]ilk', 'cannot be nested'],
    ['\\ymilk\\y', 'not a known escape'],
    ['C++', 'plus sign'],
    ['m(?-i:ILK)', 'ignored throughout'],
    ['buy(milk)', 'backslash before each'],
    ['$5', 'backslash before each'],
    ['arr[i]', 'backslash before each'],
    ['1+1', 'backslash before each'],
    ['x^2', 'backslash before each'],
    ['what? yes', 'backslash before each'],
    ['price (net)', 'backslash before each'],
    ['shop.buy(count=1)', 'backslash before each'],
    ['/milk/i', 'slashes'],
    ['[[:<:]]milk', 'Write \\b'],
    ["it's", 'curly quotes'],
    ['it’s', 'curly quotes'],
  ])('%j gets a note', async (pattern, words) => {
    expect((await search('# Shop\nmilk', pattern)).notes).toEqual([expect.stringContaining(words)]);
  });

  it('gets the note on quotes as plain text too, and its advice works', async () => {
    expect((await search('it’s', "it's", { literal: true })).notes).toEqual([expect.stringContaining("['’]")]);
    expect(await search('it’s', "it['’]s")).toMatchObject({ results: [{ count: 1 }], notes: [] });
  });

  it.each(['\\p{Klingon}', '[[:wrod:]]', '\\N{BULLET}', '\\x{110000}(', 'a)(b', '(?R)', 'a\\', '[a'])(
    '%s is refused',
    (pattern) => expect(search('', pattern, { wholeWord: true })).rejects.toMatchObject({ code: 'invalid_pattern' }),
  );

  it('is found in a long line of decomposed text, which is cut around the match', async () => {
    const side = 'e\u0301'.repeat(5000);
    const [result] = (await search(`${side} cafe\u0301 ${side}`, 'caf\u00e9')).results;
    expect(result?.matchingLines[0]?.line.indexOf('cafe\u0301')).toBe(201);
  });
});

it('the literal filter knows every character that composes or folds to one that it looks for', () => {
  const ascii = Array.from({ length: 95 }, (_, at) => String.fromCharCode(32 + at));
  const missed: string[] = [];
  for (let code = 128; code <= 0x10ffff; code++) {
    const stored = String.fromCodePoint(code);
    const composed = stored.normalize('NFC');
    const folded = /[ -~]/iu.test(stored) ? ascii.filter((it) => /\w/.test(it) && RegExp(it, 'iu').test(stored)) : [];
    for (const sought of composed === stored ? folded : [...composed, ...folded]) {
      if (listCharacterSpellings(sought)?.includes(stored) === false) missed.push(code.toString(16));
    }
  }
  expect(missed).toEqual([]);
});
