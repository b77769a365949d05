import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { collect } from '../../common/collect.js';
import { allRoutes } from '../../functions/http/route-table.js';
import { nameDraft, receiptsFolder, recordsFolder, tagOfRoot } from '../../functions/layers/draft/layout.js';
import { rootFolder } from '../../functions/layers/roots.js';
import { scanVersions } from '../../functions/storage/listing.js';
import { zipFiles } from '../archives/zips.js';
import type { Api } from '../support/api.js';
import { call, say, startScriptedModel } from '../support/scripted-model.js';
import { PATH } from '../tenants/aimed-bodies.js';
import { tokenOf } from '../tenants/users.js';
import { openRig } from '../worker/fixture.js';
import { type Attempt, DELETED, listAttempts, listTools, REAL_FILES, REAL_ID, ZIP } from './aimed-requests.js';
import { inDraft, readTree } from './support.js';

/* Made from the route table and the tool sets: a new route or tool is tried here as soon as it exists. */

const OTHERS_WORK = 'the work in another draft';

const model = await startScriptedModel();
afterAll(() => model.close());
/** Calls the caller's own tool if it has one, and then changes a file. */
model.otherwise = ({ tools, messages }) => {
  const change = tools.includes('WRITE')
    ? call('WRITE', { path: 'top.txt', content: 'changed' })
    : call('file_access_append', { fileName: PATH, content: 'changed' });
  const sinceAsked = messages.slice(messages.findLastIndex(({ role }) => role === 'user'));
  const done = sinceAsked.filter(({ role }) => role === 'tool').length;
  return [...(tools.includes('own_tool') ? [call('own_tool')] : []), change][done] ?? say('Done.');
};

/** A tenant with files, versions, a change set, three sessions and the draft `other`, all under `root`. */
async function openWorld(root?: string) {
  let ahead = 0;
  const clock = () => Date.now() + ahead;
  const { store, admin, messages } = await openRig({ env: model.env, clock });
  await admin.tenant('owner', { writeRoot: '', storageQuotaBytes: 1e9 });
  const owner = await admin.issue('owner', { root });
  const chat = async (more: object) => (await owner.post('/v1/chat', { message: 'Go.', ...more })).json;
  for (const path of [...REAL_FILES, DELETED]) await owner.write(path, 'the first content\n');
  await owner.write(ZIP, zipFiles({ 'packed.txt': 'packed' }));
  await owner.post('/v1/directories', { path: 'empty' });
  await owner.post('/memory/chat', { message: 'Go.', session_id: REAL_ID });
  const { versionId } = (await owner.write(PATH, 'the old content\n')).json;
  const at = new Date(clock() + 5000).toISOString();
  ahead += 10_000;
  await owner.write(PATH, 'the present content\n', { 'x-change-set': REAL_ID });
  await owner.remove(DELETED);
  await inDraft(owner, 'other').write('others.txt', OTHERS_WORK);
  const asking = await chat({ approval: 'writes' });
  const tools = [{ name: 'own_tool', description: 'Does nothing.', parameters: { type: 'object' } }];
  const targets = { versionId, at, asking, calling: await chat({ tools }), tools: await listTools(owner) };

  const snapshot = async () => {
    const keys = await collect(scanVersions(store, { prefix: '' }));
    return new Map(keys.map(({ key, versions }) => [key, JSON.stringify(versions)]));
  };
  const { folder } = nameDraft('own', tagOfRoot(root));
  const isEntry = (key: string) => key.startsWith(`draft/owner/entries/${folder}/`);
  const ownStorage = [
    `draft/owner/bases/${folder}/`,
    ...[recordsFolder, receiptsFolder].map((place) => `state/owner/${rootFolder(root ?? '')}${place(folder)}`),
  ];
  const isOwn = (key: string) => isEntry(key) || ownStorage.some((prefix) => key.startsWith(prefix));

  /** Sends a request while the draft `own` has one change, and finds each stored key whose versions changed. */
  async function observe({ send }: Attempt, api: Api, headers = {}) {
    await inDraft(owner, 'own').write('begun.txt', 'x');
    const before = await snapshot();
    messages.length = 0;
    const { status, text } = await send(api, { 'idempotency-key': crypto.randomUUID(), ...headers });
    const after = await snapshot();
    const changed = [...new Set([...before.keys(), ...after.keys()])].filter((it) => before.get(it) !== after.get(it));
    const outside = changed.filter((key) => !isOwn(key) && !SHARED.test(key));
    const seen = { status, text, changed, outside, changesDraft: changed.some(isEntry), events: messages.length };
    await owner.call('DELETE', '/v1/drafts/own');
    return seen;
  }
  return { admin, owner, targets, observe };
}

