import { expect, it } from 'vitest';
import { TOOL_SET_NAMES } from '../../common/contract/choices.js';
import { zipFiles } from '../archives/zips.js';
import type { Api } from '../support/api.js';
import { DOCUMENTS } from '../views/samples.js';
import { openTimedTwins } from './twins.js';

const FILES = {
  'notes/a.md': 'one heron\ntwo\nthree\n',
  'notes/b.md': 'a second heron\n',
  'notes/report.pdf': DOCUMENTS['a.pdf'].bytes,
  'pack.zip': zipFiles({ 'deep/p.md': 'a packed heron\n' }),
  'old/x.txt': 'an old heron\n',
  'memories/m.md': 'likes tea\n',
  'memory_bench/server/memory/MEMORY.md': 'likes herons\n',
};
const AT_FIRST = '2031-05-06T12:30:00Z';

const READS: [string, object][] = [
  ['file_access_read', { fileName: 'notes/a.md' }],
  ['file_access_read', { fileName: 'notes/a.md', at: AT_FIRST }],
  ['file_access_read_lines', { fileName: 'notes/a.md', startLine: 2 }],
  ['file_access_ls', {}],
  ['file_access_find', { globPattern: '**/*' }],
  ['file_access_grep', { regexPattern: 'heron' }],
  ['file_access_search', { query: 'heron' }],
  ['file_access_history', { fileName: 'notes/a.md' }],
  ['file_access_history', { since: AT_FIRST }],
  ['FileAccess_ReadFile', { fileName: 'notes/a.md' }],
  ['FileAccess_ListFiles', {}],
  ['FileAccess_SearchFiles', { regexPattern: 'heron' }],
  ['READ', { purpose: 'memory' }],
  ['READ', { path: 'notes' }],
  ['memory', { command: 'view', path: '/memories' }],
];

const WRITES: [string, object][] = [
  ['file_access_write', { fileName: 'new/c.md', content: 'a new heron\n' }],
  ['file_access_append', { fileName: 'notes/a.md', content: 'four\n' }],
  ['file_access_replace', { fileName: 'notes/a.md', oldString: 'two', newString: 'two herons' }],
  ['file_access_replace_lines', { fileName: 'notes/a.md', edits: [{ line_number: 1, new_line: 'ONE\n' }] }],
  ['file_access_copy', { fileName: 'notes', newName: 'copies' }],
  ['file_access_unzip', { fileName: 'pack.zip', directory: 'unpacked' }],
  ['file_access_move', { fileName: 'notes/report.pdf', newName: 'new/report.pdf' }],
  ['file_access_read', { fileName: 'new/report.pdf' }],
  ['file_access_create_document', { fileName: 'new/birds.xlsx', markdown: '| bird | n |\n|---|---|\n| heron | 2 |' }],
  ['file_access_query', { tables: [{ name: 'birds', fileName: 'new/birds.xlsx' }], sql: 'SELECT sum(n) FROM birds' }],
  ['file_access_delete', { fileName: 'old', recursive: true }],
  ['file_access_restore', { fileName: 'old/x.txt' }],
  ['file_access_restore', { fileName: 'notes/a.md', at: AT_FIRST }],
  ['FileAccess_SaveFile', { fileName: 'notes/a.md', content: 'saved\nheron\n', overwrite: true }],
  ['FileAccess_DeleteFile', { fileName: 'notes/b.md' }],
  ['WRITE', { purpose: 'memory', content: 'and pike\n', append: true }],
  ['WRITE', { purpose: 'saved', content: 'a note' }],
  ['READ', { purpose: 'saved' }],
  ['EDIT', { path: 'memory_bench/server/memory/MEMORY.md', old_text: 'pike', new_text: 'carp' }],
  ['memory', { command: 'create', path: '/memories/n.md', file_text: 'new\n' }],
  ['memory', { command: 'str_replace', path: '/memories/m.md', old_str: 'tea', new_str: 'coffee' }],
  ['memory', { command: 'insert', path: '/memories/m.md', insert_line: 1, insert_text: 'and cake\n' }],
  ['memory', { command: 'rename', old_path: '/memories/m.md', new_path: '/memories/kept/m.md' }],
  ['memory', { command: 'delete', path: '/memories/n.md' }],
];

const MISTAKES: [string, object][] = [
  ['file_access_read', { fileName: 'notes/report.pdf' }],
  ['file_access_read', { fileName: 'notes/b.md' }],
  ['file_access_read', { fileName: 'new/cc.md' }],
  ['file_access_write', { fileName: 'new/c.md', content: 'again' }],
  ['file_access_write', { fileName: 'new/c.md/inner', content: 'x' }],
];

/** The tool of `share` refuses every draft. */
const ALL_SETS = TOOL_SET_NAMES.filter((name) => name !== 'share').join(',');
const CALLS = [...READS, ...WRITES, ...READS, ...MISTAKES];

const overMcp = (api: Api, name: string, args: object) =>
  api.post(
    `/mcp?toolset=${ALL_SETS}`,
    { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name, arguments: args } },
    { accept: 'application/json, text/event-stream' },
  );

it.each([
  ['HTTP', (api: Api, name: string, args: object) => api.tool(name, args), /^200 .*"ok":false/gm],
  ['MCP', overMcp, /"isError":true/g],
])('every tool answers over %s in a draft as it does outside, and changes no real file', async (_, send, failure) => {
  const { same, direct } = await openTimedTwins(FILES);
  const { tools } = (await direct.get(`/v1/tools?toolset=${ALL_SETS}&format=mcp`)).json;
  expect(new Set(CALLS.map(([name]) => name))).toEqual(new Set(tools.map(({ name }) => name)));
  const answers = await same(async (api) => {
    for (const [name, args] of CALLS) expect((await send(api, name, args)).status).toBe(200);
  });
  expect(answers.match(failure)).toHaveLength(MISTAKES.length);
  expect(answers).toMatch(/It was moved, and is now .{1,3}new\/report.pdf/);
});
