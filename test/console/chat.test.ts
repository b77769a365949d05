import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Page } from 'playwright-core';
import { afterAll, afterEach, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { gate } from '../agent/chat-service.js';
import { scratchFolder } from '../support/backends.js';
import { call, type ScriptedModel, say, startScriptedModel } from '../support/scripted-model.js';
import { type ServerProcess, spawnServer } from '../support/service.js';
import { axeFindings, button, secondClick, send } from './browser.js';
import { browserForSuite, noBrowser, soon } from './suite.js';

const messageBox = (page: Page) => page.getByLabel('Message', { exact: true });
const approval = (page: Page) => page.getByRole('region', { name: 'Approval needed' });

describe.skipIf(noBrowser)("the console's chat", () => {
  const open = browserForSuite();
  let model: ScriptedModel;
  let server: ServerProcess;
  beforeAll(async () => {
    model = await startScriptedModel();
    server = await spawnServer(model.env);
  });
  afterEach(() => model.verify());
  afterAll(() => Promise.all([server.stop(), model.close()]));

  it('approves one change for a double click, however soon the next card comes', async () => {
    const api = await server.admin.tenant('double');
    const names = ['a.txt', 'b.txt', 'c.txt'];
    for (const name of names) await api.write(name, 'text');
    const page = await open(server.url, api.key);
    model.script({ calls: names.map((fileName) => ({ name: 'file_access_delete', args: { fileName } })) });
    await send(page, 'Delete them.');
    await button(page, 'Approve').click();
    await approval(page).getByText('b.txt').waitFor();
    await secondClick(button(page, 'Approve'));

    // This presses the next card's button in the very moment that it appears.
    await page.evaluate(() => {
      const observer = new MutationObserver(() => {
        const card = document.querySelector('.approval');
        if (!card?.textContent?.includes('c.txt')) return;
        observer.disconnect();
        card.querySelector<HTMLElement>('.primary')?.click();
      });
      observer.observe(document.body, { childList: true, subtree: true });
    });
    await button(page, 'Decline').click();
    await approval(page).getByText('c.txt').waitFor();
    await button(page, 'Stop').click();
    await page.getByText('The turn was stopped.').waitFor();
    expect(await api.paths()).toEqual(['b.txt', 'c.txt']);
  });

  it.each(['answer', 'request'])('runs a message once when its %s is lost', async (lost) => {
    const api = await server.admin.tenant(`lost-${lost}`);
    const page = await open(server.url, api.key);
    model.script(call('file_access_append', { fileName: 'log.txt', content: 'once\n' }), say('Logged.'));
    await page.route('**/v1/chat', async (route) => {
      if (lost === 'answer') await route.fetch();
      await route.abort();
    });
    await send(page, 'Log it.');
    await page.getByText('may or may not have run').waitFor();
    expect(await messageBox(page).inputValue()).toBe('');
    expect(await axeFindings(page)).toEqual([]);
    await page.unrouteAll();
    await button(page, 'Try again').click();
    await page.getByText('Logged.').waitFor();
    expect(await page.locator('.message').allTextContents()).toEqual(['Log it.']);
    expect((await api.read('log.txt')).text).toBe('once\n');
  });

  it('runs a message once when the page is reloaded before its answer', async () => {
    const api = await server.admin.tenant('reloaded');
    const page = await open(server.url, api.key);
    model.script(call('file_access_append', { fileName: 'log.txt', content: 'once\n' }), say('Logged.'));
    const slow = gate();
    await page.route('**/v1/chat', (route) => route.fetch().then(slow.pass), { times: 1 });
    await send(page, 'Log it.');
    await slow.reached;
    await page.reload();
    slow.open();
    await button(page, 'Try again').click();
    await page.getByText('Logged.').waitFor();
    await page.reload();
    await page.getByText('Logged.').waitFor();
    expect(await page.locator('.message').allTextContents()).toEqual(['Log it.']);
    expect((await api.read('log.txt')).text).toBe('once\n');
  });

  it('lists the changes of a turn that a crash cut off, and offers Stop and Undo', async () => {
    const folder = scratchFolder();
    let service = await spawnServer(model.env, folder);
    onTestFinished(() => service.stop());
    const api = await service.admin.tenant('crash');
    const page = await open(service.url, api.key);
    const thinking = gate();
    model.script(call('file_access_write', { fileName: 'half.txt', content: 'half' }), () =>
      thinking.pass(say('Late.')),
    );
    await send(page, 'Work.');
    await thinking.reached;
    const [{ id }] = (await api.get('/v1/sessions')).json.sessions;
    await service.stop('SIGKILL');
    thinking.open();
    await page.getByText('The service is not answering.').waitFor();

    // The dead process's lease would take half a minute to run out.
    const record = join(folder, `.data/state/crash/sessions/${id}.json`);
    writeFileSync(record, readFileSync(record, 'utf8').replace(/"expiresAt":\d+/, '"expiresAt":1'));
    service = await spawnServer({ ...model.env, PORT: new URL(service.url).port }, folder);
    const changes = page.getByRole('region', { name: 'Changed files' });
    await changes.getByText('half.txt').waitFor();
    expect(await page.getByText('The service is not answering.').count()).toBe(0);
    expect(await axeFindings(page)).toEqual([]);
    await button(changes, 'Undo').click();
    await soon(() => api.paths()).toEqual([]);
    await button(page, 'Stop').click();
    await page.getByText('The turn was stopped.').waitFor();
    expect(await api.paths()).toEqual([]);
  });

  it('says so when a reply is empty, and asks about a move as one change', async () => {
    const api = await server.admin.tenant('silent');
    await api.write('a.txt', 'a');
    const page = await open(server.url, api.key);
    model.script(call('file_access_move', { fileName: 'a.txt', newName: 'b.txt' }), say(''));
    await send(page, 'Rename it.');
    await approval(page).waitFor();
    expect(await approval(page).locator('.badge').allTextContents()).toEqual(['move']);
    await button(page, 'Approve').click();
    await page.getByText('The model gave no reply.').waitFor();
  });

  it('shows the model a stored file and an uploaded one', async () => {
    const api = await server.admin.tenant('attacher');
    await api.write('stored.txt', 'The code is 4711.');
    const page = await open(server.url, api.key);
    await button(page, 'Attach a file').click();
    await page.getByLabel('Path').fill('missing.txt');
    await button(page, 'Attach').click();
    await page.getByText('There is no file missing.txt.').waitFor();
    expect(await axeFindings(page)).toEqual([]);
    await page.getByLabel('Path').fill('stored.txt');
    await button(page, 'Attach').click();
    await button(page, 'Attach a file').click();
    const upload = { name: 'new.txt', mimeType: 'text/plain', buffer: Buffer.from('The door is blue.') };
    await page.getByLabel('Or upload one').setInputFiles(upload);
    await button(page, 'Attach').click();
    await button(page, 'Do not attach attachments/new.txt').waitFor();
    model.script(say('Read both.'));
    await send(page, 'Look.');
    await page.getByText('Read both.').waitFor();
    expect(JSON.stringify(model.requests[0]?.body)).toMatch(/The code is 4711.*The door is blue/);
    await page.reload();
    await soon(() => page.locator('.message a').allTextContents()).toEqual(['stored.txt', 'attachments/new.txt']);

    await api.post('/v1/move', { from: 'stored.txt', to: 'renamed.txt' });
    await api.remove('attachments/new.txt');
    for (const path of ['stored.txt', 'attachments/new.txt']) await api.write(path, 'Another file.');
    await page.reload();
    await soon(() => page.locator('.message a[href]').allTextContents()).toEqual(['renamed.txt']);
  });

  it("shows a turn that waits for an app's tool, and follows it when the app answers", async () => {
    const api = await server.admin.tenant('app');
    model.script(call('weather'), say('It is dry.'));
    const tools = [{ name: 'weather', parameters: { type: 'object' } }];
    const { sessionId, pendingToolCalls } = (await api.post('/v1/chat', { message: 'Rain?', tools })).json;
    const page = await open(server.url, api.key);
    await button(page, 'All chats').click();
    await page.getByText("waits for an app's tools").click();
    await page.getByText('waits for the app that began it to run weather').waitFor();
    expect([await button(page, 'Stop').count(), await button(page, 'Send').count()]).toEqual([1, 0]);
    await api.post(`/v1/sessions/${sessionId}/tool-results`, {
      results: [{ id: pendingToolCalls[0].id, text: 'Dry' }],
    });
    await page.getByText('It is dry.').waitFor();
  });
});
