import { describe, expect, it } from 'vitest';
import { Policy } from '../../common/rules/policy.js';
import { openFiles } from '../../functions/library/custom-store.js';
import { InMemoryAgentFileStore } from '../../functions/library/stores.js';
import { TUNING } from '../../functions/search/corpus/corpus.js';
import { backends, filesIn } from '../support/backends.js';
import { Instance, namesIn, numbered, TINY } from './fixture.js';

async function find(text: string | Uint8Array, pattern: string) {
  return (await (await new Instance().put({ a: text })).search(pattern)).results[0];
}

describe('a pattern', () => {
  it.each([
    ['(?i)hello', 'HELLO'],
    ['(?P<word>\\w+) (?P=word)', 'the the'],
    ['(?i:ab)c', 'ABC'],
    ['\\(?P<a', 'P<a'],
    ['^[(?i)]+$', '(?i)'],
    ['^\\p{L}+$', 'Zoë'],
    ['a\\-b', 'a-b'],
    ['a.b', 'a\u2028b'],
    ['ÉCOLE', 'école'],
  ])('%s matches %j', async (pattern, line) => {
    expect((await find(`12\n${line}\n`, pattern))?.matchingLines).toEqual([{ lineNumber: 2, line }]);
  });

  it.each([
    ['a(', /Unterminated group/],
    ['a'.repeat(1001), /1000 characters/],
  ])('is refused with the cause when it is not valid (%#)', async (pattern, message) => {
    await expect(find('', pattern)).rejects.toMatchObject({
      code: 'invalid_pattern',
      message: expect.stringMatching(message),
    });
  });

  it('that runs away gets pattern_timeout, while other searches are answered', async () => {
    const instance = await new Instance(undefined, { ...TINY, patternMs: 3000 }).put({ a: `${'a'.repeat(60)}!` });
    const order: string[] = [];
    const runaway = instance.search('^(a+)+$').catch((error) => order.push(error.code));
    for (let round = 0; round < 3; round++) order.push(...namesIn(await instance.search('!')));
    await runaway;
    expect(order).toEqual(['a', 'a', 'a', 'pattern_timeout']);
    expect(namesIn(await instance.search('!'))).toEqual(['a']);
  });
});

describe('a result', () => {
  it('numbers lines at CRLF, LF and a lone CR, and leaves out the ends', async () => {
    const lines = (await find('x1\r\nx2\nx3\r\rx5\n', '^x\\d$|^$'))?.matchingLines;
    expect(lines).toEqual(['x1', 'x2', 'x3', '', 'x5'].map((line, at) => ({ lineNumber: at + 1, line })));
  });

  it('has the first match with 50 characters on each side as its snippet', async () => {
    const found = await find(`${'a'.repeat(80)}\nhit${'b'.repeat(80)}\nhit`, 'hit');
    expect(found?.snippet).toBe(`${'a'.repeat(49)}\nhit${'b'.repeat(50)}`);
  });

  it('cuts a long line around its match, marks the cuts, and parts no surrogate pair', async () => {
    const side = '😀'.repeat(100_000);
    const found = await find(`${side}xEND${side}`, 'end');
    expect(found?.matchingLines[0]?.line).toMatch(/^…😀{100}xEND😀{399}…$/u);
    expect(found?.snippet).toMatch(/^😀{25}xEND😀{25}$/u);
    expect((await find(side, '.*'))?.snippet).toMatch(/^😀{500}…$/u);
  });
});

describe('the caps', () => {
  it('stop at 1,000 files, and say so only if there are more', async () => {
    const instance = await new Instance(undefined, TUNING).put(numbered(1000));
    expect((await instance.search('note')).complete).toBe(true);
    const answer = await (await instance.put({ z: 'note' })).search('note');
    expect(answer).toMatchObject({ complete: false, stopped: { reason: 'results' }, results: { length: 1000 } });
    expect(answer.stopped?.message).toContain('d/0999.txt');
  });

  it('stop at 10,000 lines, even inside a file', async () => {
    const instance = await new Instance().put({ a: 'x\n'.repeat(6000), b: 'x\n'.repeat(4000) });
    expect((await instance.search('x')).complete).toBe(true);
    const answer = await (await instance.put({ b: 'x\n'.repeat(6000) })).search('x');
    expect(answer.results.map((result) => result.matchingLines.length)).toEqual([6000, 4000]);
    expect(answer.stopped?.reason).toBe('results');
  });
});

it('caches nothing for a store of seven methods, which has no ETags to show a change', async () => {
  const inner = new InMemoryAgentFileStore();
  const methods = ['readFile', 'listFiles', 'fileExists'] as const;
  const files = openFiles(Object.fromEntries(methods.map((name) => [name, inner[name].bind(inner)])) as never);
  for (const text of ['one', 'two']) {
    await inner.writeFile('a', text);
    expect((await files.search({ pattern: 'o' })).results[0]?.snippet).toBe(text);
  }
});

describe.each(backends)('on $name', ({ open }) => {
  it('searches a directory by whole segments, to one level or all, with globs taken from it', async () => {
    const files = filesIn(await open());
    for (const path of ['a.py', 's/b.py', 's/t/c.py', 's/t/d.md', 's2/e.py']) await files.write(path, 'x');
    await files.createDirectory('s/empty');
    const names = async (query: object) => namesIn(await files.search({ pattern: '', ...query }));
    expect(await names({ directory: 's' })).toEqual(['s/b.py', 's/t/c.py', 's/t/d.md']);
    expect(await names({ directory: 's', recursive: false })).toEqual(['s/b.py']);
    expect(await names({ directory: 's', glob: 't/*.PY' })).toEqual(['s/t/c.py']);
    for (const glob of ['*.py', '**/*.py'])
      expect(await names({ glob })).toEqual(['a.py', 's/b.py', 's/t/c.py', 's2/e.py']);
  });

  it('passes over binary files, and names those it cannot search, unless they are hidden', async () => {
    const root = await open();
    const files = filesIn(root);
    await files.write('binary', Buffer.from([120, 0, 0, 0, 1]));
    await files.write('legacy', Buffer.from('x \xd6\xd0', 'latin1'));
    await files.write('wide', Buffer.from('\ufeffx', 'utf16le'));
    await root.put('files/t/huge', Buffer.alloc(16 * 1024 * 1024 + 1, 'x'), { kind: 'create' });
    const answer = await files.search({ pattern: '^x' });
    expect(namesIn(answer)).toEqual(['wide']);
    expect(answer).toMatchObject({
      complete: false,
      skipped: [
        { fileName: 'huge', code: 'too_large', reason: expect.stringContaining('16 MiB') },
        { fileName: 'legacy', code: 'unsupported_encoding', reason: expect.stringContaining('fallbackEncoding') },
      ],
    });
    const policy = Policy.OPEN.withRules({ deny: ['huge'] });
    const other = await filesIn(root, { policy, fallbackEncoding: 'gb18030' }).search({ pattern: '中' });
    expect(other).toMatchObject({ complete: true, results: [{ fileName: 'legacy' }] });
  });
});
