import { utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { retrieveAnswer } from '../../common/contract/retrieve.js';
import { FileSystemAgentFileStore, InMemoryAgentFileStore } from '../../functions/index.js';
import { splitIntoSections } from '../../functions/search/ranked/passages.js';
import { linesOf } from '../../functions/text/lines.js';
import { backends, filesIn, scratchFolder } from '../support/backends.js';
import { SEED } from '../support/random.js';
import { openService } from '../support/service.js';
import { DOCUMENTS } from '../views/samples.js';
import { evenLines, filesFound } from './fixture.js';

const tenant = async () => (await openService()).admin.tenant('t');

describe.each(backends)('on $name', ({ open }) => {
  test('a passage has its file and lines, and follows each write, whoever made it', async () => {
    const root = await open();
    const files = filesIn(root);
    await files.write('notes/a.md', '# Home\n\nThe rent is due on Friday.\n\n# Work\n\nNothing new.\n');
    await files.write('notes/b.md', 'Buy milk.\n');
    expect(await files.retrieve({ query: 'rent' })).toMatchObject({
      passages: [{ fileName: 'notes/a.md', startLine: 1, endLine: 3, text: '# Home\n\nThe rent is due on Friday.' }],
      method: 'words',
      complete: true,
    });
    await root.put('files/t/notes/b.md', Buffer.from('Pay rent.\n'), { kind: 'overwrite' });
    await files.delete('notes/a.md');
    expect((await files.retrieve({ query: 'rent milk' })).passages).toMatchObject([{ text: 'Pay rent.' }]);
  });
});

test('an edit in a folder is seen even if it keeps the size and the time of the file', async () => {
  const folder = scratchFolder();
  const store = new FileSystemAgentFileStore(folder);
  for (const text of ['heron', 'zebra']) {
    writeFileSync(join(folder, 'a.txt'), text);
    utimesSync(join(folder, 'a.txt'), 1e9, 1e9);
    expect((await store.retrieve({ query: text })).passages).toMatchObject([{ text }]);
  }
});

test('each line that is not blank is in one passage, which is those very lines', () => {
  const line = fc.oneof(fc.constantFrom('', '  ', '# Title', '## Part', '```', '😀 é'), fc.lorem({ maxCount: 60 }));
  const lines = fc.array(fc.tuple(line, fc.constantFrom('\n', '\r\n', '\r')), { maxLength: 60, size: 'max' });
  const property = fc.property(lines, (parts) => {
    const text = parts.flat().join('');
    const all = [...linesOf(text)];
    const spans = [...splitIntoSections(text, 'a.md', false)].flatMap(({ passages }) => passages);
    for (const { start, end, startLine, endLine } of spans) {
      expect([start, end]).toEqual([all[startLine - 1]?.start, all[endLine - 1]?.end]);
    }
    for (const { number } of all.filter(({ start, end }) => text.slice(start, end).trim())) {
      expect(spans.filter((span) => span.startLine <= number && number <= span.endLine)).toHaveLength(1);
    }
  });
  fc.assert(property, { seed: SEED });
});

test('a section of very many lines is divided as its parts are', () => {
  const lines = evenLines(20_000);
  const endsIn = (from: number) =>
    [...splitIntoSections(lines.slice(from).join('\n'), 'a.txt', false)].flatMap(({ passages }) =>
      passages.map(({ startLine, endLine }) => [startLine + from, endLine + from] as const),
    );
  const whole = endsIn(0);
  expect(whole.map(([start]) => start)).toEqual([1, ...whole.slice(0, -1).map(([, end]) => end + 1)]);
  expect(whole.slice(-2000)).toEqual(endsIn(1000).slice(-2000));
});

test('a file with a BOM, CRLF or UTF-16 gives the lines that a clean one does', async () => {
  const files = filesIn();
  const text = `${evenLines(30).join('\r\n')}\r\nGrüße vom Reiher 😀\r\n`;
  await files.write('a.txt', text.replaceAll('\r', ''));
  await files.write('b.txt', Buffer.from(`\ufeff${text}`));
  await files.write('c.txt', Buffer.from(`\ufeff${text}`, 'utf16le'));
  const { passages } = await files.retrieve({ query: 'Reiher' });
  const shown = passages.map(({ startLine, endLine, text }) => [startLine, endLine, text.replaceAll('\r', '')]);
  expect(shown).toEqual(Array(3).fill([expect.any(Number), 31, expect.stringMatching(/Grüße vom Reiher 😀$/)]));
  expect(new Set(shown.map(String)).size).toBe(1);
});

test('a very long line is cut around what matched, in any script', async () => {
  const files = filesIn();
  await files.write('a.txt', `first\n${'lorem ipsum '.repeat(20_000)}heron ${'dolor '.repeat(20_000)}`);
  await files.write('b.txt', `${'😀天气很好'.repeat(3000)}苍鹭${'😀天气很好'.repeat(3000)}`);
  for (const [query, startLine] of [['heron', 2] as const, ['苍鹭', 1] as const]) {
    const [best] = (await files.retrieve({ query })).passages;
    expect(best).toMatchObject({ startLine, endLine: startLine, text: expect.stringContaining(query) });
    expect(best?.text.length).toBeLessThan(1000);
    expect(best?.text).not.toContain('\ufffd');
  }
});

test("a file's name and the headings above a passage count, but a script's comment is no heading", async () => {
  const files = filesIn();
  const filler = evenLines(30).join('\n');
  for (const name of ['alice', 'robert']) await files.write(`people/${name}.md`, `${filler}\nBirthday in May.`);
  const policy = `# Cats\n${filler}\nFeed twice.\n# Dogs\n${filler}\nFeed once.`;
  await files.write('pets.md', policy);
  await files.write('pets.sh', policy);
  expect((await files.retrieve({ query: "Robert's birthday" })).passages[0]).toMatchObject({
    fileName: 'people/robert.md',
    endLine: 31,
  });
  expect((await files.retrieve({ query: 'feed dogs', glob: '*.md' })).passages[0]?.text).toContain('Feed once.');
  expect((await files.retrieve({ query: 'dogs', directory: 'pets.sh' })).passages).toHaveLength(1);
});

test("a document's passage has its location, in the answer and in the tool's text", async () => {
  const api = await tenant();
  for (const [name, { bytes }] of Object.entries(DOCUMENTS)) await api.write(name, bytes);
  const { passages } = retrieveAnswer.parse((await api.post('/v1/retrieve', { query: 'herons' })).json);
  expect(Object.fromEntries(passages.map(({ fileName, location }) => [fileName, location]))).toEqual(
    Object.fromEntries(Object.entries(DOCUMENTS).map(([name, { location }]) => [name, location])),
  );
  const { json } = await api.tool('file_access_search', { query: 'heron', globPattern: '*.pdf' });
  expect(json.text).toMatch(/^a\.pdf:(\d+) \(page 2\)\n\1\tA heron 苍鹭\.$/);
}, 60_000);

test('an empty answer says what was looked at', async () => {
  const api = await tenant();
  await api.write('a.txt', 'Buy milk.');
  await api.write('b.bin', new Uint8Array([0, 1, 2]));
  await api.write('c.txt', new Uint8Array([0x63, 0x61, 0x66, 0xe9, 0x20]));
  for (const [query, note] of Object.entries({ zebra: 'No word of the query', '🎂?': 'found only by grep' })) {
    expect((await api.post('/v1/retrieve', { query })).json).toMatchObject({
      passages: [],
      complete: false,
      skipped: [{ fileName: 'c.txt' }],
      notes: [expect.stringContaining(note), expect.stringContaining('"b.bin"')],
    });
  }
  expect((await api.post('/v1/retrieve', { query: 'milk', glob: '*.md' })).json.notes[0]).toContain('*.md');
  expect((await api.tool('file_access_search', { query: 'zebra' })).json.text).toMatch(/Incomplete.*No word/s);
  expect((await api.tool('file_access_search', { query: 'milk', directory: 'x' })).json.error.code).toBe('not_found');
});

test('a bad request is refused by the route and by the library alike, and the limit holds', async () => {
  const api = await tenant();
  const store = new InMemoryAgentFileStore();
  for (const request of [{ query: '' }, { query: ' \n' }, { query: 'x'.repeat(2001) }, { query: 'x', limit: 51 }]) {
    expect((await api.post('/v1/retrieve', request)).code).toBe('invalid_request');
    await expect(store.retrieve(request)).rejects.toMatchObject({ code: 'invalid_request' });
  }
  await store.writeFile('log.txt', evenLines(1000).join('\n'));
  expect(filesFound(await store.retrieve({ query: 'entry' }))).toHaveLength(10);
  const scores = (await store.retrieve({ query: 'entry 0500', limit: 50 })).passages.map(({ score }) => score);
  expect(scores).toHaveLength(50);
  expect(scores).toEqual(scores.toSorted((a, b) => b - a));
});
