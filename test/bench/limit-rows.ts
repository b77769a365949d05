import { deepStrictEqual, match, ok, strictEqual } from 'node:assert';
import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import pMap from 'p-map';
import { randomId } from '../../common/ids.js';
import type { Answer, Api } from '../support/api.js';
import { PROJECT_ROOT } from '../support/programs.js';
import { limitRow } from './limits.js';
import type { Bench } from './rig.js';

/** Just under 16 MiB, to leave room for an edit. */
const LARGE = 16 * 1024 * 1024 - 1024;

const linesOf = (line: string) => line.repeat(Math.floor(LARGE / line.length));
const times = <T>(length: number, make: (index: number) => T) => Array.from({ length }, (_, index) => make(index));
const succeeds = async (call: Promise<Answer>) =>
  strictEqual((await call).json.ok, true, (await call).text.slice(0, 300));

/** The costliest requests that the limits allow. */
export async function limitRows(bench: Bench): Promise<void> {
  for (const rows of [inputRows, largeFileRows, manyLargeFileRows, patternRows, sessionRows]) await rows(bench);
}

async function inputRows(bench: Bench): Promise<void> {
  const { key } = await bench.rig.tenantWith(new Map());
  const bodies = {
    '4 MiB of empty edits': `{"edits":[${'{},'.repeat(1_390_000)}{}]}`,
    '4 MiB of nested lists': `{"edits":${'['.repeat(2_000_000)}${']'.repeat(2_000_000)}}`,
  };
  for (const [name, body] of Object.entries(bodies)) {
    await limitRow(bench, `refuse ${name}`, key, async (api) =>
      strictEqual((await api.post('/v1/tools/file_access_replace_lines', body)).code, 'invalid_request'),
    );
  }
}

async function largeFileRows(bench: Bench): Promise<void> {
  const { rig } = bench;
  const { id, key } = await rig.tenantWith(new Map());
  const fileName = 'large';
  const row = async (name: string, text: string, work: (api: Api) => Promise<unknown>, setUp?: typeof work) => {
    await rig.put(`files/${id}/${fileName}`, Buffer.from(text));
    if (setUp) await rig.withService(key, ({ api }) => setUp(api));
    await limitRow(bench, name, key, work);
  };
  const [lf, crlf] = [`first\n${linesOf('x\n')}last\n`, `first\r\n${linesOf('x\r\n')}last\r\n`];
  const edit = (api: Api, lines: number[], headers = {}) => {
    const edits = lines.map((line) => ({ line_number: line, new_line: 'new\n' }));
    return succeeds(api.tool('file_access_replace_lines', { fileName, edits }, headers));
  };
  const replace = (api: Api, args: object) => api.tool('file_access_replace', { fileName, newString: 'y\n', ...args });
  const [appended, edited, merged] = times(3, () => ({ 'x-change-set': randomId() }));
  const pathOf = (set?: Record<string, string>) => `/v1/changes/${set?.['x-change-set']}`;
  const show = (set: typeof edited) => async (api: Api) =>
    match((await api.get(pathOf(set))).json.files[0].diff, /\+new/);
  const append = (api: Api) => succeeds(api.tool('file_access_append', { fileName, content: 'new\n' }, appended));
  const most = times(490_000, (index) => `${index}`.padEnd(33, '.')).join('\n');

  await row('show a line appended to 16 MiB of short lines', lf, show(appended), append);
  await row('show two edits 490,000 lines apart', most, show(edited), (api) => edit(api, [1, 490_000], edited));
  await row(
    'undo two edits 240,000 lines apart, around a later one',
    most,
    async (api) => strictEqual((await api.post(`${pathOf(merged)}/undo`)).status, 200),
    (api) => edit(api, [1, 240_000], merged).then(() => edit(api, [100_000])),
  );
  await row('read the last of 8 million lines', lf, (api) =>
    succeeds(api.tool('file_access_read_lines', { fileName, startLine: 8_000_000 })),
  );
  await row('edit the last of 8 million lines', lf, (api) => edit(api, [8_000_000]));
  await row('replace text in 5 million CRLF lines', crlf, (api) => succeeds(replace(api, { oldString: 'last\n' })));
  await row('replace text a million times', `${'a\r\n'.repeat(1_000_000)}${'x\r\n'.repeat(4_000_000)}`, (api) =>
    succeeds(replace(api, { oldString: 'a\n', replaceAll: true })),
  );
  await row('append 2 million lines to a CRLF file', 'x\r\n'.repeat(4_000_000), (api) =>
    succeeds(api.tool('file_access_append', { fileName, content: '\n'.repeat(2_000_000) })),
  );
  await row('find the nearest match in 16 MiB', most, async (api) =>
    strictEqual((await replace(api, { oldString: randomBytes(300).toString('base64') })).code, 'no_match'),
  );
  await row('an MCP batch of 30 reads of 16 MiB', most, async (api) => {
    const params = { name: 'file_access_read', arguments: { fileName } };
    const batch = times(30, (id) => ({ jsonrpc: '2.0', id, method: 'tools/call', params }));
    const { text } = await api.post('/mcp', batch, { accept: 'application/json, text/event-stream' });
    strictEqual(text.match(/"isError":false/g)?.length, 30);
  });
  await rig.direct.purge(`files/${id}/${fileName}`);
}

