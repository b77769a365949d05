import { expect, it } from 'vitest';
import { modelForSuite } from '../agent/chat-service.js';
import { complete, GO, refusal } from '../completions/endpoint.js';
import { makePdf } from '../documents/make-pdf.js';
import { call, say } from '../support/scripted-model.js';
import { readTree } from './support.js';
import { openTimedTwins } from './twins.js';

const model = await modelForSuite();
const open = (files: Record<string, string> = { a: 'old\n' }) => openTimedTwins(files, model.env);
const append = call('file_access_append', { fileName: 'a', content: 'more\n' });

const DRAFT_NOTE = /\n\nYour changes go into a draft.*/;

/** The model was asked the same for both tenants, but for the note. It gives the draft's requests. */
function expectSameRequests() {
  const seen = model.requests.map(({ instructions, messages }) => [
    instructions.replace(DRAFT_NOTE, ''),
    ...messages.map(({ text }) => text),
  ]);
  const [direct, draft] = [seen.slice(0, seen.length / 2), seen.slice(seen.length / 2)];
  expect(draft).toEqual(direct);
  return draft.map((texts) => texts.join('\n'));
}

it("a turn waits for approval with a diff of the draft's file, and is undone within the draft", async () => {
  const { same, draft, real } = await open();
  const answers = await same(async (api) => {
    await api.write('a', 'drafted\n');
    model.script(call('file_access_write', { fileName: 'a', content: 'new\n', overwrite: true }), say('Done.'));
    const { sessionId, turnId, approvals } = (await api.post('/v1/chat', { message: 'Go.', approval: 'writes' })).json;
    await api.post(`/v1/sessions/${sessionId}/approvals`, { approvalId: approvals[0].id, approve: true });
    expect((await api.read('a')).text).toBe('new\n');
    expect((await api.post(`/v1/changes/${turnId}/undo`, {})).status).toBe(200);
    model.script(say('I see.'));
    await api.post('/v1/chat', { message: 'And now?', sessionId });
  });
  expect(answers).toContain('-drafted\\n+new');
  expect([await readTree(draft), (await real.get('/v1/sessions')).json.sessions]).toEqual([{ a: 'drafted\n' }, []]);
  expect(
    model.requests
      .at(-1)
      .messages.map(({ text }) => text)
      .join(),
  ).toMatch(/undone|undid/);
});

it("memory, prompts and the conversation file are the draft's, and a merge brings them out", async () => {
  const MEMORY = 'memory_bench/server/memory/MEMORY.md';
  const { same, real, direct } = await open({ [MEMORY]: 'Likes tea.\n', 'memory_bench/server/prompts/a.md': 'Shout.' });
  await same(async (api) => {
    await api.remove('memory_bench/server/prompts/a.md');
    await api.write('memory_bench/server/prompts/b.md', 'Be brief.');
    model.script(call('WRITE', { purpose: 'memory', content: 'Likes cake.', append: true }), say('Noted.'));
    await api.post('/memory/chat', { message: 'Remember.' });
    model.script(say('Cake.'), say('Cake.'));
    await api.post('/memory/chat', { message: 'What do I like?' });
    await api.post('/v1/chat', { message: 'And here?', memory: true });
  });
  const [, , later] = expectSameRequests();
  expect([/Likes cake/, /Be brief/, /Shout/].map((words) => words.test(later))).toEqual([true, true, false]);
  await real.post('/v1/drafts/d/merge', {});
  expect(await readTree(real)).toEqual(await readTree(direct));
});

it('attachments are read from the draft in later turns too, and one that it has deleted is refused', async () => {
  const { same } = await open({ a: 'A real heron.', gone: 'x' });
  await same(async (api) => {
    await api.write('b.pdf', makePdf([['A drafted heron.']]));
    await api.remove('gone');
    expect((await api.post('/v1/chat', { message: 'See.', attachments: ['gone'] })).code).toBe('not_found');
    model.script(say('Herons.'), say('Yes.'));
    const { sessionId } = (await api.post('/v1/chat', { message: 'See.', attachments: ['a', 'b.pdf'] })).json;
    await api.post('/v1/move', { from: 'b.pdf', to: 'c.pdf' });
    await api.write('a', 'Changed.');
    await api.post('/v1/chat', { message: 'Sure?', sessionId });
  });
  for (const request of expectSameRequests()) expect(request).toMatch(/A real heron[\s\S]*A drafted heron/);
});

it("the OpenAI endpoint undoes a failed turn within the draft, and keeps the draft's earlier work", async () => {
  const { same, draft } = await open();
  const answers = await same(async (api) => {
    await api.write('a', 'drafted\n');
    model.script(append, call('file_access_write', { fileName: 'b', content: 'x' }), refusal, append, say('Done.'));
    for (const status of [502, 200]) expect((await complete(api, GO)).status).toBe(status);
  });
  expect(answers).toContain('changes were undone');
  expect(await readTree(draft)).toEqual({ a: 'drafted\nmore\n' });
});
