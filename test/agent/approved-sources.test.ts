import { expect, test } from 'vitest';
import { elsewhere } from '../jobs/job-setup.js';
import { intercepted } from '../support/backends.js';
import { call, say } from '../support/scripted-model.js';
import { modelForSuite, openChat } from './chat-service.js';

const model = await modelForSuite();

const approve = async (api, { sessionId, approvals }) =>
  (await api.post(`/v1/sessions/${sessionId}/approvals`, { approvalId: approvals[0].id, approve: true })).json;

async function waiting(tool: string, fileName: string, newName: string) {
  const service = await openChat(model);
  await service.api.write('a/1', 'shown\n');
  model.script(call(`file_access_${tool}`, { fileName, newName }), say('Done.'));
  return { ...service, turn: await service.chat('Go.', { approval: 'writes' }) };
}

const TRANSFERS = [
  ['copy', 'a/1', 'b/1'],
  ['copy', 'a', 'b'],
  ['move', 'a/1', 'b/1'],
  ['move', 'a', 'b'],
];

test.each(TRANSFERS)('the %s of %s asks again if its source has changed since it was shown', async (...args) => {
  const { api, turn } = await waiting(...args);
  await api.write('a/1', 'never\n');
  const again = await approve(api, turn);
  expect([again.status, again.approvals[0].askedAgain, await api.paths()]).toEqual(['needs_approval', true, ['a/1']]);
  expect([(await approve(api, again)).status, (await api.read('b/1')).text]).toEqual(['completed', 'never\n']);
});

test.each(TRANSFERS)('the %s of %s writes nothing unseen if its source changes at any moment', async (...args) => {
  for (let moment = 1, reads = 1; reads >= moment - 1 && moment < 30; moment++) {
    const { api, turn, store, instance } = await waiting(...args);
    reads = 0;
    const raced = intercepted(elsewhere(store), async ({ key }, proceed) => {
      if (key.startsWith('files/') && ++reads === moment) await api.write('a/1', 'never\n');
      return proceed();
    });
    const next = await approve(await instance({ store: raced }), turn);
    const { versions = [] } = (await api.get('/v1/versions/b/1')).json;
    for (const { versionId } of versions.filter(({ deleted }) => !deleted))
      expect((await api.get(`/v1/files/b/1?version=${versionId}`)).text, `moment ${moment}`).toBe('shown\n');
    if (next.status !== 'needs_approval') continue;
    expect(await api.paths(), `moment ${moment}`).toEqual(['a/1']);
    await approve(api, next);
    expect((await api.read('b/1')).text, `moment ${moment}`).toBe('never\n');
  }
});
