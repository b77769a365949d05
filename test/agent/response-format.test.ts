import { expect, onTestFinished, test } from 'vitest';
import { z } from 'zod';
import { SCHEMA_LIMITS } from '../../functions/agent/schemas/schemas.js';
import { Agent } from '../../functions/index.js';
import { call, say } from '../support/scripted-model.js';
import { appendLine, weather } from './caller-tool-samples.js';
import { eventsIn, modelForSuite, openChat } from './chat-service.js';

const model = await modelForSuite();
const responseFormat = z.toJSONSchema(z.strictObject({ total: z.number(), day: z.iso.date().optional() }));

test('a reply that breaks the schema is asked for again, with what was wrong', async () => {
  const { api, chat } = await openChat(model);
  model.script(appendLine, say('It is 3.'), say('{"total": "3", "x": 1}'), say('```json\n{"total": 3}\n```'));
  const events = eventsIn(await api.post('/v1/chat', { message: 'Sum.', responseFormat, stream: true }));
  const { turn } = events.at(-1);
  expect(turn).toMatchObject({ status: 'completed', output: { total: 3 } });
  expect(events.filter(({ type }) => type === 'retry')).toHaveLength(2);
  expect(model.requests[0].instructions).toContain('"total"');
  expect(model.requests[2].last).toContain('not JSON');
  expect(model.requests[3].last).toMatch(/additional properties: "x".*\/total must be number/);
  expect((await api.get(`/v1/sessions/${turn.sessionId}`)).json.turns[0].output).toEqual({ total: 3 });
  model.script(say('Words.'));
  expect(await chat('Now in words.', { sessionId: turn.sessionId })).not.toHaveProperty('output');
});

test('after three tries the turn fails and says why, and a retry goes on with it', async () => {
  const { api } = await openChat(model);
  model.script(appendLine, ...Array(3).fill(say('{}')), say('{"total": 0}'));
  const send = () => api.post('/v1/chat', { message: 'Sum.', responseFormat }, { 'idempotency-key': 'k' });
  const failed = await send();
  expect([failed.status, failed.json.status, failed.json.output]).toEqual([502, 'failed', undefined]);
  expect(failed.json.error.message).toMatch(/After 3 tries.*required property 'total'/);
  expect((await send()).json.output).toEqual({ total: 0 });
  expect((await api.read('log.txt')).text).toBe('A line.\n');
});

test('a reply is put right even at the step limit, and closing words are not asked to be JSON', async () => {
  const { chat } = await openChat(model);
  model.script(say('Three.'), say('{"total": 3}'), appendLine, say('I added a line.'));
  const send = () => chat('Sum.', { responseFormat, maxSteps: 1 });
  expect(await send()).toMatchObject({ status: 'completed', output: { total: 3 } });
  expect(await send()).toMatchObject({ stopReason: 'step_limit', reply: 'I added a line.' });
  expect(model.requests.map(({ instructions }) => instructions.includes('"total"'))).toEqual([true, true, true, false]);
});

const tree = { type: 'object', properties: { kids: { type: 'array', items: { $ref: '#' } } }, required: ['kids'] };
const draft7 = { $schema: 'http://json-schema.org/draft-07/schema#', type: 'array', items: [{ type: 'string' }] };

test.each([
  ['a recursive schema', tree, '{"kids":[{}]}', '{"kids":[{"kids":[]}]}'],
  ['a tuple of draft 7', draft7, '[1]', '["a"]'],
  ['such a tuple with no draft named', { ...draft7, $schema: undefined }, '[1]', '["a"]'],
  ['a format', { type: 'string', format: 'date' }, '"May"', '"2031-05-06"'],
  ["a pattern with Python's escapes", { type: 'string', pattern: '^a\\_b$' }, '"ab"', '"a_b"'],
  ['a price', { multipleOf: 0.01 }, '0.001', '0.07'],
  ['null', { type: 'null', $async: true }, '1', 'null'],
  ['a name that every object inherits', { required: ['constructor'] }, '{}', '{"constructor":1}'],
])('%s is checked', async (_, schema, bad, good) => {
  const { chat } = await openChat(model);
  model.script(say(bad), say(good));
  expect((await chat('Go.', { responseFormat: schema })).output).toEqual(JSON.parse(good));
});

