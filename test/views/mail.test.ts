import { describe, expect, it, onTestFinished } from 'vitest';
import { Client } from '../../clients/typescript/index.js';
import { FileTools, InMemoryAgentFileStore } from '../../functions/index.js';
import { listen } from '../../functions/local/listen.js';
import { classicTools } from '../../functions/tools/sets/classic.js';
import { runTool, type Tool } from '../../functions/tools/tool.js';
import { attach, HEADERS, makeMail, makeMailbox, makeOutlookItem } from '../documents/make-mail.js';
import { makePdf } from '../documents/make-pdf.js';
import { spawnLambda } from '../support/lambda.js';
import { createBucket, minioUrl } from '../support/minio.js';
import { openService } from '../support/service.js';

const LEASE = makeMail('Notice of termination.', attach('lease.pdf', makePdf([['Cover'], ['A heron clause.']])));
const DRAFT = `Message-ID: <2026@example.com>\r\n${HEADERS}\r\nThirty days from May 2026.\r\n`;
const RTF = '{\\rtf1\\ansi\\fs30 Pay in 30 days.\\par}';
const SOURCES = { 'a.eml': LEASE, 'a.mbox': makeMailbox(DRAFT, LEASE), 'a.rtf': RTF };

async function openTenant(files: Record<string, string | Uint8Array>) {
  const api = await (await openService()).admin.tenant('t', { writeRoot: '' });
  for (const [path, content] of Object.entries(files)) await api.write(path, content);
  return api;
}

it('the Lambda bundle searches mail, and tells the message, the attachment and the page', async () => {
  const service = await spawnLambda(minioUrl ? (await createBucket()).env : {});
  onTestFinished(async () => void (await service.stop()));
  const api = await service.admin.tenant('t');
  await api.write('a.mbox', SOURCES['a.mbox']);
  await api.write('b.msg', makeOutlookItem({ '0x10130102': Buffer.from('<p>A heron.</p>') }));
  const { results } = (await api.post('/v1/search', { pattern: 'termination|heron' })).json;
  expect(results).toMatchObject([
    { matchingLines: [{ location: 'message 2' }, { location: 'message 2, attachment lease.pdf, page 2' }] },
    { fileName: 'b.msg', matchingLines: [{ line: 'A heron.' }] },
  ]);
});

describe('a program', () => {
  it.each(Object.entries(SOURCES))('reads, edits and writes the source of %s', async (path, source) => {
    const store = new InMemoryAgentFileStore();
    await store.writeFile(path, source);
    await store.files.append(path, 'x');
    await store.files.replaceLines(path, [{ lineNumber: 1, newLine: source.split(/(?<=\n)/)[0] ?? '' }]);
    expect(await store.readFile(path)).toBe(path === 'a.rtf' ? source : `${source}x`);
    await store.writeFile(path, 'Other');
    expect(await store.readFile(path)).toBe('Other');
    const api = await openTenant({ [path]: source });
    expect((await api.get(`/v1/text/${path}?documents=false`)).text).toBe(source);
  });

  it('undoes one change to a source, and keeps a later one', async () => {
    const api = await openTenant({ 'a.eml': LEASE });
    const changed = LEASE.replace('Front Desk', 'Office');
    await api.write('a.eml', changed, { 'x-change-set': 'set' });
    await api.write('a.eml', changed.replace('lease.pdf', 'deed.pdf'));
    await api.post('/v1/changes/set/undo');
    expect((await api.read('a.eml')).text).toBe(LEASE.replace('lease.pdf', 'deed.pdf'));
  });
});

