import { rmSync } from 'node:fs';
import { Agent } from '@mastra/core/agent';
import {
  createWorkspaceTools,
  LocalFilesystem,
  StaleFileError,
  Workspace,
  type WorkspaceFilesystem,
} from '@mastra/core/workspace';
import { expect, onTestFinished, test } from 'vitest';
import { AgentFileStoreFilesystem } from '../../clients/typescript/adapters/mastra/index.js';
import { scratchFolder } from '../support/backends.js';
import { call } from '../support/scripted-model.js';
import { DOCUMENTS } from '../views/samples.js';
import { LATIN_1, UTF_16, useRig } from './rig.js';

const { tenant, converse } = useRig();
// Storage has no bearing on a count of requests, and 800 durable writes are slow on a busy machine.
const inMemory = useRig(async () => ({ AFS_STORAGE: 'memory:' }));

/** Calls Mastra's own tools, as its agent would. */
async function toolsOver(filesystem: WorkspaceFilesystem) {
  const workspace = new Workspace({ filesystem });
  const tools = await createWorkspaceTools(workspace);
  return (name: string, args: object): Promise<string> =>
    tools[`mastra_workspace_${name}`].execute(args, { workspace });
}

async function sideBySide(files: Record<string, string | Buffer>) {
  const basePath = scratchFolder();
  onTestFinished(() => rmSync(basePath, { recursive: true }));
  const theirs = new LocalFilesystem({ basePath });
  for (const [path, content] of Object.entries(files)) await theirs.writeFile(path, content);
  const { client, requests } = await tenant(files);
  return { theirs, ours: new AgentFileStoreFilesystem(client), requests };
}

test('an agent writes, reads, edits, greps and globs, and one undo takes it all back', async () => {
  const files = { 'plan.md': '\ufeffone\r\ntwo\r\n', 'b.docx': DOCUMENTS['b.docx'].bytes };
  const { client, other, text, paths } = await tenant(files);
  const workspace = new Workspace({ filesystem: new AgentFileStoreFilesystem(client, { changeSet: 'run' }) });
  const seen = await converse(
    [
      call('mastra_workspace_write_file', { path: 'notes/a.md', content: 'a heron\n' }),
      call('mastra_workspace_read_file', { path: '/notes/a.md' }),
      call('mastra_workspace_edit_file', { path: 'plan.md', old_string: 'two', new_string: '2' }),
      call('mastra_workspace_grep', { pattern: 'her+on' }),
      call('mastra_workspace_list_files', { path: '.', pattern: '**/*.md' }),
      call('mastra_workspace_read_file', { path: 'b.docx' }),
    ],
    ({ url }) => {
      const model = { id: 'test/scripted', url, apiKey: 'none' } as const;
      const agent = new Agent({ id: 'clerk', name: 'Clerk', instructions: 'Keep files.', model, workspace });
      return agent.generate('Go.', { maxSteps: 10 });
    },
  );
  expect(seen).toEqual([
    'Wrote 8 bytes to notes/a.md',
    expect.stringMatching(/1→a heron/),
    expect.stringContaining('Replaced 1 occurrence in plan.md'),
    expect.stringMatching(/b\.docx:\d+:3: A heron 苍鹭\.\n.*notes\/a\.md:1:3: a heron$/),
    expect.stringMatching(/^(?!.*docx).*a\.md.*plan\.md/s),
    expect.stringContaining('A heron 苍鹭.'),
  ]);
  expect(await text('plan.md')).toBe('\ufeffone\r\n2\r\n');
  await other.history.undo('run');
  expect(await paths()).toEqual(['b.docx', 'plan.md']);
  expect(await text('plan.md')).toBe(files['plan.md']);
});

