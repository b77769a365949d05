import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { makeImage } from '../documents/make-image.js';
import { makeDocx, paragraph } from '../documents/make-office.js';
import { ADMIN_KEY } from '../support/api.js';
import { call, say } from '../support/scripted-model.js';
import { modelForSuite, openChat } from './chat-service.js';

const model = await modelForSuite();
const shown = () => model.requests.at(-1).messages.flatMap((message) => message.images ?? []);

/** A file with two versions, and a time at which it had the first. */
async function withVersions(path: string, old: Uint8Array, fresh: Uint8Array) {
  const service = await openChat(model);
  await service.api.write(path, old);
  const at = new Date(service.time.now).toISOString();
  service.time.now += 1000;
  await service.api.write(path, fresh);
  return { ...service, at };
}

test('a restore waits for approval with the diff of its text, and is undone with its turn', async () => {
  const [old, fresh] = [makeDocx([paragraph('Old')]), makeDocx([paragraph('New')])];
  const { api, chat, at } = await withVersions('a.docx', old, fresh);
  const readText = async () => (await api.tool('file_access_read', { fileName: 'a.docx' })).json.text.trim();
  model.script(call('file_access_restore', { fileName: 'a.docx', at }), say('Done.'));
  const { sessionId, turnId, approvals } = await chat('Go back.', { approval: 'destructive' });
  expect([approvals[0].changes, await readText()]).toEqual([
    [{ kind: 'overwrite', path: 'a.docx', diff: expect.stringContaining('-New\n+Old\n') }],
    'New',
  ]);
  const { json } = await api.post(`/v1/sessions/${sessionId}/approvals`, {
    approvalId: approvals[0].id,
    approve: true,
  });
  expect([json.changes, await readText()]).toEqual([[{ path: 'a.docx', kind: 'changed' }], 'Old']);
  await api.post(`/v1/changes/${turnId}/undo`, {});
  expect(await readText()).toBe('New');
});

test('an image of the past stays that image on another instance, until its version is purged', async () => {
  const old = makeImage('png', 8, 4);
  const { api, chat, instance, at } = await withVersions('a.png', old, makeImage('png', 4, 4));
  model.script(call('file_access_read', { fileName: 'a.png', at }), say('Seen.'), say('Still there.'), say('Gone.'));
  const { sessionId } = await chat('Look.');
  await (await instance()).post('/v1/chat', { message: 'Again.', sessionId });
  expect(shown()).toEqual([`data:image/png;base64,${old.toString('base64')}`]);
  await api.call('DELETE', '/v1/versions/a.png');
  expect([(await chat('And now?', { sessionId })).status, shown()]).toEqual(['completed', []]);
});

test('a session in format 4 still shows the old version of an image that it read', async () => {
  const frozen = JSON.parse(readFileSync(new URL('../fixtures/chat/past-image-4.json', import.meta.url), 'utf8'));
  const { api, store } = await withVersions('a.png', Buffer.from(frozen.image, 'base64'), makeImage('png', 4, 4));
  // The store picks its versions' ids at random.
  const { versionId } = (await api.get('/v1/versions/a.png')).json.versions[1];
  const record = JSON.stringify(frozen.record).replaceAll(frozen.versionId, versionId);
  await store.put(`state/t/sessions/${frozen.record.id}.json`, Buffer.from(record), { kind: 'create' });
  model.script(say('Still there.'));
  await api.as(ADMIN_KEY).post('/v1/chat', { message: 'Again.', sessionId: frozen.record.id }, { 'x-tenant-id': 't' });
  expect(shown()).toEqual([`data:image/png;base64,${frozen.image}`]);
});
