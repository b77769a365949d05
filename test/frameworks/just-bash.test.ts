import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { generateText, stepCountIs, tool } from 'ai';
import { Bash, InMemoryFs, MountableFs } from 'just-bash';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { AgentFileStoreFs } from '../../clients/typescript/adapters/just-bash/index.js';
import type { Client } from '../../clients/typescript/index.js';
import { makeMail } from '../documents/make-mail.js';
import { call } from '../support/scripted-model.js';
import { asciiPdf, DOCUMENTS } from '../views/samples.js';
import { LATIN_1, UTF_16, useRig } from './rig.js';

const { tenant, converse } = useRig();

function shellOver(client: Client, changeSet?: string) {
  const fs = new AgentFileStoreFs(client, { changeSet });
  return new Bash({ fs, cwd: '/', customCommands: fs.commands });
}

/** A failed redirection is thrown, not printed. */
const run = (bash: Bash, command: string) =>
  bash.exec(command).then(
    ({ stdout, stderr, exitCode }) => ({ stdout, stderr, exitCode }),
    (error) => ({ stdout: '', stderr: error.message as string, exitCode: -1 }),
  );

test('an agent writes, reads, edits, greps, globs and sums a CSV, and one undo takes it all back', async () => {
  const files = { 'sales.csv': '\ufeffitem,n\r\ntea,3\r\ncafé,4.5\r\n', 'old.md': 'old\n' };
  const { client, other, text, paths } = await tenant(files);
  const shell = shellOver(client, 'run');
  const commands = [
    'echo "a heron" > notes/a.md',
    'cat notes/a.md',
    'sed -i s/tea/milk/ sales.csv && rm old.md',
    'grep -rn heron notes',
    'ls notes/*.md',
    `awk -F, 'NR > 1 { sum += $2 } END { print sum }' sales.csv`,
  ];
  const bash = tool({
    inputSchema: z.object({ command: z.string() }),
    execute: ({ command }) => run(shell, command).then(({ stdout, stderr }) => stdout + stderr),
  });
  const seen = await converse(
    commands.map((command) => call('bash', { command })),
    ({ url }) => {
      const model = createOpenAICompatible({ name: 'scripted', baseURL: url })('scripted');
      return generateText({ model, tools: { bash }, stopWhen: stepCountIs(10), prompt: 'Go.' });
    },
  );
  expect(seen).toEqual(['', 'a heron\n', '', 'notes/a.md:1:a heron\n', 'notes/a.md\n', '7.5\n']);
  expect(await text('sales.csv')).toBe(files['sales.csv'].replace('tea', 'milk'));
  await other.history.undo('run');
  expect(await paths()).toEqual(['old.md', 'sales.csv']);
  expect(await text('sales.csv')).toBe(files['sales.csv']);
});

