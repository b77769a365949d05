import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { sleep } from '../../common/deadline.js';
import { AfsError } from '../../common/errors.js';
import { Policy } from '../../common/rules/policy.js';
import { Files } from '../../functions/file-api/files.js';
import { buildSegment } from '../../functions/search/ranked/build-segment.js';
import { Segment } from '../../functions/search/ranked/segment.js';
import { purgeCache } from '../../functions/storage/cache/purge.js';
import { Instance, numbered, TINY } from '../search/fixture.js';
import { filesIn } from '../support/backends.js';
import { SEED } from '../support/random.js';
import { filesFound, recall } from './fixture.js';

const WORDS = 'cache/t/recall/words/';
const notes = (count: number) =>
  Object.fromEntries(Object.entries(numbered(count)).map(([path, text]) => [path, `Here is a plain ${text}`]));

test('a new process reads the stored index and no file, and a warm one reads neither', async () => {
  const first = await new Instance().put(notes(40));
  const expected = await recall(first, 'note 7');
  expect(filesFound(expected)[0]).toBe('d/0007.txt');
  const second = first.another();
  expect(await recall(second, 'note 7')).toEqual(expected);
  expect(second.called('get', WORDS).length).toBeGreaterThan(1);
  expect([...second.called('get', 'files/'), ...second.called('put', '')]).toEqual([]);
  await recall(second, 'note 8');
  expect(second.called('get', '')).toEqual(['cache/t/search/index.json']);
});

test('whatever was written, hidden or cached before, the answer is that of a new store with just the visible files', async () => {
  const words = fc.constantFrom('heron', 'herons', 'heronry', 'pike', 'lake', 'the', '\n', '\n# lake\n', '苍鹭');
  const path = fc.tuple(fc.constantFrom('a', 'secret', 'z'), fc.nat(7)).map(([folder, at]) => `${folder}/${at}.md`);
  const text = fc.array(words, { maxLength: 120, size: 'max' }).map((all) => all.join(' '));
  const change = fc.tuple(path, fc.option(text, { freq: 5 }));
  const round = fc.record({ changes: fc.array(change), isNew: fc.boolean(), hides: fc.boolean() });
  const property = fc.asyncProperty(fc.array(round, { minLength: 3 }), async (rounds) => {
    let instance = new Instance(undefined, { ...TINY, packBytes: 2000 });
    const current = new Map<string, string | null>();
    for (const { changes, isNew, hides } of rounds) {
      if (isNew) instance = instance.another();
      for (const [name, content] of changes) {
        current.set(name, content);
        await (content === null ? instance.root.delete(`files/t/${name}`) : instance.put({ [name]: content }));
      }
      const plain = filesIn();
      for (const [name, content] of current) {
        if (content !== null && !(hides && name.startsWith('secret/'))) await plain.write(name, content);
      }
      const query = { query: 'the heron lake 鹭', limit: 50 };
      const policy = Policy.OPEN.withRules({ deny: hides ? ['secret/**'] : [] });
      expect(await recall(instance, query, { policy })).toEqual(await plain.retrieve(query));
    }
  });
  await fc.assert(property, { seed: SEED, numRuns: 10 });
}, 60_000);

test('a damaged or unreachable cache changes no answer', async () => {
  const first = await new Instance().put(notes(40));
  const expected = await recall(first, 'note 7');
  for (const key of await first.keys('cache/t/recall/')) {
    await first.root.put(key, Buffer.from('not what was stored'), { kind: 'overwrite' });
  }
  const second = first.another();
  expect(await recall(second, 'note 7')).toEqual(expected);
  expect(second.called('put', WORDS).length).toBeGreaterThan(0);
  const third = first.another();
  third.before = ({ key }) => key.startsWith('cache/') && Promise.reject(new AfsError('unavailable', 'Down.'));
  expect(await recall(third, 'note 7')).toEqual(expected);
});

test('a search that runs out of time ranks what it has, and says so', async () => {
  const instance = await new Instance(undefined, { ...TINY, searchMs: 1000 }).put(notes(40));
  instance.before = ({ method, key }) => method === 'get' && key.endsWith('0039.txt') && sleep(1200);
  const answer = await recall(instance, 'note 2');
  expect(answer).toMatchObject({ complete: false, stopped: { reason: 'deadline' } });
  expect(filesFound(answer)[0]).toBe('d/0002.txt');
});

test('a purge removes the segment of its file, and what a search that was under way goes on to store', async () => {
  const instance = await new Instance().put(notes(40));
  await recall(instance, 'note');
  const { length } = await instance.keys(WORDS);
  await new Files(instance.scope).history().purge('d/0007.txt', {});
  expect(await instance.keys(WORDS)).toHaveLength(length - 1);

  let purged: Promise<void> | undefined;
  instance.before = ({ method, key }) => {
    if (method !== 'put' || !key.startsWith(WORDS)) return undefined;
    purged ??= purgeCache(instance.another().scope, [], {});
    return purged;
  };
  await recall(instance, 'note');
  expect(purged).toBeDefined();
  expect(await instance.keys(WORDS)).toEqual([]);
});

test('the frozen segment is still read, and the same text still gives the same bytes', () => {
  const frozen = readFileSync('test/fixtures/recall/words-1.bin');
  const segment = Segment.decode(frozen) as Segment;
  expect(segment.files).toEqual([
    {
      key: 'birds.pdf',
      version: 'v',
      first: 0,
      count: 2,
      locations: [
        [2, 'page 1'],
        [5, 'page 2'],
      ],
    },
  ]);
  const found: number[][] = [];
  for (const [term] of segment.findForms('heron')) segment.eachPosting(term, (...posting) => found.push(posting));
  expect(found).toEqual([[1, 2]]);
  expect(segment.row(1)).toMatchObject({ startLine: 5, endLine: 5 });

  // If this fails, terms or passages have changed, and stored segments are wrong: raise the format.
  const data = Buffer.from('[page 1]\n# Wading\nGrüße, parseHttpHeader, кошки.\n[page 2]\nA heron and two herons.\n');
  const file = { key: 'birds.pdf', version: 'v', block: 0, start: 0, end: data.length, isDocument: true };
  expect(Buffer.from(buildSegment({ blocks: [{ data, isCompressed: false }], files: [file] }))).toEqual(frozen);
});
