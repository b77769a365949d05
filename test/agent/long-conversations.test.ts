import { expect, test } from 'vitest';
import { call, type ModelRequest, say } from '../support/scripted-model.js';
import { modelForSuite, openChat } from './chat-service.js';

const model = await modelForSuite();
const isSummary = (request: ModelRequest) => request.instructions.startsWith('Summarise the conversation');
const bytesOf = (request: ModelRequest) => Buffer.byteLength(JSON.stringify(request.body));
const read = call('READ', { path: 'big' });
const reader = (request: ModelRequest) => (request.messages.at(-1)?.role === 'user' ? read : say('Read it.'));
const small = { env: { AFS_CONTEXT_TOKENS: '4000' } };

test('old results are shortened first and summarised later, within the budget, and the transcript stays whole', async () => {
  const { api, chat } = await openChat(model, small);
  const content = 'A line of the file.\n'.repeat(100);
  await api.write('big', content);
  model.otherwise = (request) => (isSummary(request) ? say('They read a lot.') : reader(request));
  let sessionId: string | undefined;
  for (let turn = 1; turn <= 45; turn++)
    ({ sessionId } = await chat(`Turn ${turn}.`, { sessionId, toolset: 'workspace' }));

  expect(Math.max(...model.requests.map(bytesOf))).toBeLessThan(4000 * 3 * 1.2);
  const shortened = model.requests.findIndex((request) =>
    request.messages.some(({ text }) => text.includes('[Shortened')),
  );
  expect(shortened).toBeGreaterThan(0);
  expect(model.requests.findIndex(isSummary)).toBeGreaterThan(shortened);
  expect(model.requests.at(-1)?.messages[0]?.text).toContain('They read a lot.');

  const newest = (await api.get(`/v1/sessions/${sessionId}?limit=30`)).json;
  const oldest = (await api.get(`/v1/sessions/${sessionId}?cursor=${newest.nextCursor}`)).json;
  expect([...oldest.turns, ...newest.turns].map((turn) => [turn.message, turn.steps[0].toolCalls[0].text])).toEqual(
    Array.from({ length: 45 }, (_, index) => [`Turn ${index + 1}.`, content]),
  );
});

test('within a day each prompt starts with the one before it, so that a provider can cache it', async () => {
  const { api, chat, time } = await openChat(model);
  await Promise.all([api.write('big', 'x'), api.write('memory_bench/server/memory/MEMORY.md', 'Likes tea.')]);
  model.otherwise = reader;
  const { sessionId } = await chat('One.', { toolset: 'workspace', memory: true });
  time.now += 3_600_000;
  await chat('Two.', { sessionId });
  const prompts = model.requests.map(({ body }) => JSON.stringify([body.tools, body.messages]).slice(0, -2));
  expect(prompts.slice(1).map((prompt, index) => prompt.startsWith(prompts[index] as string))).toEqual([
    true,
    true,
    true,
  ]);
});

test('one result that is larger than the budget is cut to fit', async () => {
  const { api, chat } = await openChat(model, small);
  await api.write('big', '字'.repeat(50_000));
  model.script(read, say('Read it.'));
  expect((await chat('Read.', { toolset: 'workspace' })).toolCalls[0].text).toHaveLength(50_000);
  expect(model.requests[1]?.last).toMatch(/^字{1000,4000}\n\[Shortened/);
});

test.each([
  [400, { code: 'context_length_exceeded', message: 'Too much.' }],
  [400, { message: 'the request exceeds the available context size, try increasing it' }],
  [400, { message: 'prompt is too long: 9 tokens > 8 maximum' }],
  [400, { message: 'The input token count (9) exceeds the maximum number of tokens allowed (8).' }],
  [200, { code: 400, message: "This endpoint's maximum context length is 8 tokens." }],
])('an overflow (%i %j) is recovered from, and the window is remembered', async (status, error) => {
  const { chat } = await openChat(model);
  let overflows = 0;
  model.otherwise = (request) => (bytesOf(request) > 20_000 && ++overflows ? { status, body: { error } } : say('Yes.'));
  let sessionId: string | undefined;
  for (let count = 0; count < 15; count++) {
    const turn = await chat('word '.repeat(600), { sessionId });
    expect(turn.status).toBe('completed');
    sessionId = turn.sessionId;
  }
  expect(overflows).toBe(1);
});

test('a message that the model cannot take fails alone, and does not spoil the session', async () => {
  const { chat } = await openChat(model);
  const overflow = { status: 400, body: { error: { message: 'Over the context window.' } } };
  model.otherwise = (request) => (bytesOf(request) > 30_000 ? overflow : say('Yes.'));
  const { sessionId, status } = await chat('word '.repeat(20_000));
  expect([status, (await chat('Sorry.', { sessionId })).status]).toEqual(['failed', 'completed']);
});

test('a server that silently drops part of the prompt is noticed, and is sent less', async () => {
  const { chat } = await openChat(model);
  model.otherwise = { text: 'Yes.', usage: [4096, 1] };
  const { sessionId, warnings } = await chat('word '.repeat(20_000));
  expect(warnings).toEqual([expect.stringContaining('read only 4096')]);
  await chat('Next.', { sessionId });
  expect(Math.max(...model.requests.slice(1).map(bytesOf))).toBeLessThan(4096 * 3);
});
