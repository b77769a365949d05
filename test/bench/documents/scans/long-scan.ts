// Has the local server's worker read one long scan, while searches ask how far it is.
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { makePdf, type PageSpec } from '../../../documents/make-pdf.js';
import { scratchFolder } from '../../../support/backends.js';
import { spawnServer } from '../../../support/service.js';
import { tokenOf } from '../../../tenants/users.js';

const MOST_SECONDS_A_PAGE = 30;

export async function readLongScan(pages: PageSpec[]) {
  const folder = scratchFolder();
  const server = await spawnServer({ AFS_STORAGE: folder });
  try {
    const api = await server.admin.tenant('t');
    const countPages = () => JSON.parse(readFileSync(join(folder, 'state/t/ocr/today.json'), 'utf8')).pages;
    const searchMs: number[] = [];
    const search = async (caller = api) => {
      const began = performance.now();
      const { json } = await caller.post('/v1/search', { pattern: 'the', output: 'count' });
      searchMs.push(performance.now() - began);
      return json;
    };
    const { url, headers } = (await api.post('/v1/uploads', { path: 'u/a.pdf', size: makePdf(pages).length })).json;
    await fetch(url, { method: 'PUT', headers, body: makePdf(pages) });
    const began = performance.now();
    for (let waits = 0; !(await search()).complete; waits++) {
      if (waits > MOST_SECONDS_A_PAGE * pages.length) throw new Error(`The scan was not read. ${server.output()}`);
      await sleep(1000);
    }
    const ms = performance.now() - began;
    const before = countPages();
    await api.post('/v1/copy', { from: 'u/a.pdf', to: 'u/copy.pdf' });
    await api.post('/v1/move', { from: 'u/a.pdf', to: 'u/moved.pdf' });
    const again = [await search(), await search(await tokenOf(api, { root: 'u' }))];
    if (!again.every(({ complete, results }) => complete && results.length === 2))
      throw new Error('A copy was not found.');
    // The worker hears of the copy and the move a second later.
    await sleep(5000);
    const status = process.platform === 'linux' ? readFileSync(`/proc/${server.child.pid}/status`, 'utf8') : '';
    const peakMib = Number(/VmHWM:\s*(\d+)/.exec(status)?.[1]) / 1024;
    return { ms, peakMib, searchMs: searchMs.sort((a, b) => a - b), pagesReadAgain: countPages() - before };
  } finally {
    await server.stop();
    rmSync(folder, { recursive: true });
  }
}
