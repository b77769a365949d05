// How much of LoCoMo's evidence each way of searching brings back. docs/performance.md has the method.
import '../../support/offline.js';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { program } from 'commander';
import MiniSearch from 'minisearch';
import { stemmer } from 'stemmer';
import type { RetrieveAnswer } from '../../../common/contract/retrieve.js';
import type { SearchAnswer } from '../../../common/contract/search.js';
import { splitIntoSections } from '../../../functions/search/ranked/passages.js';
import type { Api } from '../../support/api.js';
import { stop } from '../../support/processes.js';
import { openService } from '../../support/service.js';
import { type Conversation, conversationsIn, type Found, recallOf } from './locomo.js';

type Ask = (question: string) => Promise<Found[]>;
type Method = (conversation: Conversation) => Promise<Ask>;

/** What a person would leave out of a pattern. The peers get this help, and the product does not. */
const STOP_WORDS = new Set(
  `a an and are as at be by did do does for from had has have he her his how in is it of on or she that the their they
  to was were what when where which who why with would`.split(/\s+/),
);

const { python } = program
  .name('npm run bench:recall --')
  .argument('<folder>', "LoCoMo's conversations, as JSON")
  .option('--python <program>', 'also measure with all-MiniLM-L6-v2, in a Python that has requirements.txt installed')
  .parse()
  .opts<{ python?: string }>();
const conversations = conversationsIn(program.args[0] as string);
if (conversations.length === 0) program.error('There is no conversation in that folder.');

async function tenantWith(files: Conversation['files'], env: Record<string, string> = {}): Promise<Api> {
  const api = await (await openService({ env })).admin.tenant('t');
  for (const [name, lines] of files) await api.write(name, `${lines.join('\n')}\n`);
  return api;
}

const grep: Method = async ({ files }) => {
  const api = await tenantWith(files);
  return async (question) => {
    const words = (question.toLowerCase().match(/\w{2,}/g) ?? []).filter((word) => !STOP_WORDS.has(word));
    // The speakers' names are on every line.
    const speakers = new Set([...files.values()].flat().map((line) => line.split(':')[0]?.toLowerCase()));
    const pattern = words.filter((word) => !speakers.has(word)).join('|') || words.join('|');
    const { results } = (await api.post('/v1/search', { pattern })).json as SearchAnswer;
    return results.flatMap(({ fileName, matchingLines }) =>
      matchingLines.map(({ lineNumber, line }) => ({
        fileName,
        startLine: lineNumber,
        endLine: lineNumber,
        text: line,
      })),
    );
  };
};

/** MiniSearch has no passages of its own, so it is given the product's. */
const miniSearch: Method = async ({ files }) => {
  const passages = [...files].flatMap(([fileName, lines]) => {
    const text = lines.join('\n');
    const spans = [...splitIntoSections(text, fileName, false)].flatMap((section) => section.passages);
    return spans.map((span) => ({ ...span, fileName, text: text.slice(span.start, span.end) }));
  });
  const processTerm = (term: string) => (STOP_WORDS.has(term.toLowerCase()) ? null : stemmer(term));
  const index = new MiniSearch({ fields: ['text'], processTerm });
  index.addAll(passages.map(({ text }, id) => ({ id, text })));
  return async (question) => index.search(question).map(({ id }) => passages[id] as Found);
};

/** With embeddings, it asks again until the vectors are all made. */
async function retrieve(api: Api, query: string, method: RetrieveAnswer['method']): Promise<Found[]> {
  for (let attempt = 1; ; attempt++) {
    const { json, text } = await api.post('/v1/retrieve', { query, limit: 50 });
    if (json.method === method) return json.passages;
    if (attempt === 20) throw new Error(text);
  }
}

const ours =
  (env?: Record<string, string>): Method =>
  async ({ files }) => {
    const api = await tenantWith(files, env);
    return (question) => retrieve(api, question, env ? 'hybrid' : 'words');
  };

function hold(what: string, figures: string, bar: string, isMet: boolean): void {
  console.log(`| ${what} | ${figures} | ${bar && `${bar}: ${isMet ? 'met' : 'MISSED'}`} |`);
  if (!isMet) process.exitCode = 1;
}

async function measure(name: string, method: Method, bar = 0): Promise<void> {
  const mean = (values: number[]) => values.reduce((sum, value) => sum + value, 0) / values.length;
  const scores: number[][] = [];
  for (const conversation of conversations) {
    const ask = await method(conversation);
    const own: number[] = [];
    for (const { question, evidence } of conversation.questions) own.push(recallOf(evidence, await ask(question)));
    scores.push(own);
  }
  const [all, each] = [mean(scores.flat()), scores.map((own) => mean(own).toFixed(2))];
  hold(name, `${all.toFixed(3)} (${each.join(', ')})`, bar ? `at least ${bar}` : '', all >= bar);
}

/** One note that shares no word with the query, among the sessions of a conversation. */
async function measureMeaning(env: Record<string, string>): Promise<void> {
  const files = new Map(conversations[0]?.files).set('notes/0412.md', ['I am allergic to peanuts.']);
  const passages = await retrieve(await tenantWith(files, env), 'diet', 'hybrid');
  const rank = passages.findIndex(({ text }) => text.includes('peanuts')) + 1;
  hold('Rank of "allergic to peanuts" for "diet"', String(rank || 'none'), 'in the first 10', rank > 0 && rank <= 10);
}

/** Puts a line at the top of one file, and counts the tokens that the next search has embedded, its query included. */
async function measureEdit(env: Record<string, string>): Promise<void> {
  const { files } = conversations[0] as Conversation;
  const [name, lines] = [...files][0] as [string, string[]];
  const api = await tenantWith(new Map([[name, lines]]), env);
  const tokensAfterSearch = async (): Promise<number> => {
    await retrieve(api, 'diet', 'hybrid');
    return (await api.get('/v1/chat/usage')).json.inputTokens;
  };
  const whole = await tokensAfterSearch();
  await api.write(name, ['One more line.', ...lines].join('\n'));
  const again = (await tokensAfterSearch()) - whole;
  hold('Tokens embedded again after an edit', `${again} of the file's ${whole}`, 'under half', again < whole / 2);
}

const asked = conversations.flatMap(({ questions }) => questions).length;
console.log(
  `${conversations.length} conversations, ${asked} questions\n\n| | Recall (each conversation) | Bar |\n|---|---|---|`,
);
await measure('grep for any keyword', grep);
await measure('MiniSearch, with stems and stop words', miniSearch);
await measure('Words', ours(), 0.78);
if (python) {
  const server = spawn(python, [join(import.meta.dirname, 'minilm.py')], {
    env: { ...process.env, HF_HUB_DISABLE_TELEMETRY: '1' },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  try {
    const [address] = await Promise.race([once(server.stdout, 'data'), once(server, 'exit')]);
    if (server.exitCode !== null) throw new Error('The embedding server did not start.');
    const env = { AFS_EMBEDDING_MODEL: 'all-MiniLM-L6-v2', AFS_EMBEDDING_URL: String(address).trim() };
    await measureMeaning(env);
    await measureEdit(env);
    await measure('Words and all-MiniLM-L6-v2', ours(env), 0.81);
  } finally {
    await stop(server);
  }
}
