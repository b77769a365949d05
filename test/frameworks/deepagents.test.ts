import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ChatOpenAI } from '@langchain/openai';
import { createDeepAgent, FilesystemBackend } from 'deepagents';
import { expect, onTestFinished, test } from 'vitest';
import { AgentFileStoreBackend } from '../../clients/typescript/adapters/deepagents/index.js';
import { attach, makeMail } from '../documents/make-mail.js';
import { scratchFolder } from '../support/backends.js';
import { call } from '../support/scripted-model.js';
import { DOCUMENTS } from '../views/samples.js';
import { LATIN_1, UTF_16, useRig } from './rig.js';

const { tenant, converse } = useRig();

test('an agent writes, reads, edits, greps, globs and deletes, and one undo takes it all back', async () => {
  const files = { 'plan.md': '\ufeffone\r\ntwo\r\n', 'old/x.md': 'x\n', 'a.pdf': DOCUMENTS['a.pdf'].bytes };
  const { client, other, text, paths } = await tenant(files);
  const backend = new AgentFileStoreBackend(client, { changeSet: 'run' });
  const seen = await converse(
    [
      call('write_file', { file_path: '/notes/a.md', content: 'a heron\n' }),
      call('read_file', { file_path: '/notes/a.md' }),
      call('edit_file', { file_path: '/plan.md', old_string: 'one\ntwo', new_string: 'one\n2' }),
      call('grep', { pattern: 'heron' }),
      call('delete', { file_path: '/old' }),
      call('glob', { pattern: '**/*.md' }),
      call('read_file', { file_path: '/a.pdf' }),
    ],
    ({ url }) => {
      const model = new ChatOpenAI({ model: 'scripted', apiKey: 'none', configuration: { baseURL: url } });
      const messages = [{ role: 'user', content: 'Go.' }];
      return createDeepAgent({ model, backend }).invoke({ messages });
    },
  );
  expect(seen).toEqual([
    "Successfully wrote to '/notes/a.md'",
    expect.stringContaining('a heron'),
    "Successfully replaced 1 occurrence(s) in '/plan.md'",
    expect.stringMatching(/^\/a\.pdf:\n {2}\d+: \[page 2\] A heron 苍鹭\.\n\/notes\/a\.md:\n {2}1: a heron$/),
    'Deleted /old',
    '/notes/a.md\n/plan.md',
    expect.stringContaining('A heron 苍鹭.'),
  ]);
  expect(await text('plan.md')).toBe('\ufeffone\r\n2\r\n');
  await other.history.undo('run');
  expect(await paths()).toEqual(['a.pdf', 'old/x.md', 'plan.md']);
  expect(await text('plan.md')).toBe(files['plan.md']);
});

/** Leaves out times, order, the words of an error, and the exact type of a text file. */
const comparable = (answer: unknown) =>
  JSON.parse(JSON.stringify(answer), (key, value) => {
    if (key.endsWith('_at') || (key === 'mimeType' && /^text|json/.test(value))) return undefined;
    if (key === 'error' && value?.includes(' ')) return true;
    if (key === 'content' && typeof value === 'object' && value) return value.data ?? Object.values(value);
    const isListing = key === 'files' || key === 'matches';
    return isListing ? value.map((one: object) => JSON.stringify(one, Object.keys(one).sort())).sort() : value;
  });

