import type { CallOptions } from '../../../common/deadline.js';
import type { NameEncodings } from '../../documents/archive/zip-names.js';
import { addFileName } from '../../documents/refusals.js';
import type { ObjectInfo, ObjectStore } from '../../storage/object-store.js';
import { openRanges } from '../../storage/range-reader.js';

/** The listing of a stored ZIP of any size, of which only the end is read. It gives nothing if the file is no ZIP. */
export async function viewArchive(
  store: ObjectStore,
  { key, etag, size }: ObjectInfo,
  options: CallOptions & NameEncodings & { versionId?: string },
): Promise<string | undefined> {
  const { listArchive } = await import('../../documents/archive/archive.js');
  const source = openRanges(store, { key, etag, size, versionId: options.versionId }, options);
  return listArchive(source, options).catch(addFileName(key));
}
