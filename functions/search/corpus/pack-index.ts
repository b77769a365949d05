import type { Generation } from '../../storage/cache/labels.js';
import { SECTIONS } from '../../storage/cache/layout.js';
import type { SectionKind } from '../../storage/cache/section.js';
import { compareKeys } from '../../storage/listing.js';
import { RecordKind } from '../../storage/records.js';

/** The keys from `from` up to, but without, `to`. With no `to`, it runs to the end. */
export interface KeyRange {
  from: string;
  to?: string;
}

export interface PackRef {
  id: string;
  checksum: number;
  /** The bytes of its text, with an allowance for each file. */
  size: number;
}

/** The keys from `from` up to the next partition's. Its pack may hold any of those files, or none. */
export interface Partition {
  from: string;
  pack?: PackRef;
}

/** Says where to look. Nothing in it is trusted: each file's ETag is checked against a fresh listing. */
export interface PackIndex extends Generation {
  /** In key order. The first starts at `""`. */
  partitions: Partition[];
  /** Keys that split a listing into ranges of one page each, which can be listed in parallel. */
  splitKeys: string[];
}

interface IndexFormat1 {
  generation: string;
  slots: { from: string; pack?: { id: string; stamp: number; weight: number } }[];
  cuts: string[];
}

const upgradeFormat1 = ({ generation, slots, cuts }: Partial<IndexFormat1>) => ({
  generation,
  partitions: slots?.map(({ from, pack }) => ({
    from,
    pack: pack && { id: pack.id, checksum: pack.stamp, size: pack.weight },
  })),
  splitKeys: cuts,
});

export const listPackIds = ({ partitions }: PackIndex): string[] => partitions.flatMap(({ pack }) => pack?.id ?? []);

export const listPackStarts = ({ partitions }: PackIndex): string[] =>
  partitions.flatMap(({ from, pack }) => (pack ? from : []));

const isAscending = (keys: unknown[]): boolean =>
  keys.every((key, at) => typeof key === 'string' && (at === 0 || compareKeys(keys[at - 1] as string, key) < 0));

const isValid = ({ generation, partitions, splitKeys }: PackIndex): boolean =>
  /^\w+$/.exec(generation)?.[0] === generation &&
  partitions[0]?.from === '' &&
  isAscending(partitions.map(({ from }) => from)) &&
  partitions.every(({ pack }) => !pack || (/^\w+$/.test(pack.id) && pack.size >= 0)) &&
  isAscending(splitKeys) &&
  splitKeys.every((key) => key.isWellFormed());

/** A partition that starts at one of the keys joins the one before it, and so loses its pack. */
const omitKeys = (index: PackIndex, keys: ReadonlySet<string>): PackIndex => ({
  ...index,
  partitions: index.partitions.filter(({ from }, at) => at === 0 || !keys.has(from)),
  splitKeys: index.splitKeys.filter((key) => !keys.has(key)),
});

/** The index is the record of the cache's section that holds the packs. */
export const PACK_SECTION: SectionKind<PackIndex> = {
  ...SECTIONS.text,
  records: new RecordKind('search index', 3, undefined, { 1: upgradeFormat1, 2: (index) => index }),
  isValid,
  omitKeys,
  empty: { generation: '', partitions: [{ from: '' }], splitKeys: [] },
};

export const isBefore = (key: string, to: string | undefined): boolean => to === undefined || compareKeys(key, to) < 0;

export const isInRange = (key: string, { from, to }: KeyRange): boolean => !isBefore(key, from) && isBefore(key, to);

/** The keys under a prefix that ends in `/`. The character after `/` is `0`. */
export const toPrefixRange = (prefix: string): KeyRange => ({
  from: prefix,
  to: prefix === '' ? undefined : `${prefix.slice(0, -1)}0`,
});

/** The packs whose partitions overlap a range. */
export function findPacks(partitions: Partition[], range: KeyRange): PackRef[] {
  return partitions.flatMap(({ from, pack }, at) =>
    pack && isBefore(from, range.to) && isBefore(range.from, partitions[at + 1]?.from) ? pack : [],
  );
}

/** Gives a range to a pack, or to none. The keys on either side stay with the packs that they had. */
export function assign(partitions: Partition[], { from, to }: KeyRange, pack: PackRef | undefined): Partition[] {
  const before = partitions.filter((it) => isBefore(it.from, from));
  const after =
    to === undefined
      ? []
      : [
          { from: to, pack: partitions.findLast((it) => !isBefore(to, it.from))?.pack },
          ...partitions.filter((it) => isBefore(to, it.from)),
        ];
  // Neighbours that have no pack become one partition.
  return [...before, { from, pack }, ...after].filter((it, at, all) => at === 0 || it.pack || all[at - 1]?.pack);
}
