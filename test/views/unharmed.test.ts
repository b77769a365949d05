import { describe, expect, it, onTestFinished } from 'vitest';
import { Client } from '../../clients/typescript/index.js';
import { FileTools, InMemoryAgentFileStore } from '../../functions/index.js';
import { listen } from '../../functions/local/listen.js';
import { classicTools } from '../../functions/tools/sets/classic.js';
import { runTool, type Tool } from '../../functions/tools/tool.js';
import { makeImage } from '../documents/make-image.js';
import { makeDocx, makeOpenDocument } from '../documents/make-office.js';
import { backends } from '../support/backends.js';
import { openService } from '../support/service.js';
import { asciiPdf } from './samples.js';

const OFFER = makeDocx(['Thirty days.']);
/** Longer than the start that a write looks at. */
const LONG = makeDocx(Array.from({ length: 3000 }, (_, at) => `Clause ${at ** 3}.`));

const WRITES = (path: string) =>
  [
    ['file_access_write', { fileName: path, content: 'x', overwrite: true }],
    ['file_access_append', { fileName: path, content: 'x' }],
    ['file_access_append', { fileName: path, content: 'x', encoding: 'latin1' }],
    ['file_access_replace', { fileName: path, oldString: 'heron', newString: 'x' }],
    ['file_access_replace_lines', { fileName: path, edits: [{ line_number: 1, new_line: 'x' }] }],
    ['FileAccess_SaveFile', { fileName: path, content: 'x', overwrite: true }],
    ['WRITE', { path, content: 'x' }],
    ['WRITE', { path, content: 'x', append: true }],
    ['EDIT', { path, old_text: 'heron', new_text: 'x' }],
    ['memory', { command: 'create', path, file_text: 'x' }],
    ['memory', { command: 'str_replace', path, old_str: 'heron', new_str: 'x' }],
    ['memory', { command: 'insert', path, insert_line: 0, insert_text: 'x' }],
  ] as const;

describe('writes over a document', () => {
  const tenant = async (parts = {}) =>
    (await openService(parts)).admin.tenant('t', { writeRoot: '', fallbackEncoding: 'windows-1252' });

  it('no text tool changes a document or an image', async () => {
    const api = await tenant();
    const files = {
      'offer.docx': OFFER,
      'no-extension': LONG,
      'plain.pdf': asciiPdf(),
      'a.png': makeImage('png', 2, 2),
      'a.odt': makeOpenDocument(),
    };
    expect(LONG.length).toBeGreaterThan(8192);
    for (const [name, bytes] of Object.entries(files)) {
      const path = `memories/${name}`;
      await api.write(path, bytes);
      for (const [tool, args] of WRITES(path)) {
        expect((await api.tool(tool, args)).json.text, tool).toMatch(
          /left alone\. Write the text to a new file|Nothing was written.* would not open/,
        );
      }
      expect((await api.read(path)).bytes.equals(bytes)).toBe(true);
    }
  });

  it.each(backends)('an upload, a move, a copy, a restore and an undo replace it on $name', async ({ open }) => {
    const api = await tenant({ store: await open() });
    const holds = async (bytes: Buffer) => expect((await api.read('offer.docx')).bytes.equals(bytes)).toBe(true);
    const { versionId } = (await api.write('offer.docx', OFFER)).json;
    await api.write('offer.docx', LONG, { 'x-change-set': 'upload' });
    await holds(LONG);
    await api.post('/v1/changes/upload/undo');
    await holds(OFFER);
    await api.write('new.docx', LONG);
    await api.tool('file_access_move', { fileName: 'new.docx', newName: 'offer.docx', overwrite: true });
    await holds(LONG);
    await api.post('/v1/versions/offer.docx', { versionId });
    await holds(OFFER);
    await api.write('new.docx', LONG);
    await api.tool('file_access_copy', { fileName: 'new.docx', newName: 'offer.docx', overwrite: true });
    await holds(LONG);
  });
});

it('an undo merges no lines of a PDF', async () => {
  const api = await (await openService()).admin.tenant('t');
  const later = `${asciiPdf('Second.')}% signed\n`;
  await api.write('a.pdf', asciiPdf('First..'));
  await api.write('a.pdf', asciiPdf('Second.'), { 'x-change-set': 'set' });
  await api.write('a.pdf', later);
  expect((await api.post('/v1/changes/set/undo')).code).toBe('conflict');
  expect((await api.read('a.pdf')).text).toBe(later);
});

it("the library's readFile never gives a document's text", async () => {
  const store = new InMemoryAgentFileStore({ fallbackEncoding: 'windows-1252' });
  for (const bytes of [OFFER, asciiPdf()]) {
    await store.files.write('file', bytes);
    await expect(store.readFile('file')).rejects.toMatchObject({ code: 'unsupported_encoding' });
  }
});

it("tools over a client's store read a document, and leave it alone", async () => {
  const { app, admin } = await openService();
  const server = await listen(app, '127.0.0.1', 0);
  onTestFinished(() => server.close());
  const api = await admin.tenant('t');
  await api.write('offer.docx', OFFER);
  await api.write('upload-17', OFFER);
  const { store } = new Client({ url: server.url, key: api.key });
  const tools = new FileTools({ store, writeRoot: '' });
  const [save, read] = classicTools(store).tools as [Tool, Tool];
  expect((await tools.read('offer.docx')).content).toBe('Thirty days.\n');
  expect((await runTool(read, { fileName: 'offer.docx' })).text).toBe('Thirty days.\n');
  expect((await tools.write('x', 'offer.docx')).success).toBe(false);
  expect((await tools.edit('offer.docx', 'Thirty', 'Sixty')).success).toBe(false);
  const saves = async (fileName: string) => (await runTool(save, { fileName, content: 'x', overwrite: true })).ok;
  expect(await Promise.all(['offer.docx', 'upload-17', 'new.md'].map(saves))).toEqual([false, false, true]);
  expect((await api.read('offer.docx')).bytes.equals(OFFER)).toBe(true);
});
