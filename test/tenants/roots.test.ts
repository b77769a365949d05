import { afterAll, afterEach, describe, expect, it } from 'vitest';
import { readConfig } from '../../functions/config.js';
import { DAY_MS } from '../../functions/core/clock.js';
import { sweep } from '../../functions/local/sweep.js';
import { MemoryObjectStore } from '../../functions/storage/memory-store.js';
import { makeImage } from '../documents/make-image.js';
import type { Api } from '../support/api.js';
import { backends, intercepted } from '../support/backends.js';
import { call, say, startScriptedModel } from '../support/scripted-model.js';
import { openService } from '../support/service.js';
import { asciiPdf } from '../views/samples.js';
import { everyKey, found, tokenOf } from './users.js';

const model = await startScriptedModel();
afterEach(() => model.verify());
afterAll(() => model.close());

async function tenantWithUsers(store = new MemoryObjectStore(), settings = {}) {
  const { admin } = await openService({ store, env: model.env });
  const key = await admin.tenant('acme', settings);
  const [ann, ann2] = await Promise.all(['ann', 'ann2'].map((name) => tokenOf(key, { root: `users/${name}` })));
  return { admin, key, ann, ann2, store };
}

const inSet = (id: string) => ({ 'x-change-set': id });

describe.each(backends)('on $name', ({ open }) => {
  it('shows a user their directory as the top, and the tenant the same files under their full paths', async () => {
    const { key, ann, ann2 } = await tenantWithUsers(await open());
    await key.write('notes.md', 'a heron at the top');
    await ann2.write('notes.md', 'a heron of ann2');
    expect((await ann.write('notes.md', 'a heron of ann')).json.path).toBe('notes.md');
    expect([await ann.paths(), await found(ann, 'heron')]).toEqual([['notes.md'], ['notes.md']]);
    expect(await found(key, 'heron')).toEqual(['notes.md', 'users/ann/notes.md', 'users/ann2/notes.md']);
    expect((await key.read('users/ann/notes.md')).text).toBe('a heron of ann');
  });

  it('erases one user with all that was stored or cached for them, and leaves the next alone', async () => {
    const { key, ann, ann2, store } = await tenantWithUsers(await open());
    const project = await tokenOf(key, { root: 'users/ann/project' });
    await project.write('plan.md', 'a heron', inSet('nested'));
    for (let at = 0; at < 34; at++) await ann.write(`${at}.md`, 'a heron');
    await ann.write('a.pdf', asciiPdf(), { ...inSet('mine'), 'idempotency-key': 'k' });
    await ann.remove('0.md');
    model.script(say('Hello.'));
    await ann.post('/v1/chat', { message: 'Hello.' });
    for (const api of [ann, key]) expect(await found(api, 'heron')).toContainEqual(expect.stringMatching(/a\.pdf$/));

    for (const api of [ann, ann2]) expect((await api.call('DELETE', '/v1/roots/users/ann')).code).toBe('forbidden');
    expect((await key.call('DELETE', '/v1/roots/users/ann')).json).toEqual({ path: 'users/ann' });
    expect(await everyKey(store, ['files/', 'state/', 'cache/'])).toEqual([
      'state/acme/receipts/last-erasure.json',
      expect.stringContaining('state/acme/usage/'),
    ]);
    expect((await key.get('/v1/versions/users/ann/0.md')).code).toBe('not_found');

    await ann2.write('kept.md', 'x', inSet('mine'));
    await key.call('DELETE', '/v1/roots/users/ann');
    expect(await ann2.paths()).toEqual(['kept.md']);
    expect((await key.get('/v1/changes')).json.changeSets).toHaveLength(1);
    await ann.write('new.md', 'x', inSet('mine'));
    expect((await ann.get('/v1/changes/mine')).json.files).toMatchObject([{ path: 'new.md' }]);
  });
});