test("each command answers as it does over just-bash's own filesystem", async () => {
  const files = {
    'a.txt': 'one\ntwo é\n',
    'd/b.csv': 'x,1\ny,2\n',
    'd/B.md': 'Two\n',
    'd/e/c.md': 'two\nthree\n',
    'd/e-f.md': 'a.c two\n',
    'd/.hidden': 'two\n',
    'd/.h/i.md': 'two\n',
    'odd [1]/名 (x).txt': 'two\n',
    'bin/run.sh': 'echo ran\n',
    'l.txt': LATIN_1,
  };
  const ours = shellOver((await tenant(files)).client);
  const rooted = Object.fromEntries(Object.entries(files).map(([path, content]) => [`/${path}`, content]));
  const theirs = new Bash({ fs: new InMemoryFs(rooted), cwd: '/' });
  const commands = [
    ...['ls d', 'ls -a d', 'ls -R d', 'ls nope', 'ls "odd [1]"', 'cat odd*/*', 'cat d', 'cat nope', 'cat a.txt/x'],
    ...['cd d/e && cat ../../../a.txt', 'cd nope', 'cd a.txt', 'find d -type f', 'shopt -s globstar; echo d/**/*.md'],
    ...['test -d d && test -f a.txt && test ! -e nope', 'wc -c a.txt l.txt', 'base64 l.txt', 'bash bin/run.sh'],
    ...['grep -rn two d', 'grep -rin TWO d/', 'grep -rl three /d', 'cd d; grep -r two .', 'grep -r nothing d'],
    ...['grep -rh two d', 'grep -rc two d', 'grep -rv two d', 'grep -rF a.c d', 'grep -r "t.o" d', 'grep -r two nope'],
    ...['grep -r --include=*.md two d', 'grep -rn -A1 two d', 'grep -r heron .', 'echo two | grep two', 'rg -n two d'],
    ...['echo é > n.txt; echo ü >> n.txt; cat n.txt', ': >> e.txt; touch f.txt; wc -c e.txt f.txt'],
    ...['echo AP8= | base64 -d > b.bin; cat b.bin >> b2.bin; cat l.txt >> b2.bin; base64 b2.bin'],
    ...['cat nope 2>/dev/null; echo hi > /dev/null', 'diff <(echo a) <(echo b)', 'sort -r a.txt -o a.txt; cat a.txt'],
    ...['mkdir q; mkdir q', 'mkdir r/s', 'mkdir -p r/s; ls r; rmdir r/s', 'ls q; rmdir q; ls q', 'rmdir d', 'rm d'],
    ...['cp d d2', 'cp -r d d2; mv d2 d3; find d3 -type f; rm -r d3; ls d3', 'rm nope', 'rm -f nope', 'mv nope x'],
    ...['cp a.txt n.txt; cat n.txt', 'mv n.txt d; cat d/n.txt n.txt', 'cp a.txt a.txt', 'echo x > d', 'sed -i p nope'],
    ...[
      'grep -r two .',
      'grep -r three /',
      'cd d; grep -r two .h',
      'echo é | sed s/é/ü/',
      'tar cf t.tar d/e; rm -r d/e; tar xf t.tar; cat d/e/c.md',
    ],
  ];
  for (const command of commands) expect.soft(await run(ours, command), command).toEqual(await run(theirs, command));
  expect((await run(ours, 'echo hi > /dev/null; cp /dev/null a.txt; cat a.txt /dev/null')).stdout).toBe('');
});

