import * as fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { Trash } from '../../clients/cli/sync/trash.js';
import { quickFolder, scratchFolder } from '../support/backends.js';
import { commandForSuite } from './command.js';
import { folderOf, namesIn, pairingOf, pull, push, storages, treeOf, watched } from './folders.js';

const { afs, json, client, server } = await commandForSuite();

const filesIn = (directory: string) => client.store.listFiles(directory, { recursive: true });
const reasonsIn = ({ kept }) => Object.fromEntries(kept.map(({ path, reason }) => [path, reason]));
const refusal = (code: string, status: number) => Response.json({ error: { code, message: 'No.' } }, { status });

function remove(folder: string, ...paths: string[]): void {
  for (const path of paths) fs.rmSync(join(folder, path), { recursive: true });
}

test.each(storages)(
  'over $name, deletes and renames reach another folder, and both runs can be undone',
  async ({ open }) => {
    const options = { env: await open() };
    const source = folderOf({ stays: 'a', run: 'b', old: 'cc', 'all/deep/x': 'd', 'emptied/x': 'e' });
    const mirror = scratchFolder();
    fs.chmodSync(join(source, 'run'), 0o755);
    await afs(`push ${source} mirrored`, options);
    await afs(`pull mirrored ${mirror}`, options);
    const before = treeOf(mirror);
    remove(source, 'run', 'all', 'emptied/x');
    fs.renameSync(join(source, 'old'), join(source, 'new'));
    const expected = { created: ['new'], deleted: ['all/deep/x', 'emptied/x', 'old', 'run'], kept: [], failed: [] };
    expect(await json(`push ${source} mirrored --delete -n`, options)).toMatchObject(expected);
    const pushed = await json(`push ${source} mirrored --delete`, options);
    expect(await json(`pull mirrored ${mirror} --delete -n`, options)).toMatchObject(expected);
    expect(treeOf(mirror)).toEqual(before);
    const pulled = await json(`pull mirrored ${mirror} --delete`, options);
    expect([pushed, pulled, treeOf(mirror)]).toMatchObject([expected, expected, treeOf(source)]);

    remove(mirror, 'new');
    expect((await afs(`undo ${pulled.undo} --url http://127.0.0.1:9`)).code).toBe(0);
    expect([treeOf(mirror), fs.statSync(join(mirror, 'run')).mode & 0o100]).toEqual([before, 0o100]);
    expect((await json(`push ${mirror} mirrored -n`, options)).gone).toEqual(expected.deleted);
    await afs(`undo ${pushed.changeSet}`, options);
    expect(await json(`pull mirrored ${mirror}`, options)).toMatchObject({ created: [], gone: [], unchanged: 5 });
  },
);

test('a file that became a directory, and a directory that became a file, are replaced in both directions', async () => {
  const [source, mirror] = [folderOf({ stays: 'a', file: 'b', 'directory/deep/x': 'c' }), scratchFolder()];
  for (const path of ['directory/hollow', 'hollow']) fs.mkdirSync(join(source, path));
  await afs(`push ${source} swapped`);
  await afs(`pull swapped ${mirror}`);
  remove(source, 'file', 'directory', 'hollow');
  fs.cpSync(folderOf({ 'file/x': 'd', directory: 'e' }), source, { recursive: true });
  const deleted = ['directory/deep/x', 'directory/hollow/', 'file', 'hollow/'];
  for (const command of [`push ${source} swapped`, `pull swapped ${mirror} -n`, `pull swapped ${mirror}`])
    expect(await json(`${command} --delete`), command).toMatchObject({
      created: ['directory', 'file/x'],
      deleted,
      failed: [],
    });
  expect(treeOf(mirror)).toEqual(treeOf(source));
});

test('a file that was given a name which cannot be stored keeps its old one in the service', async () => {
  const folder = folderOf({ stays: 'a', old: 'bb' });
  await afs(`push ${folder} misnamed`);
  fs.renameSync(join(folder, 'old'), join(folder, 'back\\slash'));
  expect(await json(`push ${folder} misnamed --delete`)).toMatchObject({ deleted: [], kept: [{ path: 'old' }] });
});