describe('erasing a root that is a slip of the pen', () => {
  const erase = (key: Api, root: string) => key.call('DELETE', `/v1/roots/${encodeURIComponent(root)}`);

  it.each([
    ['users/ann/**', 'invalid_request', 'is a glob. Give one directory, such as "users/ann".'],
    ['*', 'invalid_request', 'is a glob. Give one directory.'],
    ['users/an*', 'invalid_request', 'Nothing is stored under'],
    ['users/{ann,ann2}', 'invalid_request', 'Nothing is stored under'],
    ['"users/ann"', 'invalid_request', 'Nothing is stored under'],
    ['users/ann/diary.md', 'conflict', 'is a file'],
  ])('refuses %s', async (root, code, advice) => {
    const { key, ann } = await tenantWithUsers();
    await ann.write('diary.md', 'text');
    expect((await erase(key, root)).json.error).toMatchObject({ code, message: expect.stringContaining(advice) });
    expect(await ann.paths()).toEqual(['diary.md']);
  });

  it('erases a directory of just that name if it has a file, a deleted file or a session', async () => {
    const { key, store } = await tenantWithUsers();
    await key.write('a/**/kept.md', 'text');
    await key.write('"b"/deleted.md', 'text');
    await key.remove('"b"/deleted.md');
    model.script(say('Hello.'));
    await (await tokenOf(key, { root: '{c}' })).post('/v1/chat', { message: 'Hello.' });
    for (const root of ['a/**', '"b"', '{c}']) expect((await erase(key, root)).json).toEqual({ path: root });
    expect(await everyKey(store, ['files/', 'state/acme/roots/'])).toEqual([]);
  });
});

it("keeps apart two roots' change sets, receipts, jobs and sessions of one id", async () => {
  const { key } = await tenantWithUsers();
  const users = await Promise.all(['ann/same', 'ann2/same'].map((root) => tokenOf(key, { root, subject: 'same' })));
  const headers = (id: string) => ({ ...inSet('set'), 'idempotency-key': id });
  for (const [at, user] of users.entries()) {
    await user.write(`from/${at}.md`, `text ${at}`, headers('write'));
    expect((await user.post('/v1/move', { from: 'from', to: 'to' }, headers('move'))).json).toEqual({ files: 1 });
    model.script(say('Noted.'));
    await user.post('/memory/chat', { message: `My salary is ${at}00.`, session_id: 'diary' });
  }
  expect(JSON.stringify(model.requests[1]?.body)).not.toContain('salary is 000');
  const [ann, ann2] = users as [Api, Api];
  expect((await ann2.tool('READ', { purpose: 'conversation' })).json.text).toMatch(/^(?!.*is 000).*is 100/s);
  expect((await ann.post('/v1/changes/set/undo', {})).json.files).toContainEqual({ path: 'to/0.md', action: 'delete' });
  expect((await ann2.get('/v1/changes/set')).json).toMatchObject({ files: [{ path: 'to/1.md', kind: 'created' }] });
  expect((await key.get('/v1/changes/set')).code).toBe('not_found');
});

