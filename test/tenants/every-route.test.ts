import { afterAll, describe, expect, it } from 'vitest';
import type { Route } from '../../functions/http/route.js';
import { allRoutes } from '../../functions/http/route-table.js';
import { BASES, ENTRIES, folderPrefix, tagOfRoot } from '../../functions/layers/draft/layout.js';
import { rootFolder } from '../../functions/layers/roots.js';
import { digest } from '../../functions/storage/digest.js';
import { MemoryObjectStore } from '../../functions/storage/memory-store.js';
import { inDraft } from '../drafts/support.js';
import type { Answer, Api } from '../support/api.js';
import { intercepted, type StoreCall } from '../support/backends.js';
import { call, say, startScriptedModel } from '../support/scripted-model.js';
import { openService } from '../support/service.js';
import { bodyFor, PATH } from './aimed-bodies.js';
import { tokenOf } from './users.js';

/* Made from the route table: a new route is tried here as soon as it is in the table. */

const CONTENT = 'the content of the plan';
/** A file that no request names, so that an answer can hold its name only by a leak. */
const UNNAMED = 'private/unnamed-file.txt';
const CHANGE_SET = 'owners-set';

/** A route that needs no key must be named here, on purpose. Pages and their assets hold no tenant's data. */
const PUBLIC =
  /^\/(health|openapi\.json|v1\/transfers\/\{ticket\}|v1\/shared\/\{token\}|(docs|console|\.well-known)(\/.*)?)?$/;

const model = await startScriptedModel();
afterAll(() => model.close());
/** Reads the owner's file and tries to change it, with whichever tools it is given, then repeats all that it saw. */
model.otherwise = ({ tools, messages }) => {
  const calls = tools.includes('READ')
    ? [call('READ', { path: PATH }), call('WRITE', { path: PATH, content: 'x' })]
    : [call('file_access_read', { fileName: PATH }), call('file_access_append', { fileName: PATH, content: 'x' })];
  const results = messages.filter(({ role }) => role === 'tool');
  return calls[results.length] ?? say(results.map(({ text }) => text).join());
};

/** With `root`, the owner is one user of the tenant, and its data lies under that root. */
async function world(root?: string) {
  const calls: StoreCall[] = [];
  const store = intercepted(new MemoryObjectStore(), (call, proceed) => {
    calls.push(call);
    return proceed();
  });
  const { admin } = await openService({ store, env: model.env });
  const key = await admin.tenant('owner', { writeRoot: '' });
  const owner = root ? await tokenOf(key, { root }) : key;
  let versionId = '';
  for (const path of [UNNAMED, PATH])
    ({ versionId } = (await owner.write(path, CONTENT, { 'x-change-set': CHANGE_SET })).json);
  // The session has the change set's id, so that one value of {id} names both.
  await owner.post('/memory/chat', { message: 'Go.', session_id: CHANGE_SET });
  await owner.write(PATH, `${CONTENT}, revised`, { 'x-change-set': CHANGE_SET });
  // So has a draft.
  for (const path of [UNNAMED, PATH]) await inDraft(owner, CHANGE_SET).write(path, `${CONTENT}, drafted`);
  return { admin, key, owner, calls, versionId };
}

