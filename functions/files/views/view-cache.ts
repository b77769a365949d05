import { crc32 } from 'node:zlib';
import { LRUCache } from 'lru-cache';
import type { CallOptions } from '../../../common/deadline.js';
import { ignoring } from '../../../common/errors.js';
import type { Conversion, ViewName } from '../../documents/conversion.js';
import type { ShownImage } from '../../documents/convert.js';
import { EXTRACTOR_VERSION } from '../../documents/limits.js';
import { digest } from '../../storage/digest.js';
import { listAll } from '../../storage/listing.js';
import type { ObjectInfo, ObjectStore } from '../../storage/object-store.js';
import { RecordKind } from '../../storage/records.js';
import type { Scope } from '../scope.js';

/*
 * Each view is the object `views/<digest of the file's key>/<view>`, so a file's new view replaces its old one, and a
 * purge finds them all. The object is a line of JSON, then the text, then the image. The cache knows nothing of
 * rules: whoever asks it has been allowed to read the file. A failure of the cache costs time alone.
 */

type FileVersion = Pick<ObjectInfo, 'key' | 'etag'>;
type Stores = Pick<Scope, 'store' | 'cache'>;

interface Header extends Pick<Conversion, 'pageCount' | 'refusal'> {
  etag: string;
  extractor: number;
  textBytes: number;
  image?: Omit<ShownImage, 'bytes'>;
  /** The CRC-32 of all that follows the header. */
  checksum: number;
}

const headers = new RecordKind<Header>('document view', 1);

const VIEWS = 'views/';
/** Each step has its own time, so that a conversion which ends at its caller's deadline is still saved. */
const STEP_MS = 4000;

/** Stands in for the cache of a store that has none. All such stores share the bound. */
const memory = new LRUCache<string, Uint8Array>({
  maxSize: 64 * 1024 * 1024,
  sizeCalculation: (body) => body.length,
});

const step = (): CallOptions => ({ signal: AbortSignal.timeout(STEP_MS) });
const folderOf = (key: string): string => `${VIEWS}${digest(key, 32)}/`;

export async function readView(
  { store, cache }: Stores,
  key: string,
  view: ViewName,
): Promise<(Conversion & { etag: string }) | undefined> {
  const place = folderOf(key) + view;
  const body = cache ? (await cache.get(place, step()).catch(ignoring()))?.body : memory.get(store.location + place);
  return body && decode(body);
}

/** A purge or an erase removes the file before its views. So a view whose file is there after the write is not missed. */
export async function saveView(stores: Stores, file: FileVersion, view: ViewName, conversion: Conversion) {
  const { store, cache } = stores;
  const place = folderOf(file.key) + view;
  const isCurrent = async () => (await store.head(file.key, step()).catch(ignoring()))?.etag === file.etag;
  if (!(await isCurrent())) return;
  const body = encode(file.etag, conversion);
  if (cache) await cache.put(place, body, { kind: 'overwrite' }, step()).catch(ignoring());
  else memory.set(store.location + place, body);
  if (!(await isCurrent())) await purgeViews(stores, file.key, step()).catch(ignoring());
}

/** Removes every view of a file, for good. */
export async function purgeViews({ store, cache }: Stores, key: string, options: CallOptions): Promise<void> {
  const remembered = store.location + folderOf(key);
  for (const name of [...memory.keys()]) if (name.startsWith(remembered)) memory.delete(name);
  await cache?.purgeAll(folderOf(key), options);
}

/** Removes the views of every file. Those of a deleted file cannot be told from the rest. */
export async function purgeAllViews({ cache }: Stores, options: CallOptions): Promise<void> {
  await cache?.purgeAll(VIEWS, options);
}

/** Does for a folder what the bucket's lifecycle rule does: no view or vector may outlive its file's versions. */
export async function expireCache(cache: ObjectStore, before: Date): Promise<void> {
  for await (const object of listAll(cache, { prefix: '' })) {
    if (typeof object !== 'string' && object.modifiedAt < before) await cache.purge(object.key);
  }
}

function encode(etag: string, { text, image, pageCount, refusal }: Conversion): Uint8Array {
  const content = Buffer.concat([text, image?.bytes ?? new Uint8Array()]);
  const { body } = headers.encode({
    etag,
    extractor: EXTRACTOR_VERSION,
    textBytes: text.length,
    image: image && { mediaType: image.mediaType, width: image.width, height: image.height },
    pageCount,
    refusal,
    checksum: crc32(content),
  });
  return Buffer.concat([body, Buffer.from('\n'), content]);
}

/** Gives `undefined` for a view that is damaged, of another format or extractor, or due to be tried again. */
function decode(body: Uint8Array): (Conversion & { etag: string }) | undefined {
  const start = body.indexOf(10) + 1;
  const content = body.subarray(start);
  try {
    const { extractor, textBytes, image, checksum, ...rest } = headers.decode(body.subarray(0, start));
    const isDue = (rest.refusal?.retryAt ?? Number.POSITIVE_INFINITY) <= Date.now();
    if (extractor !== EXTRACTOR_VERSION || checksum !== crc32(content) || isDue) return undefined;
    const text = content.subarray(0, textBytes);
    return { ...rest, text, image: image && { ...image, bytes: content.subarray(textBytes) } };
  } catch (error) {
    return ignoring('unavailable')(error);
  }
}