async function manyLargeFileRows(bench: Bench): Promise<void> {
  // Text that hardly compresses makes the largest packs.
  const text = Buffer.from(
    randomBytes(Math.floor(LARGE * 0.7))
      .toString('base64')
      .replace(/.{76}/g, '$&\n'),
  );
  const { id, key } = await bench.rig.tenantWith(new Map(times(20, (index) => [`large/${index}`, text])));
  await limitRow(bench, 'search 20 files of 15 MiB', key, async (api) =>
    strictEqual((await api.post('/v1/search', { pattern: '\\d{30}' })).status, 200),
  );
  for (const kind of ['files', 'cache']) await bench.rig.direct.purgeAll(`${kind}/${id}/`);
}

async function patternRows(bench: Bench): Promise<void> {
  const { key } = await bench.rig.tenantWith(new Map([['a'.repeat(250), Buffer.from(`${'a'.repeat(100)}!`)]]));
  await limitRow(bench, 'ten listings with a glob of 13 stars', key, async (api) => {
    const answers = await Promise.all(times(10, () => api.get(`/v1/files?glob=${'*a'.repeat(12)}*b`)));
    for (const { json } of answers) deepStrictEqual(json.entries, []);
  });
  const other = await bench.rig.tenantWith(new Map([['note', Buffer.from('hello')]]));
  await limitRow(bench, '24 searches for (a+)+$', key, async (api) => {
    const searches = Promise.all(times(24, () => api.post('/v1/search', { pattern: '(a+)+$' })));
    await new Promise((resolve) => setTimeout(resolve, 2000));
    const started = performance.now();
    strictEqual((await api.as(other.key).post('/v1/search', { pattern: 'hello' })).json.results.length, 1);
    bench.report.hold(
      "24 searches for (a+)+$: a neighbour's search, ms",
      Math.round(performance.now() - started),
      'at most',
      500,
    );
    for (const { code, json } of await searches) ok(code === 'pattern_timeout' || json.stopped);
  });
}

async function sessionRows(bench: Bench): Promise<void> {
  const { rig, report } = bench;
  const { id, key } = await rig.tenantWith(new Map());
  const records = JSON.parse(readFileSync(join(PROJECT_ROOT, 'test/fixtures/chat/records-1.json'), 'utf8'));
  const sample = records[Object.keys(records).find((name) => name.includes('/sessions/')) as string];
  const record = Buffer.from(JSON.stringify({ ...sample, updatedAt: Date.now() }));
  await pMap(times(500, String), (name) => rig.put(`state/${id}/sessions/${name}.json`, record), { concurrency: 16 });
  const { token } = await rig.withService(
    key,
    async ({ api }) => (await api.post('/v1/tokens', { subject: 'ann' })).json,
  );
  const { requests } = await limitRow(bench, 'a token lists 500 sessions of others', token, async (api) =>
    ok((await api.get('/v1/sessions')).json.nextCursor),
  );
  report.hold('a token lists 500 sessions of others: S3 requests', requests.length, 'at most', 110);
}
