import { describe, expect, test, vi } from 'vitest';
import { chatAnswer } from '../../common/contract/chat.js';
import { MemoryObjectStore } from '../../functions/storage/memory-store.js';
import { intercepted } from '../support/backends.js';
import { waitFor } from '../support/processes.js';
import { call, say } from '../support/scripted-model.js';
import { openService } from '../support/service.js';
import { eventsIn, gate, modelForSuite, openChat } from './chat-service.js';

const model = await modelForSuite();
const write = (fileName: string, content = 'x') => call('file_access_write', { fileName, content });

describe.each([
  ['chat', 'true'],
  ['chat', 'false'],
  ['responses', 'true'],
  ['responses', 'false'],
])('over the %s API, with streaming %s', (api, stream) => {
  const env = { AFS_MODEL_API: api, AFS_MODEL_STREAM: stream };

  test('a turn writes a file, and another instance goes on with the session', async () => {
    const service = await openChat(model, { env });
    model.script(write('foo.txt', 'Hello world!'), say('Saved, 好.'), say('It was foo.txt.'));
    const first = chatAnswer.parse(await service.chat('Save it.'));
    expect(first).toMatchObject({
      status: 'completed',
      reply: 'Saved, 好.',
      toolCalls: [{ name: 'file_access_write', arguments: { fileName: 'foo.txt' }, ok: true }],
      changes: [{ path: 'foo.txt', kind: 'created' }],
      usage: { inputTokens: 200, outputTokens: 20, totalTokens: 220 },
    });
    expect((await service.api.read('foo.txt')).text).toBe('Hello world!');

    await (await service.instance()).post('/v1/chat', { message: 'Which file?', sessionId: first.sessionId });
    expect(model.requests[2]).toMatchObject({ api, body: { stream: stream === 'true' } });
    const texts = model.requests[2]?.messages.map((message) => message.text);
    expect(texts).toEqual(['Save it.', '', 'Saved "foo.txt".', 'Saved, 好.', 'Which file?']);
  });

  test('a stream has the text, each call and result, and one closing event', async () => {
    const { api } = await openChat(model, { env });
    model.script(write('a.txt'), say('All of it has been saved for you.'));
    const answer = await api.post('/v1/chat', { message: 'Go.', stream: true });
    expect(answer.headers.get('content-type')).toContain('text/event-stream');
    const events = eventsIn(answer);
    expect(events.map((event) => event.type).join(' ')).toMatch(/^turn tool_call tool_result (text )+done$/);
    expect(events.map((event) => (event.type === 'text' ? event.delta : '')).join('')).toBe(
      'All of it has been saved for you.',
    );
  });

  test('a call that was cut off never runs, even if its arguments parse', async () => {
    const { api, chat } = await openChat(model, { env });
    const calls = [...(write('whole.txt').calls ?? []), ...(write('half.txt').calls ?? [])];
    model.script({ calls, cutOff: true }, say('Sorry.'));
    expect((await chat('Go.')).toolCalls[1].text).toContain('cut off');
    expect(await api.paths()).toEqual(['whole.txt']);
  });
});

test('with no model, chat names the variables and the rest works', async () => {
  const api = await (await openService()).admin.tenant('t');
  for (const path of ['/v1/chat', '/memory/chat']) {
    const answer = await api.post(path, { message: 'Hello.' });
    expect([answer.status, answer.code]).toEqual([503, 'model_not_configured']);
    expect(answer.text).toMatch(/OPENAI_MODEL.*OPENAI_API_KEY.*OPENAI_BASE_URL/);
  }
  expect((await api.get('/v1/sessions')).json).toEqual({ sessions: [] });
});

test.each([
  [{ message: ' ' }, 'invalid_request'],
  [{ message: 'Hi.', toolset: 'none' }, 'invalid_request'],
  [{ message: 'Hi.', sessionId: '../x' }, 'invalid_request'],
  [{ message: 'Hi.', sessionId: 'unheard-of' }, 'not_found'],
  [{ message: 'Hi.', model: 'dear' }, 'invalid_request'],
  [{ message: 'word '.repeat(50_000), stream: true }, 'too_large'],
])('bad request %# is refused, and leaves no session', async (body, code) => {
  const { api } = await openChat(model);
  expect((await api.post('/v1/chat', body)).code).toBe(code);
  expect((await api.get('/v1/sessions')).json.sessions).toEqual([]);
});

test('a session keeps its options until a request changes them', async () => {
  const { chat } = await openChat(model, { env: { AFS_MODELS: 'small, large' } });
  model.otherwise = say('Yes.');
  const { sessionId } = await chat('One.', { toolset: 'workspace', model: 'large', instructions: 'Be brief.' });
  await chat('Two.', { sessionId });
  await chat('Three.', { sessionId, toolset: 'classic' });
  expect(model.requests[1]).toMatchObject({ tools: ['READ', 'WRITE', 'EDIT'], body: { model: 'large' } });
  expect(model.requests[2]?.instructions).toMatch(/^Be brief\.\n\nYou can keep files with the FileAccess_/);
});

test('an unknown tool and bad arguments go back to the model as errors that it can act on', async () => {
  const { api, chat } = await openChat(model);
  model.script(
    call('save file!'),
    call('file_access_write', '{"fileName": "a.txt", "content": "x'),
    call('file_access_write', { file: 'a.txt' }),
    say('I give up.'),
  );
  expect((await chat('Go.')).status).toBe('completed');
  expect(model.requests.slice(1).map((request) => request.last)).toEqual([
    expect.stringMatching(/no tool named.*file_access_write/),
    expect.stringContaining('must be one JSON object'),
    expect.stringContaining('"fileName" is missing'),
  ]);
  expect(await api.paths()).toEqual([]);
});

