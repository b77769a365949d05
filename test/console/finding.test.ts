import type { Page } from 'playwright-core';
import { describe, expect, it } from 'vitest';
import { makeImage } from '../documents/make-image.js';
import { makeMail } from '../documents/make-mail.js';
import { makeDocx, paragraph, run } from '../documents/make-office.js';
import { makePdf } from '../documents/make-pdf.js';
import { axeFindings, button, editor, markedText, secondClick, treeItem } from './browser.js';
import { consoleForSuite, noBrowser, soon } from './suite.js';

describe.skipIf(noBrowser)('finding and reading files in the console', () => {
  const { openWith } = consoleForSuite();
  const results = (page: Page) => page.getByRole('region', { name: 'Search results' }).getByRole('link');
  const search = async (page: Page, mode: string, text: string) => {
    await button(page, mode).click();
    await page.getByLabel('Search in files').fill(text);
  };

  it("finds a file by name or path, shows a long path's name whole, and keeps the search on Back", async () => {
    const long = `${'a-very-long-folder/'.repeat(12)}Plan [2].txt`;
    const { page } = await openWith({ 'a.txt': 'plan', 'docs/old/b.txt': '', [long]: '' });
    await search(page, 'Name', 'docs/o');
    await soon(() => results(page).allTextContents()).toEqual(['docs/old/b.txt']);
    await search(page, 'Name', 'plan [2');
    await soon(() => results(page).allTextContents()).toEqual([long]);
    await results(page).click();
    await page.getByRole('heading', { name: long }).waitFor();
    const clipped = await page
      .locator('.path .name')
      .evaluateAll((all) => all.map((it) => it.scrollWidth > it.clientWidth));
    expect(clipped).toEqual([false, false]);
    await page.getByRole('link', { name: 'History' }).click();
    await page.getByLabel('Search in files').waitFor({ state: 'detached' });
    await page.goBack();
    await soon(() => results(page).allTextContents()).toEqual([long]);
  });

  it('finds a file that was deleted outside a change set, and brings it back', async () => {
    const { api, page, textOf } = await openWith({ 'a.txt': '', 'd/gone.txt': 'text' });
    await api.remove('d/gone.txt');
    await button(page, 'Deleted').click();
    await page.getByText('1 deleted file').waitFor();
    expect(await axeFindings(page)).toEqual([]);
    await secondClick(button(page, 'Bring back d/gone.txt'));
    expect(await button(page, 'Bring back d/gone.txt').isEnabled()).toBe(true);
    await button(page, 'Bring back d/gone.txt').click();
    await page.getByText('No deleted files').waitFor();
    expect(await textOf('d/gone.txt')).toBe('text');
  });

  it('does not say plainly "No matches" if a file could not be searched', async () => {
    const { page } = await openWith({ 'a.txt': '', 'broken.pdf': Buffer.from('%PDF-1.4\n\0') });
    await search(page, 'Exact', 'anything');
    await page.getByRole('heading', { name: 'No matches in what was searched' }).waitFor();
    await page.getByText('1 file not searched').waitFor();
  });

  it('opens a hit deep in a file of a legacy encoding', async () => {
    const text = `${'déjà vu\r'.repeat(30_000)}café crème\rfin`;
    const { page } = await openWith({ 'a.txt': Buffer.from(text, 'latin1') }, { fallbackEncoding: 'windows-1252' });
    await search(page, 'Exact', 'café');
    await results(page).click();
    await page.locator('.marked-line[data-number="30001"]').waitFor();
    expect(await markedText(page)).toBe('café crème');
  });

  it('opens a hit within and after a line that is too long for one part', async () => {
    const text = `${'é '.repeat(250_000)}within ${'é '.repeat(150_000)}\nafter`;
    const { page } = await openWith({ 'a.txt': Buffer.from(text, 'latin1') }, { fallbackEncoding: 'windows-1252' });
    for (const word of ['within', 'after']) {
      await search(page, 'Exact', word);
      await results(page)
        .filter({ has: page.locator('mark', { hasText: word }) })
        .click();
      await soon(async () => (await markedText(page)).includes(word)).toBe(true);
    }
  });

  it('opens documents as text, a passage that answers a question, and its page as an image', async () => {
    const { page } = await openWith({
      'memo.docx': makeDocx([paragraph(run('Lunch is at noon.'))]),
      'lease.pdf': makePdf([['The parties agree.'], ['The rent is due on the third.'], ['Signed.']]),
    });
    expect([await editor(page).inputValue(), await editor(page).isEditable()]).toEqual([
      expect.stringContaining('Lunch is at noon.'),
      false,
    ]);
    await search(page, 'Ask', 'When is the rent due?');
    await results(page).filter({ hasText: 'page 2' }).click();
    await soon(() => markedText(page)).toContain('The rent is due on the third.');
    expect(await axeFindings(page)).toEqual([]);
    const width = (alt: string) => page.getByAltText(alt).evaluate((image: HTMLImageElement) => image.naturalWidth);
    await button(page, 'Pages').click();
    await soon(() => width('Page 2')).toBeGreaterThan(500);
    await button(page, 'Next page').click();
    await soon(() => width('Page 3')).toBeGreaterThan(500);
    expect(await axeFindings(page)).toEqual([]);
  });

  it("opens an e-mail as its text, at a search's line, and edits its source", async () => {
    const { page } = await openWith({ 'a.eml': makeMail('The rent is due.') });
    await soon(() => editor(page).inputValue()).toContain('The rent is due.');
    await search(page, 'Ask', 'When is the rent due?');
    await results(page).first().click();
    await soon(() => markedText(page)).toContain('The rent is due.');
    await button(page, 'Edit').click();
    await soon(() => editor(page).inputValue()).toContain('Content-Transfer-Encoding: base64');
    expect(await editor(page).isEditable()).toBe(true);
  });

  it('shows a TIFF, which the browser cannot decode', async () => {
    const { page } = await openWith({ 'scan.tiff': makeImage('tiff', 40, 20) });
    await soon(() => page.getByAltText('scan.tiff').evaluate((image: HTMLImageElement) => image.naturalWidth)).toBe(40);
  });

  it('copies, moves and deletes a folder, with an unsaved edit in it, and takes the delete back', async () => {
    const { api, page, textOf } = await openWith({ 'd/a.txt': 'a', 'd/e/b.txt': 'b' });
    const act = async (action: string, path: string) => {
      await button(page, action).click();
      await page.getByLabel('Path').fill(path);
      await page.keyboard.press('Enter');
    };
    await treeItem(page, 'a.txt').click();
    await editor(page).fill('mine');
    await treeItem(page, 'd').click();
    await act('Copy the folder', 'copy');
    await page.getByText('Copied 2 files.').waitFor();
    await act('Rename or move the folder', 'copy');
    await page.getByText('is in the way there').waitFor();
    await button(page, 'Cancel').click();
    await act('Rename or move the folder', 'x/y');
    await page.getByRole('heading', { name: 'x/y/a.txt' }).waitFor();
    await button(page, 'Save').click();
    await soon(() => textOf('x/y/a.txt')).toBe('mine');

    await treeItem(page, 'copy').click();
    expect(await axeFindings(page)).toEqual([]);
    await button(page, 'Delete the folder').click();
    await page.getByText('It holds 2 files.').waitFor();
    await button(page.getByRole('dialog'), 'Delete').click();
    await soon(() => api.paths()).toEqual(['x/y/a.txt', 'x/y/e/b.txt']);
    await button(page, 'Undo').click();
    await soon(() => api.paths()).toHaveLength(4);
  });
});
