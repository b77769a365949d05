import { expect, it } from 'vitest';
import { scratchFolder } from '../support/backends.js';
import { openService } from '../support/service.js';

it("shows an erased tenant's key nothing of the next tenant, on another server over the same folder", async () => {
  const env = { AFS_STORAGE: scratchFolder() };
  const [{ admin }, other] = [await openService({ env }), await openService({ env })];
  const old = other.admin.as((await admin.tenant('acme')).key);
  expect((await old.read('a')).code).toBe('not_found');
  await admin.call('DELETE', '/v1/tenants/acme');
  await (await admin.tenant('acme')).write('a', 'of another customer');
  expect((await old.read('a')).code).toBe('unauthorized');
});