test('the reads of a step run together, and its writes keep their place', async () => {
  const both = gate();
  let reading = 0;
  const store = intercepted(new MemoryObjectStore(), async ({ method, key }, proceed) => {
    if (method === 'get' && /^files\/t\/[ab]$/.test(key)) {
      if (++reading === 2) both.open();
      await both.pass(undefined);
    }
    return proceed();
  });
  const { api, chat } = await openChat(model, { store });
  await Promise.all([api.write('a', 'A'), api.write('b', 'B')]);
  const read = (fileName: string) => ({ name: 'file_access_read', args: { fileName } });
  const append = (content: string) => ({ name: 'file_access_append', args: { fileName: 'a', content } });
  model.script({ calls: [read('a'), read('b'), append('1'), append('2'), read('a')] }, say('Done.'));
  const texts = (await chat('Go.')).toolCalls.map((made: { text: string }) => made.text);
  expect([texts[0], texts[1], texts[4]]).toEqual(['A', 'B', 'A12']);
});

test("a turn stops before the platform's deadline, and keeps the words so far", async ({ onTestFinished }) => {
  const { app, api } = await openChat(model);
  model.otherwise = { events: [{ choices: [{ delta: { content: 'Well' } }] }], end: 'stall' };
  const headers = { authorization: `Bearer ${api.key}` };
  const init = { method: 'POST', headers, body: '{"message": "Go.", "stream": true}' };
  // Time stands still until the first words have come, and then moves to just short of the deadline.
  vi.useFakeTimers({ toFake: ['Date', 'setTimeout', 'clearTimeout'] });
  onTestFinished(() => void vi.useRealTimers());
  const deadline = Date.now() + 2500;
  const response = await app.http.request('/v1/chat', init, { deadline });
  let text = '';
  for await (const chunk of response.body?.pipeThrough(new TextDecoderStream()) ?? []) {
    text += chunk;
    if (text.includes('Well')) await vi.advanceTimersByTimeAsync(deadline - 1 - Date.now());
  }
  const turn = { status: 'stopped', stopReason: 'time_limit', reply: 'Well' };
  expect(eventsIn({ text }).at(-1)).toMatchObject({ type: 'done', turn });
});

test('a quiet stream has heartbeats, and a client that leaves loses nothing', async () => {
  const { api } = await openChat(model);
  const thinking = gate();
  model.script(() => thinking.pass(write('late.txt')), say('Done.'));
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  const headers = { authorization: `Bearer ${api.key}` };
  const response = await api.send('/v1/chat', { method: 'POST', headers, body: '{"message":"Go.","stream":true}' });
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  await thinking.reached;
  vi.advanceTimersByTime(10_000);
  vi.useRealTimers();
  expect((await reader?.read())?.value).toContain('event: turn');
  expect((await reader?.read())?.value).toContain('event: heartbeat');
  await reader?.cancel();
  thinking.open();
  await waitFor('the end', async () => (await api.get('/v1/sessions')).json.sessions[0].status === 'completed');
  expect(await api.paths()).toEqual(['late.txt']);
});

test('tokens are counted for the tenant, and its daily budget ends in quota_exceeded until the next day', async () => {
  const { api, chat, time } = await openChat(model, { settings: { dailyTokenBudget: 200 } });
  model.script(say('One.'), write('a.txt'), say('Again.'));
  const { sessionId } = await chat('One.');
  const cut = await api.post('/v1/chat', { message: 'Two.', sessionId });
  expect([cut.status, cut.code]).toEqual([429, 'quota_exceeded']);
  expect(cut.json).toMatchObject({ status: 'failed', sessionId, changes: [{ path: 'a.txt' }] });
  expect((await api.post('/v1/chat', { message: 'Three.', stream: true })).status).toBe(429);
  expect((await api.get('/v1/chat/usage')).json).toMatchObject({ date: '2031-05-06', totalTokens: 220 });
  time.now += 86_400_000;
  expect((await chat('Four.', { sessionId })).reply).toBe('Again.');
});

test('the next turn is told of an undo once, however often it is repeated, and of a redo', async () => {
  const { api, chat } = await openChat(model);
  model.script(write('a.txt'));
  model.otherwise = say('Yes.');
  const { sessionId, turnId } = await chat('Write.');
  const toldAfter = async (id: string, body = {}) => {
    const undo = await api.post(`/v1/changes/${id}/undo`, body);
    await chat('Next.', { sessionId });
    return { id: undo.json.id, told: model.requests.at(-1)?.last };
  };
  expect((await toldAfter(turnId, { dryRun: true })).told).toBe('Next.');
  const undo = await toldAfter(turnId);
  expect(undo.told).toMatch(/^\[The user undid the changes of an earlier turn, in "a.txt"\..*\]\n\nNext\.$/);
  expect((await toldAfter(turnId)).told).toBe('Next.');
  expect((await toldAfter(undo.id)).told).toContain('undid an earlier undo');
  expect(await api.paths()).toEqual(['a.txt']);
});

test('the OpenAPI document describes the event stream', async () => {
  const { json } = await (await openService()).admin.get('/openapi.json');
  const { content } = json.paths['/v1/chat'].post.responses[200];
  expect(JSON.stringify(content['text/event-stream'])).toContain('#/components/schemas/ChatEvent');
  expect(JSON.stringify(json.components.schemas.ChatEvent)).toContain('tool_result');
});