test("each call answers as deepagents' own FilesystemBackend does", async () => {
  const files = {
    'a.txt': 'one\ntwo (x)\nTwo\na.c $1\n',
    'B.TXT': 'two',
    'empty.txt': '',
    'd/b.py': 'two two\n',
    'd/e/c.py': 'abc\ntwo\n',
    'd2/名 [1].md': 'two\n',
    'p.png': Buffer.from([0x89, 0x50, 0, 0xff]),
  };
  const rootDir = scratchFolder();
  onTestFinished(() => rmSync(rootDir, { recursive: true }));
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(rootDir, path)), { recursive: true });
    writeFileSync(join(rootDir, path), content);
  }
  const theirs = new FilesystemBackend({ rootDir, virtualMode: true });
  const ours = new AgentFileStoreBackend((await tenant(files)).client);
  const globs = [
    '*.txt',
    '**/*.py',
    '/d/**/*.py',
    'd/*',
    '*',
    '**',
    '?.txt',
    'd/b.py',
    '{d,d2}/*',
    'd/@(b|c).py',
    '[a-c].*',
  ];
  const calls: Record<string, unknown[][]>[] = [
    { ls: [['/'], ['/d'], ['/d/'], ['d'], ['/nope'], ['/a.txt']] },
    { read: [['/a.txt'], ['a.txt', 1, 2], ['/a.txt', 3, 9], ['/a.txt', 4], ['/a.txt', -1, 0], ['/B.TXT']] },
    { read: [['/empty.txt'], ['/p.png'], ['/nope'], ['/d'], ['/'], ['/../a.txt']], readRaw: [['/a.txt'], ['/p.png']] },
    {
      glob: [...globs.map((glob) => [glob]), ['*.py', '/d'], ['**/*.py', '/d/'], ['*', '/nope'], ['d2/名 \\[1\\].md']],
    },
    { grep: [['two'], ['Two'], ['a.c'], ['(x)'], ['two', '/d'], ['two', '/d/b.py'], ['two', '/nope'], ['absent']] },
    {
      grep: [
        ['two', '/', '*.py'],
        ['two', '/', '*.txt'],
        ['two', '/', '*.{py,md}'],
        ['two', '/d/b.py', '*.py'],
      ],
    },
    {
      grep: [['o', '/a.txt', null, 2]],
      write: [
        ['/n/x.md', 'é\n'],
        ['/B.TXT', 'new'],
        ['/q.png', 'AP8='],
        ['/d', 'x'],
      ],
    },
    {
      edit: [
        ['/a.txt', '$1', '$&'],
        ['/d/b.py', 'two', '2'],
        ['/d/b.py', 'two', '2', true],
        ['/a.txt', 'no', 'x'],
      ],
    },
    {
      edit: [
        ['/nope', 'a', 'b'],
        ['/a.txt', '', 'x'],
        ['/empty.txt', '', 'x'],
        ['/a.txt', 'one', 'one'],
      ],
    },
    {
      uploadFiles: [
        [
          [
            ['/u.bin', new Uint8Array([0, 255])],
            ['/d', new Uint8Array()],
          ],
        ],
      ],
    },
    { downloadFiles: [[['/a.txt', '/d/b.py', '/empty.txt', '/q.png', '/u.bin', '/nope', '/d', '/../x']]] },
    { delete: [['/a.txt'], ['/d'], ['/nope']], glob: [['**']] },
    { delete: [['/']], ls: [['/']] },
  ];
  for (const [method, argumentLists] of calls.flatMap((group) => Object.entries(group))) {
    for (const args of argumentLists) {
      const answerOf = async (backend: object) => comparable(await Reflect.get(backend, method).apply(backend, args));
      expect.soft(await answerOf(ours), `${method} ${JSON.stringify(args)}`).toEqual(await answerOf(theirs));
    }
  }
});

test('edits of one file at once all land', async () => {
  const lines = Array.from({ length: 20 }, (_, at) => `<${at}>`);
  const { client, text } = await tenant({ f: lines.join('\n') });
  await Promise.all(lines.map((line) => new AgentFileStoreBackend(client).edit('/f', line, `${line} done`)));
  expect(await text('f')).toBe(lines.map((line) => `${line} done`).join('\n'));
});

test('files in other encodings are read and searched, and an edit keeps their bytes or is refused', async () => {
  const { client, bytes } = await tenant({ l: LATIN_1, u: UTF_16, mac: 'a\rheron\r' });
  const backend = new AgentFileStoreBackend(client);
  const { matches = [] } = await backend.grep('heron');
  expect(matches.map(({ path }) => path).sort()).toEqual(['/l', '/mac', '/u']);
  for (const { path, line } of matches) expect((await backend.read(path, line - 1, 1)).content).toContain('heron');
  expect((await backend.edit('/l', 'plain', 'x')).error).toContain('not valid UTF-8');
  await backend.edit('/u', 'plain', 'x');
  expect([await bytes('l'), await bytes('u')]).toEqual([LATIN_1, Buffer.from('\ufeffa heron\r\nx\r\n', 'utf16le')]);
});

