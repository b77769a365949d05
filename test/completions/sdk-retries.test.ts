import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { generateText, streamText } from 'ai';
import OpenAI from 'openai';
import { describe, expect, test } from 'vitest';
import { appendLine } from '../agent/caller-tool-samples.js';
import { modelForSuite, openChat } from '../agent/chat-service.js';
import { say } from '../support/scripted-model.js';
import { testRetries } from './client-retries.js';

/* LangChain needs a later Node, so it is in `test/frameworks/`. */

const model = await modelForSuite();
const request = { model: 'scripted', messages: [{ role: 'user' as const, content: 'Go.' }] };

describe("OpenAI's package", () => {
  testRetries(model, (access) => {
    const { completions } = new OpenAI(access).chat;
    return {
      ask: async () => (await completions.create(request)).choices[0].message.content,
      stream: (signal) => completions.create({ ...request, stream: true }, { signal }),
    };
  });

  test.each([
    ['is refused', {}, 'conflict'],
    ['gets that answer if it has an Idempotency-Key', { 'Idempotency-Key': 'k' }, 'Once.'],
  ])('its retry after a lost answer writes nothing more, and %s', async (_, headers, outcome) => {
    const { api, app } = await openChat(model);
    let tries = 0;
    const lossy = async (url, init) => {
      const response = await app.http.request(url, init);
      if (++tries === 1) throw new TypeError('The connection was reset.');
      return response;
    };
    const openai = new OpenAI({ baseURL: 'http://127.0.0.1/v1', apiKey: api.key, fetch: lossy });
    model.script(appendLine, say('Once.'));
    const got = await openai.chat.completions.create(request, { headers }).then(
      ({ choices }) => choices[0].message.content,
      ({ code }) => code,
    );
    expect([got, tries, (await api.read('log.txt')).text]).toEqual([outcome, 2, 'A line.\n']);
  });
});

describe('the Vercel AI SDK', () => {
  testRetries(model, (access) => {
    const asked = { model: createOpenAICompatible({ name: 'files', ...access })('scripted'), prompt: 'Go.' };
    return {
      ask: async () => (await generateText(asked)).text,
      stream: (abortSignal) => streamText({ ...asked, abortSignal }).textStream,
    };
  });
});
