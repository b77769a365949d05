import { expect, test } from 'vitest';
import { appendLine, askWeather, together } from '../agent/caller-tool-samples.js';
import { gate, modelForSuite, openChat } from '../agent/chat-service.js';
import { call, say } from '../support/scripted-model.js';
import { answered, complete, GO, messageIn, tools, turnOf, user } from './endpoint.js';

const model = await modelForSuite();

test('each round of results goes on with the same turn, and has its own steps and usage', async () => {
  const { api } = await openChat(model);
  model.script(appendLine, askWeather(), askWeather('Rome'), say('Done.'));
  const send = (messages) => complete(api, messages, { tools, maxSteps: 2 });
  const first = await send(GO);
  const second = await send([...GO, ...answered(first)]);
  const messages = [...GO, ...answered(first), ...answered(second, 'Wet.')];
  const answers = [first, second, await send(messages), await send(messages)];
  expect(new Set(answers.map(turnOf)).size).toBe(1);
  expect(answers.map(({ json }) => json.usage.total_tokens)).toEqual([220, 110, 110, 110]);
  expect(answers.map((answer) => messageIn(answer).content)).toEqual([null, null, 'Done.', 'Done.']);
  expect((await send([...GO, ...answered(first, 'Other.')])).code).toBe('conflict');
});

test("a user's message that comes with the results joins the turn, and a later one begins its own", async () => {
  const { api } = await openChat(model);
  model.script(appendLine, askWeather(), say('Joined.'), say('New.'));
  const first = await complete(api, GO, { tools });
  const send = (text) => complete(api, [...GO, ...answered(first), user(text)], { tools });
  const [joined, again, later] = [await send('Be brief.'), await send('Be brief.'), await send('Hello?')];
  expect([joined, again, later].map((answer) => turnOf(answer) === turnOf(first))).toEqual([true, true, false]);
  expect(model.requests[2].last).toBe('Be brief.');
  expect(model.requests[2].messages.some(({ text }) => text.includes('log.txt'))).toBe(true);
});

test("a missing result, another key's call and a deleted session's call are refused by name", async () => {
  const { admin, api } = await openChat(model);
  model.script(together(askWeather(), askWeather('Rome')));
  const first = await complete(api, GO, { tools });
  const messages = [...GO, ...answered(first)];
  const id = messages.at(-1).tool_call_id;
  const refusal = async (caller, sent) => (await complete(caller, sent, { tools })).json.error.message;
  expect(await refusal(api, messages.slice(0, -1))).toContain(`no result for "${id}"`);
  expect(await refusal(await admin.issue('t', { write: [] }), messages)).toContain(`"${id}" is unknown`);
  await api.call('DELETE', `/v1/sessions/${first.json.turn.sessionId}`);
  expect(await refusal(api, messages)).toContain(`"${id}" is unknown`);
});

test('an equal request does not join a turn that has answered with calls', async () => {
  const { api } = await openChat(model);
  const slow = gate();
  model.script(askWeather(), () => slow.pass(say('First.')), say('Second.'));
  const asked = await complete(api, GO, { tools });
  const first = complete(api, [...GO, ...answered(asked)], { tools });
  await slow.reached;
  expect(messageIn(await complete(api, GO, { tools })).content).toBe('Second.');
  slow.open();
  expect(messageIn(await first).content).toBe('First.');
});

test("a long number in a call's arguments reaches the caller, and the model again, with every digit", async () => {
  const { api } = await openChat(model);
  const args = '{"city": "Oslo", "station": 1234567890123456789}';
  model.script(call('weather', args), say('Dry.'), say('Still dry.'));
  const first = await complete(api, GO, { tools });
  expect(messageIn(first).tool_calls[0].function.arguments).toBe(args);
  const messages = [...GO, ...answered(first)];
  const second = await complete(api, messages, { tools });
  await complete(api, [...messages, messageIn(second), user('And now?')], { tools });
  for (const { body } of model.requests.slice(1)) expect(JSON.stringify(body)).toContain('1234567890123456789');
});