describe('a tool', () => {
  const LONG_HEADERS = 'X-Trace: relay\r\n'.repeat(1000) + LEASE;

  it.each([
    ['its id', DRAFT, false],
    ['its HTML', `Content-Type: text/html\r\n${HEADERS}\r\n<b>Thirty</b> days`, false],
    ['nothing', 'From: a@example.com\nSubject: Lease\nMIME-Version: 1.0\n\nThirty days\n', true],
  ])('writes the text of a message back only if that loses nothing: %s', async (_, source, ok) => {
    const api = await openTenant({ 'a.eml': source });
    const content = (await api.get('/v1/text/a.eml')).text;
    expect((await api.tool('file_access_write', { fileName: 'a.eml', content, overwrite: true })).json.ok).toBe(ok);
  });

  it.each([
    ['memo', 'From the desk of Ann\nTo: Staff\nSubject: Memo\n\nHello\n'],
    ['rtf.md', '{\\rtf1 is how such a file starts.\n'],
    ['a.http', 'Content-Type: multipart/form-data; boundary=x\nFrom: a@example.com\n\n--x\n\n1\n--x--\n'],
  ])('reads %s as the plain text that it is', async (path, text) => {
    expect((await (await openTenant({ [path]: text })).get(`/v1/text/${path}`)).text).toBe(text);
  });

  it.each([...Object.entries(SOURCES), ['upload', LONG_HEADERS]])(
    'does not write the text of %s back, or edit it by its lines',
    async (name, source) => {
      const path = `memories/${name}`;
      const api = await openTenant({ [path]: source });
      const content = (await api.get(`/v1/text/${path}`)).text;
      expect(content).toMatch(/Notice of termination|^Pay in 30 days/);
      for (const [tool, args] of [
        ['file_access_write', { fileName: path, content, overwrite: true }],
        ['FileAccess_SaveFile', { fileName: path, content, overwrite: true }],
        ['WRITE', { path, content }],
        ['memory', { command: 'create', path, file_text: content }],
        ['file_access_append', { fileName: path, content: 'More' }],
        ['WRITE', { path, content: 'More', append: true }],
        ['file_access_replace_lines', { fileName: path, edits: [{ line_number: 1, new_line: 'x\n' }] }],
        ['memory', { command: 'insert', path, insert_line: 1, insert_text: 'x' }],
        ['file_access_replace', { fileName: path, oldString: '0', newString: '1', replaceAll: true }],
        ['EDIT', { path, old_text: 'Notice of termination', new_text: 'x' }],
      ] as const)
        expect((await api.tool(tool, args)).json.text, tool).toMatch(/not its source.*left alone\. Write the text/);
      expect((await api.read(path)).text).toBe(source);
    },
  );

  it.each(Object.entries(SOURCES))('makes %s, and overwrites it with other source', async (fileName, source) => {
    const api = await openTenant({});
    for (const content of [source, source.replace(/Lease|Pay/, 'Rent')]) {
      await api.tool('file_access_write', { fileName, content, overwrite: true });
      expect((await api.read(fileName)).text).toBe(content);
    }
  });

  it.each([
    ['a.eml', DRAFT, 'Thirty', 'Sixty', true],
    ['a.eml', DRAFT, '2026', '2027', false],
    ['a.eml', `Content-Type: text/plain; charset=iso-8859-1\r\n${DRAFT}`, 'May', 'März', false],
    ['a.eml', LEASE, 'Subject: Lease', 'Subject: Rent', true],
    ['a.rtf', RTF, '30 days', '60 days', true],
    ['a.rtf', RTF, 'days', 'days}', false],
  ])(
    'replaces in %s only what stands there as it is shown (%#)',
    async (fileName, source, oldString, newString, ok) => {
      const api = await openTenant({ [fileName]: source });
      expect(
        (await api.tool('file_access_replace', { fileName, oldString, newString, replaceAll: true })).json.ok,
      ).toBe(ok);
      expect((await api.read(fileName)).text).toBe(ok ? source.replace(oldString, newString) : source);
    },
  );

  it.each([
    ['a.eml', DRAFT, 'Regards\r\n'],
    ['a.mbox', makeMailbox(LEASE), makeMailbox(DRAFT)],
    ['a.rtf', RTF.slice(0, -1), 'More}'],
  ])('appends to %s what becomes part of it', async (fileName, source, content) => {
    const api = await openTenant({ [fileName]: source });
    await api.tool('file_access_append', { fileName, content });
    expect((await api.read(fileName)).text).toBe(source + content);
  });

  it("keeps a message's attachments over a client's store too", async () => {
    const { app, admin } = await openService();
    const server = await listen(app, '127.0.0.1', 0);
    onTestFinished(() => server.close());
    const { store } = new Client({ url: server.url, key: (await admin.tenant('t')).key });
    await store.writeFile('a.eml', LEASE);
    const tools = new FileTools({ store, writeRoot: '' });
    const { content = '' } = await tools.read('a.eml');
    expect(content).toContain('A heron clause.');
    expect((await tools.write(content, 'a.eml')).success).toBe(false);
    const save = classicTools(store).tools[0] as Tool;
    expect((await runTool(save, { fileName: 'a.eml', content, overwrite: true })).text).toMatch(/lose its attachments/);
    expect(await store.readFile('a.eml')).toBe(LEASE);
  });
});
