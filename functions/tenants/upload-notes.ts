import type { CallOptions } from '../../common/deadline.js';
import { ancestorsOf, prefixOf } from '../../common/paths.js';
import { DAY_MS } from '../core/clock.js';
import { digest } from '../storage/digest.js';
import { listAll } from '../storage/listing.js';
import type { ObjectStore } from '../storage/object-store.js';

/* Where presigned uploads may land, for `stray-uploads.ts`. A note is an empty object, and its name holds the hashes. */

const NOTES = 'uploads/';
/** No upload is taken to run for longer than this. */
export const LONGEST_UPLOAD_MS = DAY_MS;

/** Twelve bits tell nothing of a name, and keep the list in a tenant's record to 4,096 entries. */
export const hashOf = (key: string): string => digest(key, 3);

/** Notes that an upload to `key` may land. */
export async function noteUpload(state: ObjectStore, key: string): Promise<void> {
  const hashes = [...ancestorsOf(key).map(prefixOf), key].map(hashOf);
  await state.put(NOTES + hashes.join('-'), new Uint8Array(), { kind: 'overwrite' }, { expiry: 'receipt' });
}

/** The hashes of the files, and of their directories, for which an upload was noted after `since`. */
export async function notedUploads(state: ObjectStore, since: number, { signal }: CallOptions): Promise<string[]> {
  const hashes = new Set<string>();
  for await (const note of listAll(state, { prefix: NOTES, signal })) {
    if (typeof note === 'string' || note.modifiedAt.getTime() < since) continue;
    for (const hash of note.key.slice(NOTES.length).split('-')) hashes.add(hash);
  }
  return [...hashes];
}
