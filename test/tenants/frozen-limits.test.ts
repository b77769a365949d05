import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { MemoryObjectStore } from '../../functions/storage/memory-store.js';
import { openService } from '../support/service.js';

it('honours readOnly and the rate limit in records of format 2, and shows a restored file that has an old upload mark', async () => {
  const clock = () => 1_798_000_060_000;
  const store = new MemoryObjectStore({ clock });
  const put = (key: string, body: Uint8Array, metadata = {}) => store.put(key, body, { kind: 'create' }, { metadata });
  await put('control/tenants/acme.json', readFileSync('test/fixtures/tenants/tenant-2-limited.json'));
  await put('control/keys/acme/aaaaaaaaaaaa.json', readFileSync('test/fixtures/tenants/key-2-read-only.json'));
  // The record's `strayUploads` holds the hash of this path, and the mark names an earlier tenant of the id.
  await put('files/acme/late', Buffer.from('x'), { 'afs-uploaded-for': 'acme.0123456789abcdef.1798000000000' });
  const key = (await openService({ store, clock })).admin.as(`afs.acme.aaaaaaaaaaaa.${'0'.repeat(40)}`);
  expect(await key.paths()).toEqual(['late']);
  const answers = [await key.write('skills/a', ''), await key.write('a', ''), await key.read('a')];
  expect(answers.map(({ status }) => status)).toEqual([403, 200, 429]);
});
