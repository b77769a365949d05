import * as fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { Trash } from '../../clients/cli/sync/trash.js';
import { Client } from '../../clients/typescript/index.js';
import { isExecutableMode } from '../../common/file-mode.js';
import { scratchFolder } from '../support/backends.js';
import { commandForSuite } from './command.js';
import { folderOf, namesIn, pairingOf, pull, push, storages } from './folders.js';

const { afs, json, client: local } = await commandForSuite();
let count = 0;

const readFolder = (folder: string) =>
  Object.fromEntries(
    namesIn(folder).map((name) => {
      const path = join(folder, name);
      return [name, fs.statSync(path).isFile() ? fs.readFileSync(path, 'utf8') : null];
    }),
  );

const REAL = { edited: 'one\n', removed: 'removed\n', stays: 'stays\n' };
const OWN = { added: 'added\n', edited: 'two\n', stays: 'stays\n' };

/** A folder that has been pushed to a new directory, and pairings of the two that share a ledger and delete. */
async function openSynced(client = local) {
  const [id, folder] = [`d${count++}`, folderOf(REAL)];
  const real = { ...pairingOf(client, folder, id), deletes: 'some' as const };
  const draft = { ...real, client: client.with({ draft: id }), isInDraft: true };
  await push(real);
  const sides = { tenant: '', tenantCreatedAt: '', folder, directory: id };
  return {
    id,
    folder,
    real,
    draft,
    pullFrom: (pairing: typeof real) => pull(pairing, new Trash({ XDG_STATE_HOME: scratchFolder() }, 'pull-1', sides)),
    async readService({ client: { store } }: typeof real) {
      const names = await store.listFiles(id);
      return Object.fromEntries(
        await Promise.all(names.map(async (name) => [name, await store.readFile(`${id}/${name}`)])),
      );
    },
    /** Makes the folder hold `OWN`, and pushes that to the draft. */
    async pushOwn() {
      for (const [name, text] of Object.entries(OWN)) fs.writeFileSync(join(folder, name), text);
      fs.rmSync(join(folder, 'removed'));
      expect(await push(draft)).toMatchObject({ created: ['added'], updated: ['edited'], deleted: ['removed'] });
    },
  };
}

describe.each(storages)('over $name', ({ open }) => {
  async function openClient() {
    const { AFS_URL: url, AFS_KEY: key } = await open();
    return url ? new Client({ url, key }) : local;
  }

  test('no pull takes away what was pushed only to a draft, and after a discard it can be pushed again', async () => {
    const { id, folder, real, draft, pushOwn, pullFrom, readService } = await openSynced(await openClient());
    await pushOwn();
    const spared = { failed: [{ path: 'edited' }], kept: [{ path: 'added', reason: 'pushed only to a draft' }] };
    expect(await pullFrom(real)).toMatchObject(spared);
    await real.client.drafts.discard(id);
    expect([await pullFrom(draft), await pullFrom(real)]).toMatchObject([spared, spared]);
    expect(readFolder(folder)).toEqual({ ...REAL, ...OWN });
    expect(await push(draft)).toMatchObject({ created: ['added'], updated: ['edited'], failed: [] });
    expect([await readService(draft), await readService(real)]).toEqual([{ ...REAL, ...OWN }, REAL]);
  });

  test("after a merge the folder agrees with the real files, and follows others' later changes", async () => {
    const { id, folder, real, pushOwn, pullFrom } = await openSynced(await openClient());
    await pushOwn();
    await real.client.drafts.merge(id);
    await real.client.files.write(`${id}/edited`, 'three\n');
    await real.client.files.delete(`${id}/added`);
    expect(await push(real)).toMatchObject({ gone: ['added'], failed: [{ path: 'edited' }] });
    expect(await pullFrom(real)).toMatchObject({ updated: ['edited'], deleted: ['added'], failed: [] });
    expect(readFolder(folder)).toEqual({ edited: 'three\n', stays: 'stays\n' });
  });
});

test("a first push to a draft does not write over a colleague's change that was never pulled", async () => {
  const { id, real, draft, readService } = await openSynced();
  await real.client.files.write(`${id}/edited`, 'hotfix\n');
  expect(await push(draft)).toMatchObject({ updated: [], failed: [{ path: 'edited', code: 'conflict' }] });
  expect((await readService(draft)).edited).toBe('hotfix\n');
});

test("the folder's own changes can go to the real files after a draft, but not over a colleague's", async () => {
  const { id, real, pushOwn, readService } = await openSynced();
  await pushOwn();
  await real.client.files.write(`${id}/added`, 'theirs\n');
  expect(await push(real)).toMatchObject({ updated: ['edited'], failed: [{ path: 'added' }] });
  expect(await readService(real)).toEqual({ ...REAL, edited: 'two\n', added: 'theirs\n' });
});

