import * as sdk from '@aws-sdk/client-bedrock-runtime';
import { expect, onTestFinished, test, vi } from 'vitest';
import { readChatConfig } from '../../functions/agent/config.js';
import { bedrockModel } from '../../functions/agent/models/bedrock.js';
import { bedrockWire, blockDelta } from '../support/bedrock-wire.js';
import { call, say } from '../support/scripted-model.js';
import { eventsIn, modelForSuite, openChat } from './chat-service.js';

const model = await modelForSuite();
const ID = 'us.anthropic.claude-sonnet-4-6';
const env = { AFS_MODEL_API: 'bedrock', OPENAI_MODEL: ID, OPENAI_BASE_URL: '', OPENAI_API_KEY: '' };
const open = (more = {}) => openChat(model, { env: { ...env, ...more } });
const write = call('file_access_write', { fileName: 'a', content: 'héllo 日记' });
const CACHE_POINT = { cachePoint: { type: 'default' } };
const failure = (name, status, message) => ({ status, body: { message }, headers: { 'x-amzn-errortype': name } });
const invalid = (message) => failure('ValidationException', 400, message);
const user = (text) => ({ role: 'user', parts: [{ type: 'text', text }] });
/** One attempt, with no retries. */
const ask = (request = {}) =>
  bedrockModel(readChatConfig(env), ID).reply({ instructions: '', tools: [], messages: [user('Go.')], ...request }, {});

