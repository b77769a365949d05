import { createRequire } from 'node:module';
import type { AxeResults } from 'axe-core';
import { type Browser, type BrowserContextOptions, chromium, type Locator, type Page } from 'playwright-core';
import { onPath } from '../support/programs.js';

/** The headless shell comes first. The full browser builds its own window for each tab, at several times the cost. */
export const chromiumPath = ['chromium-headless-shell', 'chromium', 'chromium-browser', 'google-chrome']
  .map(onPath)
  .find(Boolean);

const OFFLINE = [
  '--disable-gpu',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
];

export const launch = (): Promise<Browser> => chromium.launch({ executablePath: chromiumPath, args: OFFLINE });

export interface Tab {
  page: Page;
  /** Uncaught errors, refusals by the content security policy, script dialogs, and requests beyond loopback. */
  problems: string[];
}

export async function openTab(browser: Browser, url: string, options: BrowserContextOptions = {}): Promise<Tab> {
  const page = await browser.newPage({ viewport: { width: 1360, height: 820 }, ...options });
  page.setDefaultTimeout(30_000);
  const problems: string[] = [];
  page.on('pageerror', (error) => problems.push(String(error)));
  page.on('console', (line) => /Content.Security.Policy|Trusted/i.test(line.text()) && problems.push(line.text()));
  page.on('request', (request) => /^https?:\/\/(?!127\.0\.0\.1:)/.test(request.url()) && problems.push(request.url()));
  page.on('dialog', (dialog) => {
    if (dialog.type() !== 'beforeunload') problems.push(`A script opened a dialog: ${dialog.message()}`);
    return dialog.accept();
  });
  await page.goto(url);
  return { page, problems };
}

export const button = (within: Page | Locator, name: string): Locator =>
  within.getByRole('button', { name, exact: true });

export const treeItem = (page: Page, name: string): Locator =>
  page.getByRole('treeitem').getByText(name, { exact: true });

export const editor = (page: Page): Locator => page.getByLabel(/^Contents of/);

export const markedText = async (page: Page): Promise<string> =>
  (await page.locator('.marked-line').allTextContents()).join('\n');

/** Clicks as the second half of a double click does, on whatever the first half has brought under the pointer. */
export async function secondClick(target: Locator): Promise<void> {
  await target.click({ trial: true });
  await target.hover();
  await target.page().mouse.down({ clickCount: 2 });
  await target.page().mouse.up({ clickCount: 2 });
}

export async function switchTenant(page: Page, typed: string): Promise<void> {
  await page.getByRole('button', { name: /^Tenant: / }).click();
  await page.getByLabel('Find a tenant').fill(typed);
  await page.getByRole('listbox', { name: 'Tenants' }).waitFor();
  await page.keyboard.press('Enter');
}

export async function send(page: Page, message: string): Promise<void> {
  await button(page, 'Send').waitFor();
  await page.getByLabel('Message', { exact: true }).fill(message);
  await button(page, 'Send').click();
}

/** Drops files, given as name and text, as a user would from the desktop. */
export async function drop(target: Locator, files: Record<string, string>): Promise<void> {
  const dataTransfer = await target.page().evaluateHandle((given) => {
    const transfer = new DataTransfer();
    for (const [name, text] of Object.entries(given)) transfer.items.add(new File([text], name));
    return transfer;
  }, files);
  for (const type of ['dragover', 'drop']) await target.dispatchEvent(type, { dataTransfer });
}

/** Every rule of axe that the page breaks now, in the light and the dark theme, whatever its severity. */
export async function axeFindings(page: Page): Promise<string[]> {
  await page.evaluate(createRequire(import.meta.url)('axe-core').source);
  const findings: string[] = [];
  for (const colorScheme of ['dark', 'light'] as const) {
    await page.emulateMedia({ colorScheme });
    const { violations } = await page.evaluate<AxeResults>('axe.run({ resultTypes: ["violations"] })');
    for (const { id, impact, nodes } of violations) findings.push(`${colorScheme} ${impact} ${id}: ${nodes[0]?.html}`);
  }
  return findings;
}
