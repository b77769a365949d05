import { describe, expect, it } from 'vitest';
import { Policy } from '../../common/rules/policy.js';
import { InMemoryAgentFileStore } from '../../functions/library/stores.js';
import { backends, filesIn } from '../support/backends.js';
import { openService } from '../support/service.js';
import { Instance, namesIn, numbered } from './fixture.js';

const BINARY = Buffer.from('a long log, with milk\0 in it');

describe.each(backends)('on $name', ({ open }) => {
  async function shop() {
    const root = await open();
    const files = filesIn(root);
    for (const path of ['b/a.md', 'b/a.md.old', 'b/deep/c.txt', 'secret/plan.md']) await files.write(path, 'milk\n');
    for (const path of ['b/app.log', 'secret/app.log']) await files.write(path, BINARY);
    await files.createDirectory('empty');
    return { root, files };
  }

  it('an empty answer says what was looked at', async () => {
    const { files } = await shop();
    for (const [query, words] of [
      [{ glob: '*.md,*.txt' }, 'picked no file. Write it as "{*.md,*.txt}"'],
      [{ glob: 'b/*.md', directory: 'b' }, 'Write it as "*.md"'],
      [{ glob: 'deep/*.txt' }, 'Write it as "**/deep/*.txt"'],
      [{ glob: 'txt' }, 'Write it as "*.txt"'],
      [{ glob: '*.py' }, 'such as "b/a.md"'],
      [{ exclude: '*' }, 'left out every file'],
      [{ directory: 'b/a' }, 'no file or directory "b/a"'],
      [{ directory: 'empty' }, 'holds no file'],
      [{ recursive: false }, 'Set recursive'],
      [{ directory: 'b/app.log' }, '1 binary file was not searched: "b/app.log"'],
    ] as const) {
      const answer = await files.search({ pattern: 'milk', ...query });
      expect(answer).toMatchObject({ results: [], searchedFiles: 0, notes: [expect.stringContaining(words)] });
    }
    expect(await files.search({ pattern: 'tea' })).toMatchObject({ searchedFiles: 4, binaryFiles: 2, complete: true });
  });

  it('one file can be the target, and a directory can be excluded by its name', async () => {
    const { files } = await shop();
    expect(namesIn(await files.search({ pattern: 'milk', directory: 'b/a.md' }))).toEqual(['b/a.md']);
    expect(namesIn(await files.search({ pattern: 'milk', exclude: '{deep,secret,*.old}' }))).toEqual(['b/a.md']);
  });

  it('a key gets the answers that it would get if the files hidden from it did not exist', async () => {
    const { root, files } = await shop();
    const restricted = filesIn(root, { policy: Policy.OPEN.withRules({ deny: ['secret/**'] }) });
    const queries = [{}, { limit: 1 }, { glob: 'plan' }, { directory: 'secret' }, { directory: 'secret/plan.md' }];
    const ask = (who: typeof files) => Promise.all(queries.map((it) => who.search({ pattern: 'milk', ...it })));
    const answers = await ask(restricted);
    for (const path of ['secret/plan.md', 'secret/app.log']) await files.delete(path);
    expect(answers).toEqual(await ask(files));
  });
});

describe('the options', () => {
  it('give context as far as the file goes', async () => {
    const instance = await new Instance().put({ a: 'x\r\nb\r\nc\r\nx\r\n' });
    expect((await instance.search({ pattern: 'x', context: 2 })).results[0]?.matchingLines).toEqual([
      { lineNumber: 1, line: 'x', before: [], after: ['b', 'c'] },
      { lineNumber: 4, line: 'x', before: ['b', 'c'], after: [] },
    ]);
  });

  it('count past the cap on lines, toward which context counts', async () => {
    const instance = await new Instance().put({ a: 'x\n'.repeat(20_000), b: 'x' });
    expect(await instance.search({ pattern: 'x', output: 'count' })).toMatchObject({
      complete: true,
      results: [{ count: 20_000, matchingLines: [] }, { count: 1 }],
    });
    expect(await instance.search({ pattern: 'x', context: 2 })).toMatchObject({
      stopped: { reason: 'results' },
      results: [{ count: 20_000, matchingLines: { length: 2000 } }],
    });
  });

  it('stop at the limit, and say so only if there is more', async () => {
    const instance = await new Instance().put(numbered(30));
    expect((await instance.search({ pattern: 'note', limit: 30 })).complete).toBe(true);
    const answer = await instance.search({ pattern: 'note', limit: 12 });
    expect(answer).toMatchObject({ results: { length: 12 }, searchedFiles: 12, stopped: { reason: 'results' } });
  });

  it('reach the library, which checks them', async () => {
    const store = new InMemoryAgentFileStore();
    for (const path of ['d/a', 'd/b']) await store.writeFile(path, 'A.\na.\nab');
    const options = { literal: true, caseSensitive: true, output: 'count', limit: 1 } as const;
    const expected = [{ fileName: 'a', snippet: '', matchingLines: [], count: 1 }];
    for (const target of ['d', 'd/a']) expect(await store.searchFiles(target, 'a.', null, options)).toEqual(expected);
    await expect(store.searchFiles('', 'a', null, { context: 11 })).rejects.toMatchObject({ code: 'invalid_request' });
  });
});

describe("a tool's text", () => {
  async function toolsOver(files: Record<string, string | Buffer>) {
    const api = await (await openService()).admin.tenant('t');
    for (const [path, body] of Object.entries(files)) await api.write(path, body);
    return async (name: string, args: object) => (await api.tool(name, args)).json;
  }

  it('points from an empty grep to the tool that needs no exact words', async () => {
    const call = await toolsOver({ 'lease.md': 'The notice period is 47 days.' });
    expect((await call('file_access_grep', { regexPattern: 'notice\\s+\\d+' })).text).toMatch(
      /^No matches in the 1 file searched.\n\[.*call file_access_search.\]$/,
    );
    expect((await call('file_access_search', { query: 'How long is the notice?' })).text).toContain('47 days');
  });

  describe.each(['file_access_grep', 'FileAccess_SearchFiles'])('from %s', (tool) => {
    it('has the notes, and what was searched', async () => {
      const call = await toolsOver({ 'a.md': 'Shop\nmilk', 'app.log': BINARY });
      expect((await call(tool, { regexPattern: 'Shop\\nmilk' })).text).toMatch(
        /^\[Lines are matched one at a time.*\n.*"app.log".*\nNo matches in the 1 file searched.$/m,
      );
    });

    it('is short for a broad search, with the totals, while the result is whole', async () => {
      const body = `${'文'.repeat(40)} Context\n`.repeat(50);
      const call = await toolsOver(Object.fromEntries(Object.keys(numbered(40)).map((path) => [path, body])));
      const { text, result } = await call(tool, { regexPattern: 'Context' });
      expect(Buffer.byteLength(text)).toBeLessThan(20_000);
      expect(text).toMatch(/^\[2000 matching lines in 40 files. These are the first \d+. Narrow.*d\/0039.txt:50$/s);
      expect((result.results ?? result).at(-1).matchingLines).toHaveLength(50);
    });
  });

  it('follows grep for names, counts and context', async () => {
    const call = await toolsOver({ a: 'x\nb\nx\nc\nd' });
    const text = async (args: object) => (await call('file_access_grep', { regexPattern: 'x', ...args })).text;
    expect(await text({ output: 'files' })).toBe('a');
    expect(await text({ output: 'count' })).toBe('[2 matching lines in 1 file.]\na:2');
    expect(await text({ context: 1, directory: 'a' })).toBe('a:1:x\na-2-b\na:3:x\na-4-c');
  });
});