test('a grep over 800 files is one search, and fetches none of them', async () => {
  const files = Array.from({ length: 800 }, (_, at) => [`${at}.md`, `note ${at}\n${at % 100 ? '' : 'a heron\n'}`]);
  const { client, requests } = await inMemory.tenant(Object.fromEntries(files));
  const filesystem = new AgentFileStoreFilesystem(client);
  expect(
    await filesystem.grep({ pattern: 'heron', path: '.', caseSensitive: true, includeHidden: false }),
  ).toHaveLength(8);
  expect(requests.splice(0)).toEqual(['POST /v1/search']);
  expect(await (await toolsOver(filesystem))('grep', { pattern: 'heron' })).toMatch(/^8 matches across 8 files\n/);
  expect(requests).toEqual(['GET /v1/files/.gitignore', 'POST /v1/search']);
});

test('matches in many directories cost one listing, and their .gitignore files still count', async () => {
  const files = Object.fromEntries(Array.from({ length: 30 }, (_, at) => [`d/${at}/a.md`, 'heron\n']));
  const { client, other, requests } = await tenant({ ...files, 'd/7/.gitignore': '*.md\n' });
  const tool = await toolsOver(new AgentFileStoreFilesystem(client));
  expect(await tool('grep', { pattern: 'heron' })).toMatch(/^29 matches/);
  expect(requests).toEqual([
    'GET /v1/files/.gitignore',
    'POST /v1/search',
    'GET /v1/files',
    'GET /v1/files/d/7/.gitignore',
  ]);
  await other.files.write('d/8/.gitignore', '*.md\n');
  expect(await tool('grep', { pattern: 'heron', path: 'd' })).toMatch(/^28 matches/);
});

test("grep and list_files answer as they do over Mastra's own LocalFilesystem", async () => {
  const { theirs, ours, requests } = await sideBySide({
    '.gitignore': 'built/\n',
    '.hidden/h.md': 'two\n',
    'a.md': 'one\ntwo\nTwo é\nétwo\n٣ 3\nh{,3} [a] a-b p{L}\n使用two接口\n',
    'built/x.md': 'two\n',
    'd/.gitignore': '*.log\n',
    'd/b.ts': 'two two\nthree\ntwo\n',
    'd/e/c.md': 'two\n',
    'd/x.log': 'two\n',
    'l.txt': LATIN_1,
  });
  const [ourTool, theirTool] = [await toolsOver(ours), await toolsOver(theirs)];
  const compare = async (name: string, args: object) =>
    expect.soft(await ourTool(name, args), JSON.stringify(args)).toBe(await theirTool(name, args));
  const patterns = String.raw`two ^two$ t(w|h) \btwo\b \Btwo \W$ ^\w+$ ^\d \D3 \h{,3} \p{L} [[]a] [\w-]{3} [.-\w]b heron (`;
  for (const pattern of patterns.split(' ')) await compare('grep', { pattern });
  for (const options of [
    { caseSensitive: false },
    { includeHidden: true },
    { maxCount: 1 },
    { path: 'd' },
    { path: '**/*.ts' },
  ])
    await compare('grep', { pattern: 'two', ...options });
  await compare('grep', { pattern: '^two$', path: 'a.md', contextLines: 1 });
  await compare('grep', { pattern: 'three', contextLines: 1 });
  expect(requests).not.toContain('GET /v1/files/d/b.ts');

  for (const args of [{ pattern: '[^\\W]o' }, { pattern: 'three', contextLines: 11 }, { pattern: 'two', path: 'nope' }])
    await compare('grep', args);
  for (const args of [
    {},
    { maxDepth: 1 },
    { maxDepth: 9, showHidden: true },
    { path: 'd' },
    { pattern: '**/*.md' },
    { dirsOnly: true },
  ])
    await compare('list_files', args);
});