test('so do the files of a directory that was given such a name', async () => {
  const folder = folderOf({ stays: 'a', 'old/one': 'bb' });
  await afs(`push ${folder} misnamed-directory`);
  fs.renameSync(join(folder, 'old'), join(folder, 'back\\slash'));
  const report = await json(`push ${folder} misnamed-directory --delete`);
  expect(report).toMatchObject({ deleted: [], kept: [{ path: 'old/one' }] });
});

test('a first run deletes nothing, and an empty or wrong source is refused unless all is to go', async () => {
  const files = Object.fromEntries(Array.from({ length: 10 }, (_, at) => [String(at), 'a']));
  const [source, mirror] = [folderOf(files), folderOf({ own: 'a' })];
  await afs(`push ${source} wary`);
  expect(await json(`push ${scratchFolder()} wary --delete-all`)).toMatchObject({ deleted: [], kept: { length: 10 } });
  expect(reasonsIn(await json(`pull wary ${mirror} --delete`))).toEqual({ own: 'never pushed or pulled' });
  remove(source, ...Object.keys(files));
  const refused = { code: 5, errors: expect.stringContaining('would remove 10 files') };
  expect(await afs(`push ${source} wary --delete --force`)).toMatchObject(refused);
  fs.writeFileSync(join(source, 'other'), 'b');
  expect(await afs(`push ${source} wary --delete`)).toMatchObject(refused);
  expect(await filesIn('wary')).toHaveLength(10);
  remove(source, 'other');
  await afs(`push ${source} wary --delete-all`);
  expect(await afs(`pull wary ${mirror} --delete`)).toMatchObject(refused);
  await afs(`pull wary ${mirror} --delete-all`);
  expect(namesIn(mirror)).toEqual(['own']);
});

describe('push --delete', () => {
  test('keeps, even by force, what was changed, never synced, excluded, ignored or is behind a link', async () => {
    const names = ['stays', 'goes', 'edited', 'rewritten', 'a.log', 'build/x', 'linked/x', 'back\\slash'];
    const folder = folderOf(Object.fromEntries(names.map((name) => [name, 'old'])));
    await afs(`push ${folder} careful`);
    for (const name of ['edited', 'theirs']) await client.files.write(`careful/${name}`, 'new');
    await client.files.write('careful/rewritten', 'old');
    remove(folder, ...names.slice(1), 'build', 'linked');
    fs.symlinkSync(scratchFolder(), join(folder, 'linked'));
    fs.writeFileSync(join(folder, '.gitignore'), 'build/\n');
    const command = `push ${folder} careful --delete --force --gitignore -x *.log`;
    const report = await json(command);
    expect([report.deleted, reasonsIn(report)]).toEqual([
      ['goes', 'rewritten'],
      {
        'a.log': 'excluded',
        'build/x': 'in .gitignore',
        edited: 'changed since it was last synced',
        'linked/x': 'a symbolic link',
        theirs: 'never pushed or pulled',
      },
    ]);
    expect(await afs(command)).toMatchObject({
      code: 5,
      output: expect.stringContaining('Kept edited (changed since'),
    });
  });

  test('keeps what lies in a directory that it could not walk', async () => {
    const folder = folderOf({ stays: 'a', 'é/x': 'b' });
    await afs(`push ${folder} unread`);
    fs.mkdirSync(join(folder, 'é'.normalize('NFD')));
    const report = await json(`push ${folder} unread --delete`);
    expect([report.failed.length, report.deleted, await filesIn('unread')]).toEqual([1, [], ['stays', 'é/x']]);
  });

  test('keeps a file that is written just before its delete, and one whose new name was not copied', async () => {
    const folder = folderOf({ stays: 'a', raced: 'bb', old: 'ccc' });
    const pairing = { ...pairingOf(client, folder, 'racing'), deletes: 'some' as const };
    await push(pairing);
    remove(folder, 'raced');
    fs.renameSync(join(folder, 'old'), join(folder, 'new'));
    const meddle = (path: string) =>
      path === '/v1/batch/write'
        ? refusal('forbidden', 403)
        : path === '/v1/batch/delete' && client.files.write('racing/raced', 'theirs');
    expect(reasonsIn(await push(watched(pairing, meddle)))).toEqual({
      old: 'it may be "new" now, which was not copied',
      raced: 'changed since it was last synced',
    });
    expect(await filesIn('racing')).toEqual(['old', 'raced', 'stays']);
  });
});