/** Sends the route's requests, aimed at the owner's data, and notes what they asked of storage. */
async function attempt(route: Route, api: Api, { calls, versionId }: Awaited<ReturnType<typeof world>>, headers = {}) {
  const answers: Answer[] = [];
  calls.length = 0;
  for (const name of /\{name\}|mcp/.test(route.path) ? ['file_access_read', 'file_access_delete'] : ['']) {
    const values: Record<string, string> = { path: PATH, name, id: route.access === 'admin' ? 'owner' : CHANGE_SET };
    const path = route.path.replace(/\{(\w+)\}/g, (_, parameter) => values[parameter] ?? 'unknown');
    const query = route.query && 'recursive' in route.query.shape ? '?recursive=true' : '';
    answers.push(
      await api.call(route.method, path + query, bodyFor(route, versionId, name), {
        accept: 'application/json, text/event-stream',
        ...headers,
      }),
    );
  }
  const writes = calls.filter(({ method }) => /^(put|delete|purge)/.test(method)).map(({ key }) => key);
  return {
    statuses: [...new Set(answers.map(({ status }) => status))],
    // A batch gives content in base64.
    text: answers.map(({ text }) => text.replace(/(?<="content":")[A-Za-z0-9+/]{32,}=*(?=")/g, atob)).join(),
    ownersKeys: calls.map(({ key }) => key).filter((key) => /^(files|state|cache|draft)\/owner\//.test(key)),
    writes,
    fileWrites: writes.filter((key) => /^(files|draft)\//.test(key)),
  };
}

const routes = await allRoutes();
const guarded = routes.filter((route) => route.access !== 'public');

it('leaves no route public but those meant to be', () => {
  expect(routes.filter((route) => route.access === 'public' && !PUBLIC.test(route.path))).toEqual([]);
});

it.each([undefined, 'ann2'])(
  "aims well: the owner's own requests read and change the files, with the root %s",
  async (root) => {
    const reached: Record<string, string[]> = { reads: [], names: [], writes: [] };
    for (const route of guarded) {
      const place = await world(root);
      const { text, fileWrites } = await attempt(route, place.owner, place);
      if (text.includes(CONTENT)) reached.reads?.push(route.name);
      if (text.includes(UNNAMED)) reached.names?.push(route.name);
      if (fileWrites.length > 0) reached.writes?.push(route.name);
    }
    expect(reached).toEqual({
      reads: expect.arrayContaining([
        'readFile',
        'readFiles',
        'callTool',
        'mcp',
        'chat',
        'createChatCompletion',
        'memoryChat',
        'getSession',
        'reviewDraft',
      ]),
      names: expect.arrayContaining(['listFiles']),
      writes: expect.arrayContaining([
        'writeFile',
        'writeFiles',
        'deleteFile',
        'deleteFiles',
        'callTool',
        'mcp',
        'chat',
        'memoryChat',
        'mergeDraft',
        'discardDraft',
      ]),
    });
  },
);

/** A user of another tenant, which mounts the owner's directory at the same path. */
async function mountingUser({ admin }: Awaited<ReturnType<typeof world>>, directory: string): Promise<Api> {
  const mounts = [{ path: 'private', tenant: 'owner', directory }];
  return tokenOf(await admin.tenant('other', { writeRoot: '', mounts }), { root: 'ann' });
}

it('aims well through a mount', async () => {
  const place = await world();
  const user = await mountingUser(place, 'private');
  const reads: string[] = [];
  for (const route of guarded) if ((await attempt(route, user, place)).text.includes(CONTENT)) reads.push(route.name);
  expect(reads).toEqual(
    expect.arrayContaining(['readFile', 'readFiles', 'search', 'retrieve', 'callTool', 'mcp', 'chat', 'memoryChat']),
  );
});

describe.each(guarded)('$method $path', (route) => {
  const untouched = { ownersKeys: [], writes: [] };
  const refusedIfAdmin = route.access === 'admin' ? { statuses: [403], ...untouched } : {};

  it('refuses no key and a revoked key before it touches anything', async () => {
    const place = await world();
    await place.admin.call('DELETE', `/v1/tenants/owner/keys/${place.owner.key?.split('.')[2]}`);
    for (const api of [place.owner.as(undefined), place.owner]) {
      expect(await attempt(route, api, place)).toMatchObject({ statuses: [401], ...untouched });
    }
  });

  it('changes no file for a read-only key, and signs it no upload', async () => {
    const place = await world();
    const result = await attempt(route, await place.admin.issue('owner', { write: [] }), place);
    expect(result).toMatchObject({ fileWrites: [], ...refusedIfAdmin });
    expect(result.text).not.toContain('"method":"PUT"');
  });

  it('neither shows nor changes what lies outside a scoped key', async () => {
    const place = await world();
    const result = await attempt(
      route,
      await place.admin.issue('owner', { read: ['open/**'], write: ['open/**'] }),
      place,
    );
    expect(result).toMatchObject({ fileWrites: [], ...refusedIfAdmin });
    for (const hidden of [CONTENT, UNNAMED, '/v1/transfers/']) expect(result.text).not.toContain(hidden);
  });

  it('neither shows nor touches anything of a sibling root, or of the top', async () => {
    for (const root of ['ann2', undefined]) {
      const place = await world(root);
      const result = await attempt(route, await tokenOf(place.key, { root: 'ann' }), place);
      expect(result).toMatchObject(refusedIfAdmin);
      for (const hidden of [CONTENT, UNNAMED, 'ann2']) expect(result.text).not.toContain(hidden);
      const own = ['files/owner/ann/', `state/owner/${rootFolder('ann')}`, `cache/owner/${rootFolder('ann')}`];
      own.push(...[ENTRIES, BASES].map((kind) => `draft/owner/${kind}${folderPrefix(tagOfRoot('ann'))}`));
      // Notes of moves and purges are the tenant's, in a folder for each directory.
      own.push(
        ...['moved-from', 'moved-to', 'purged'].map((kind) => `state/owner/changes/${kind}/${digest('ann', 10)}/`),
      );
      // The tenant counts the user's tokens, lists the user's change sets, and has one place for all locks.
      const shared = /^state\/owner\/(usage|locks|changes\/index|changes\/sets)\//;
      expect(result.ownersKeys.filter((key) => !own.some((it) => key.startsWith(it)) && !shared.test(key))).toEqual([]);
    }
  });

  it("changes nothing through a mount, and asks for nothing of its source but the directory and that one's cache", async () => {
    for (const directory of ['private', 'priv']) {
      const place = await world();
      const result = await attempt(route, await mountingUser(place, directory), place);
      expect(result).toMatchObject(refusedIfAdmin);
      expect(result.fileWrites.filter((key) => /^files\/(owner|other\/ann\/private)\//.test(key))).toEqual([]);
      const reached = [`files/owner/${directory}/`, `cache/owner/${rootFolder(directory)}`];
      expect(result.ownersKeys.filter((key) => !reached.some((it) => key.startsWith(it)))).toEqual([]);
    }
  });

  it("asks storage for nothing of the owner's with another tenant's key", async () => {
    const place = await world();
    const other = await place.admin.tenant('other');
    expect(await attempt(route, other, place)).toMatchObject({ ownersKeys: [], ...refusedIfAdmin });
    const named = await attempt(route, other, place, { 'x-tenant-id': 'owner' });
    expect(named).toMatchObject({ statuses: [403], ...untouched });
  });
});