test('what was pulled from a draft is never pushed to the real files, and a pull of those takes it back', async () => {
  const { id, folder, real, draft, pullFrom, readService } = await openSynced();
  for (const [name, text] of Object.entries(OWN)) await draft.client.files.write(`${id}/${name}`, text);
  await draft.client.files.delete(`${id}/removed`);
  await pullFrom(draft);
  expect(readFolder(folder)).toEqual(OWN);
  expect(await push(real)).toMatchObject({ created: [], updated: [], deleted: [] });
  await pullFrom(real);
  expect([readFolder(folder), await readService(real)]).toEqual([REAL, REAL]);
});

test("an agent's changes to what was pushed are pulled in the draft, and stay out of the real files", async () => {
  const { id, folder, real, draft, pushOwn, pullFrom, readService } = await openSynced();
  await pushOwn();
  await draft.client.files.write(`${id}/edited`, 'two\nand more\n');
  await draft.client.files.delete(`${id}/added`);
  expect(await pullFrom(draft)).toMatchObject({ updated: ['edited'], deleted: ['added'], failed: [] });
  await push(real);
  await pullFrom(real);
  expect([readFolder(folder).edited, await readService(real)]).toEqual(['two\nand more\n', REAL]);
});

test('a pull does not take the file that another has since put in a discarded draft for a later version', async () => {
  const { id, folder, draft, pushOwn, pullFrom } = await openSynced();
  await pushOwn();
  await draft.client.drafts.discard(id);
  await draft.client.files.write(`${id}/edited`, 'six\n');
  await pullFrom(draft);
  expect(readFolder(folder).edited).toBe('two\n');
});

test.each(['--draft', 'a held token'])('the command remembers a push that was in a draft by %s', async (way) => {
  const [id, folder] = [`d${count++}`, folderOf({ stays: 'a' })];
  await afs(`push ${folder} ${id}`);
  fs.writeFileSync(join(folder, 'added'), 'b');
  fs.mkdirSync(join(folder, 'empty'));
  const env = { AFS_KEY: (await local.createToken({ draft: id })).token };
  await (way === '--draft' ? afs(`push ${folder} ${id} --draft ${id}`) : afs(`push ${folder} ${id}`, { env }));
  expect(await json(`pull ${id} ${folder} --delete`)).toMatchObject({ deleted: [], failed: [] });
  expect([namesIn(folder), await local.store.listFiles(id)]).toEqual([['added', 'empty', 'stays'], ['stays']]);
});

describe.each([
  ['set', 0o644, 0o755],
  ['cleared', 0o755, 0o644],
])('an executable bit that was %s by a push to a draft', (_, before, after) => {
  const [was, wanted] = [before, after].map(isExecutableMode);

  /** An older version of the real file has had the wanted bit, which must not pass for this change. */
  async function pushBit() {
    const synced = await openSynced();
    const { id, folder, real, draft } = synced;
    const file = join(folder, 'stays');
    for (const mode of [after, before]) {
      fs.chmodSync(file, mode);
      await push(real);
    }
    fs.chmodSync(file, after);
    expect((await push(draft)).updated).toEqual(['stays']);
    return {
      ...synced,
      readHere: () => isExecutableMode(fs.statSync(file).mode),
      readThere: async ({ client }: typeof real) => Boolean((await client.files.stat(`${id}/stays`))?.executable),
    };
  }

  test('outlasts every pull and a discard, and can be pushed again', async () => {
    const { id, real, draft, pullFrom, readHere, readThere } = await pushBit();
    for (const from of [real, draft, real]) expect(await pullFrom(from)).toMatchObject({ updated: [], failed: [] });
    await real.client.files.write(`${id}/stays`, 'hotfix\n');
    expect([(await pullFrom(real)).updated, readHere()]).toEqual([['stays'], wanted]);
    await real.client.drafts.discard(id);
    await pullFrom(draft);
    expect([(await push(draft)).updated, await readThere(draft), await readThere(real)]).toEqual([
      ['stays'],
      wanted,
      was,
    ]);
    expect([(await push(real)).updated, await readThere(real)]).toEqual([['stays'], wanted]);
  });

  test('keeps a pull from deleting the file', async () => {
    const { id, real, pullFrom } = await pushBit();
    await real.client.files.delete(`${id}/stays`);
    expect(await pullFrom(real)).toMatchObject({ deleted: [], kept: [{ path: 'stays' }] });
  });

  test("follows a colleague's change after the merge", async () => {
    const { id, real, pullFrom, readHere, readThere } = await pushBit();
    await pullFrom(real);
    await real.client.drafts.merge(id);
    await real.client.files.write(`${id}/stays`, REAL.stays, { executable: was });
    await push(real);
    await pullFrom(real);
    expect([readHere(), await readThere(real)]).toEqual([was, was]);
  });
});

test('a bit that was pulled from a draft is not pushed to the real files, and a pull takes it back', async () => {
  const { id, folder, real, draft, pullFrom } = await openSynced();
  await draft.client.files.write(`${id}/stays`, REAL.stays, { executable: true });
  expect((await pullFrom(draft)).updated).toEqual(['stays']);
  await push(draft);
  expect([(await push(real)).updated, (await pullFrom(real)).updated]).toEqual([[], ['stays']]);
  expect(isExecutableMode(fs.statSync(join(folder, 'stays')).mode)).toBe(false);
});
