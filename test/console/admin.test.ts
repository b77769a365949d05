import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { ADMIN_KEY } from '../support/api.js';
import { type ServerProcess, spawnServer } from '../support/service.js';
import { axeFindings, button } from './browser.js';
import { browserForSuite, noBrowser, soon } from './suite.js';

describe.skipIf(noBrowser)("the console's Tenants view", () => {
  const open = browserForSuite();
  let server: ServerProcess;
  beforeAll(async () => {
    server = await spawnServer();
  });
  afterAll(() => server.stop());

  const patch = (id: string, body: object) => server.admin.call('PATCH', `/v1/tenants/${id}`, body);
  const settingsOf = async (id: string) => (await server.admin.get(`/v1/tenants/${id}`)).json.settings;
  async function openTenant(id: string) {
    const page = await open(server.url, ADMIN_KEY);
    await page.getByRole('link', { name: 'Tenants' }).click();
    await page.getByLabel('Find a tenant').fill(id);
    await page.getByRole('navigation', { name: 'Tenants' }).getByText(id, { exact: true }).click();
    await page.getByRole('heading', { name: id }).waitFor();
    return page;
  }

  it('shows what was changed elsewhere, and keeps what is being typed', async () => {
    const api = await server.admin.tenant('fresh');
    const page = await openTenant('fresh');
    const figures = () => page.locator('.figure p').allTextContents();
    await soon(figures).toContain('0 ');
    await page.getByLabel('Time zone').fill('Asia/Tokyo');
    await api.write('a.txt', 'abc');
    await patch('fresh', { status: 'suspended', settings: { storageQuotaBytes: 3 * 1024 * 1024 } });
    await page.evaluate(() => dispatchEvent(new Event('focus')));
    await button(page, 'Resume').waitFor();
    await soon(figures).toContain('3 bytes of 3 MiB');
    expect(await page.getByLabel('Storage quota').inputValue()).toBe('3');
    expect(await page.getByLabel('Time zone').inputValue()).toBe('Asia/Tokyo');

    await page.getByRole('link', { name: 'History' }).click();
    // Only a view that has left the page loads its tenant again when it comes back.
    await page.getByLabel('Find a tenant').waitFor({ state: 'detached' });
    await patch('fresh', { status: 'active' });
    await page.goBack();
    await button(page, 'Suspend').waitFor();
    await page.getByRole('link', { name: /^fresh Since/ }).waitFor();
  });

  it('empties the excluded folders, and shows the default that an emptied time zone gets', async () => {
    await server.admin.tenant('emptied');
    const page = await openTenant('emptied');
    for (const label of ['Excluded folders', 'Time zone']) await page.getByLabel(label).fill('');
    await button(page, 'Save settings').click();
    await page.getByText('Settings saved.').waitFor();
    expect((await settingsOf('emptied')).excludedDirectories).toEqual([]);
    expect(await page.getByLabel('Excluded folders').inputValue()).toBe('');
    expect(await page.getByLabel('Time zone').inputValue()).toBe('UTC');
  });

  it('switches links on, and leaves them on when another setting is saved', async () => {
    await server.admin.tenant('linking');
    const page = await openTenant('linking');
    await page.getByLabel('Allow links').check();
    await button(page, 'Save settings').click();
    await page.getByText('Settings saved.').waitFor();
    await page.getByLabel('Time zone').fill('Asia/Tokyo');
    await button(page, 'Save settings').click();
    await soon(() => settingsOf('linking')).toMatchObject({ links: true, timeZone: 'Asia/Tokyo' });
  });

  it("refuses bad input in the form's own words", async () => {
    await server.admin.tenant('wording');
    const page = await openTenant('wording');
    const refusal = async (label: string, text: string, submit: string) => {
      await page.getByLabel(label, { exact: true }).fill(text);
      const answered = page.waitForResponse((response) => !response.ok());
      await button(page, submit).click();
      await answered;
      return page.getByRole('alert').textContent();
    };
    expect(await refusal('Time zone', 'Paris', 'Save settings')).toMatch(/^“Time zone” is not valid/);
    expect(await refusal('Time zone', 'x'.repeat(101), 'Save settings')).toBe(
      '“Time zone” must have at most 100 characters.',
    );
    await page.getByLabel('Time zone').fill('UTC');
    expect(await refusal('Excluded folders', 'a/b', 'Save settings')).toMatch(/^“Excluded folders” must be one name/);
    await page.reload();
    await button(page, 'New key').click();
    expect(await refusal('May write', '!in read', 'Create')).toMatch(
      /^The glob "!in read" in “May write” .* use “May read but not change”/,
    );
    await page.getByLabel('May write', { exact: true }).fill('');
    const advice = await refusal('May never touch', '["private/**", "skills/**"]', 'Create');
    expect(advice).toMatch(/use “May never touch”, with one glob on each line:\nprivate\/\*\*\nskills\/\*\*$/);
    await button(page, 'Cancel').click();
    await page.getByLabel('Webhook URL').fill(`${server.url}/hook`);
    expect(await refusal('Only for files that match', '*.md, *.txt', 'Save settings')).toMatch(
      /^“Only for files that match” is not valid.*: \{\*\.md,\*\.txt\}$/,
    );
    await page.reload();
    await button(page, 'New tenant').click();
    expect(await refusal('Id', 'Big Co', 'Create')).toMatch(/^“Id” must be 1 to 64/);
    expect(await refusal('Id', 'wording', 'Create')).toBe('A tenant has that id. Choose another.');
  });

  it('says what a key will be able to do, makes just that key, and passes its warnings on', async () => {
    const api = await server.admin.tenant('keyed');
    await api.write('users/ann/a.txt', 'a');
    const page = await openTenant('keyed');
    await button(page, 'New key').click();
    const dialog = page.getByRole('dialog');
    await dialog.getByText('Can also purge files').waitFor();
    await page.getByLabel('Root folder').fill('users/ann');
    await page.getByLabel('May never touch').fill('*.key');
    await page.getByLabel('Read-only').check();
    await soon(() => dialog.getByRole('status').textContent()).toMatch(
      /only the folder users\/ann.*Reads every file there\. Changes nothing\. Never sees or changes what matches \*\.key/,
    );
    expect(await axeFindings(page)).toEqual([]);
    await button(page, 'Create').click();
    await dialog.getByText('"*.key" in “May never touch” covers only names in the top').waitFor();
    const ann = api.as(await dialog.locator('pre').first().innerText());
    expect([await ann.paths(), (await ann.write('b.txt', 'b')).code]).toEqual([['a.txt'], 'forbidden']);
  });

  it('sets a mount, a rate limit and a webhook, whose secret it shows once', async () => {
    await (await server.admin.tenant('library')).write('books/a.txt', 'shared');
    const api = await server.admin.tenant('reader');
    const page = await openTenant('reader');
    await button(page, 'Add a mount').click();
    await page.getByLabel('From tenant').fill('library');
    await page.getByLabel('Its folder').fill('books');
    await page.getByLabel('Shown here as').fill('shelf');
    await page.getByLabel('Requests a minute').fill('600');
    await page.getByLabel('Webhook URL').fill(`${server.url}/hook`);
    expect(await axeFindings(page)).toEqual([]);
    await button(page, 'Save settings').click();
    await page.getByText(/^whsec_/).waitFor();
    await button(page, 'Done').click();
    expect((await api.read('shelf/a.txt')).text).toBe('shared');

    await button(page, 'Remove mount 1').click();
    const saved = page.waitForRequest((request) => request.method() === 'PATCH');
    await button(page, 'Save settings').click();
    expect((await saved).postDataJSON()).toEqual({ settings: { mounts: [] } });
    await soon(() => settingsOf('reader')).toMatchObject({
      mounts: [],
      requestsPerMinute: 600,
      webhook: { url: `${server.url}/hook` },
    });
    expect(await page.getByText(/whsec_/).count()).toBe(0);
  });

  it('shows a closed mount, keeps it closed beside a new one, and opens it when asked', async () => {
    await server.admin.tenant('source');
    const api = await server.admin.tenant('mounting', { mounts: [{ path: 'shelf', tenant: 'source' }] });
    await server.admin.call('DELETE', '/v1/tenants/source');
    await (await server.admin.tenant('source')).write('a.txt', 'new');
    const page = await openTenant('mounting');
    await page.getByText('tick “Open it again” and save').waitFor();
    await button(page, 'Add a mount').click();
    await page.getByLabel('From tenant').last().fill('source');
    await page.getByLabel('Shown here as').last().fill('second');
    await button(page, 'Save settings').click();
    await page.getByText('Settings saved.').waitFor();
    expect(await api.paths()).toEqual(['second/a.txt']);

    await page.getByLabel('Open it again').check();
    await button(page, 'Save settings').click();
    await soon(() => api.paths()).toEqual(['second/a.txt', 'shelf/a.txt']);
    await page.getByLabel('Open it again').waitFor({ state: 'detached' });
  });

  it('finds one tenant among 300 by typing', async () => {
    await Promise.all(Array.from({ length: 300 }, (_, at) => server.admin.post('/v1/tenants', { id: `shop-${at}` })));
    const page = await open(server.url, ADMIN_KEY);
    await page.getByRole('link', { name: 'Tenants' }).click();
    await page.getByLabel('Find a tenant').fill('P-287');
    await soon(() => page.getByRole('navigation', { name: 'Tenants' }).locator('strong').allTextContents()).toEqual([
      'shop-287',
    ]);
    await page.keyboard.press('Enter');
    await page.getByRole('heading', { name: 'shop-287' }).waitFor();
  });
});
