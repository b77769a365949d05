import { spawn, spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { Ledger, ledgerPath } from '../../clients/cli/sync/ledger.js';
import type { Pairing } from '../../clients/cli/sync/plan.js';
import { Client } from '../../clients/typescript/index.js';
import { scratchFolder } from '../support/backends.js';
import { reportMissing } from '../support/programs.js';
import { commandForSuite } from './command.js';
import { folderOf, pairingOf, pull, push, storages, treeOf, watched } from './folders.js';

const { afs, json, client, cwd, server } = await commandForSuite();

test.each(storages)(
  'over $name, a folder comes back byte for byte, is not copied twice, and its push can be undone',
  async ({ open }) => {
    const options = { env: await open() };
    const sent = folderOf({ empty: '', '笔记/会议 记录.md': '第一行\r\n', 'a/b/large.bin': randomBytes(5_000_000) });
    fs.mkdirSync(join(sent, 'hollow'));
    const fetched = join(scratchFolder(), 'new');
    const { changeSet } = await json(`push ${sent} whole`, options);
    await afs(`pull whole ${fetched}`, options);
    expect(treeOf(fetched)).toEqual(treeOf(sent));
    for (const args of [`push ${sent} whole`, `pull whole ${fetched}`, `push ${fetched} whole`]) {
      expect(await json(args, options), args).toMatchObject({ created: [], updated: [], unchanged: 4 });
    }
    await afs(`undo ${changeSet}`, options);
    expect((await afs('ls -r whole', options)).output).toBe('whole/hollow/\n');
  },
);

test('a change that keeps the size and the time is seen, on either side', async () => {
  const folder = folderOf({ here: 'aaa', there: 'aaa', same: 'aaa' });
  fs.utimesSync(join(folder, 'here'), 1000, 1000);
  await afs(`push ${folder} sly`);
  fs.writeFileSync(join(folder, 'here'), 'bbb');
  fs.utimesSync(join(folder, 'here'), 1000, 1000);
  await client.files.write('sly/there', 'ccc');
  expect(await json(`push ${folder} sly -n -f`)).toMatchObject({ updated: ['here', 'there'], unchanged: 1 });
  expect(await client.store.readFile('sly/here')).toBe('aaa');
});

test('pull replaces a file that is as it was last copied, and one with local changes only by --force', async () => {
  const folder = folderOf({ clean: 'old', edited: 'old' });
  await afs(`push ${folder} shared`);
  for (const name of ['clean', 'edited']) await client.files.write(`shared/${name}`, 'theirs');
  fs.writeFileSync(join(folder, 'edited'), 'mine');
  fs.chmodSync(join(folder, 'clean'), 0o750);
  const read = () => ['clean', 'edited'].map((name) => fs.readFileSync(join(folder, name), 'utf8'));
  await afs(`pull shared ${folder} --dry-run --force`);
  expect(read()).toEqual(['old', 'mine']);
  expect([(await afs(`pull shared ${folder}`)).code, read()]).toEqual([5, ['theirs', 'mine']]);
  expect([(await afs(`pull shared ${folder} -f`)).code, read()]).toEqual([0, ['theirs', 'theirs']]);
  expect(fs.statSync(join(folder, 'clean')).mode & 0o777).toBe(0o750);
});

test("push replaces an agent's later work only by --force", async () => {
  const folder = folderOf({ theirs: 'old', both: 'old', rewritten: 'old' });
  await afs(`push ${folder} kept`);
  for (const name of ['theirs', 'both', 'rewritten']) await client.files.write(`kept/${name}`, 'agent');
  await client.files.write('kept/rewritten', 'old');
  for (const name of ['both', 'rewritten']) fs.writeFileSync(join(folder, name), 'mine');
  const read = () => Promise.all(['theirs', 'both', 'rewritten'].map((name) => client.store.readFile(`kept/${name}`)));
  expect([(await afs(`push ${folder} kept`)).code, await read()]).toEqual([5, ['agent', 'agent', 'mine']]);
  expect([(await afs(`push ${folder} kept -f`)).code, await read()]).toEqual([0, ['old', 'mine', 'mine']]);
});

const filesIn = (directory: string) => client.store.listFiles(directory, { recursive: true });

test('what an agent deleted or renamed stays gone, whichever token pushes, and the command says so', async () => {
  const folder = folderOf({ deleted: 'a', renamed: 'b', kept: 'c' });
  fs.mkdirSync(join(folder, 'hollow'));
  await afs(`push ${folder} tidy`);
  await client.files.delete('tidy/deleted');
  await client.files.move('tidy/renamed', 'tidy/new');
  await client.files.deleteDirectory('tidy/hollow');
  const env = { AFS_URL: server.url, AFS_KEY: (await client.createToken()).token };
  for (const { code, output } of [await afs(`pull tidy ${folder}`), await afs(`push ${folder} tidy`, { env })])
    expect([code, output]).toEqual([0, expect.stringContaining('not pushed: deleted, hollow/, renamed.')]);
  expect((await afs('ls tidy')).output).toBe('tidy/kept\ntidy/new\n');
  expect(await json(`push ${folder} tidy --force`)).toMatchObject({ created: ['deleted', 'hollow/', 'renamed'] });
});

test('a file that is gone from the service conflicts if it was edited here, and is new once it was gone here too', async () => {
  const folder = folderOf({ edited: 'a', remade: 'b' });
  await afs(`push ${folder} again`);
  await client.files.deleteTree('again');
  fs.writeFileSync(join(folder, 'edited'), 'mine');
  fs.rmSync(join(folder, 'remade'));
  expect((await json(`push ${folder} again`)).failed).toMatchObject([{ path: 'edited', code: 'conflict' }]);
  fs.writeFileSync(join(folder, 'remade'), 'b');
  await afs(`push ${folder} again`);
  expect(await filesIn('again')).toEqual(['remade']);
});

test('push spares a file that an agent made under the name of a new one here', async () => {
  const folder = folderOf({ first: 'a' });
  await afs(`push ${folder} twins`);
  await client.files.write('twins/todo', 'agent');
  fs.writeFileSync(join(folder, 'todo'), 'mine');
  expect([(await afs(`push ${folder} twins`)).code, await client.store.readFile('twins/todo')]).toEqual([5, 'agent']);
});

test('a tenant that was erased and made again gets the whole folder', async () => {
  const { tenants } = client.with({ key: server.keys.adminKey });
  const command = `push ${folderOf({ a: 'a' })} --tenant phoenix`;
  await tenants.create({ id: 'phoenix' });
  await afs(command);
  await tenants.erase('phoenix');
  await tenants.create({ id: 'phoenix' });
  expect(await json(command)).toMatchObject({ created: ['a'], gone: [] });
});

test('a ledger that is named after its key is taken over', async () => {
  const folder = folderOf({ 'notes/a.md': 'a' });
  const access = { url: server.url, key: server.keys.key };
  const former = ledgerPath({ XDG_CACHE_HOME: join(cwd, 'cache') }, [access, folder, 'former']);
  fs.cpSync('test/fixtures/cli/ledger-format-1.json', former);
  expect((await json(`push ${folder} former`)).gone).toEqual(['notes/a.md']);
});

test('a push of a subfolder, by another address or under a root, goes by what the whole folder last held', async () => {
  const folder = folderOf({ 'docs/deleted': 'a', 'docs/edited': 'b', 'docs/mine': 'c', top: 'd' });
  await afs(`push ${folder} parts`);
  await client.files.delete('parts/docs/deleted');
  await client.files.write('parts/docs/edited', 'agent');
  fs.writeFileSync(join(folder, 'docs/mine'), 'second');
  const { token } = await client.createToken({ root: 'parts' });
  const env = { AFS_URL: server.url.replace('127.0.0.1', 'localhost'), AFS_KEY: token };
  expect(await json(`push ${folder}/docs docs`, { env })).toMatchObject({
    gone: ['deleted'],
    updated: ['mine'],
    failed: [{ path: 'edited', code: 'conflict' }],
  });
  fs.writeFileSync(join(folder, 'docs/mine'), 'third');
  expect(await json(`push ${folder} parts`)).toMatchObject({ gone: ['docs/deleted'], updated: ['docs/mine'] });
  expect(await client.store.readFile('parts/docs/edited')).toBe('agent');
});

test("a file that the key's rules hide is not called deleted", async () => {
  const folder = folderOf({ 'private/a': 'a', deleted: 'b' });
  await afs(`push ${folder} veiled`);
  await client.files.delete('veiled/deleted');
  const env = { AFS_URL: server.url, AFS_KEY: (await client.createToken({ deny: ['veiled/private/**'] })).token };
  expect(await json(`pull veiled ${folder}`, { env })).toMatchObject({ gone: ['deleted'], failed: [] });
  expect(await json(`push ${folder} veiled`, { env })).toMatchObject({
    gone: ['deleted'],
    failed: [{ path: 'private/a', code: 'forbidden' }],
  });
});

test('a first push names the files that it replaces', async () => {
  await client.files.write('unknown/a', 'theirs');
  expect((await afs(`push ${folderOf({ a: 'mine' })} unknown`)).errors).toContain('are replaced: a.');
});

test('push fetches a file once to find that it both differs and has changed in the service', async () => {
  const pairing = pairingOf(client, folderOf({ note: 'old' }), 'once');
  await push(pairing);
  await client.files.write('once/note', 'new');
  const paths: string[] = [];
  expect((await push(watched(pairing, (path) => paths.push(path)))).failed).toMatchObject([{ code: 'conflict' }]);
  expect(paths).toEqual(['/v1/files', '/v1/batch/read']);
});

test('many small files share their requests, and a run with nothing to do only lists', async () => {
  const files = Object.fromEntries(Array.from({ length: 300 }, (_, at) => [`d${at % 7}/${at}`, String(at)]));
  const [sent, fetched] = [folderOf(files), scratchFolder()];
  let requests = 0;
  const [sending, fetching] = [sent, fetched].map((it) => watched(pairingOf(client, it, 'many'), () => requests++));
  const counts: number[] = [];
  for (const run of [() => push(sending), () => push(sending), () => pull(fetching)]) {
    requests = 0;
    expect((await run()).failed).toEqual([]);
    counts.push(requests);
  }
  expect([counts, treeOf(fetched)]).toEqual([[3, 1, 3], treeOf(sent)]);
});

// Node cannot map a file into memory.
const lacksPython = spawnSync('python3', ['--version']).status !== 0;
if (lacksPython) reportMissing('Python', 'Put python3 on PATH.');

test.skipIf(lacksPython)('a change to a large file is seen, though it changes none of its times', async () => {
  const folder = folderOf({ large: Buffer.alloc(600_000, 'a') });
  const pairing = pairingOf(client, folder, 'mapped');
  // Only the first write to a mapped page changes the file's times.
  const script = `import mmap, sys
with open(sys.argv[1], 'r+b') as file, mmap.mmap(file.fileno(), 0) as pages:
    for line in sys.stdin: pages[0] = ord(line[0]); print(flush=True)`;
  const writer = spawn('python3', ['-c', script, join(folder, 'large')]);
  onTestFinished(() => void writer.stdin.end());
  const writeMapped = (letter: string) => writer.stdin.write(`${letter}\n`) && once(writer.stdout, 'data');
  await writeMapped('b');
  await sleep(2100);
  await push(pairing);
  await writeMapped('c');
  expect((await push(pairing)).updated).toEqual(['large']);
});

test('a push finds no conflict in what the service is still doing for an interrupted one', async () => {
  const folder = folderOf({ stays: 'a', edited: 'b', deleted: 'c' });
  const pairing: Pairing = { ...pairingOf(client, folder, 'interrupted'), deletes: 'some' };
  await push(pairing);
  fs.rmSync(join(folder, 'deleted'));
  for (const name of ['edited', 'new']) fs.writeFileSync(join(folder, name), 'second');
  const landFirst = async (path: string) => {
    if (path === '/v1/batch/write')
      for (const name of ['edited', 'new']) await client.files.write(`interrupted/${name}`, 'second');
    if (path === '/v1/batch/delete') await client.files.delete('interrupted/deleted');
  };
  const report = await push(watched(pairing, landFirst));
  expect(report).toMatchObject({ created: ['new'], updated: ['edited'], deleted: ['deleted'], failed: [], kept: [] });
  expect([...pairing.ledger.files.keys()].sort()).toEqual(['edited', 'new', 'stays']);
});

test('a push whose answer is lost finds that its files have landed', async () => {
  const losing = async (path: string, init?: RequestInit) => {
    if (path !== '/v1/batch/write') return;
    await fetch(server.url + path, init);
    throw new TypeError('fetch failed');
  };
  const pairing = watched(pairingOf(client, folderOf({ a: 'a', b: 'b' }), 'lost'), losing);
  expect(await push(pairing)).toMatchObject({ created: ['a', 'b'], failed: [] });
});

test('pull finds a pushed file again under its decomposed name', async () => {
  const path = 'résumés/café.txt';
  const folder = folderOf({ [path.normalize('NFD')]: 'old' });
  await afs(`push ${folder} accents`);
  await client.files.write(`accents/${path}`, 'new');
  await afs(`pull accents ${folder}`);
  expect(treeOf(folder)).toEqual(treeOf(folderOf({ [path.normalize('NFD')]: 'new' })));
});

test('push leaves out links, exclusions and keys, and goes on past a name that cannot be stored', async () => {
  const files = [
    'keep.md',
    'a/node_modules/x.js',
    '.env',
    '.env.local',
    'a/run.LOG',
    'build/x',
    'a/build/x',
    'back\\slash',
  ];
  const folder = folderOf(Object.fromEntries(files.map((path) => [path, 'x'])));
  fs.symlinkSync(folderOf({ secret: 'x' }), join(folder, 'link'));
  const { code, errors } = await afs(`push ${folder} some -x *.log -x ./build`);
  expect([code, errors]).toEqual([2, expect.stringContaining('backslash')]);
  expect(await client.store.listFiles('some', { recursive: true })).toEqual(['a/build/x', 'keep.md']);
  expect((await json(`push ${cwd} -n --no-default-excludes`)).skipped).toEqual([{ path: '.data', reason: 'excluded' }]);
});

test('pull writes through no link, and into no excluded directory', async () => {
  const [folder, outside] = [scratchFolder(), folderOf({ file: 'untouched' })];
  const before = treeOf(outside);
  fs.symlinkSync(outside, join(folder, 'directory'));
  fs.symlinkSync(join(outside, 'file'), join(folder, 'file'));
  fs.symlinkSync(join(outside, 'absent'), join(folder, 'dangling'));
  for (const path of ['directory/deep/x', 'file', 'dangling', '.GIT/hooks/x', 'fine']) {
    await client.files.write(`links/${path}`, 'x');
  }
  const { created, failed } = await json(`pull links ${folder} --force`);
  expect([created, failed.length, treeOf(outside)]).toEqual([['fine'], 3, before]);
});

test('pull refuses a listed name that leads out, and keeps nothing of a download that breaks off', async () => {
  const entries = ['../out', 'a\\..\\..\\out', 'cut'].map((path) => ({ path, type: 'file', size: 900_000 }));
  const broken = () =>
    new Response(new ReadableStream({ pull: (body) => body.error(new TypeError('terminated')) }), {
      headers: { 'x-file-size': '900000' },
    });
  const fetch = async (url: unknown) => (String(url).includes('?') ? Response.json({ entries }) : broken());
  const parent = scratchFolder();
  const { failed } = await pull(pairingOf(new Client({ fetch }), join(parent, 'target')));
  expect(failed.map(({ code }) => code)).toEqual(['invalid_path', 'invalid_path', 'unavailable']);
  expect(treeOf(parent)).toEqual([['target', false]]);
});

test('a large file that changes between being hashed and being sent is reported, and not stored', async () => {
  const folder = folderOf({ busy: randomBytes(600_000) });
  const meddle = (_: string, init?: RequestInit) =>
    init?.method === 'PUT' && fs.appendFileSync(join(folder, 'busy'), ' and after');
  const pairing = watched(pairingOf(client, folder, 'moving'), meddle);
  expect((await push(pairing)).failed[0]?.message).toContain('changed on this machine');
  expect([await client.files.stat('moving/busy'), pairing.ledger.files.size]).toEqual([null, 0]);
});

test.each([1, 2, 3, 4])('a ledger of format %i still loads', (format) => {
  const ledger = new Ledger('unused', 'site/');
  ledger.load(`test/fixtures/cli/ledger-format-${format}.json`);
  expect(ledger.files.get('notes/a.md')?.etag).toBe('e1');
  expect(ledger.files.get('notes/a.md')?.executableThere ?? false).toBe(format >= 3);
  expect(ledger.files.get('notes/a.md')?.drafted).toEqual(
    format === 4 ? { size: 5, replaced: [null, 'e0'] } : undefined,
  );
  expect(ledger.files.get('notes/a.md')?.draftedBit).toEqual(
    format === 4 ? { executable: true, since: '2027-01-02T11:00:00.000Z' } : undefined,
  );
});
