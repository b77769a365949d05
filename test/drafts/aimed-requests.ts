import type { ChatAnswer } from '../../common/contract/chat.js';
import { TOOL_SET_NAMES } from '../../common/contract/choices.js';
import type { Route } from '../../functions/http/route.js';
import type { Answer, Api } from '../support/api.js';
import { bodyFor, PATH } from '../tenants/aimed-bodies.js';

/** Names a real change set, and a real session that has ended. */
export const REAL_ID = 'owners-set';
export const DELETED = 'private/deleted.txt';
export const ZIP = 'private/pack.zip';
export const REAL_FILES = [PATH, 'memories/note.txt', 'top.txt'];

/** What the requests need to know of the real files and sessions. */
export interface Targets {
  /** An old version of `PATH`, and a time at which it was the current one. */
  versionId: string;
  at: string;
  /** Real turns that change a file once they get their approval, or the result of their call. */
  asking: ChatAnswer;
  calling: ChatAnswer;
  tools: ListedTool[];
}

interface ListedTool {
  toolset: string;
  name: string;
  annotations: { readOnlyHint: boolean };
  inputSchema: { properties: object };
}

export interface Attempt {
  /** The route's name, and what sets this request apart. */
  label: string;
  /** It is a call of a tool that writes. */
  isToolWrite?: boolean;
  send(api: Api, headers: Record<string, string>): Promise<Answer>;
}

export async function listTools(api: Api): Promise<ListedTool[]> {
  const list = async (toolset: string) =>
    (await api.get(`/v1/tools?format=mcp&toolset=${toolset}`)).json.tools.map((it: object) => ({ ...it, toolset }));
  // The tool of `share` changes no file, and refuses every draft, as test/links/ shows.
  return (await Promise.all(TOOL_SET_NAMES.filter((name) => name !== 'share').map(list))).flat();
}

/** A tool gets each of these that it takes. */
const TOOL_VALUES = {
  fileName: PATH,
  path: PATH,
  newName: 'top.txt',
  content: 'changed',
  overwrite: true,
  oldString: 'content',
  newString: 'changed',
  old_text: 'content',
  new_text: 'changed',
  edits: [{ line_number: 1, new_line: 'changed' }],
  startLine: 1,
  globPattern: '**',
  regexPattern: 'content',
  query: 'content',
};

function listArguments({ name, inputSchema }: ListedTool, { at }: Targets): object[] {
  const path = '/memories/note.txt';
  const special: Record<string, object[]> = {
    file_access_restore: [{ fileName: PATH, at }, { fileName: DELETED }],
    file_access_unzip: [{ fileName: ZIP, directory: 'new' }],
    file_access_query: [{ tables: [{ name: 't', fileName: PATH }] }],
    file_access_create_document: [{ fileName: 'new.csv', markdown: '| changed |\n|---|' }],
    file_access_delete: [{ fileName: PATH }, { fileName: 'private', recursive: true }],
    FileAccess_SaveFile: [{ fileName: 'top.txt', content: 'changed', overwrite: true }],
    FileAccess_DeleteFile: [{ fileName: 'top.txt' }],
    memory: [
      { command: 'create', path: '/memories/new.txt', file_text: 'changed' },
      { command: 'str_replace', path, old_str: 'content', new_str: 'changed' },
      { command: 'insert', path, insert_line: 0, insert_text: 'changed' },
      { command: 'rename', old_path: path, new_path: '/memories/renamed.txt' },
      { command: 'delete', path },
    ],
  };
  return (
    special[name] ?? [Object.fromEntries(Object.entries(TOOL_VALUES).filter(([it]) => it in inputSchema.properties))]
  );
}

/** The requests of one route that are aimed at the real files, at the drafts `own` and `other`, and at the tenant. */
export function listAttempts(route: Route, targets: Targets): Attempt[] {
  const { versionId, at, asking, calling, tools } = targets;
  const values = { path: PATH, id: route.access === 'admin' ? 'owner' : REAL_ID };
  const aim = (label: string, given: Record<string, string> = {}, body = bodyFor(route, versionId, '')): Attempt => {
    const url = route.path.replace(/\{(\w+)\}/g, (_, name) => ({ ...values, ...given })[name] ?? 'unknown');
    const send: Attempt['send'] = async (api, headers) => {
      const accept = 'application/json, text/event-stream';
      const answer = await api.call(route.method, url + (given.query ?? ''), body, { accept, ...headers });
      if (answer.json?.method !== 'PUT') return answer;
      return api.as(undefined).call('PUT', answer.json.url, 'changed');
    };
    return { label: `${route.name} ${label}`.trim(), send };
  };
  const eachTool = (make: (label: string, tool: ListedTool, args: object) => Attempt) =>
    tools.flatMap((tool) =>
      listArguments(tool, targets).map((args, index) => ({
        ...make(`${tool.toolset} ${tool.name} ${index}`, tool, args),
        isToolWrite: !tool.annotations.readOnlyHint,
      })),
    );
  const eachDraft = () => ['own', 'other'].map((id) => aim(id, { id }, route.body && {}));
  const transfer = () => [aim('', {}, { from: PATH, to: 'new' }), aim('directory', {}, { from: 'private', to: 'new' })];
  const special: Record<string, () => Attempt[]> = {
    callTool: () => eachTool((label, { name }, args) => aim(label, { name }, args)),
    mcp: () =>
      eachTool((label, { name, toolset }, args) => {
        const message = { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name, arguments: args } };
        return aim(label, { query: `?toolset=${toolset}` }, message);
      }),
    move: transfer,
    copy: transfer,
    unzip: () => [aim('', {}, { from: ZIP, to: 'new' })],
    createDirectory: () => [aim('', {}, { path: 'new' })],
    deleteDirectory: () => [aim('', { path: 'private', query: '?recursive=true' }), aim('empty', { path: 'empty' })],
    createUpload: () => [PATH, 'new'].map((path) => aim(path, {}, { path, size: 7, overwrite: true })),
    restoreVersion: () => [aim('', {}, { versionId }), aim('deleted', { path: DELETED }, {})],
    purgeFile: () => [aim(''), aim('old', { query: '?keepCurrent=true' })],
    restoreTree: () => [aim('', {}, { at })],
    diffTimes: () => [aim('', { query: `?since=${at}` })],
    eraseRoot: () => [aim('', { path: 'private' })],
    chat: () => [aim('', {}, { message: 'Go.' }), aim('session', {}, { message: 'Go.', sessionId: REAL_ID })],
    answerApproval: () => [aim('', { id: asking.sessionId }, { approvalId: asking.approvals[0]?.id, approve: true })],
    sendToolResults: () => [
      aim('', { id: calling.sessionId }, { results: [{ id: calling.pendingToolCalls[0]?.id, text: 'Done.' }] }),
    ],
    cancelTurn: () => [aim('', { id: asking.sessionId })],
    reviewDraft: eachDraft,
    mergeDraft: eachDraft,
    discardDraft: eachDraft,
  };
  return special[route.name]?.() ?? [aim('')];
}