it("lets the tenant's key list, show, undo and redo a user's turn, and tells the user's session", async () => {
  const { admin, key, ann, ann2 } = await tenantWithUsers();
  model.script(call('file_access_write', { fileName: 'poem.md', content: 'A poem.\n' }), say('Done.'));
  const { turnId, sessionId } = (await ann.post('/v1/chat', { message: 'Write.' })).json;
  const files = [{ path: 'users/ann/poem.md', kind: 'created' }];
  expect((await key.get('/v1/changes')).json.changeSets).toEqual([expect.objectContaining({ id: turnId, files })]);
  expect((await key.get(`/v1/changes/${turnId}?path=users/ann/poem.md`)).json.files[0].diff).toContain(
    'users/ann/poem.md',
  );
  for (const other of [ann2, await admin.issue('acme', { deny: ['users/ann/**'] })]) {
    expect((await other.get('/v1/changes')).json.changeSets).toEqual([]);
    expect((await other.post(`/v1/changes/${turnId}/undo`, {})).code).toBe('not_found');
  }
  const reader = await admin.issue('acme', { write: [] });
  expect((await reader.post(`/v1/changes/${turnId}/undo`, {})).code).toBe('forbidden');

  await key.write('users/ann/poem.md', 'Another poem.\n');
  expect((await key.post(`/v1/changes/${turnId}/undo`, {})).json.error.message).toContain('users/ann/poem.md');
  const { conflicts } = (await key.post(`/v1/changes/${turnId}/undo`, { dryRun: true })).json;
  const undo = (await key.post(`/v1/changes/${turnId}/undo`, { force: conflicts })).json;
  expect(undo).toEqual({
    id: undo.id,
    undoes: turnId,
    dryRun: false,
    files: [{ path: 'users/ann/poem.md', action: 'delete' }],
  });
  expect((await ann.get(`/v1/changes/${turnId}`)).json.undone).toBe('all');
  model.script(say('I see.'));
  await ann.post('/v1/chat', { message: 'And?', sessionId });
  expect(model.requests.at(-1)?.last).toContain('in "poem.md"');
  await key.post(`/v1/changes/${undo.id}/undo`, {});
  expect((await ann.read('poem.md')).text).toBe('Another poem.\n');
});

it('names to a user no author or change set from outside the root, and to the tenant an id that it can use', async () => {
  const { key, ann } = await tenantWithUsers();
  await key.write('users/ann/a', 'one', inSet('dismiss-bob'));
  await ann.write('a', 'two', inSet('mine'));
  const [own, outside] = (await ann.get('/v1/versions/a')).json.versions;
  expect([own.changeSet, outside.changeSet, outside.author]).toEqual(['mine', undefined, undefined]);
  const [{ changeSet }] = (await key.get('/v1/versions/users/ann/a')).json.versions;
  await key.post(`/v1/changes/${encodeURIComponent(changeSet)}/undo`, {});
  expect((await ann.read('a')).text).toBe('one');
});

it('names to the tenant, and not to the user, who undid their work from outside', async () => {
  const { key, ann } = await tenantWithUsers();
  await ann.write('a', 'one');
  for (const path of ['a', 'b']) await ann.write(path, 'two', inSet('mine'));
  const manager = await tokenOf(key, { subject: 'manager' });
  const [{ id }] = (await manager.get('/v1/changes')).json.changeSets;
  await manager.post(`/v1/changes/${encodeURIComponent(id)}/undo`, {});
  for (const path of ['/v1/changes', '/v1/versions/a', '/v1/versions/b']) {
    const { text } = await ann.get(path);
    expect(text).toContain('undo-');
    expect(text).not.toContain('manager');
  }
  for (const path of ['/v1/changes', '/v1/versions/users/ann/a'])
    expect((await key.get(path)).text).toContain('manager');
});

it("puts a token's root within its key's, under the rules of both", async () => {
  const { admin, key } = await tenantWithUsers();
  const team = await admin.issue('acme', { root: 'team/', deny: ['ann/secret/**'] });
  const ann = await tokenOf(team, { root: 'ann', write: ['notes/**', 'secret/**'] });
  const written = await Promise.all(['notes/a', 'secret/a', 'a'].map((path) => ann.write(path, 'x')));
  expect(written.map(({ code }) => code)).toEqual([undefined, 'forbidden', 'forbidden']);
  expect([await key.paths(), await (await tokenOf(team, {})).paths()]).toEqual([['team/ann/notes/a'], ['ann/notes/a']]);
  for (const root of ['..', '/ann', 'a/../..', 'a/b/c/d/e/f/g/h'])
    expect((await team.post('/v1/tokens', { root })).code).toBe('invalid_path');
  const plain = await admin.issue('acme', { root: 'team' });
  expect([(await plain.get('/v1/usage')).code, (await plain.call('DELETE', '/v1/versions/a')).code]).toEqual([
    'forbidden',
    'forbidden',
  ]);
  expect((await plain.write(`${'d/'.repeat(63)}f`, 'x')).json.error.message).toContain('too deep');
});

