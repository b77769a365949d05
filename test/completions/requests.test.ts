import { expect, test } from 'vitest';
import { completion, completionChunk } from '../../common/contract/completions.js';
import { appendLine, askWeather, together } from '../agent/caller-tool-samples.js';
import { modelForSuite, openChat } from '../agent/chat-service.js';
import { makeImage } from '../documents/make-image.js';
import { call, say } from '../support/scripted-model.js';
import { tokenOf } from '../tenants/users.js';
import { answered, complete, messageIn, tools, user } from './endpoint.js';

const model = await modelForSuite();
const PNG_URL = `data:image/png;base64,${makeImage('png', 8, 4).toString('base64')}`;
const image = (url: string) => ({ type: 'image_url', image_url: { url, detail: 'low' } });
const called = (id: string) => ({ id, type: 'function', function: { name: 'weather', arguments: '' } });

test("the caller's messages are the history, however untidy, and the usual fields are accepted", async () => {
  const { api } = await openChat(model);
  model.script(appendLine, say('Done.'));
  const messages = [
    { role: 'system', content: 'Be brief.' },
    { role: 'assistant', content: 'Welcome.' },
    { ...user([{ type: 'text', text: 'Rain?' }]), name: 'ann' },
    { role: 'assistant', content: null, refusal: null, tool_calls: [called('0'), called('1')] },
    { role: 'tool', tool_call_id: '1', content: [{ type: 'text', text: 'Wet.' }] },
    { role: 'assistant', content: '', tool_calls: [called('1')] },
    { role: 'tool', tool_call_id: '1', content: 'Dry.' },
    { role: 'assistant', content: 'No.', tool_calls: null },
    { role: 'developer', content: 'Be kind.' },
    user('Log it.'),
  ];
  const usual = {
    top_p: 1,
    n: 1,
    max_tokens: 99,
    stop: null,
    seed: 1,
    user: 'u',
    store: false,
    tools: [],
    metadata: {},
  };
  const answer = await complete(api, messages, { ...usual, temperature: 0.2, reasoning_effort: 'low' });
  expect(completion.parse(answer.json)).toMatchObject({
    model: 'scripted',
    choices: [{ message: { content: 'Done.' }, finish_reason: 'stop' }],
    usage: { total_tokens: 220 },
  });
  const [{ instructions, messages: seen, body }] = model.requests;
  expect(instructions).toMatch(/^Be brief.\n\nBe kind./);
  expect(
    seen
      .map(({ text }) => text)
      .filter(Boolean)
      .slice(1),
  ).toEqual(['Welcome.', 'Rain?', 'This call was given no result.', 'Wet.', 'Dry.', 'No.', 'Log it.']);
  expect(body).toMatchObject({ temperature: 0.2, reasoning_effort: 'low' });
  const changed = (await api.get(`/v1/changes/${answer.headers.get('x-change-set')}`)).json;
  expect(changed.files).toMatchObject([{ path: 'log.txt' }]);
});

