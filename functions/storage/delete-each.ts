import pMap from 'p-map';
import type { CallOptions } from '../../common/deadline.js';
import type { DeleteResult, Deletion, ObjectStore } from './object-store.js';

const DELETES_AT_ONCE = 8;

/** `deleteMany` for a store that has no request for it. */
export function deleteEach(
  store: Pick<ObjectStore, 'delete'>,
  deletions: Deletion[],
  { signal }: CallOptions = {},
  concurrency = DELETES_AT_ONCE,
): Promise<DeleteResult[]> {
  const deleteOne = ({ key, ifMatch }: Deletion) =>
    store.delete(key, { ifMatch, signal }).catch((error: unknown) => ({ error }));
  return pMap(deletions, deleteOne, { concurrency });
}