describe('a write over a file that was read', () => {
  const WRITE_BACKS = [
    'sed -i s/plain/edited/ f',
    'sed s/plain/edited/ f > t && mv t f',
    'cat f | sed s/plain/edited/ > t && cp t f',
    `awk '{ sub(/plain/, "edited"); print }' f > t && mv t f`,
    'text=$(sed s/plain/edited/ f); echo "$text" > f',
  ];

  test.each(WRITE_BACKS)('keeps a BOM: %s', async (command) => {
    const { client, text } = await tenant({ f: '\ufeffé\nplain\n' });
    expect(await run(shellOver(client), command)).toMatchObject({ exitCode: 0 });
    expect(await text('f')).toBe('\ufeffé\nedited\n');
  });

  test.each(WRITE_BACKS)('is refused, with the cause, if the bytes were not UTF-8: %s', async (command) => {
    for (const f of [LATIN_1, UTF_16, DOCUMENTS['b.docx'].bytes]) {
      const { client, bytes } = await tenant({ f });
      const { stderr, exitCode } = await run(shellOver(client), command);
      expect(await bytes('f')).toEqual(f);
      expect(exitCode).not.toBe(0);
      expect(stderr).toContain('is not UTF-8 text');
    }
  });

  test.each(WRITE_BACKS)('is refused, with the cause, if somebody else wrote in between: %s', async (command) => {
    const { client, other, text } = await tenant({ f: 'plain\n' });
    let hasIntruded = false;
    const intrude: typeof fetch = async (url, init) => {
      if (/^(PUT .*\/f|POST .*\/move)$/.test(`${init?.method} ${url}`) && !hasIntruded) {
        hasIntruded = true;
        await other.files.write('f', 'plain\ntheirs\n');
      }
      return fetch(url, init);
    };
    const bash = shellOver(client.with({ fetch: intrude }));
    expect((await run(bash, command)).stderr).toContain('has changed since it was read');
    expect(await text('f')).toBe('plain\ntheirs\n');
    expect(await run(bash, command)).toMatchObject({ exitCode: 0 });
    expect(await text('f')).toBe('edited\ntheirs\n');
  });

  test.each([
    { what: 'text', files: { f: 'one\n' }, add: 'echo mine >> f' },
    { what: 'bytes', files: { f: 'one\n' }, add: "printf 'mine\\0' >> f" },
    { what: 'a file that was missing', files: {}, add: 'echo mine >> f' },
  ])('is refused if a rival appended just before the shell did: $what', async ({ files, add }) => {
    const { client, other, text } = await tenant(files as Record<string, string>);
    let hasIntruded = false;
    const intrude: typeof fetch = async (url, init) => {
      if ((init?.method === 'PUT' || init?.method === 'POST') && !hasIntruded) {
        hasIntruded = true;
        await other.tools.call('file_access_append', { fileName: 'f', content: 'theirs\n' });
      }
      return fetch(url, init);
    };
    const bash = shellOver(client.with({ fetch: intrude }));
    expect((await run(bash, `cat f; ${add}; echo new > f`)).stderr).toContain('Read it again');
    expect(await text('f')).toContain('theirs\nmine');
    expect(await run(bash, 'cat f; echo new > f')).toMatchObject({ exitCode: 0 });
  });

  test.each(['echo mine > f', 'cp t f', 'mv t f'])(
    'spares a file made after it was found missing: %s',
    async (command) => {
      const { client, other, text } = await tenant({ t: 'mine\n' });
      const bash = shellOver(client);
      await run(bash, 'cat f');
      await other.files.write('f', 'theirs\n');
      expect((await run(bash, command)).stderr).toContain('has been made since');
      expect(await text('f')).toBe('theirs\n');
    },
  );

  test('spares a file that was deleted and then made again by another', async () => {
    const { client, other, text } = await tenant({ f: 'old\n' });
    const bash = shellOver(client);
    await run(bash, 'cat f');
    await other.files.delete('f');
    expect((await run(bash, 'echo mine > f')).stderr).toContain('has been deleted');
    await other.files.write('f', 'theirs\n');
    await run(bash, 'echo mine > f');
    expect(await text('f')).toBe('theirs\n');
  });

  test('lets the shell make a file that it found missing, in any way, and write it again', async () => {
    const { client, text } = await tenant({ t: 't\n', 'd/x': 'x\n' });
    const makes = 'echo 1 > a; echo 1 >> b; touch c; cp t e; cp -r d g; mv t h';
    const script = `cat a b c e g/x h; set -e; ${makes}; for f in a b c e g/x h; do echo 2 > $f; done`;
    expect(await run(shellOver(client), script)).toMatchObject({ exitCode: 0 });
    expect(await text('h')).toBe('2\n');
  });

  test("follows the shell's own appends and deletes", async () => {
    const { client, text } = await tenant({ f: 'a\n', l: LATIN_1 });
    const script = 'set -e; cat f l; echo b >> f; echo c > f; echo d > f; rm l; echo e > l';
    expect(await run(shellOver(client), script)).toMatchObject({ exitCode: 0 });
    expect([await text('f'), await text('l')]).toEqual(['d\n', 'e\n']);
  });
});

test('of sed -i commands at once in one shell, each either lands or is told to read again', async () => {
  const letters = [...'abcdefgh'];
  const { client, text } = await tenant({ f: letters.join('\n') });
  const bash = shellOver(client);
  const edit = async (letter: string, at: number) => {
    // The reads overlap the others' writes at different points.
    for (let step = 0; step < at; step++) await client.files.stat('f');
    return (await run(bash, `sed -i s/${letter}/${at}/ f`)).exitCode === 0 ? String(at) : letter;
  };
  const expected = await Promise.all(letters.map(edit));
  expect([(await text('f')).trim().split('\n'), expected.join('')]).toEqual([expected, expect.stringMatching(/\d/)]);
});

test('appends from many shells at once all land, as text or as bytes', async () => {
  const { client, bytes } = await tenant({ l: LATIN_1 });
  const numbers = Array.from({ length: 8 }, (_, at) => String(at));
  await Promise.all(numbers.map((n) => shellOver(client).exec(`echo ${n} >> log; echo ${n} >> l`)));
  expect((await bytes('log')).toString().trim().split('\n').sort()).toEqual(numbers);
  expect((await bytes('l')).toString('latin1').trim().split('\n').sort()).toEqual([...numbers, 'café heron', 'plain']);
});

