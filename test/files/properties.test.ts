import fc from 'fast-check';
import iconv from 'iconv-lite';
import { describe, expect, it } from 'vitest';
import { Policy } from '../../common/rules/policy.js';
import { keyOf, listAll } from '../../functions/storage/listing.js';
import { withPrefix } from '../../functions/storage/prefixed-store.js';
import { findOccurrences } from '../../functions/text/occurrences.js';
import { pageAt, pageOfLines } from '../../functions/text/pages.js';
import { backends, filesIn, intercepted } from '../support/backends.js';
import { applyOperation, operations, predict, type Tree, treeOf } from '../support/operations.js';
import { SEED } from '../support/random.js';

const textOf = (pieces: string[], maxLength = 12) =>
  fc.array(fc.constantFrom(...pieces), { maxLength }).map((parts) => parts.join(''));

describe.each(backends)('on $name', ({ name, open }) => {
  it('random operations agree with a simple model', async () => {
    const root = await open();
    let run = 0;
    const property = fc.asyncProperty(
      fc.array(operations(name !== 's3'), { minLength: 8, maxLength: 20 }),
      async (steps) => {
        const files = filesIn(withPrefix(root, `run${run++}/`));
        const model: Tree = new Map();
        for (const step of steps)
          expect(await applyOperation(files, step), JSON.stringify(step)).toBe(predict(model, step));
        expect(await treeOf(files)).toEqual(model);
      },
    );
    await fc.assert(property, { seed: SEED, numRuns: name === 'memory' ? 200 : 6 });
  });

  it('no path or glob escapes its tenant or its policy', async () => {
    const root = await open();
    const guarded = ['files/t/pub/secret/x', 'files/t/pub2/x', 'files/t/x', 'files/t2/pub/x', 'control/x'];
    for (const key of guarded) await root.put(key, Buffer.from('hidden'), { kind: 'create' });
    const touched: string[] = [];
    const watched = intercepted(root, ({ method, key }, proceed) => {
      // Whether a bucket keeps versions is asked of no key.
      if (method !== 'keepsVersions') touched.push(key);
      return proceed();
    });
    const files = filesIn(watched, {
      policy: Policy.OPEN.withRules({ read: ['pub/**'], write: ['pub/**'], deny: ['**/secret/**'] }),
    });
    const pieces = [
      'pub',
      'pub/',
      'pub2',
      'secret',
      'SECRET',
      'x',
      't2',
      '/',
      '/',
      '\\',
      '..',
      '../',
      './',
      '%2e%2e',
      '*',
      '**',
      '{x,..}',
      '\u2215',
      ' ',
    ];
    const property = fc.asyncProperty(textOf(pieces, 6), textOf(pieces, 4), async (path, glob) => {
      const calls = [
        () => files.readText(path),
        () => files.list({ directory: path, recursive: true }),
        () => files.list({ glob, recursive: true }),
        () => files.search({ pattern: '.', directory: path }),
        () => files.search({ pattern: '.', glob }),
        () => files.append(path, 'ours'),
        () => files.move(path, 'pub/taken', { overwrite: true }),
        () => files.delete(path),
      ];
      for (const call of calls) {
        const seen = await call().catch((error) => (error.name === 'AfsError' ? undefined : Promise.reject(error)));
        expect(JSON.stringify(seen ?? '')).not.toMatch(/hidden|"(pub\/secret\/x|pub2\/x|x)"/);
      }
    });
    await fc.assert(property, { seed: SEED, numRuns: name === 'memory' ? 400 : 30 });
    expect(touched.filter((key) => !/^(files|cache|state)\/t\//.test(key))).toEqual([]);
    for (const key of guarded) expect(Buffer.from((await root.get(key))?.body ?? []).toString()).toBe('hidden');
    for await (const entry of listAll(root, { prefix: '' })) {
      if (!guarded.includes(keyOf(entry)))
        expect(keyOf(entry)).toMatch(/^(files\/t\/pub\/|cache\/t\/|state\/t\/changes\/moved-)/);
    }
  });
});

it('an edit leaves all other bytes alone', async () => {
  const around = textOf(['a', ' ', '\n', '\r\n', '\r', 'é', '中', '😀', '$&', '\t']);
  const forms = fc.constantFrom(
    ['utf-8', ''],
    ['utf-8', '\ufeff'],
    ['utf-16le', '\ufeff'],
    ['utf-16be', '\ufeff'],
    ['gb18030', '中'],
  );
  const property = fc.asyncProperty(
    around,
    around,
    textOf(['b', '$1', '中', '😀']),
    forms,
    async (before, after, fresh, [encoding, start]) => {
      const encode = (middle: string) => iconv.encode(`${start}${before}<${middle}>${after}`, encoding);
      const files = filesIn(undefined, { fallbackEncoding: 'gb18030' });
      await files.write('f', encode('OLD\r\nTEXT'));
      await files.replace('f', { oldText: 'OLD\nTEXT', newText: `${fresh}\n.` });
      expect(Buffer.from((await files.readBytes('f'))?.body ?? [])).toEqual(encode(`${fresh}\r\n.`));
    },
  );
  await fc.assert(property, { seed: SEED, numRuns: 500 });
});

it('search, read and edit number lines alike', async () => {
  const property = fc.asyncProperty(textOf(['a', '\n', '\r\n', '\r', '\u2028', '\f']), async (before) => {
    const files = filesIn();
    const text = `${before}MARK\nend`;
    await files.write('f', text);
    const { lineNumber = 0, line = '' } = (await files.search({ pattern: 'MARK' })).results[0]?.matchingLines[0] ?? {};
    expect(pageOfLines(text, lineNumber, lineNumber).content).toBe(`${lineNumber}\t${line}\n`);
    await files.replaceLines('f', [{ lineNumber, expectedLine: line, newLine: `${line}!\n` }]);
    expect(await files.readText('f')).toBe(`${before}MARK!\nend`);
  });
  await fc.assert(property, { seed: SEED, numRuns: 100 });
});

it('pages put together give the file', () => {
  const stretch = fc.tuple(
    fc.constantFrom('x', '😀', '中', '\r\n', 'line\n', '\r', 'a😀\r\n'),
    fc.integer({ min: 1, max: 30_000 }),
  );
  const texts = fc
    .array(stretch, { maxLength: 4 })
    .map((parts) => parts.map(([piece, times]) => piece.repeat(times)).join(''));
  const property = fc.property(texts, (text) => {
    let joined = '';
    for (let offset: number | undefined = 0; offset !== undefined; ) {
      const page = pageAt(text, offset);
      expect([
        page.content.isWellFormed(),
        Buffer.byteLength(page.content) <= 50_000,
        page.content.split(/\r\n|\n|\r/).length <= 2000,
      ]).toEqual([true, true, true]);
      joined += page.content;
      offset = page.nextOffset;
    }
    expect(joined === text).toBe(true);
  });
  fc.assert(property, { seed: SEED, numRuns: 60 });
});

it('finds long old text wherever a plain scan does', () => {
  const property = fc.property(
    textOf(['a'.repeat(100), 'b', 'ab'], 30),
    fc.nat(1000),
    fc.boolean(),
    (text, start, overlapping) => {
      const wanted = text.slice(start, start + 251).padEnd(251, 'a');
      const expected = [...text.matchAll(new RegExp(overlapping ? `(?=${wanted})` : wanted, 'g'))].map(
        (match) => match.index,
      );
      expect([...findOccurrences(text, wanted, overlapping)]).toEqual(expected);
    },
  );
  fc.assert(property, { seed: SEED, numRuns: 300 });
});
