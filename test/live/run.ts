import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { quote } from '../../common/quote.js';
import { createApp } from '../../functions/app.js';
import { readConfig } from '../../functions/config.js';
import { loadDotEnv } from '../../functions/local/dot-env.js';
import { ADMIN_KEY, Api } from '../support/api.js';
import { silentLogger } from '../support/logger.js';
import { type Calls, CONVERSATIONS } from './conversations.js';

/* Talks to the model that the environment names, over files in memory, and says how each turn went. */

/** Saves each answer of the model server as it came. Requests, which hold the key, are not saved. */
function recordInto(folder: string): void {
  mkdirSync(folder, { recursive: true });
  const plainFetch = fetch;
  let count = 0;
  globalThis.fetch = async (...args) => {
    const response = await plainFetch(...args);
    const file = join(folder, `${String(++count).padStart(2, '0')}.sse`);
    writeFileSync(file, '');
    const copy = new TransformStream<Uint8Array, Uint8Array>({
      transform: (chunk, controller) => {
        writeFileSync(file, chunk, { flag: 'a' });
        controller.enqueue(chunk);
      },
    });
    return new Response(response.body?.pipeThrough(copy), response);
  };
}

/** Sends one message, to `/v1/chat` if there is a tool set and otherwise to `/memory/chat`. */
async function send(api: Api, message: string, toolset: string | undefined, earlierSession: string | undefined) {
  const { json } = toolset
    ? await api.post('/v1/chat', { message, toolset, sessionId: earlierSession })
    : await api.post('/memory/chat', { message, session_id: earlierSession });
  if (json.error?.code === 'model_not_configured') throw new Error(json.error.message);
  const sessionId: string | undefined = json.sessionId ?? json.session_id;
  const { turns = [] } = sessionId ? (await api.get(`/v1/sessions/${sessionId}`)).json : {};
  const calls: Calls = turns.at(-1)?.steps.flatMap((step: { toolCalls: Calls }) => step.toolCalls) ?? [];
  const problems: string[] = [...(json.warnings ?? []), ...(json.error ? [json.error.message] : [])];
  return { sessionId, calls, problems, reply: (json.reply ?? json.content ?? '') as string };
}

await loadDotEnv();
const { values, positionals } = parseArgs({ options: { record: { type: 'string' } }, allowPositionals: true });
if (values.record) recordInto(values.record);
const config = readConfig({ ...process.env, AFS_STORAGE: 'memory:', AFS_ADMIN_KEY: ADMIN_KEY });
const app = await createApp(config, { logger: silentLogger });
const admin = new Api(async (path, init) => app.http.request(path, init), ADMIN_KEY);

const verdicts: boolean[] = [];
for (const name of positionals.length > 0 ? positionals : Object.keys(CONVERSATIONS)) {
  const conversation = CONVERSATIONS[name];
  if (!conversation) throw new Error(`The conversations are ${Object.keys(CONVERSATIONS).join(', ')}.`);
  const api = await admin.tenant(name);
  for (const [path, content] of Object.entries(conversation.files ?? {})) await api.write(path, content);

  let sessionId: string | undefined;
  for (const step of conversation.steps) {
    const turn = await send(api, step.message, conversation.toolset, step.newSession ? undefined : sessionId);
    sessionId = turn.sessionId;
    const passed = await step.passed({ api, ...turn });
    verdicts.push(passed);
    console.log(`${passed ? 'pass' : 'FAIL'}  ${name}: ${step.message}`);
    const describe = (call: Calls[number]) => `${call.name} ${JSON.stringify(call.arguments)}: ${call.text ?? ''}`;
    for (const line of [...turn.calls.map(describe), turn.reply, ...turn.problems]) console.log(`      ${quote(line)}`);
  }
}

console.log(`${verdicts.filter(Boolean).length} of ${verdicts.length} turns passed.`);
process.exitCode = verdicts.every(Boolean) ? 0 : 1;
