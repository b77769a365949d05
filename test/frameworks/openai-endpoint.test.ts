import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { ChatOpenAI } from '@langchain/openai';
import { generateText, streamText } from 'ai';
import { describe } from 'vitest';
import { modelForSuite } from '../agent/chat-service.js';
import { testRetries } from '../completions/client-retries.js';

const model = await modelForSuite();

describe('LangChain, whose every try says that it is the first', () => {
  testRetries(model, ({ baseURL, apiKey }) => {
    const chat = new ChatOpenAI({ model: 'scripted', apiKey, configuration: { baseURL } });
    return { ask: async () => (await chat.invoke('Go.')).text, stream: (signal) => chat.stream('Go.', { signal }) };
  });
});

describe('the Vercel AI SDK, in its latest major version', () => {
  testRetries(model, (access) => {
    const asked = { model: createOpenAICompatible({ name: 'files', ...access })('scripted'), prompt: 'Go.' };
    return {
      ask: async () => (await generateText(asked)).text,
      stream: (abortSignal) => streamText({ ...asked, abortSignal }).textStream,
    };
  });
});