test.each([
  [{ properties: { a: { type: 'text' } } }, 'properties/a/type must be'],
  [{ properties: { a: { pattern: '(' } } }, 'Invalid regular expression'],
  [{ properties: { a: { $ref: `${model.url}/schema.json` } } }, 'schema.json is not within the schema'],
  [{ $ref: '#/$defs/gone' }, '#/$defs/gone is not within'],
  [{ $ref: '#' }, 'leads back to itself'],
  [{ $defs: { a: { $ref: '#/$defs/b' }, b: { $ref: '#/$defs/a' } }, $ref: '#/$defs/a' }, 'leads back to itself'],
])('the schema %j is refused by name before the model is called', async (schema, why) => {
  const { api, chat } = await openChat(model);
  const asFormat = (await chat('Go.', { responseFormat: schema })).error;
  const asTool = (await chat('Go.', { tools: [weather, { name: 'odd', parameters: schema }] })).error;
  expect([asFormat.code, asTool.code]).toEqual(['invalid_request', 'invalid_request']);
  expect([asFormat.message, asTool.message]).toEqual([
    expect.stringContaining('response format'),
    expect.stringContaining('"odd"'),
  ]);
  expect(asTool.message).toContain(why);
  expect((await api.get('/v1/sessions')).json.sessions).toEqual([]);
});

test('two tools may have schemas with the same $id', async () => {
  const { chat } = await openChat(model);
  model.script(say('Hello.'));
  const tools = ['one', 'two'].map((name) => ({ name, parameters: { $id: 'arguments', title: name } }));
  expect((await chat('Go.', { tools })).reply).toBe('Hello.');
});

test('schemas that are too large, or that give a tool no object, are refused', async () => {
  const { chat } = await openChat(model);
  expect((await chat('Go.', { responseFormat: { title: 'x'.repeat(300_000) } })).error.code).toBe('too_large');
  const tools = [{ name: 'odd', parameters: { type: 'string' } }];
  expect((await chat('Go.', { tools })).error.message).toContain('"odd" must have the type "object"');
});

test('a pattern that never ends fails its own turn, while other requests are served', async () => {
  const { ms } = SCHEMA_LIMITS;
  onTestFinished(() => void Object.assign(SCHEMA_LIMITS, { ms }));
  SCHEMA_LIMITS.ms = 3000;
  const { api, chat } = await openChat(model);
  model.script(say(`"${'a'.repeat(60)}!"`));
  const turn = chat('Go.', { responseFormat: { type: 'string', pattern: '^(a+)+$' } });
  expect((await api.write('a.txt', 'A')).status).toBeLessThan(300);
  expect((await turn).error.message).toContain('Simplify its patterns');
});

test('maxSteps, temperature and reasoningEffort apply, and stay for the session', async () => {
  const { chat } = await openChat(model);
  model.otherwise = () => call('file_access_write', { fileName: `${model.requests.length}.txt`, content: 'x' });
  const first = await chat('Go.', { maxSteps: 2, temperature: 0, reasoningEffort: 'low' });
  const second = await chat('Go on.', { sessionId: first.sessionId });
  for (const turn of [first, second]) expect([turn.stopReason, turn.changes.length]).toEqual(['step_limit', 2]);
  for (const { body } of model.requests) expect(body).toMatchObject({ temperature: 0, reasoning_effort: 'low' });
  expect((await chat('Go.', { maxSteps: 30 })).changes).toHaveLength(30);
  expect((await chat('Go.', { maxSteps: 101 })).error.message).toContain('"maxSteps"');
});

test("the library's agent takes the same settings, for itself or for one turn", async () => {
  const agent = new Agent({
    model: { name: 'scripted', baseUrl: model.url },
    temperature: 0.5,
    maxSteps: 3,
    timeZone: 'Asia/Tokyo',
  });
  model.script(say('Three.'), say('{"total": 3}'));
  expect((await agent.run('Sum.', undefined, { responseFormat, temperature: 1 })).output).toEqual({ total: 3 });
  expect(model.requests[0].body.temperature).toBe(1);
  expect(model.requests[0].instructions).toContain('(Asia/Tokyo)');
  expect(() => new Agent({ timeZone: 'Tokyo' })).toThrow('timeZone "Tokyo"');
  await expect(agent.run('Sum.', undefined, { responseFormat: { type: 'text' } })).rejects.toThrow('response format');
  await expect(agent.run('Sum.', undefined, { maxSteps: 0 })).rejects.toThrow('"maxSteps"');
});
