import { expect, test } from 'vitest';
import { z } from 'zod';
import {
  Agent,
  AgentFileStore,
  type Context,
  ContextProvider,
  defineTool,
  FileAccessProvider,
  InMemoryAgentFileStore,
  memoryHandlers,
} from '../../functions/index.js';
import { toParameterSchema } from '../../functions/tools/arguments.js';
import { call, say } from '../support/scripted-model.js';
import { modelForSuite } from './chat-service.js';

const scripted = await modelForSuite();
const model = { name: 'scripted', baseUrl: scripted.url };

class MapStore extends AgentFileStore {
  readonly texts = new Map<string, string>();
  async writeFile(path: string, content: string) {
    this.texts.set(path, content);
  }
  async readFile(path: string) {
    return this.texts.get(path) ?? null;
  }
  async deleteFile(path: string) {
    return this.texts.delete(path);
  }
  async listFiles() {
    return [...this.texts.keys()];
  }
  async fileExists(path: string) {
    return this.texts.has(path);
  }
  async searchFiles(_: string, pattern: string) {
    return [...this.texts]
      .filter(([, line]) => new RegExp(pattern, 'i').test(line))
      .map(([fileName, line]) => ({ fileName, snippet: line, matchingLines: [{ lineNumber: 1, line }] }));
  }
  async createDirectory() {}
}

class Inspector extends ContextProvider {
  seen?: Context;
  provide(context: Context) {
    this.seen = context;
    return { instructions: 'Be kind.' };
  }
}

test('a provider after FileAccessProvider sees the five tools, their schemas and the conversation', async () => {
  const inspector = new Inspector();
  const files = new FileAccessProvider(new InMemoryAgentFileStore(), { instructions: 'Use files.' });
  scripted.script(say('Hello.'));
  await new Agent({ model, instructions: 'Help.', contextProviders: [files, inspector] }).run('Hi.');
  const signatures = inspector.seen?.tools.map((tool) => {
    const { properties = {}, required } = toParameterSchema(tool);
    const names = Object.entries(properties).map(
      ([name, { type }]) => `${name}${required?.includes(name) ? '' : '?'}: ${type}`,
    );
    return `${tool.name}(${names.join(', ')})`;
  });
  expect(signatures).toEqual([
    'FileAccess_SaveFile(fileName: string, content: string, overwrite?: boolean)',
    'FileAccess_ReadFile(fileName: string)',
    'FileAccess_DeleteFile(fileName: string)',
    'FileAccess_ListFiles()',
    'FileAccess_SearchFiles(regexPattern: string, filePattern?: string)',
  ]);
  expect(inspector.seen).toMatchObject({ instructions: 'Help.\n\nUse files.', messages: [{ text: 'Hi.' }] });
  expect(scripted.requests[0]?.instructions).toMatch(
    /^Help\.\n\nUse files\.\n\nBe kind\.\n\nToday is \w+, [\d-]{10}, .*\)\.$/,
  );
  expect(scripted.requests[0]?.headers.authorization).toBeUndefined();
});

test.each([new MapStore(), new InMemoryAgentFileStore()])('all five tools work over store %#', async (store) => {
  const agent = new Agent({ model, contextProviders: [new FileAccessProvider(store)] });
  const session = agent.createSession();
  const fileName = 'foo.txt';
  scripted.script(call('FileAccess_SaveFile', { fileName, content: 'Hello world!' }), say('Saved.'));
  await agent.run('Save.', session);
  expect(await store.readFile(fileName)).toBe('Hello world!');
  scripted.script(call('FileAccess_ReadFile', { fileName }), call('FileAccess_ListFiles'));
  scripted.script(
    call('FileAccess_SearchFiles', { regexPattern: 'WORLD' }),
    call('FileAccess_DeleteFile', { fileName }),
    say('Gone.'),
  );
  const { toolCalls } = await agent.run('Look, then delete.', session);
  expect(toolCalls.map(({ text }) => text)).toEqual([
    'Hello world!',
    fileName,
    expect.stringContaining('Hello'),
    'Deleted "foo.txt".',
  ]);
  expect(await store.fileExists(fileName)).toBe(false);
  expect(scripted.requests.at(-1)?.messages[0]?.text).toBe('Save.');
  expect(scripted.requests[0]?.instructions).toContain('outlive');
});

test("a user's own tool is not run, even as a preview, before it is approved", async () => {
  let runs = 0;
  const run = async () => ({ result: ++runs, text: 'Sent.' });
  const tools = [defineTool({ name: 'send', description: 'Sends.', effect: 'write', schema: z.object({}), run })];
  const agent = new Agent({ model, tools, approval: 'writes' });
  const session = agent.createSession();
  scripted.script(call('send'), say('Done.'));
  const approvalId = (await agent.run('Send it.', session)).approvals[0]?.id ?? '';
  expect(runs).toBe(0);
  expect([(await agent.answer({ approvalId, approve: true }, session)).reply, runs]).toEqual(['Done.', 1]);
});

test('an agent with no model says which variables to set', async () => {
  await expect(new Agent().run('Hi.')).rejects.toThrow('OPENAI_MODEL');
});

test("a custom store's memory listing gives each file's size", async () => {
  class MemoriesStore extends MapStore {
    override async listFiles() {
      return ['a.md'];
    }
  }
  const store = new MemoriesStore();
  await store.writeFile('memories/a.md', 'café');
  expect(await memoryHandlers(store).view({ command: 'view', path: '/memories' } as never)).toContain('a.md\t5 bytes');
});