it('moves large files, and converts documents and images, within the root', async () => {
  const { key, ann, ann2 } = await tenantWithUsers();
  const { url } = (await ann.post('/v1/uploads', { path: 'scan', size: 3 })).json;
  expect((await ann.as(undefined).call('PUT', new URL(url).pathname, 'abc')).json.path).toBe('scan');
  const download = (await ann.post('/v1/downloads', { path: 'scan' })).json;
  expect((await ann.as(undefined).get(new URL(download.url).pathname)).text).toBe('abc');
  expect(await key.paths()).toEqual(['users/ann/scan']);
  await ann.write('a.pdf', asciiPdf('A heron.'));
  await ann2.write('a.pdf', asciiPdf('A stork.'));
  expect([(await ann.get('/v1/text/a.pdf')).text, (await ann2.get('/v1/text/a.pdf')).text]).toEqual([
    expect.stringContaining('heron'),
    expect.stringContaining('stork'),
  ]);
  await ann.write('a.png', makeImage('png', 4, 4));
  const reads = await Promise.all([ann, ann2].map((user) => user.tool('file_access_read', { fileName: 'a.png' })));
  expect(reads.map(({ json }) => json.images?.length)).toEqual([1, undefined]);
});

it("purges a file's text from the cache of its root too", async () => {
  const { key, ann, store } = await tenantWithUsers();
  await ann.write('a.pdf', asciiPdf());
  await ann.get('/v1/text/a.pdf');
  expect(await everyKey(store, ['cache/'])).toHaveLength(1);
  await key.call('DELETE', '/v1/versions/users/ann/a.pdf');
  expect(await everyKey(store, ['cache/'])).toEqual([]);
});

it("counts a user's bytes and model tokens toward the tenant's", async () => {
  const { key, ann, ann2 } = await tenantWithUsers(undefined, { storageQuotaBytes: 100 });
  await ann.post('/v1/uploads', { path: 'a', size: 60 });
  expect((await ann2.write('a', 'x'.repeat(60))).code).toBe('quota_exceeded');
  model.script(say('Hello.'));
  const { usage } = (await ann.post('/v1/chat', { message: 'Hello.' })).json;
  expect((await key.get('/v1/chat/usage')).json).toMatchObject(usage);
  expect((await ann2.get('/v1/chat/usage')).code).toBe('forbidden');
});

it('reads a file under a root with one request, whatever is mounted', async () => {
  let requests = 0;
  const store = intercepted(new MemoryObjectStore(), (_, proceed) => {
    requests++;
    return proceed();
  });
  const { admin, ann } = await tenantWithUsers(store);
  await admin.tenant('library');
  await admin.call('PATCH', '/v1/tenants/acme', { settings: { mounts: [{ path: 'handbook', tenant: 'library' }] } });
  await ann.write('a', 'x');
  requests = 0;
  expect([(await ann.read('a')).text, requests]).toEqual(['x', 1]);
});

it("sweeps a root's old records from a local store", async () => {
  let now = Date.now();
  const store = new MemoryObjectStore({ clock: () => now });
  const { app, admin } = await openService({ store, clock: () => now });
  const ann = await tokenOf(await admin.tenant('acme'), { root: 'users/ann' });
  await ann.write('a', 'x', { ...inSet('set'), 'idempotency-key': 'k' });
  expect(await everyKey(store, ['state/acme/roots/'])).not.toEqual([]);
  now += 100 * DAY_MS;
  await sweep(app, readConfig({ AFS_STORAGE: 'memory:' }));
  expect(await everyKey(store, ['state/', 'files/'])).toEqual(['files/acme/users/ann/a']);
});
