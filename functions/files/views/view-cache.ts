import { crc32 } from 'node:zlib';
import type { Conversion, ViewName } from '../../documents/conversion.js';
import type { ShownImage } from '../../documents/convert.js';
import { EXTRACTOR_VERSION } from '../../documents/limits.js';
import { storeFileEntry } from '../../storage/cache/file-entries.js';
import { decodeFrame, encodeFrame } from '../../storage/cache/frame.js';
import { type CacheStores, getFileFolder } from '../../storage/cache/layout.js';
import { CacheMemory } from '../../storage/cache/memory.js';
import { StoredEntries } from '../../storage/cache/stored-entries.js';
import type { ObjectInfo } from '../../storage/object-store.js';
import { RecordKind } from '../../storage/records.js';

/*
 * A view is an entry in its file's folder of the cache, so a new one replaces the old. Its body is the text and then the
 * image. Views are kept in memory only where there is no stored cache.
 */

export type View = Conversion & { etag: string };

interface Header extends Omit<View, 'text' | 'image'> {
  extractor: number;
  textBytes: number;
  image?: Omit<ShownImage, 'bytes'>;
  /** Format 1 had no frame. It was the header on one line, and then the body, of which this is the CRC-32. */
  checksum?: number;
}

const headers = new RecordKind<Header>('document view', 2, undefined, { 1: (header) => header });

export async function readView(stores: CacheStores, key: string, view: ViewName): Promise<View | undefined> {
  const folder = getFileFolder(key);
  const bytes = stores.cache
    ? await new StoredEntries(stores.cache, folder).read(view)
    : new CacheMemory(stores).get<Uint8Array>(folder + view);
  return bytes && decode(bytes);
}

export async function saveView(
  stores: CacheStores,
  file: Pick<ObjectInfo, 'key' | 'etag'>,
  view: ViewName,
  conversion: Conversion,
) {
  const memory = new CacheMemory(stores);
  const bytes = encode(file.etag, conversion);
  const isCurrent = await storeFileEntry(stores, file, view, () => bytes);
  if (isCurrent && !stores.cache) memory.set(getFileFolder(file.key) + view, bytes, bytes.length);
}

function encode(etag: string, { text, image, pageCount, isPicture, refusal }: Conversion): Uint8Array {
  const shown = image && { mediaType: image.mediaType, width: image.width, height: image.height };
  const header = {
    etag,
    extractor: EXTRACTOR_VERSION,
    textBytes: text.length,
    image: shown,
    pageCount,
    isPicture,
    refusal,
  };
  return encodeFrame(headers, header, image ? [text, image.bytes] : [text]);
}

/** Gives `undefined` for a view that is damaged, of another format or extractor, or due to be tried again. */
function decode(bytes: Uint8Array): View | undefined {
  const frame = decodeFrame(headers, bytes) ?? decodeFormat1(bytes);
  if (!frame) return undefined;
  const { etag, extractor, textBytes, image, pageCount, isPicture, refusal } = frame.header;
  if (extractor !== EXTRACTOR_VERSION || (refusal?.retryAt ?? Number.POSITIVE_INFINITY) <= Date.now()) return undefined;
  const text = frame.body.subarray(0, textBytes);
  return {
    etag,
    text,
    image: image && { ...image, bytes: frame.body.subarray(textBytes) },
    pageCount,
    isPicture,
    refusal,
  };
}

function decodeFormat1(bytes: Uint8Array) {
  const start = bytes.indexOf(10) + 1;
  const [header, body] = [headers.tryDecode(bytes.subarray(0, start)), bytes.subarray(start)];
  return header?.checksum === crc32(body) ? { header, body } : undefined;
}
