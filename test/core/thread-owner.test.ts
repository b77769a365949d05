import { expect, it } from 'vitest';
import { limitPerOwner } from '../../functions/core/threads/owner.js';
import { MemoryObjectStore } from '../../functions/storage/memory-store.js';
import { intercepted } from '../support/backends.js';
import { openService } from '../support/service.js';

it("makes a request's tasks wait behind those of its own tenant, whatever the key, and of no other", async () => {
  const oneEach = limitPerOwner(1);
  const queued: string[] = [];
  const started: string[] = [];
  let release = () => {};
  const released = new Promise<void>((resolve) => (release = resolve));
  const store = intercepted(new MemoryObjectStore(), async ({ method, key }, proceed) => {
    if (method !== 'get' || !key.endsWith('.md')) return proceed();
    queued.push(key);
    return oneEach(async () => {
      started.push(key);
      if (key.includes('/greedy/')) await released;
      return proceed();
    });
  });
  const { admin } = await openService({ store });
  const greedy = [await admin.tenant('greedy'), await admin.issue('greedy', {})];
  const reads = greedy.map((api) => api.read('a.md'));
  await expect.poll(() => queued).toHaveLength(2);
  await (await admin.tenant('neighbour')).read('a.md');
  expect(started).toEqual(['files/greedy/a.md', 'files/neighbour/a.md']);
  release();
  await Promise.all(reads);
});