test('text commands see the text of a document, and cannot write it back', async () => {
  const { client, bytes } = await tenant({ 'b.docx': DOCUMENTS['b.docx'].bytes, 'p.pdf': asciiPdf(), u: UTF_16 });
  const bash = shellOver(client);
  expect((await run(bash, 'grep -rh heron /')).stdout).toMatch(/A heron 苍鹭\.\nA plain heron\.\na heron/);
  expect((await run(bash, 'sed -i s/heron/crane/ p.pdf')).exitCode).not.toBe(0);
  await bash.exec('cat b.docx > copy.docx');
  expect([await bytes('p.pdf'), await bytes('copy.docx')]).toEqual([asciiPdf(), DOCUMENTS['b.docx'].bytes]);
});

test('text neither replaces nor is added to a document that was never read', async () => {
  const files = { 'b.docx': DOCUMENTS['b.docx'].bytes, 'p.pdf': asciiPdf() };
  const { client, bytes } = await tenant(files);
  for (const [path, content] of Object.entries(files)) {
    for (const command of [`echo x > ${path}`, `echo x >> ${path}`])
      expect((await run(shellOver(client), command)).stderr).toContain('is not UTF-8 text');
    expect(await bytes(path)).toEqual(content);
  }
});

test('a text too large for a tool call is not added to UTF-16 as UTF-8', async () => {
  const { client, bytes } = await tenant({ u: UTF_16 });
  await expect(new AgentFileStoreFs(client).appendFile('/u', 'x'.repeat(600_000))).rejects.toThrow('is not UTF-8');
  expect(await bytes('u')).toEqual(UTF_16);
});

test('output that holds a NUL is stored and appended as bytes', async () => {
  const { client, text } = await tenant({ z: 'a\0' });
  expect(await run(shellOver(client), 'sed p z > p; cat z >> f; cat z >> f')).toMatchObject({ stderr: '' });
  expect(await text('f')).toBe('a\0a\0');
});

test('grep -r reads only the files that the search names', async () => {
  const files = Object.fromEntries(Array.from({ length: 50 }, (_, at) => [`n/${at}.md`, at === 7 ? 'heron\n' : 'x\n']));
  const { client, requests } = await tenant(files);
  expect((await run(shellOver(client), 'grep -rn heron n')).stdout).toBe('n/7.md:1:heron\n');
  expect(requests.filter((request) => /^(GET \/v1\/files\/|POST)/.test(request))).toEqual([
    'POST /v1/search',
    'GET /v1/files/n/7.md',
  ]);
});

test('mounted below the root, it still finds what is there', async () => {
  const store = new AgentFileStoreFs((await tenant({ 'a.md': 'heron\n' })).client);
  const fs = new MountableFs({ mounts: [{ mountPoint: '/work', filesystem: store }] });
  const bash = new Bash({ fs, cwd: '/', customCommands: store.commands });
  expect((await run(bash, 'grep -r heron work')).stdout).toBe('work/a.md:heron\n');
});

test("a key's rules hold, and the refusal says why", async () => {
  const { client, text } = await tenant({ 'docs/a.md': 'a\n', secret: 's\n' }, { read: ['docs/**'], write: [] });
  const bash = shellOver(client);
  expect((await run(bash, 'ls; cd docs; cat a.md')).stdout).toBe('docs\na\n');
  expect((await run(bash, 'sed -i s/a/b/ docs/a.md')).stderr).toContain('permission denied');
  await expect(bash.exec('echo b > docs/a.md')).rejects.toThrow('permission denied');
  expect(await text('docs/a.md')).toBe('a\n');
});

test("the shell searches and edits an e-mail's source, and replaces an archive", async () => {
  const { client, text } = await tenant({ 'd/a.eml': makeMail('A heron.'), 'a.tar': 'old\0' });
  const bash = shellOver(client);
  expect((await run(bash, 'grep -rl base64 d')).stdout).toBe('d/a.eml\n');
  for (const command of ['grep -rh heron d', "grep 'her.n' d/a.eml"])
    expect((await run(bash, command)).stdout).toBe('A heron.\n');
  expect((await run(bash, 'grep -v Lease d/a.eml')).stdout).not.toContain('heron');
  await bash.exec('sed -i s/Lease/Rent/ d/a.eml');
  expect(await text('d/a.eml')).toBe(makeMail('A heron.').replace('Lease', 'Rent'));
  expect((await run(bash, 'tar cf a.tar d && tar tf a.tar')).stdout).toContain('d/a.eml');
});
