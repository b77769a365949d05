import type { IsolationReport } from '../../common/contract/tenants.js';
import type { CallOptions } from '../../common/deadline.js';
import { AfsError } from '../../common/errors.js';
import { quote } from '../../common/quote.js';
import type { ObjectStore } from '../storage/object-store.js';
import { statusOf } from '../storage/s3/s3-calls.js';
import { filesPrefix, type Storage } from '../tenants/layout.js';

/** Does what a bug in our path handling would: asks storage for a file of a neighbor that is known to exist. */
export async function probeIsolation(
  storage: Storage,
  tenantId: string,
  neighborId: string,
  { signal }: CallOptions,
): Promise<IsolationReport> {
  const neighbor = await storage.rootFor(neighborId);
  const [file] = (await neighbor.store.list({ prefix: filesPrefix(neighborId), limit: 1, signal })).objects;
  if (!file || tenantId === neighborId) {
    throw new AfsError('invalid_request', `${quote(neighborId)} must be another tenant, with at least one file.`);
  }
  const isRefused = (store: ObjectStore) =>
    store.head(file.key, { signal }).then(
      () => false,
      (error) => statusOf(error.cause) === 403 || Promise.reject(error),
    );
  return {
    tenantRefused: await isRefused((await storage.rootFor(tenantId)).store),
    serviceRefused: await isRefused(storage.control),
  };
}
