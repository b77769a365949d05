import type { Page } from 'playwright-core';
import { afterAll, afterEach, beforeAll, describe, expect, it } from 'vitest';
import { makeDocx } from '../documents/make-office.js';
import type { Api } from '../support/api.js';
import { call, type ScriptedModel, say, startScriptedModel } from '../support/scripted-model.js';
import { type ServerProcess, spawnServer } from '../support/service.js';
import { axeFindings, button, send, treeItem } from './browser.js';
import { browserForSuite, noBrowser, soon } from './suite.js';

const inSet = (id: string) => ({ 'x-change-set': id });
const undo = async (api: Api, id: string): Promise<string> => (await api.post(`/v1/changes/${id}/undo`)).json.id;
const detail = (page: Page) => page.locator('.view .detail');
const turnChanges = (page: Page) => page.getByRole('region', { name: 'Changed files' });
const toHistory = (page: Page) => page.getByRole('link', { name: 'History', exact: true }).click();
const write = (fileName: string) => call('file_access_write', { fileName, content: 'text\n' });

describe.skipIf(noBrowser)("the console's history", () => {
  const open = browserForSuite();
  let model: ScriptedModel;
  let server: ServerProcess;
  beforeAll(async () => {
    model = await startScriptedModel();
    server = await spawnServer(model.env);
  });
  afterEach(() => model.verify());
  afterAll(() => Promise.all([server.stop(), model.close()]));

  it('asks again if a file changes while "Undo anyway" waits', async () => {
    const api = await server.admin.tenant('anyway');
    await api.write('a.txt', 'first\n');
    await api.write('a.txt', 'ours\n', inSet('s'));
    await api.write('a.txt', 'seen\n');
    const page = await open(server.url, api.key);
    await toHistory(page);
    await button(page, 'Undo').click();
    await button(page, 'Undo anyway').waitFor();
    await api.write('a.txt', 'unseen\n');
    await button(page, 'Undo anyway').click();
    await page.getByText('Files have changed again').waitFor();
    expect((await api.read('a.txt')).text).toBe('unseen\n');
    expect(await axeFindings(page)).toEqual([]);
    await button(page, 'Undo anyway').click();
    await soon(async () => (await api.read('a.txt')).text).toBe('first\n');
  });

  it('calls a turn partly undone if it went on after its undo', async () => {
    const api = await server.admin.tenant('partly');
    await api.write('old.txt', 'old');
    const page = await open(server.url, api.key);
    model.script(write('new.txt'), call('file_access_delete', { fileName: 'old.txt' }), say('Done.'));
    await send(page, 'Replace it.');
    await button(page, 'Approve').waitFor();
    await toHistory(page);
    await button(detail(page), 'Undo').click();
    await detail(page).getByText('Undone', { exact: true }).waitFor();
    await button(page, 'Approve').click();
    for (const place of [turnChanges(page), detail(page)]) await place.getByText('Partly undone').waitFor();
    await button(turnChanges(page), 'Undo the rest').click();
    await turnChanges(page).getByText('Undone', { exact: true }).waitFor();
    expect(await api.paths()).toEqual(['old.txt']);
  });

  it('offers the right action after 100 more change sets, and after a redo elsewhere', async () => {
    const api = await server.admin.tenant('elsewhere');
    const page = await open(server.url, api.key);
    model.script(write('a.txt'), say('Done.'));
    await send(page, 'Write.');
    await button(turnChanges(page), 'Undo').waitFor();
    const undoId = await undo(api, (await api.get('/v1/changes')).json.changeSets[0].id);
    await Promise.all(Array.from({ length: 101 }, (_, at) => api.write(`more/${at}`, 'x', inSet(`more-${at}`))));
    await page.reload();
    await button(turnChanges(page), 'Redo').waitFor();

    await undo(api, undoId);
    await button(turnChanges(page), 'Redo').click();
    await page.getByText('That has been redone already.').waitFor();
    expect((await api.read('a.txt')).status).toBe(200);
    await button(turnChanges(page), 'Undo').click();
    await soon(async () => (await api.read('a.txt')).status).toBe(404);
  });

  it('shows no diff header as a line of the file, and no line of the file as a header', async () => {
    const api = await server.admin.tenant('between');
    await api.write('q.sql', '-- a/q.sql\n');
    await api.write('q.sql', '++ b/q.sql\n', inSet('s'));
    await api.write('q.sql', 'theirs\n');
    await api.write('q.sql', 'ours\n', inSet('s'));
    const page = await open(server.url, api.key);
    await toHistory(page);
    await soon(() => page.locator('.diff > div > :last-child').allTextContents()).toEqual([
      '-- a/q.sql',
      '++ b/q.sql',
      'Then, after a change by someone else:',
      'theirs',
      'ours',
    ]);
  });

  it('undoes the rest of a set when one of its files was purged', async () => {
    const api = await server.admin.tenant('purged');
    for (const name of ['kept.txt', 'secret.txt']) {
      await api.write(name, 'before');
      await api.write(name, 'after', inSet('s'));
    }
    await api.call('DELETE', '/v1/versions/secret.txt');
    const page = await open(server.url, api.key);
    await toHistory(page);
    await button(page, 'Undo').click();
    await page.getByRole('dialog').getByText('secret.txt were purged').waitFor();
    await button(page.getByRole('dialog'), 'Undo the rest').click();
    await page.getByText('except in secret.txt').waitFor();
    expect([await api.paths(), (await api.read('kept.txt')).text]).toEqual([['kept.txt'], 'before']);
  });

  it('tells a turn, an undo, a redo and a move apart, and leads from a turn to its chat', async () => {
    const api = await server.admin.tenant('entries');
    model.script(write('a.txt'), say('It is written.'));
    await undo(api, await undo(api, (await api.post('/v1/chat', { message: 'Write a note.' })).json.turnId));
    await api.post('/v1/move', { from: 'a.txt', to: 'b.txt' }, inSet('tidy'));
    const page = await open(server.url, api.key);
    await button(page, 'Chat').click();
    await toHistory(page);
    const titles = page.getByRole('navigation', { name: 'Change sets' }).locator('strong');
    await soon(() => titles.allTextContents()).toEqual([
      'Renamed a.txt to b.txt',
      'Redo of “Write a note.”',
      'Undo of “Write a note.”',
      '“Write a note.”',
    ]);
    await titles.last().click();
    await button(page, 'Show in its chat').click();
    await page.getByText('It is written.').waitFor();
    expect(await axeFindings(page)).toEqual([]);
  });

  it('names the files of a large set, and has a diff for more of them than one answer holds', async () => {
    const api = await server.admin.tenant('large');
    await Promise.all(Array.from({ length: 260 }, (_, n) => api.write(`old/${100 + n}.txt`, 'text')));
    await api.post('/v1/move', { from: 'old', to: 'new' }, inSet('s'));
    const page = await open(server.url, api.key);
    await toHistory(page);
    await page.getByRole('link', { name: /^Moved .* files new\/\d+\.txt, / }).waitFor();
    await page.getByLabel('Diff of new/359.txt').click();
    await page.locator('.changed-file').last().getByText('No lines changed.').waitFor();
  });

  it("follows a file's versions across renames, and restores one under the present name", async () => {
    const api = await server.admin.tenant('renamed');
    for (const text of ['one', 'two']) await api.write('a.txt', text);
    await api.post('/v1/move', { from: 'a.txt', to: 'b.txt' }, inSet('away'));
    await api.write('b.txt', 'three');
    await undo(api, 'away');
    await api.post('/v1/move', { from: 'a.txt', to: 'c.txt' }, inSet('again'));
    const page = await open(server.url, api.key);
    await treeItem(page, 'c.txt').click();
    await button(page, 'Versions').click();
    const rows = page.getByRole('list', { name: 'Versions' }).getByRole('listitem');
    const names = async () => (await rows.allTextContents()).map((text) => /as (\w\.txt)/.exec(text)?.[1]);
    await soon(names).toEqual([undefined, 'a.txt', 'b.txt', 'b.txt', 'a.txt', 'a.txt']);
    await button(rows.last(), 'Restore').click();
    await soon(async () => (await api.read('c.txt')).text).toBe('one');
    expect(await api.paths()).toEqual(['c.txt']);
  });

  it("shows what each version changed in a document's text, also under an earlier name", async () => {
    const api = await server.admin.tenant('documents');
    for (const days of [30, 60]) await api.write('draft.docx', makeDocx([`Pay in ${days} days.`]));
    await api.post('/v1/move', { from: 'draft.docx', to: 'offer.docx' });
    await api.write('offer.docx', makeDocx(['Pay in 90 days.']));
    await api.write('data.bin', new Uint8Array([0, 159, 146, 0, 0, 1, 2]));
    const page = await open(server.url, api.key);
    await treeItem(page, 'offer.docx').click();
    await button(page, 'Versions').click();
    const rows = page.getByRole('list', { name: 'Versions' }).getByRole('listitem');
    const readChanges = (row: typeof rows) => () => row.locator('.diff .removed, .diff .added').allTextContents();
    await soon(readChanges(rows.first())).toEqual(['1-Pay in 60 days.', '1+Pay in 90 days.']);
    const earlier = rows.filter({ hasText: 'as draft.docx' }).first();
    await earlier.locator('.disclosure').click();
    await soon(readChanges(earlier)).toEqual(['1-Pay in 30 days.', '1+Pay in 60 days.']);
    await treeItem(page, 'data.bin').click();
    await button(page, 'Versions').click();
    await page.getByText('No diff: the file is not text.').waitFor();
  });
});