test('a stream has the chunks in order, with each step a paragraph', async () => {
  const { api } = await openChat(model);
  model.script({ ...appendLine, text: 'Saving.' }, { ...together(askWeather(), askWeather('Rome')), text: 'Asking.' });
  const { text, headers } = await complete(api, [user('Go.')], {
    tools,
    stream: true,
    stream_options: { include_usage: true },
  });
  const chunks = [...text.matchAll(/^data: (\{.*)$/gm)].map(([, data]) => completionChunk.parse(JSON.parse(data)));
  expect(chunks.map(({ choices: [choice], usage }) => usage ?? choice.finish_reason ?? choice.delta)).toMatchObject([
    { role: 'assistant' },
    { content: 'Saving.' },
    { content: '\n\nAsking.' },
    { tool_calls: [{ index: 0, function: { name: 'weather', arguments: '{"city":"Oslo"}' } }] },
    { tool_calls: [{ index: 1, function: { arguments: '{"city":"Rome"}' } }] },
    'tool_calls',
    { total_tokens: 220 },
  ]);
  expect([text.endsWith('data: [DONE]\n\n'), headers.get('x-change-set')]).toEqual([true, chunks[5].turn.turnId]);
});

test('images in a message and in a result reach the model, also when another instance takes the turn on', async () => {
  const { api, instance } = await openChat(model);
  model.script(askWeather(), say('Seen.'));
  const messages = [user([image(PNG_URL)])];
  const first = await complete(api, messages, { tools });
  await complete(await instance(), [...messages, ...answered(first, [image(PNG_URL)])], { tools });
  const shown = model.requests.map((request) => request.messages.flatMap(({ images = [] }) => images));
  expect(shown).toEqual([[PNG_URL], [PNG_URL, PNG_URL]]);
});

test.each([
  [{ messages: [user([image(`${model.url}/a.png`)])] }, 'messages.0.content.0 must be a data URL'],
  [{ messages: [user([image('data:image/png;base64,AAAA')])] }, 'messages.0.content.0'],
  [{ messages: [user([{ type: 'file', file: {} }])] }, 'Upload any other file'],
  [{ messages: [user('Go.'), { role: 'tool', tool_call_id: 'nobody', content: '' }] }, 'unknown call "nobody"'],
  [{ messages: [user('Go.'), { role: 'assistant', content: 'I' }] }, 'must end with'],
  [{ messages: [user(' ')] }, 'must end with'],
  [{ messages: [{ role: 'system', content: 'x'.repeat(200_000) }, user('Go.')] }, 'system messages'],
  [{ model: 'other' }, 'Choose from "scripted"'],
  [{ n: 2 }, '"n"'],
  [{ functions: [] }, '"functions"'],
  [{ tools: [{ type: 'function', function: { name: 'file_access_read' } }] }, '"file_access_read"'],
  [{ tools: [{ type: 'function', function: { name: 'odd', parameters: { required: 1 } } }] }, '"odd"'],
  [{ tools, tool_choice: { type: 'function', function: { name: 'absent' } } }, '"absent"'],
])("refusal %# has OpenAI's shape, names its cause and calls no model", async (fields, cause) => {
  const { api } = await openChat(model);
  const { json } = await complete(api, [user('Go.')], { stream: true, ...fields });
  expect(json.error).toMatchObject({
    type: 'invalid_request_error',
    param: null,
    message: expect.stringContaining(cause),
  });
});

test("an unknown model has OpenAI's status and code", async () => {
  const { api } = await openChat(model);
  const { status, code } = await complete(api, [user('Go.')], { model: 'gpt-4o' });
  expect([status, code]).toEqual([404, 'model_not_found']);
});

test('stop cuts the reply, whole or streamed, and not what is written', async () => {
  const { api } = await openChat(model);
  const reply = say('Action: look\nObservation: made up. END');
  model.script(appendLine, reply, reply);
  const stop = ['END', '', 'line', '\nObservation:'];
  expect(messageIn(await complete(api, [user('Go.')], { stop })).content).toBe('Action: look');
  expect((await api.read('log.txt')).text).toBe('A line.\n');
  const { text } = await complete(api, [user('Go.')], { stop: '\nObs', stream: true });
  expect(text.match(/"content":"[^"]*"/g)).toEqual(['"content":"Action: look"']);
});

test("tool_choice and parallel_tool_calls hold for the caller's tools", async () => {
  const { api } = await openChat(model);
  model.script(say('No need.'), together(askWeather(), askWeather('Rome')), say('Dry.'));
  const first = await complete(api, [user('Go.')], { tools, tool_choice: 'required', parallel_tool_calls: false });
  expect(model.requests[1].last).toContain('a call is required');
  expect(messageIn(first).tool_calls).toHaveLength(1);
  const second = await complete(api, [user('Go.'), ...answered(first)], { tools, tool_choice: 'none' });
  expect([messageIn(second).content, model.requests[2].tools.includes('weather')]).toEqual(['Dry.', false]);
});

test("the key's rules and root apply", async () => {
  const { api } = await openChat(model);
  const ann = await tokenOf(api, { root: 'ann', deny: ['secret/**'] });
  await api.write('ann/secret/a.txt', 'Hidden.');
  model.script(appendLine, call('file_access_read', { fileName: 'secret/a.txt' }), ({ last }) => say(last));
  expect(messageIn(await complete(ann, [user('Go.')])).content).toMatch(/^Error \(forbidden\)/);
  expect((await api.read('ann/log.txt')).text).toBe('A line.\n');
});

test("the tenant's approval floor holds a write, and the reply says how to approve it", async () => {
  const { api } = await openChat(model, { settings: { approval: 'writes' } });
  model.script(appendLine, say('Saved.'));
  const answer = await complete(api, [user('Go.')], { approval: 'none' });
  const { sessionId, approvals } = answer.json.turn;
  expect(messageIn(answer)).toEqual({
    role: 'assistant',
    refusal: null,
    content: expect.stringContaining(approvals[0].id),
  });
  expect((await api.read('log.txt')).status).toBe(404);
  await api.post(`/v1/sessions/${sessionId}/approvals`, { approvalId: approvals[0].id, approve: true });
  expect((await api.read('log.txt')).text).toBe('A line.\n');
});
