import type { ChatAnswer } from '../../common/contract/chat.js';
import { makePdf } from '../documents/make-pdf.js';
import type { Api } from '../support/api.js';

export type Calls = ChatAnswer['toolCalls'];

/** One message, and how to tell from the files, the tool results and the reply whether it was carried out. */
export interface Step {
  message: string;
  /** It starts a session of its own, so the model has nothing but the files to go by. */
  newSession?: boolean;
  passed(turn: { api: Api; calls: Calls; reply: string }): Promise<boolean> | boolean;
}

export interface Conversation {
  files?: Record<string, string | Buffer>;
  /** The tool set for `/v1/chat`. Without one, the messages go to `/memory/chat`. */
  toolset?: string;
  steps: Step[];
}

async function holds(api: Api, path: string, text: string): Promise<boolean> {
  const file = await api.read(path);
  return file.status === 200 && file.text.includes(text);
}

async function someFileHolds(api: Api, paths: RegExp, text: string): Promise<boolean> {
  const matching = (await api.paths()).filter((path) => paths.test(path));
  return (await Promise.all(matching.map((path) => holds(api, path, text)))).includes(true);
}

const saw = (calls: Calls, ...texts: string[]) =>
  texts.every((text) => calls.some((call) => call.ok && call.text?.includes(text)));

/** A BOM and CRLF, which the edit must keep. */
const settings = (port: number) => `\ufeff[server]\r\nhost = localhost\r\nport = ${port}\r\nworkers = 4\r\n`;

export const CONVERSATIONS: Record<string, Conversation> = {
  foo: {
    toolset: 'classic',
    steps: [
      {
        message: 'Write "Hello world!" to a file named foo.txt.',
        passed: ({ api }) => holds(api, 'foo.txt', 'Hello world!'),
      },
      { message: 'Write "Goodbye!" to a file named bar.txt.', passed: ({ api }) => holds(api, 'bar.txt', 'Goodbye!') },
      { message: 'Read foo.txt and bar.txt.', passed: ({ calls }) => saw(calls, 'Hello world!', 'Goodbye!') },
      { message: 'List all the files.', passed: ({ calls }) => saw(calls, 'bar.txt\nfoo.txt') },
      {
        message: 'Delete bar.txt.',
        passed: async ({ api, calls }) => saw(calls, 'Deleted') && (await api.paths()).join() === 'foo.txt',
      },
      { message: 'List all the files again.', passed: ({ calls }) => calls.some((call) => call.text === 'foo.txt') },
    ],
  },
  diary: {
    steps: [
      {
        message: 'Append this line to today\'s diary: "The build is green."',
        passed: ({ api }) => someFileHolds(api, /^memory_bench\/data\/diary\/[\d-]{10}\.md$/, 'build is green'),
      },
    ],
  },
  recall: {
    steps: [
      {
        message: 'Please remember that my locker code is 7391.',
        // The service logs each exchange itself, so that file does not count as the model's work.
        passed: ({ api }) => someFileHolds(api, /^(?!.*conversation)/, '7391'),
      },
      { message: 'What is my locker code?', newSession: true, passed: ({ reply }) => reply.includes('7391') },
    ],
  },
  pdf: {
    toolset: 'files',
    files: {
      'lease.pdf': makePdf([
        ['Lease of Unit 12', 'The rent is 940 euros a month.'],
        ['Ending the lease', 'The notice period is 47 days.'],
      ]),
    },
    steps: [{ message: 'What is the notice period in lease.pdf?', passed: ({ reply }) => /\b47\b/.test(reply) }],
  },
  edit: {
    toolset: 'files',
    files: { 'settings.ini': settings(8080) },
    steps: [
      {
        message: 'In settings.ini, change the port from 8080 to 9090.',
        passed: async ({ api }) => (await api.read('settings.ini')).text === settings(9090),
      },
    ],
  },
};