describe('pull --delete', () => {
  test('keeps, even by force, what was changed, excluded, hidden from the key or is behind a link', async () => {
    const names = ['stays', 'goes', 'edited', 'a.log', 'private/x', 'linked/x'];
    const folder = folderOf(Object.fromEntries(names.map((name) => [name, 'old'])));
    await afs(`push ${folder} spared`);
    await client.files.deleteMany(['goes', 'edited', 'a.log', 'linked/x'].map((name) => ({ path: `spared/${name}` })));
    fs.writeFileSync(join(folder, 'edited'), 'new');
    const outside = folderOf({ x: 'old' });
    remove(folder, 'linked');
    fs.symlinkSync(outside, join(folder, 'linked'));
    const env = { AFS_URL: server.url, AFS_KEY: (await client.createToken({ deny: ['spared/private/**'] })).token };
    const report = await json(`pull spared ${folder} --delete --force -x *.log`, { env });
    expect([report.deleted, namesIn(outside), reasonsIn(report)]).toEqual([
      ['goes'],
      ['x'],
      {
        'a.log': 'excluded',
        edited: 'changed since it was last synced',
        'linked/x': 'a symbolic link',
        'private/x': 'hidden from this key',
      },
    ]);
  });

  test('keeps a file that the listing missed, that cannot be checked, or that is written meanwhile', async () => {
    const folder = folderOf({ missed: 'a', raced: 'b' });
    const pairing = { ...pairingOf(client, folder, 'doubt'), deletes: 'all' as const };
    const sides = { tenant: 't', tenantCreatedAt: '', folder, directory: 'doubt' };
    const trash = new Trash({ XDG_STATE_HOME: scratchFolder() }, 'pull-a', sides);
    await push(pairing);
    await client.files.delete('doubt/raced');
    const pullWith = (onRead: () => unknown) =>
      pull(
        watched(pairing, (path) => (path === '/v1/files' ? Response.json({ entries: [] }) : onRead())),
        trash,
      );
    expect((await pullWith(() => refusal('unavailable', 503))).failed).toHaveLength(2);
    expect(reasonsIn(await pullWith(() => fs.writeFileSync(join(folder, 'raced'), 'mine')))).toEqual({
      missed: 'still in the service, though not listed',
      raced: 'changed since it was last synced',
    });
    expect(namesIn(folder)).toEqual(['missed', 'raced']);
  });

  test('prints an undo that works after a purge, replaces nothing, and can be finished later', async () => {
    const folder = folderOf({ stays: 'a', purged: 'b', taken: 'c' });
    // Where the system has a folder in memory, the trash is then on another disk.
    const options = { env: { XDG_STATE_HOME: quickFolder() } };
    await afs(`push ${folder} regret`);
    for (const name of ['purged', 'taken']) await client.history.purge(`regret/${name}`);
    const undo = /afs (undo \S+)/.exec((await afs(`pull regret ${folder} --delete`, options)).output)?.[1] as string;
    expect(namesIn(folder)).toEqual(['stays']);
    fs.writeFileSync(join(folder, 'taken'), 'new');
    const read = () => ['purged', 'taken'].map((name) => fs.readFileSync(join(folder, name), 'utf8'));
    expect([(await afs(undo, options)).code, read()]).toEqual([5, ['b', 'new']]);
    remove(folder, 'taken');
    expect([(await afs(undo, options)).code, read()]).toEqual([0, ['b', 'c']]);
  });

  test('reads a trash of format 1, and empties one after 30 days', async () => {
    const record = fs.readFileSync('test/fixtures/cli/trash-format-1.json');
    const state = folderOf({ 'afs/trash/pull-old/pull.json': record, 'afs/trash/pull-new/pull.json': record });
    const env = { XDG_STATE_HOME: state };
    for (const [id, days] of Object.entries({ 'pull-old': 31, 'pull-new': 29 }))
      fs.utimesSync(join(state, 'afs/trash', id), 0, Date.now() / 1000 - days * 86_400);
    await afs(`pull . ${scratchFolder()} --delete -x *`, { env });
    expect(['pull-old', 'pull-new'].map((id) => Trash.find(env, id)?.sides.folder)).toEqual([
      undefined,
      '/home/ada/notes',
    ]);
  });
});
