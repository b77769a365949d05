import { randomId } from '../../../common/ids.js';
import { compareKeys } from '../listing.js';
import type { ObjectHead } from '../object-store.js';

/*
 * An entry of a section has a label in its metadata, so that a purge can judge it without reading it:
 *
 * - The stamp names the write that made it, and starts with the writer's generation. A purge that takes files out of
 *   the entry leaves the stamp as it is.
 * - The span is the first and the last key that it holds. An entry without a span may hold any key.
 */

const STAMP = 'afs-cache-stamp-1';
const SPAN = 'afs-cache-span-1';
/** Two keys, in hex, must fit in the metadata. To cut keys short widens a span, and never narrows it. */
const SPAN_KEY_BYTES = 250;

/** What a section's record says of its entries. The generation is empty while the record is not stored. */
export interface Generation {
  generation: string;
  /** Is set if a purge began this generation. It has the stamps of the earlier entries that hold no purged file. */
  inherited?: string[];
}

const toHex = (key: string): string => Buffer.from(key).toString('hex', 0, SPAN_KEY_BYTES);

export const createStamp = ({ generation }: Generation): string => `${generation}.${randomId(10)}`;

export function createLabel(stamp: string, keys: string[] = []): Record<string, string> {
  const sorted = keys.toSorted(compareKeys);
  const [first, last] = [sorted[0], sorted.at(-1)];
  return { [STAMP]: stamp, ...(first && last && { [SPAN]: `${toHex(first)}.${toHex(last)}` }) };
}

/** The entries of earlier releases have none. */
export const readStamp = ({ metadata }: ObjectHead): string | undefined => metadata[STAMP];

export function isInSpan(key: string, { metadata }: ObjectHead): boolean {
  const [first, last] = metadata[SPAN]?.split('.') ?? [];
  return !first || !last || (first <= toHex(key) && toHex(key) <= last);
}

/** An entry with any other stamp comes from a writer whom a purge overtook, and may hold the purged file. */
export const ownsStamp = ({ generation, inherited }: Generation, stamp: string): boolean =>
  stamp.startsWith(`${generation}.`) || (inherited?.includes(stamp) ?? false);

/** Whether a search may use an entry. One without a stamp serves only until the first purge. */
export function isUsable(entry: ObjectHead, record: Generation): boolean {
  const stamp = readStamp(entry);
  return stamp === undefined ? !record.inherited : ownsStamp(record, stamp);
}
