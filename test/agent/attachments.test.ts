import { expect, test } from 'vitest';
import { makeImage } from '../documents/make-image.js';
import { makePdf } from '../documents/make-pdf.js';
import { scanLines, toScannedPage } from '../documents/make-scan.js';
import { backends } from '../support/backends.js';
import { call, say } from '../support/scripted-model.js';
import { tokenOf } from '../tenants/users.js';
import { modelForSuite, openChat } from './chat-service.js';

const model = await modelForSuite();
const PNG = makeImage('png', 8, 4);

test('text, a document and an image come with the message, and any instance shows them in later turns', async () => {
  const { api, chat, instance } = await openChat(model);
  const files = { 'a.txt': 'A "plain" heron.', 'b.pdf': makePdf([['A printed heron.']]), 'c.png': PNG };
  for (const [path, content] of Object.entries(files)) await api.write(path, content);
  model.script(say('Herons.'), say('Yes.'));
  const { sessionId, warnings } = await chat('What are these?', { attachments: Object.keys(files) });
  await (await instance()).post('/v1/chat', { message: 'Sure?', sessionId });
  for (const { messages } of model.requests) {
    const [{ text, images }] = messages;
    expect(text).toMatch(/"a.txt">\nA "plain" heron.[\s\S]*A printed heron[\s\S]*"c.png"[\s\S]*What are these\?/);
    expect(images).toEqual([`data:image/png;base64,${PNG.toString('base64')}`]);
  }
  const { turns } = (await api.get(`/v1/sessions/${sessionId}`)).json;
  expect([warnings, ...turns.map((turn) => turn.attachments)]).toEqual([[], Object.keys(files), []]);
});

test.each([
  ['eng', /\(Read by OCR\.\)\nA scanned heron\./],
  ['none', /OCR is off/],
])('a scan comes with its pages as images, also in later turns, with the languages %s', async (languages, words) => {
  const { api, chat, instance } = await openChat(model, { env: { AFS_OCR_LANGUAGES: languages } });
  await api.write('scan.pdf', makePdf([['A typed cover.'], toScannedPage(await scanLines(['A scanned heron.']))]));
  model.script(say('A heron.'), say('Yes.'));
  const { sessionId, warnings } = await chat('What is this?', { attachments: ['scan.pdf'] });
  await (await instance()).post('/v1/chat', { message: 'Sure?', sessionId });
  const shown = { text: expect.stringMatching(words), images: [expect.stringMatching(/^data:image\/png/)] };
  expect([warnings, ...model.requests.map(({ messages }) => messages[0])]).toMatchObject([[], shown, shown]);
});

test('a long file is cut to its share and a short one is whole, and both model and caller are told', async () => {
  const { api, chat } = await openChat(model, { env: { AFS_CONTEXT_TOKENS: '10000' } });
  await api.write('long.txt', '苍鹭\n'.repeat(500_000));
  await api.write('short.txt', 'All of it.');
  model.script(say('Read.'));
  const { warnings } = await chat('Read.', { attachments: ['long.txt', 'short.txt'] });
  expect(warnings).toEqual([expect.stringMatching(/of 1500000 characters of "long.txt"/)]);
  expect(model.requests[0].last).toMatch(/Read or search the file for the rest[\s\S]*All of it\./);
  expect(Buffer.byteLength(model.requests[0].last)).toBeLessThan(13_000);
});

test('a table that is cut points to the query tool, if the turn has it', async () => {
  const { api, chat } = await openChat(model, { env: { AFS_CONTEXT_TOKENS: '10000' } });
  await api.write('sales.csv', 'pen,2\n'.repeat(20_000));
  model.script(say('Read.'), say('Read.'));
  for (const toolset of ['files', 'classic']) await chat('Read.', { attachments: ['sales.csv'], toolset });
  expect(model.requests.map(({ last }) => last.includes('use file_access_query'))).toEqual([true, false]);
});

test('a file that is missing, not allowed or unreadable is refused by name, and no turn begins', async () => {
  const { admin, api } = await openChat(model);
  await api.write('secret/plan.txt', 'The plan.');
  await api.write('data.bin', Buffer.from([0, 1, 2, 0, 255, 0, 0, 9]));
  const [narrow, rooted] = [await admin.issue('t', { deny: ['secret/**'] }), await tokenOf(api, { root: 'ann' })];
  for (const [caller, path, code] of [
    [api, 'gone.txt', 'not_found'],
    [api, 'secret', 'not_found'],
    [api, 'data.bin', 'unsupported_encoding'],
    [narrow, 'secret/plan.txt', 'forbidden'],
    [rooted, 'secret/plan.txt', 'not_found'],
    [rooted, '../secret/plan.txt', 'invalid_path'],
  ]) {
    const { error } = (await caller.post('/v1/chat', { message: 'Read.', attachments: [path] })).json;
    expect(error).toEqual({ code, message: expect.stringContaining(path) });
    expect((await caller.get('/v1/sessions')).json.sessions).toEqual([]);
  }
});

test('a retry gets its turn although the turn deleted the attachment', async () => {
  const { api } = await openChat(model);
  await api.write('a.txt', 'A');
  model.script(call('file_access_delete', { fileName: 'a.txt' }), say('Gone.'));
  const send = () =>
    api.post('/v1/chat', { message: 'Delete it.', attachments: ['a.txt'] }, { 'idempotency-key': 'k' });
  expect([(await send()).json.reply, (await send()).json.reply]).toEqual(['Gone.', 'Gone.']);
});

test.each(backends)('an attachment follows its file through moves on $name', async ({ open }) => {
  const { api, chat, instance } = await openChat(model, { store: await open() });
  const attachments = ['d/a.png', 'b.txt', 'c.txt', 'same.txt'];
  for (const path of attachments) await api.write(path, path.endsWith('png') ? PNG : path);
  model.script(say('Seen.'), say('Still there.'));
  const { sessionId } = await chat('Look.', { attachments });
  await api.post('/v1/move', { from: 'd', to: 'e' });
  await api.post('/v1/move', { from: 'e/a.png', to: 'z.png' });
  await api.write('d/a.png', makeImage('png', 4, 4));
  await api.post('/v1/move', { from: 'c.txt', to: 'b.txt', overwrite: true });
  await api.write('same.txt', 'edited');

  await (await instance()).post('/v1/chat', { message: 'Again.', sessionId });
  expect(model.requests[1].messages[0].images).toEqual([`data:image/png;base64,${PNG.toString('base64')}`]);
  expect((await api.get(`/v1/sessions/${sessionId}`)).json.turns[0]).toMatchObject({
    attachments: ['z.png', 'b.txt', 'b.txt', 'same.txt'],
    missingAttachments: [1],
  });
});

test('an attachment is found when the versions under its old name are gone', async () => {
  const { api, chat, store } = await openChat(model);
  await api.write('a.txt', 'text');
  model.script(say('Seen.'));
  const { sessionId } = await chat('Look.', { attachments: ['a.txt'] });
  await api.write('a.txt', 'edited');
  await api.post('/v1/move', { from: 'a.txt', to: 'b.txt' });
  await store.purge('files/t/a.txt');
  await api.write('a.txt', 'another file');
  expect((await api.get(`/v1/sessions/${sessionId}`)).json.turns[0].attachments).toEqual(['b.txt']);
});