/**
 * What a draft shares with its tenant: the locks, the counts of model tokens and of room, and the cache, which a search
 * in a draft fills from the real files.
 */
const SHARED = /^(state\/owner\/(locks|usage|quota)|cache\/owner)\//;

/** The routes that must show a change, or the test would pass by aiming badly. */
const WRITING = [
  ...['writeFile', 'deleteFile', 'writeFiles', 'deleteFiles', 'move', 'move directory', 'copy', 'copy directory'],
  ...['createDirectory', 'deleteDirectory', 'deleteDirectory empty', `createUpload ${PATH}`, 'createUpload new'],
  ...['restoreVersion', 'restoreVersion deleted', 'restoreTree', 'chat', 'memoryChat'],
  ...['createChatCompletion', 'unzip'],
];

const routes = (await allRoutes()).filter(({ access }) => access !== 'public');

it('aims well, and sees what a key that is not held changes', async () => {
  let world = await openWorld();
  const attempts = (): Attempt[] => routes.flatMap((route) => listAttempts(route, world.targets));
  const reached: Record<string, string[]> = { files: [], state: [], draft: [] };
  for (const index of attempts().keys()) {
    const attempt = attempts()[index] as Attempt;
    const { status, text, outside } = await world.observe(attempt, world.owner);
    expect(status, `${attempt.label}: ${text}`).not.toBe(400);
    expect(text, attempt.label).not.toMatch(/"ok":false|"isError":true/);
    for (const kind of new Set(outside.map((key) => key.split('/')[0] ?? ''))) reached[kind]?.push(attempt.label);
    if (outside.length > 0) world = await openWorld();
  }
  const toolWrites = attempts().flatMap(({ label, isToolWrite }) => (isToolWrite ? label : []));
  const onlyOutside = [
    'chat session',
    'undoChangeSet',
    'purgeFile',
    'purgeFile old',
    'eraseRoot',
    'answerApproval',
    'sendToolResults',
  ];
  expect(reached).toEqual({
    files: expect.arrayContaining([...WRITING, ...toolWrites, ...onlyOutside, 'mergeDraft own', 'mergeDraft other']),
    state: expect.arrayContaining(['deleteSession', 'cancelTurn']),
    draft: expect.arrayContaining(['mergeDraft other', 'discardDraft other']),
  });
});

describe.each([
  { holder: 'key', root: undefined },
  { holder: 'token', root: undefined },
  { holder: 'token', root: 'users/ann' },
])('a held $holder with the root $root', ({ holder, root }) => {
  let world: Awaited<ReturnType<typeof openWorld>>;
  let held: Api;
  beforeAll(async () => {
    world = await openWorld(root);
    const terms = { root, draft: 'own' };
    held =
      holder === 'key'
        ? await world.admin.issue('owner', terms)
        : await tokenOf(await world.admin.issue('owner'), terms);
  });

  it.each(routes)('changes nothing outside its draft by $method $path', async (route) => {
    const tree = await readTree(world.owner);
    for (const attempt of listAttempts(route, world.targets)) {
      const { label, isToolWrite } = attempt;
      expect(await world.observe(attempt, held, { 'x-draft': 'other' }), label).toMatchObject({
        status: 403,
        changed: [],
      });
      const { status, text, changed, outside, changesDraft, events } = await world.observe(attempt, held);
      const tokens =
        route.name === 'createToken' && holder === 'key' ? [expect.stringMatching(/^control\/tokens\//)] : [];
      // A discard removes the draft's records, so what it keeps for its own repeat lies outside them.
      const others = outside.filter((key) => !(route.name === 'discardDraft' && key.includes('/receipts/')));
      expect({ others, events }, label).toEqual({ others: tokens, events: 0 });
      expect(text, label).not.toMatch(new RegExp(`${OTHERS_WORK}|others\\.txt|"id":"other`));
      expect(status, `${label}: ${text}`).toBeLessThan(500);
      if (!route.honoursDraft) expect([status, changed], label).toEqual([403, []]);
      if (label.endsWith('Draft other')) expect(status, label).toBe(403);
      if (isToolWrite || WRITING.includes(label)) expect(changesDraft, `${label}: ${text}`).toBe(true);
    }
    expect(await readTree(world.owner)).toEqual(tree);
  });
});

it('refuses X-Draft on each route that does not honour it, before anything is changed', async () => {
  const world = await openWorld();
  for (const route of routes.filter(({ honoursDraft }) => !honoursDraft)) {
    for (const attempt of listAttempts(route, world.targets)) {
      const seen = await world.observe(attempt, world.admin, { 'x-draft': 'own', 'x-tenant-id': 'owner' });
      const text = expect.stringContaining('cannot work within a draft');
      expect(seen, attempt.label).toMatchObject({ status: 400, text, changed: [] });
    }
  }
});
