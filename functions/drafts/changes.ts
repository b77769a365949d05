import pMap from 'p-map';
import { collect } from '../../common/collect.js';
import type { CallOptions } from '../../common/deadline.js';
import { baseName } from '../../common/paths.js';
import { DAY_MS } from '../core/clock.js';
import { groupBy } from '../core/group-by.js';
import { getDraftOrigin, getOrigin, hasArrivedSince, isSameFile, withId } from '../files/lineage.js';
import { isVisible, readClock } from '../files/scope.js';
import type { DraftEntries, Entry } from '../layers/draft/entries.js';
import { type BaseFacts, splitRecord } from '../layers/draft/entry-record.js';
import { createHeirFinder } from '../layers/draft/heirs.js';
import { REBASED } from '../layers/draft/layout.js';
import { digest } from '../storage/digest.js';
import { compareKeys, listAll } from '../storage/listing.js';
import type { ObjectHead, ObjectInfo } from '../storage/object-store.js';
import { type FoundDraft, openEntries } from './find-draft.js';

/** The real file that a change started from. */
export interface Base extends BaseFacts {
  key: string;
  /** The name under which its content is kept, if it is. */
  kept?: string;
  /** A merge has given it to an entry that was written meanwhile. */
  isRebased: boolean;
}

/** What a draft does to one file, under whichever names. It has a base, or a wanted file, or both. */
export interface FileChange {
  /** The file's name in the draft or, if it is deleted, the one that it had. */
  path: string;
  base?: Base;
  wanted?: ObjectHead;
  /** Its id may be another file's too, as after a move that stopped half way. So it must not be merged as that file. */
  isSecondCopy?: boolean;
}

/**
 * Entries that can only be merged or discarded together, such as the two names of a move, and the changes they make.
 */
export interface ChangeGroup {
  entries: Entry[];
  changes: FileChange[];
}

export interface DraftState {
  /** Those whose every name the caller may read. */
  groups: ChangeGroup[];
  hidesAny: boolean;
  revision: string;
  /** The bases that writes left behind when they failed. */
  strayBases: string[];
}

const READS_AT_ONCE = 32;

/** Reads every entry's head, and works out from those what the draft does to each file. */
export async function readDraft(
  found: FoundDraft,
  options: CallOptions,
  draft = openEntries(found),
): Promise<DraftState> {
  const listed = await draft.list('', options);
  const heads = await pMap(listed, ({ key }) => draft.head(key, options), { concurrency: READS_AT_ONCE });
  const entries = heads.filter((entry) => entry !== null);
  // A base is stored before its entry, so it must be listed after it.
  const stored = (await collect(listAll(draft.bases, { prefix: '', ...options }))) as ObjectInfo[];
  const sizes = new Map(stored.map(({ key, size }) => [baseName(key), size]));
  const bases = await pMap(entries, (entry) => readBase(draft, entry, sizes, options), { concurrency: READS_AT_ONCE });

  const all = groupChanges(entries, pairFiles(draft, entries, bases));
  const groups = all.filter((group) => group.entries.every(({ object }) => isVisible(found.scope, object.key)));
  const versions = groups.flatMap((group) => group.entries.map(({ object }) => [object.key, object.versionId]));
  const ids = new Set(entries.map(({ record }) => record.entryId));
  const isStray = ({ key, modifiedAt }: ObjectInfo) =>
    !ids.has(baseName(key).replace(REBASED, '')) && modifiedAt.getTime() < readClock(found.scope) - DAY_MS;
  return {
    groups,
    hidesAny: groups.length < all.length,
    revision: digest(JSON.stringify(versions), 24),
    strayBases: stored.filter(isStray).map(({ key }) => key),
  };
}

async function readBase(
  draft: DraftEntries,
  { object: { key }, record }: Entry,
  sizes: Map<string, number>,
  options: CallOptions,
): Promise<Base | undefined> {
  const name = record.entryId + REBASED;
  const rebased = sizes.has(name) && (await draft.bases.head(draft.baseKey(key, name), options));
  const [facts, kept] = rebased ? [splitRecord(rebased).record.base, name] : [record.base, record.entryId];
  return (
    facts && { ...facts, key, kept: sizes.get(kept) === facts.size ? kept : undefined, isRebased: Boolean(rebased) }
  );
}

/** Gives each base the file that continues it: under its own name, or another, or else the one that took its place. */
function pairFiles(draft: DraftEntries, entries: Entry[], bases: (Base | undefined)[]): FileChange[] {
  const files = entries.flatMap(({ object, record }) => (record.deleted || object.key.endsWith('/') ? [] : object));
  const unpaired = new Map(files.map((file) => [file.key, file]));
  const findHeirs = createHeirFinder(files);
  const pairs = new Map<Base, ObjectHead | undefined>();
  const pairEach = (find: (base: Base) => ObjectHead | undefined) => {
    for (const base of bases) {
      if (!base || pairs.get(base)) continue;
      const file = find(base);
      pairs.set(base, file);
      if (file) unpaired.delete(file.key);
    }
  };
  pairEach((base) => {
    const heirs = findHeirs(base, draft.toTenantPath(base.key));
    return heirs.find(({ key }) => key === base.key) ?? heirs[0];
  });
  // A file that was written during its merge has a new base, of which it knows only the id.
  const byOrigin = groupBy([...unpaired.values()], getOrigin);
  const isMergedAs = (base: Base, file: ObjectHead) =>
    base.isRebased && unpaired.has(file.key) && isSameFile(withId(base.file), file);
  const listMerged = (base: Base) => byOrigin.get(getOrigin(withId(base.file)))?.filter((it) => isMergedAs(base, it));
  pairEach((base) => listMerged(base)?.find(({ key }) => key === base.key));
  pairEach((base) => listMerged(base)?.[0]);
  const mayShareId = (file: ObjectHead) => getDraftOrigin(file) !== undefined || hasArrivedSince(file, undefined);
  const copies = new Set<ObjectHead | undefined>([...unpaired.values()].filter(mayShareId));
  pairEach((base) => unpaired.get(base.key));
  const changes: FileChange[] = [
    ...[...pairs].map(([base, wanted]) => ({ path: (wanted ?? base).key, base, wanted })),
    ...[...unpaired.values()].map((wanted) => ({ path: wanted.key, wanted })),
  ];
  return changes.map((change) => ({ ...change, isSecondCopy: copies.has(change.wanted) }));
}

/** A move joins its two names. The groups come in the order of their first keys. */
function groupChanges(entries: Entry[], changes: FileChange[]): ChangeGroup[] {
  const links = groupBy(
    changes.flatMap((change) => listNames(change).map((key) => ({ key, change }))),
    ({ key }) => key,
  );
  const left = new Map(entries.map((entry) => [entry.object.key, entry]));
  const groups: ChangeGroup[] = [];
  for (const first of left.keys()) {
    const [keys, own] = [new Set([first]), new Set<FileChange>()];
    for (const key of keys) {
      for (const { change } of links.get(key) ?? []) {
        own.add(change);
        for (const name of listNames(change)) keys.add(name);
      }
    }
    groups.push({ entries: [...keys].sort(compareKeys).map((key) => left.get(key) as Entry), changes: [...own] });
    for (const key of keys) left.delete(key);
  }
  return groups;
}

export const listNames = ({ base, wanted }: FileChange): string[] => [base?.key ?? [], wanted?.key ?? []].flat();
