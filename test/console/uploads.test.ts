import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { gate } from '../agent/chat-service.js';
import { scratchFolder } from '../support/backends.js';
import { axeFindings, button, drop, treeItem } from './browser.js';
import { consoleForSuite, noBrowser, soon } from './suite.js';

describe.skipIf(noBrowser)('uploads in the console', () => {
  const { openWith } = consoleForSuite();

  it('replace a file with the last one chosen, and ask about each file', async () => {
    const { page, textOf } = await openWith({ 'report.txt': 'old', 'other.txt': 'old' });
    const held = (name: string) => page.getByRole('group', { name });
    const large = { name: 'report.txt', mimeType: 'text/plain', buffer: Buffer.alloc(5 * 1024 * 1024, 'x') };
    await page.locator('input[type=file]').setInputFiles(large);
    await held('report.txt').getByText('Yours has 5 MiB').waitFor();
    await drop(treeItem(page, 'report.txt'), { 'report.txt': 'corrected', 'other.txt': 'new' });
    await button(page, 'Replace 2 files').waitFor();
    expect(await axeFindings(page)).toEqual([]);
    await button(held('other.txt'), 'Skip').dblclick();
    await button(held('report.txt'), 'Replace').click();
    await page.getByText('Uploaded 1 file').waitFor();
    expect([await textOf('report.txt'), await textOf('other.txt')]).toEqual(['corrected', 'old']);
  });

  it('end with the last one chosen while an earlier one is still on its way', async () => {
    const { page, textOf } = await openWith({ 'a.txt': '' });
    const slow = gate();
    await page.route('**/v1/files/b.txt', (route) => slow.pass(route).then(() => route.continue()), { times: 1 });
    await drop(treeItem(page, 'a.txt'), { 'b.txt': 'first' });
    await slow.reached;
    await drop(treeItem(page, 'a.txt'), { 'b.txt': 'the second' });
    await page.getByText('of 10 bytes').waitFor();
    slow.open();
    await page.getByText('Uploaded 1 file').waitFor();
    expect(await textOf('b.txt')).toBe('the second');
  });

  it('take a folder that is picked', async () => {
    const { api, page } = await openWith({ 'a.txt': '' });
    const folder = join(scratchFolder(), 'trip');
    mkdirSync(join(folder, 'days'), { recursive: true });
    for (const name of ['plan.txt', 'days/1.txt']) writeFileSync(join(folder, name), name);
    const [chooser] = await Promise.all([page.waitForEvent('filechooser'), button(page, 'Upload a folder').click()]);
    await chooser.setFiles(folder);
    await soon(() => api.paths()).toEqual(['a.txt', 'trip/days/1.txt', 'trip/plan.txt']);
  });

  it('send many small files together, and still ask about one that exists', async () => {
    const { api, page, textOf } = await openWith({ 'file-7': 'old' });
    const writes: string[] = [];
    page.on('request', (request) => request.headers()['x-change-set'] && writes.push(request.url()));
    const names = Array.from({ length: 250 }, (_, n) => `file-${n}`);
    await drop(treeItem(page, 'file-7'), Object.fromEntries(names.map((name) => [name, name])));
    await page.getByText('Uploaded 249 of 250 files').waitFor();
    expect([writes.length, (await api.paths()).length, await textOf('file-7')]).toEqual([3, 250, 'old']);
    await button(page, 'Replace').click();
    await soon(() => textOf('file-7')).toBe('file-7');
  });

  it('are named after a reload that ended them, once', async () => {
    const { page } = await openWith({ 'a.txt': '' });
    await page.route('**/v1/files/slow.txt', () => {});
    await drop(treeItem(page, 'a.txt'), { 'slow.txt': 'text' });
    await page.getByText('Uploading 1 file').waitFor();
    await page.reload();
    await page.getByText('1 upload did not finish: slow.txt.').waitFor();
    await page.reload();
    await treeItem(page, 'a.txt').waitFor();
    expect(await page.locator('.toast').count()).toBe(0);
  });

  it('are not left by a reload or a sign-out without a question, and stop at sign-out', async () => {
    const { api, page } = await openWith({ 'a.txt': '' });
    const started: string[] = [];
    await page.route('**/v1/files/new-*', (route) => void started.push(route.request().url()));
    let cancelled = 0;
    page.on('requestfailed', (request) => request.method() === 'PUT' && cancelled++);
    await drop(treeItem(page, 'a.txt'), Object.fromEntries([1, 2, 3, 4, 5, 6].map((n) => [`new-${n}`, 'text'])));
    await soon(() => started.length).toBe(4);
    expect(await page.evaluate(() => dispatchEvent(new Event('beforeunload', { cancelable: true })))).toBe(false);

    await button(page, 'Sign out').click();
    await page.getByText('6 uploads will be cancelled.').waitFor();
    await button(page, 'Cancel').click();
    await page.getByText('Uploading 6 files').waitFor();
    await button(page, 'Sign out').click();
    await button(page, 'Leave').click();
    await button(page, 'Sign in').waitFor();
    await soon(() => cancelled).toBe(4);
    expect([started.length, await api.paths()]).toEqual([4, ['a.txt']]);
  });
});