test.each([
  ['true', 'converse-stream'],
  ['false', 'converse'],
])('with streaming %s, a turn needs no key, is signed for Bedrock, and writes its file', async (stream, operation) => {
  const { api, chat } = await open({ AFS_MODEL_STREAM: stream, AFS_MAX_OUTPUT_TOKENS: '99' });
  model.script(write, say('Saved.'));
  expect(await chat('Go.')).toMatchObject({ reply: 'Saved.', usage: { inputTokens: 200, outputTokens: 20 } });
  expect((await api.read('a')).text).toBe('héllo 日记');
  const [{ path, headers, body }] = model.requests;
  expect([path, body.inferenceConfig]).toEqual([`/model/${ID}/${operation}`, { maxTokens: 99 }]);
  expect(headers.authorization).toMatch(/^AWS4-HMAC-SHA256 Credential=afs-test\/\d+\/us-east-1\/bedrock\//);
});

test('reasoning goes back in its order, signed or redacted, to the model that gave it alone', async () => {
  const { chat } = await open({ AFS_MODELS: 'amazon.nova-pro-v1:0' });
  const thought = (index, reasoningContent) => blockDelta(index, { reasoningContent });
  const toolUse = { toolUseId: 't1', name: 'file_access_ls' };
  const events = [
    ...[{ text: 'Let me ' }, { text: 'look.' }, { signature: 'sig' }].map((piece) => thought(0, piece)),
    blockDelta(1, { text: 'Looking.' }),
    ...['AQ==', 'AgM='].map((redactedContent) => thought(2, { redactedContent })),
    { contentBlockStart: { contentBlockIndex: 3, start: { toolUse } } },
    { messageStop: { stopReason: 'tool_use' } },
  ];
  model.script({ events }, say('Empty.'), invalid('Invalid `signature` in `thinking` block'), say('Yes.'), say('No.'));
  const { sessionId } = await chat('Go.');
  await chat('Sure?', { sessionId });
  await chat('And you?', { sessionId, model: 'amazon.nova-pro-v1:0' });
  const [, own, nextTurn, ...plain] = model.requests.map(({ body }) => body.messages[1]?.content);
  const [text, use] = [{ text: 'Looking.' }, { toolUse: { ...toolUse, input: {} } }];
  const signed = { reasoningContent: { reasoningText: { text: 'Let me look.', signature: 'sig' } } };
  expect(own).toEqual([signed, text, { reasoningContent: { redactedContent: 'AQID' } }, use]);
  expect([nextTurn, ...plain]).toEqual([own, [text, use], [text, use]]);
});

test('the instructions and the conversation are cached, and cached tokens count as input', async () => {
  const events = bedrockWire.events({ text: 'Hi.', usage: [5, 2] });
  Object.assign(events.at(-1).metadata.usage, { cacheReadInputTokens: 3000, cacheWriteInputTokens: 40 });
  model.script({ events });
  expect((await (await open()).chat('Go.')).usage).toMatchObject({ inputTokens: 3045, outputTokens: 2 });
  const { system, messages } = model.requests[0].body;
  expect([system.at(-1), messages.at(-1).content.at(-1)]).toEqual([CACHE_POINT, CACHE_POINT]);
});

test.each([
  ['any cache point', failure('AccessDeniedException', 403, 'Your request did not allow prompt caching.'), 0, true],
  ['one in messages', invalid('#/messages/2/content/0: extraneous key [cachePoint] is not permitted'), 1, true],
  ['tools in a stream', invalid("This model doesn't support tool use in streaming mode."), 2, false],
])('a model that refuses %s is asked without, from then on', async (_, refusal, points, streamed) => {
  const { chat } = await open();
  model.script(refusal, say('A'), say('B'));
  expect([(await chat('One.')).reply, (await chat('Two.')).reply]).toEqual(['A', 'B']);
  const { body, path } = model.requests[2];
  expect([JSON.stringify(body).split('cachePoint').length - 1, path.endsWith('-stream')]).toEqual([points, streamed]);
});

test("a history that breaks Converse's rules is sent in a form that keeps them, with tools and without", async () => {
  const calls = [{ id: 'functions.t:0 x', name: 't', arguments: '{"a":1}', result: [{ type: 'text', text: ' ' }] }];
  const messages = [
    { role: 'assistant', text: 'Hi.' },
    user('A'),
    user('B'),
    { role: 'assistant', text: '\n', calls },
    user('C'),
  ];
  model.script(say('Yes.'), say('Yes.'));
  await ask({ messages, tools: [{ name: 't', description: '', parameters: {} }] });
  await ask({ messages });
  expect(model.requests[0].messages.map(({ role }) => role).join()).toBe(
    'user,assistant,user,assistant,tool,assistant,user',
  );
  expect(model.requests[1].last).toMatch(/call of t with \{"a":1\} gave.*\nC$/s);
});

test("each of the service model's stop reasons is read as whole, cut off or worth another try", async () => {
  const outcomes = { whole: [], cutOff: [], transient: [] };
  for (const stopReason of Object.values(sdk.StopReason)) {
    model.script({ events: [blockDelta(0, { text: 'Hi' }), { messageStop: { stopReason } }] });
    outcomes[
      await ask().then(
        ({ cutOff }) => (cutOff ? 'cutOff' : 'whole'),
        ({ kind }) => kind,
      )
    ].push(stopReason);
  }
  expect(outcomes).toEqual({
    whole: ['end_turn', 'stop_sequence', 'tool_use'],
    cutOff: ['content_filtered', 'guardrail_intervened', 'max_tokens', 'model_context_window_exceeded'],
    transient: ['malformed_model_output', 'malformed_tool_use'],
  });
});

test("each of the service model's errors has its kind and its words, as an answer and inside a stream", async () => {
  const lasting = ['AccessDeniedException', 'ConflictException', 'ResourceNotFoundException', 'ValidationException'];
  const expected = (name) => ({
    kind: lasting.includes(name) ? 'refused' : 'transient',
    message: expect.stringContaining('Its words.'),
  });
  const errors = Object.entries(sdk).filter(([name]) => name.endsWith('Exception$') && !name.startsWith('Bedrock'));
  expect(errors.length).toBeGreaterThan(10);
  for (const [, [, , name, traits]] of errors) {
    model.script(failure(name, traits.httpError, 'Its words.'));
    await expect(ask(), name).rejects.toMatchObject(expected(name));
  }
  const inStream = sdk.ConverseStreamOutput$[4].filter((name) => name.endsWith('Exception'));
  expect(inStream).toContain('throttlingException');
  for (const name of inStream) {
    model.script({ events: [blockDelta(0, { text: 'Hi' }), { [name]: { message: 'Its words.' } }] });
    await expect(ask(), name).rejects.toMatchObject(expected(name[0].toUpperCase() + name.slice(1)));
  }
});

test.each([
  [invalid('Input is too long for requested model.'), 'overflow'],
  [invalid('The model returned the following errors: prompt is too long: 210000 tokens > 200000 maximum'), 'overflow'],
  [failure('ThrottlingException', 429, 'Too many tokens, please wait before trying again.'), 'transient'],
])('an overflow is told from throttling (%#)', async (reply, kind) => {
  model.script(reply);
  await expect(ask()).rejects.toMatchObject({ kind });
});

test.each([
  ['ends early', undefined],
  ['is cut', 'cut'],
  ['stalls', 'stall'],
])('a stream that %s is tried again, and its call does not run', async (_, end) => {
  const { api } = await open(end === 'stall' ? { AFS_MODEL_IDLE_MS: '1500' } : {});
  model.script({ events: bedrockWire.events({ text: 'Void', ...write }).slice(0, -2), end }, say('Fine.'));
  expect(eventsIn(await api.post('/v1/chat', { message: 'Go.', stream: true })).slice(-3)).toMatchObject([
    { type: 'retry' },
    { type: 'text', delta: 'Fine.' },
    { type: 'done', turn: { reply: 'Fine.', toolCalls: [] } },
  ]);
});

test.each([
  [
    'AccessDeniedException',
    'User: arn:aws:sts::123456789012:assumed-role/secret/f is not authorized',
    'is not authorized',
  ],
  [
    'InvalidSignatureException',
    "The Canonical String should have been 'x-amz-security-token:secret'",
    'InvalidSignature',
  ],
])('%s names its cause, and neither the account nor a token', async (name, message, cause) => {
  model.otherwise = failure(name, 403, message);
  const answer = await (await open()).api.post('/v1/chat', { message: 'Go.' });
  expect([answer.code, answer.json.error.message]).toEqual(['model_error', expect.stringContaining(cause)]);
  expect(answer.text).not.toMatch(/123456789012|secret/);
  expect(model.requests).toHaveLength(1);
});

test.each(['AWS_REGION', 'AWS_ACCESS_KEY_ID'])('without %s the error says what is missing', async (name) => {
  vi.stubEnv(name, undefined);
  onTestFinished(() => void vi.unstubAllEnvs());
  await expect(ask()).rejects.toMatchObject({
    kind: 'refused',
    message: expect.stringMatching(/credentials.*AWS_REGION/),
  });
});
