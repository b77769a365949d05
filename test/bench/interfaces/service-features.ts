import pMap from 'p-map';
import { collect } from '../../../common/collect.js';
import type { Api } from '../../support/api.js';
import { repeat } from '../report.js';
import type { Feature } from './feature.js';
import { MARK } from './inputs.js';

/** The scripted model reads a file before it answers a message that holds this. */
export const ASKS_FOR_TOOL = 'Read the file';

const VERSIONED = 'scratch/versions.txt';

const writeSet = (api: Api, id: string, count: number) =>
  pMap(Array(count).keys(), (at) => api.write(`scratch/${id}/${at}.txt`, `${id} ${at}\n`, { 'x-change-set': id }), {
    concurrency: 16,
  });

const writeVersions = (api: Api) =>
  repeat(30, (at) => api.write(VERSIONED, `${MARK} ${at}\n`, { 'x-change-set': `version-${at}` }));

const undoing = (count: number): Feature => ({
  expected: '/0.txt',
  isLarge: count > 1,
  prepare: (api, id) => writeSet(api, id, count),
  http: (api, id) => api.post(`/v1/changes/${id}/undo`, {}),
  client: (client, id) => client.history.undo(id),
  command: (id) => ['undo', id],
});

const chatting = (request: { message: string; sessionId?: string }): Feature => ({
  expected: MARK,
  http: (api) => api.post('/v1/chat', request),
  client: (client) => client.chat.send(request),
  python: () => `client.chat.send("${request.message}", session_id="${request.sessionId ?? ''}" or None)`,
});

const completing = (message: string, stream = false): Feature => ({
  expected: stream ? '[DONE]' : MARK,
  http: (api, id) =>
    api.post('/v1/chat/completions', {
      model: 'scripted',
      messages: [{ role: 'user', content: `${message} ${id}` }],
      stream,
    }),
});

/** History, access, usage and chat. */
export function serviceFeatures(): Record<string, Feature> {
  const later: { message: string; sessionId?: string } = { message: 'Hello.' };
  const talk = async (api: Api) => {
    if (later.sessionId) return;
    await repeat(20, async () =>
      Object.assign(later, { sessionId: (await api.post('/v1/chat', later)).json.sessionId }),
    );
  };
  return {
    '30 versions': {
      expected: 'versionId',
      setUp: writeVersions,
      http: (api) => api.get(`/v1/versions/${VERSIONED}`),
      client: (client) => collect(client.history.versions(VERSIONED)),
      python: () => `list(client.history.versions("${VERSIONED}"))`,
      command: () => ['log', VERSIONED, '--json'],
    },
    'tool: history of a file': {
      expected: MARK,
      setUp: writeVersions,
      tool: () => ['file_access_history', { fileName: VERSIONED }],
    },
    'list 30 change sets': {
      expected: 'version-29',
      setUp: writeVersions,
      http: (api) => api.get('/v1/changes'),
      client: (client) => collect(client.history.changeSets()),
      python: () => 'list(client.history.change_sets())',
      command: () => ['log'],
    },
    'show a change set of 50 files': {
      expected: 'shown/49.txt',
      setUp: (api) => writeSet(api, 'shown', 50),
      http: (api) => api.get('/v1/changes/shown'),
      client: (client) => client.history.changeSet('shown'),
      command: () => ['diff', 'shown'],
    },
    'undo 1 file': undoing(1),
    'undo 50 files': undoing(50),
    'who am I': {
      expected: 'tenant',
      http: (api) => api.get('/v1/me'),
      client: (client) => client.me(),
      python: () => 'client.me()',
      command: () => ['whoami', '--json'],
    },
    'make a token and read with it': {
      expected: MARK,
      http: async (api) => api.as((await api.post('/v1/tokens', {})).json.token).read('small.txt'),
    },
    usage: {
      expected: 'bytes',
      isLarge: true,
      http: (api) => api.get('/v1/usage'),
      client: (client) => client.usage(),
    },
    'list 30 sessions': {
      expected: 'Hello.',
      setUp: (api) => pMap(Array(30).keys(), () => api.post('/v1/chat', { message: 'Hello.' }), { concurrency: 8 }),
      http: (api) => api.get('/v1/sessions'),
      client: (client) => collect(client.sessions.list()),
    },
    'a session of 20 turns': {
      expected: MARK,
      setUp: talk,
      http: (api) => api.get(`/v1/sessions/${later.sessionId}`),
      client: (client) => client.sessions.get(later.sessionId as string),
    },
    'chat: a new session': chatting({ message: 'Hello.' }),
    'chat: a later turn': { ...chatting(later), setUp: talk },
    'chat: a turn with a tool': chatting({ message: ASKS_FOR_TOOL }),
    'OpenAI endpoint': completing('Hello.'),
    'OpenAI endpoint, streamed with a tool': completing(ASKS_FOR_TOOL, true),
  };
}
