import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { generateText, Output, stepCountIs, streamText, tool } from 'ai';
import OpenAI from 'openai';
import { zodResponseFormat } from 'openai/helpers/zod';
import { expect, onTestFinished, test } from 'vitest';
import { z } from 'zod';
import { listen } from '../../functions/local/listen.js';
import { appendLine, askWeather, weather } from '../agent/caller-tool-samples.js';
import { gate, modelForSuite, openChat } from '../agent/chat-service.js';
import { chatChunk } from '../support/model-wire.js';
import { call, say } from '../support/scripted-model.js';

/* Other people's clients, over real HTTP, with nothing changed but the base URL and the key. */

const model = await modelForSuite();
const request = { model: 'scripted', messages: [{ role: 'user' as const, content: 'Go.' }] };
const refusal = { status: 400, body: { error: { message: 'No.' } } };

async function serve(settings?: object) {
  const { app, api } = await openChat(model, { settings });
  const server = await listen(app, '127.0.0.1', 0);
  onTestFinished(() => server.close());
  const access = { baseURL: `${server.url}/v1`, apiKey: api.key };
  const vercel = createOpenAICompatible({
    name: 'files',
    includeUsage: true,
    supportsStructuredOutputs: true,
    ...access,
  });
  return { api, access, openai: new OpenAI(access), vercel };
}

async function scriptTrip(api) {
  await api.write('trip.md', 'To Oslo.');
  const read = call('file_access_read', { fileName: 'trip.md' });
  model.script(read, appendLine, askWeather(), ({ messages }) => {
    const [trip, , forecast] = messages.filter(({ role }) => role === 'tool');
    return say(`${trip.text} ${forecast.text}`);
  });
}

test("OpenAI's package streams a turn with a tool of its own, and the turn can be undone", async () => {
  const { api, openai } = await serve();
  await scriptTrip(api);
  const forecast = { ...weather, parse: JSON.parse, function: ({ city }) => `Dry in ${city}.` };
  const runner = openai.chat.completions.runTools({
    ...request,
    model: (await openai.models.list()).data[0].id,
    stream: true,
    stream_options: { include_usage: true },
    tools: [{ type: 'function', function: forecast }],
  });
  expect(await runner.finalContent()).toBe('To Oslo. Dry in Oslo.');
  expect(await runner.totalUsage()).toEqual({ prompt_tokens: 400, completion_tokens: 40, total_tokens: 440 });
  expect((await api.read('log.txt')).text).toBe('A line.\n');
  await api.post(`/v1/changes/${(await runner.finalChatCompletion()).turn.turnId}/undo`, {});
  expect((await api.read('log.txt')).status).toBe(404);
});

test("the Vercel AI SDK's compatible provider streams a turn with a tool of its own", async () => {
  const { api, vercel } = await serve();
  await scriptTrip(api);
  const forecast = tool({ inputSchema: z.object({ city: z.string() }), execute: ({ city }) => `Dry in ${city}.` });
  const result = streamText({
    model: vercel('scripted'),
    prompt: 'Go.',
    tools: { weather: forecast },
    stopWhen: stepCountIs(3),
  });
  const pieces = [];
  for await (const piece of result.textStream) pieces.push(piece);
  expect(pieces).toEqual(['To Oslo. Dry', ' in Oslo.']);
  expect([await result.finishReason, (await result.totalUsage).totalTokens]).toEqual(['stop', 440]);
  expect((await api.read('log.txt')).text).toBe('A line.\n');
});

test('both get structured output, and never see a reply that broke the schema', async () => {
  const { openai, vercel } = await serve();
  const schema = z.object({ total: z.number() });
  model.script(say('Three.'), say('```json\n{"total": 3}\n```'), say('{}'), say('{"total": 4}'));
  const stream = openai.chat.completions.stream({ ...request, response_format: zodResponseFormat(schema, 'sum') });
  expect((await stream.finalMessage()).parsed).toEqual({ total: 3 });
  const { output } = await generateText({
    model: vercel('scripted'),
    prompt: 'Go.',
    output: Output.object({ schema }),
  });
  expect(output).toEqual({ total: 4 });
});

test('text arrives while the turn runs, and a failure after it is thrown by the stream', async () => {
  const { openai } = await serve();
  const seen = gate();
  model.script({ ...appendLine, text: 'Saving.' }, () => seen.pass(refusal));
  const read = async () => {
    for await (const { choices } of await openai.chat.completions.create({ ...request, stream: true })) {
      if (choices[0].delta.content === 'Saving.') seen.open();
    }
  };
  await expect(read()).rejects.toMatchObject({ code: 'model_error', type: 'server_error' });
});

test('a reply that the model began again starts a new paragraph', async () => {
  const { openai } = await serve();
  model.script({ events: [chatChunk({ content: 'Once up' })], end: 'cut' }, say('Once upon a time.'));
  expect(await openai.chat.completions.stream(request).finalContent()).toBe('Once up\n\nOnce upon a time.');
});

test('a bad key and a spent budget are the errors that the SDK knows, and are not retried', async () => {
  const { access } = await serve({ dailyTokenBudget: 50 });
  let tries = 0;
  const openai = new OpenAI({ ...access, fetch: (url, init) => ++tries && fetch(url, init) });
  await expect(openai.withOptions({ apiKey: 'wrong' }).models.list()).rejects.toMatchObject({
    status: 401,
    type: 'authentication_error',
  });
  model.script(say('Hello.'));
  await openai.chat.completions.create(request);
  const spent = openai.chat.completions.create({ ...request, stream: true });
  await expect(spent).rejects.toMatchObject({ status: 429, type: 'insufficient_quota', code: 'quota_exceeded' });
  expect(tries).toBe(3);
});
