import fc from 'fast-check';
import { expect, test } from 'vitest';
import { beforeMarkup, MarkupFilter } from '../../functions/agent/turns/call-markup.js';
import { intercepted } from '../support/backends.js';
import { call, say } from '../support/scripted-model.js';
import { eventsIn, gate, LEASE_MS, modelForSuite, openChat } from './chat-service.js';

const model = await modelForSuite();
const WRITE = 'file_access_write';
const ARGS = '{"fileName": "a", "content": "x"}';
const CALL = `{"name": "${WRITE}", "arguments": ${ARGS}}`;
const MARKUP = [
  `<tool_call>${CALL}</tool_call>`,
  `<tool_call>\n<function=${WRITE}>\n<parameter=fileName>a</parameter>`,
  `<function=${WRITE}>${ARGS}</function>`,
  `<function_calls>\n<invoke name="${WRITE}">`,
  `[TOOL_CALLS]${WRITE}[ARGS]${ARGS}`,
  `<|python_tag|>${CALL}`,
  `<|tool_calls_section_begin|><|tool_call_begin|>functions.${WRITE}:0`,
  `<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>${WRITE}`,
  '<tool_response>\nSaved a.\n</tool_response>',
];
const BARE = [
  CALL,
  `[${CALL}]`,
  `{"type": "function", "name": "${WRITE}", "parameters": {"content": "${'x'.repeat(300)}"}}`,
];
const QUOTED = [
  'Qwen wraps a call in <tool_call> tags, and a < b.',
  `The file has \`<tool_call>${CALL}\` in it.`,
  `It says:\n\`\`\`\n<tool_call>${CALL}</tool_call>\n\`\`\`\nThat is all.`,
  JSON.stringify({ quote: `<tool_call>${CALL}` }),
  '{"name": "Ada", "parameters": 3}',
  '[1] is the first note <tool',
];

test('markup is cut and a quotation is kept, in the reply and in its stream, however that is divided', () => {
  const cases = [
    ...[...MARKUP, ...BARE].map((text) => [text, '']),
    ...MARKUP.map((text) => [`Saving it.\n${text}`, 'Saving it.']),
    [`Saving it. ${MARKUP[0]}`, 'Saving it.'],
    ...QUOTED.map((text) => [text, text]),
  ];
  const property = fc.property(fc.integer({ min: 1, max: 200 }), (size) => {
    for (const [text, kept] of cases) {
      let shown = '';
      const filter = new MarkupFilter([WRITE], (delta) => (shown += delta));
      for (let at = 0; at < text.length; at += size) filter.add(text.slice(at, at + size));
      filter.finish(beforeMarkup(text, [WRITE]));
      expect([beforeMarkup(text, [WRITE]), shown.trimEnd()]).toEqual([kept, kept]);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 30, examples: [[1]] });
});

test('a call written as text is not run, and the model is asked once more', async () => {
  const { api, chat } = await openChat(model);
  model.script(say(MARKUP[0]), call(WRITE, { fileName: 'b', content: 'x' }), say('Saved.'));
  expect(await chat('Go.')).toMatchObject({ reply: 'Saved.', warnings: [] });
  expect(await api.paths()).toEqual(['b']);
  expect(model.requests[1].last).toContain('nothing was run');
  expect(JSON.stringify(model.requests[2].messages)).not.toContain('<tool_call>');
});

test('a second call written as text gives a warning that names the chat template', async () => {
  const { api } = await openChat(model);
  model.script(say(MARKUP[0]), say(CALL));
  const events = eventsIn(await api.post('/v1/chat', { message: 'Go.', stream: true }));
  expect(events.filter(({ type }) => type === 'text')).toEqual([]);
  expect(events.at(-1).turn).toMatchObject({ reply: '', warnings: [expect.stringContaining('chat template')] });
  expect(await api.paths()).toEqual([]);
});

const missing = (fileName) => call('file_access_read', { fileName });

test.each([
  ['one failing call', ['a', 'a', 'a']],
  ['two failing calls in turn', ['a', 'b', 'a', 'b', 'a']],
])('a loop of %s stops early, and the model says where things stand', async (_, files) => {
  model.script(...files.map(missing), say('There is no such file.'));
  expect(await (await openChat(model)).chat('Go.')).toMatchObject({
    status: 'stopped',
    stopReason: 'step_limit',
    reply: 'There is no such file.',
    warnings: [expect.stringMatching(/file_access_read.* failed 3 times/)],
  });
  expect(model.requests.at(-1).tools).toEqual([]);
});

test('failures are no loop if they differ, come in one step, or have work between them', async () => {
  const thrice = { calls: Array(3).fill(missing('z').calls[0]) };
  model.script(thrice, ...['a', 'b', 'a'].map(missing), call('file_access_ls'), missing('a'), say('Done.'));
  expect(await (await openChat(model)).chat('Go.')).toMatchObject({ status: 'completed', warnings: [] });
});

test.each([
  ['words', say('Half done.'), { reply: 'Half done.', warnings: [] }],
  ['one more call', { text: 'Next:', ...call(WRITE, ARGS) }, { reply: 'Next:' }],
  ['markup', say(`Next:\n${MARKUP[0]}`), { reply: 'Next:' }],
  ['an error', { status: 400, body: { message: 'No.' } }, { reply: '', warnings: [expect.stringContaining('No.')] }],
])(
  'after 25 steps the turn stops though the model closes with %s, and the session goes on',
  async (_, last, answer) => {
    const { api, chat } = await openChat(model);
    model.script(...Array(25).fill(call('file_access_ls')), last, say('Here.'));
    const { sessionId, ...turn } = await chat('Go.');
    expect(turn).toMatchObject({ status: 'stopped', stopReason: 'step_limit', ...answer });
    expect(turn.toolCalls).toHaveLength(25);
    expect((await chat('Well?', { sessionId })).reply).toBe('Here.');
    expect(JSON.stringify(model.requests.at(-1).messages)).not.toContain('reached its limit');
    expect(await api.paths()).toEqual([]);
  },
);

test('a new message after a crash drops the calls that had not begun, and the model is told', async () => {
  const { api, chat, store, time, instance } = await openChat(model);
  const files = Array.from({ length: 40 }, (_, index) => `f${index + 10}`);
  for (const file of files) await api.write(file, 'x');
  const death = gate();
  let dead = false;
  const dying = intercepted(store, async ({ key }, proceed) => {
    dead ||= /^files\/.*f12$/.test(key);
    return dead ? death.pass(undefined) : proceed();
  });
  // A dead process holds no place in this one's queues of writes.
  const own = new Proxy(dying, { get: (target, name) => (name === 'location' ? 'dead/' : Reflect.get(target, name)) });
  model.script(
    { calls: files.map((fileName) => ({ name: 'file_access_delete', args: { fileName } })) },
    say('Stopped.'),
  );
  void (await instance({ store: own })).post('/v1/chat', { message: 'Delete them all.' });
  await death.reached;
  time.now += LEASE_MS + 1;
  const [{ id: sessionId }] = (await api.get('/v1/sessions')).json.sessions;
  expect((await chat('Delete nothing else.', { sessionId })).reply).toBe('Stopped.');
  expect(await api.paths()).toEqual(files.slice(2));
  expect(model.requests[1].messages.filter(({ text }) => text.includes('was not run'))).toHaveLength(38);
  expect((await api.get(`/v1/sessions/${sessionId}`)).json.turns[0].stopReason).toBe('interrupted');
});