test('every kind of document is read as text, and text never replaces one', async () => {
  const { client, other, bytes } = await tenant();
  const backend = new AgentFileStoreBackend(client);
  for (const [name, document] of Object.entries(DOCUMENTS)) {
    await other.files.write(name, document.bytes);
    expect((await backend.read(name)).content).toContain('A heron 苍鹭.');
    expect((await backend.edit(name, 'heron', 'crane')).error).toBeDefined();
    await other.files.write('unnamed', document.bytes);
    // "Done" is valid base64, and the last text is too large for a tool call.
    for (const text of ['A crane.', 'Done', '', 'x '.repeat(3_000_000)])
      for (const path of [name, 'unnamed']) expect((await backend.write(path, text)).error).toBeDefined();
    expect([await bytes(name), await bytes('unnamed')]).toEqual([document.bytes, document.bytes]);
  }
});

test('a search that left files out never answers that there are no matches', async () => {
  const { client } = await tenant({ 'broken.docx': Buffer.from('PK\x03\x04\0\0'), 'a.md': 'heron\n' });
  const backend = new AgentFileStoreBackend(client);
  expect((await backend.grep('crane')).error).toContain('/broken.docx');
  expect(await backend.grep('heron')).toMatchObject({ matches: [{ path: '/a.md' }], truncated: true });
  expect(await backend.grep('crane', '/', '*.md')).toEqual({ matches: [] });
});

test('a file of 10 MiB is written, edited and read', async () => {
  const backend = new AgentFileStoreBackend((await tenant()).client);
  expect((await backend.write('/big.txt', `${`${'x'.repeat(1023)}\n`.repeat(10_240)}end\n`)).error).toBeUndefined();
  expect((await backend.edit('/big.txt', 'end', 'END')).occurrences).toBe(1);
  expect((await backend.read('/big.txt', 10_240, 1)).content).toBe('END');
});

test('many files go up in one request and come down in one, and the last content of a path counts', async () => {
  let requests = 0;
  const counting: typeof fetch = (url, init) => {
    requests++;
    return fetch(url, init);
  };
  const backend = new AgentFileStoreBackend((await tenant()).client.with({ fetch: counting }));
  const paths = Array.from({ length: 100 }, (_, n) => `/many/${n}`);
  const files = [...paths, '/many/0'].map((path, at): [string, Uint8Array] => [path, Uint8Array.of(at)]);
  expect((await backend.uploadFiles(files)).map(({ error }) => error)).toEqual(files.map(() => null));
  expect((await backend.downloadFiles(paths)).map(({ content }) => content?.[0])).toEqual(
    paths.map((_, at) => at || 100),
  );
  expect(requests).toBe(2);
});

test('an outage is an error, and never an empty or missing file', async () => {
  const fetch = async () => new Response(null, { status: 503 });
  const backend = new AgentFileStoreBackend((await tenant()).client.with({ fetch, retries: 0 }));
  for (const answer of [backend.ls('/'), backend.read('/a'), backend.grep('a'), backend.glob('*')])
    expect((await answer).error).toContain('503');
  await expect(backend.downloadFiles(['/a'])).rejects.toThrow('503');
});

test('an e-mail is searched as its text, and is read, edited and written as its source', async () => {
  const source = makeMail('A heron.', attach('a.txt', 'An egret.'));
  const { client, text } = await tenant({ 'a.eml': source });
  const backend = new AgentFileStoreBackend(client);
  expect((await backend.grep('egret')).matches).toMatchObject([
    { path: '/a.eml', text: '[attachment a.txt] An egret.' },
  ]);
  expect((await backend.read('/a.eml')).content).toContain('filename="a.txt"');
  expect((await backend.edit('/a.eml', 'a.txt', 'b.txt')).occurrences).toBe(1);
  expect(await text('a.eml')).toBe(source.replace('a.txt', 'b.txt'));
  await backend.write('/a.eml', makeMail('Shorter.'));
  expect(await text('a.eml')).toBe(makeMail('Shorter.'));
});
