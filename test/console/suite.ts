import type { Browser, BrowserContextOptions } from 'playwright-core';
import { afterAll, afterEach, beforeAll, expect } from 'vitest';
import { reportMissing } from '../support/programs.js';
import { type ServerProcess, spawnServer } from '../support/service.js';
import { chromiumPath, launch, openTab, type Tab, treeItem } from './browser.js';

if (!chromiumPath)
  reportMissing('Chromium', 'Put chromium on PATH (on Debian: apt-get install chromium-headless-shell).');

export const noBrowser = !chromiumPath;

/** One browser for a suite. Each test's tabs are closed after it, and must have had no problems. */
export function browserForSuite() {
  let browser: Browser;
  const tabs: Tab[] = [];
  beforeAll(async () => {
    browser = await launch();
  });
  afterEach(async () => {
    const opened = tabs.splice(0);
    await Promise.all(opened.map(({ page }) => page.close()));
    expect(opened.flatMap(({ problems }) => problems)).toEqual([]);
  });
  afterAll(() => browser.close());
  return async (serviceUrl: string, key?: string, options?: BrowserContextOptions) => {
    const tab = await openTab(browser, `${serviceUrl}/console${key ? `#key=${key}` : ''}`, options);
    tabs.push(tab);
    return tab.page;
  };
}

export type Files = Record<string, string | Buffer>;

/** A browser and a server without a model, for one suite. */
export function consoleForSuite(env: Record<string, string> = {}) {
  const open = browserForSuite();
  let server: ServerProcess;
  let tenants = 0;
  beforeAll(async () => {
    server = await spawnServer(env);
  });
  afterAll(() => server.stop());

  async function tenantWith(files: Files, settings?: object, id = `t${++tenants}`) {
    const api = await server.admin.tenant(id, settings);
    for (const [path, content] of Object.entries(files)) await api.write(path, content);
    return { id, api, textOf: async (path: string) => (await api.read(path)).text };
  }

  /** Signs in to a new tenant, and clicks the first file, or the folder that it is in. */
  async function openWith(files: Files, settings?: object) {
    const tenant = await tenantWith(files, settings);
    const page = await open(server.url, tenant.api.key);
    await treeItem(page, Object.keys(files)[0]?.split('/')[0] ?? '').click();
    return { ...tenant, page };
  }
  return { server: () => server, open: (key?: string) => open(server.url, key), tenantWith, openWith };
}

/** Waits for a value to settle. The limit bounds a hang. */
export const soon = <T>(read: () => T) => expect.poll(read, { timeout: 30_000 });
