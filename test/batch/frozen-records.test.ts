import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { MemoryObjectStore } from '../../functions/storage/memory-store.js';
import { storedOperation } from '../../functions/storage/records.js';
import { tenantStores } from '../../functions/tenants/layout.js';
import { filesIn } from '../support/backends.js';
import { file } from './batch-calls.js';

it("answers a batch's repeat from a plan of format 4 and a state of format 2, and writes nothing", async () => {
  const root = new MemoryObjectStore();
  const { state } = tenantStores(root, 't');
  const records = JSON.parse(readFileSync('test/fixtures/records/batch-job-format-4.json', 'utf8'));
  for (const [key, record] of Object.entries(records))
    await state.put(key, Buffer.from(JSON.stringify(record)), { kind: 'create' });

  const files = filesIn(root);
  expect(await files.writeMany([file('a'), file('a/b', 'b')], { operation: storedOperation(state, 'batch') })).toEqual([
    { path: 'a', etag: expect.any(String), created: true },
    { path: 'a/b', error: { code: 'conflict', message: expect.stringContaining('is a file') } },
  ]);
  expect(await files.stat('a')).toBeNull();
});