test("each method answers or throws as LocalFilesystem's does", async () => {
  const { theirs, ours } = await sideBySide({ 'a.md': '\ufeffa\n', 'd/b.ts': 'b', 'd/e/c.md': 'c', l: LATIN_1 });
  const calls: Record<string, unknown[][]>[] = [
    {
      readFile: [
        ['a.md'],
        ['./a.md', { encoding: 'utf8' }],
        ['l', { encoding: 'utf8' }],
        ['l', { encoding: 'base64' }],
      ],
    },
    { readFile: [['nope'], ['d'], ['.'], ['../x'], ['d/../a.md']], exists: [['a.md'], ['d/'], ['.'], ['nope'], ['D']] },
    { stat: [['d/b.ts'], ['nope']], readdir: [['.'], ['nope'], ['a.md'], ['d', { recursive: true }]] },
    {
      readdir: [
        ['.', { recursive: true, maxDepth: 1 }],
        ['.', { recursive: true, extension: 'md' }],
      ],
    },
    {
      writeFile: [
        ['n/x', 'x'],
        ['n/x', 'y', { overwrite: false }],
        ['m/x', 'x', { recursive: false }],
      ],
    },
    {
      appendFile: [
        ['n/x', 'é'],
        ['n/y', Buffer.from([255])],
        ['n/y', 'z'],
      ],
      readFile: [['n/x'], ['n/y']],
    },
    { mkdir: [['q'], ['q'], ['a.md'], ['r/s', { recursive: false }]], readdir: [['q']], exists: [['q']] },
    {
      copyFile: [
        ['d/b.ts', 'c'],
        ['d/b.ts', 'c', { overwrite: false }],
        ['nope', 'c'],
        ['d', 'd2'],
      ],
    },
    {
      copyFile: [['d', 'd2', { recursive: true }]],
      moveFile: [
        ['d2', 'd3'],
        ['nope', 'x'],
        ['c', 'n/x'],
      ],
    },
    { deleteFile: [['l'], ['l'], ['l', { force: true }], ['d']] },
    { rmdir: [['q'], ['q'], ['q', { force: true }], ['d'], ['a.md'], ['d', { recursive: true }]] },
    { readdir: [['.', { recursive: true }]] },
  ];
  const withoutTimes = (key: string, value: unknown) => (key.endsWith('At') ? undefined : value);
  for (const [method, argumentLists] of calls.flatMap((group) => Object.entries(group))) {
    for (const args of argumentLists) {
      const answerOf = (filesystem: object) =>
        Reflect.get(filesystem, method)
          .apply(filesystem, args)
          .then(
            (answer = null) => JSON.parse(JSON.stringify(answer, withoutTimes)),
            (error: Error) => error.name,
          );
      expect.soft(await answerOf(ours), `${method} ${JSON.stringify(args)}`).toEqual(await answerOf(theirs));
    }
  }
});

test('a search that the service cuts short does not hide a match from a glob', async () => {
  const { client } = await tenant({ 'a.md': 'heron\n'.repeat(10_001), 'z.ts': 'heron\n' });
  const tool = await toolsOver(new AgentFileStoreFilesystem(client));
  expect(await tool('grep', { pattern: 'heron', path: '**/*.ts' })).toContain('z.ts:1:1: heron');
});

test('of edits at once, each either lands or is told to read again', async () => {
  const lines = Array.from({ length: 10 }, (_, at) => `<${at}>`);
  const { client, text } = await tenant({ 'f.md': lines.join('\n') });
  const edit = async (line: string) =>
    (await toolsOver(new AgentFileStoreFilesystem(client)))('edit_file', {
      path: 'f.md',
      old_string: line,
      new_string: '-',
    });
  const outcomes = await Promise.allSettled(lines.map(edit));
  expect(outcomes.map(({ status }) => status)).toContain('fulfilled');
  for (const outcome of outcomes)
    if (outcome.status === 'rejected') expect(outcome.reason).toBeInstanceOf(StaleFileError);
  expect((await text('f.md')).split('\n')).toEqual(
    lines.map((line, at) => (outcomes[at]?.status === 'fulfilled' ? '-' : line)),
  );
});

test('a change is noticed however soon it follows a read or a stat', async () => {
  const { client, other, text } = await tenant({ f: 'a', g: 'a' });
  const filesystem = new AgentFileStoreFilesystem(client);
  await filesystem.readFile('f');
  const { modifiedAt } = await filesystem.stat('g');
  for (const path of ['f', 'g']) await other.files.write(path, 'theirs');
  await expect(filesystem.writeFile('f', 'ours')).rejects.toThrow(StaleFileError);
  await expect(filesystem.writeFile('g', 'ours', { expectedMtime: modifiedAt })).rejects.toThrow(StaleFileError);
  expect([await text('f'), await text('g')]).toEqual(['theirs', 'theirs']);
  await filesystem.writeFile('g', 'ours', { expectedMtime: (await filesystem.stat('g')).modifiedAt });
  expect(await text('g')).toBe('ours');
});

test('a write after an append does not erase the line that a rival appended just before', async () => {
  const { client, other, text } = await tenant({ f: 'one\n' });
  const intrude: typeof fetch = async (url, init) => {
    if (init?.method === 'POST') await other.tools.call('file_access_append', { fileName: 'f', content: 'theirs\n' });
    return fetch(url, init);
  };
  const files = new AgentFileStoreFilesystem(client.with({ fetch: intrude }));
  await files.readFile('f');
  await files.appendFile('f', 'mine\n');
  await expect(files.writeFile('f', 'ONE\nmine\n')).rejects.toMatchObject({ name: 'StaleFileError' });
  expect(await text('f')).toBe('one\ntheirs\nmine\n');
});

test('a write to a file that was deleted since it was read is refused once, and then makes it anew', async () => {
  const { client, other, text } = await tenant({ 'f.md': 'a' });
  const tool = await toolsOver(new AgentFileStoreFilesystem(client));
  await tool('read_file', { path: 'f.md' });
  await other.files.delete('f.md');
  await expect(tool('write_file', { path: 'f.md', content: 'b' })).rejects.toThrow('has been deleted');
  await tool('write_file', { path: 'f.md', content: 'b' });
  expect(await text('f.md')).toBe('b');
});

test('an edit never writes text over a document or over bytes that were not UTF-8', async () => {
  const files = { 'l.txt': LATIN_1, 'u.txt': UTF_16, 'a.pdf': DOCUMENTS['a.pdf'].bytes };
  const { client, bytes } = await tenant(files);
  const tool = await toolsOver(new AgentFileStoreFilesystem(client));
  for (const [path, content] of Object.entries(files)) {
    await expect(tool('edit_file', { path, old_string: 'heron', new_string: 'x' })).rejects.toThrow(
      'is not UTF-8 text',
    );
    expect(await bytes(path)).toEqual(content);
  }
});

test('write_file does not replace a document that was never read', async () => {
  const { client, bytes } = await tenant({ 'b.docx': DOCUMENTS['b.docx'].bytes });
  const tool = await toolsOver(new AgentFileStoreFilesystem(client));
  await expect(tool('write_file', { path: 'b.docx', content: 'A crane.' })).rejects.toThrow('is not UTF-8 text');
  expect(await bytes('b.docx')).toEqual(DOCUMENTS['b.docx'].bytes);
});

test('a key that may read one directory can list and search it', async () => {
  const { client } = await tenant({ 'docs/a.md': 'heron\n', 'secret.md': 'heron\n' }, { read: ['docs/**'] });
  const tool = await toolsOver(new AgentFileStoreFilesystem(client));
  expect(await tool('grep', { pattern: 'heron', path: 'docs' })).toBe(
    '1 match across 1 file\n---\ndocs/a.md:1:1: heron',
  );
  expect(await tool('list_files', {})).toMatch(/^(?!.*secret).*a\.md/s);
  await expect(tool('write_file', { path: '../x', content: '' })).rejects.toThrow('Permission denied');
});
