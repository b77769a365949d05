import pMap from 'p-map';
import type { ObjectHead, VersionInfo } from '../../storage/object-store.js';
import { getFileId, getOrigin, hasArrivedSince, hasId, hasNoOwnOrigin } from '../lineage.js';
import type { SeenMove } from './move-log.js';
import type { FileTracker } from './tracker.js';

/** A move that has made a version. `at` is absent for one that left no note, and is known to have been finished. */
export type Arrival = Pick<SeenMove, 'from' | 'fromVersion' | 'toVersion' | 'file'> & Partial<Pick<SeenMove, 'at'>>;

/** Versions in a row that one file had under one name. A delete, move, copy, restore or undo ends it. */
export interface Stretch {
  key: string;
  /** Oldest first, and never empty. None is a delete marker. */
  versions: VersionInfo[];
  /** The head of its first version. */
  first: ObjectHead;
  origin?: string;
  arrival?: Arrival;
  /** The older stretch whose file has come back in this one, where no id says so. */
  resumes?: Stretch;
  /** The version that came after it. There is none if the stretch holds the current version. */
  next?: VersionInfo;
}

/** What a change set's records say of a version that has no id. Moves left no note before files had ids. */
export type FindRecordedWrite = (version: ObjectHead) => Promise<{ arrival?: Arrival; isUndo: boolean } | undefined>;

export const lastVersion = ({ versions }: Stretch): VersionInfo => versions.at(-1) as VersionInfo;

const READS_AT_ONCE = 32;

/** Divides a name's versions among the files that had them, oldest first. */
export async function readStretches(tracker: FileTracker, key: string, findRecorded?: FindRecordedWrite) {
  const [listed, notes] = await Promise.all([tracker.listVersions(key), tracker.moves.listArriving(key)]);
  const versions = listed.toReversed();
  const noted = new Map(notes.map((move) => [move.toVersion, move]));
  const heads = await readTellingHeads(tracker, key, versions);
  const recorded = await pMap(
    versions,
    (_, at) => {
      const head = heads.get(at);
      return head && !hasId(head) && !hasArrivedSince(head, undefined) ? findRecorded?.(head) : undefined;
    },
    { concurrency: READS_AT_ONCE },
  );

  const stretches: Stretch[] = [];
  /** The stretch that last held a version with no id, by that version's ETag and by its size. */
  const unnamed = new Map<string | number, Stretch>();
  let open: Stretch | undefined;
  let before: ObjectHead | undefined;
  for (const [at, version] of versions.entries()) {
    if (open) open.next = version;
    const head = heads.has(at) ? heads.get(at) : before;
    if (version.deleted || !head) {
      [open, before] = [undefined, undefined];
      continue;
    }
    const arrival = noted.get(version.versionId) ?? recorded[at]?.arrival;
    const hasArrived = hasArrivedSince(head, before) || recorded[at]?.isUndo;
    if (!open || arrival || hasArrived || (hasId(head) && getFileId(head) !== getFileId(before ?? head))) {
      const isBack = hasArrived && !arrival && hasNoOwnOrigin(head);
      const resumes = isBack ? (unnamed.get(head.etag) ?? unnamed.get(head.size) ?? open) : undefined;
      open = { key, versions: [], first: head, origin: getOrigin(head), arrival, resumes };
      stretches.push(open);
    }
    open.versions.push(version);
    open.next = undefined;
    if (!hasId(head)) unnamed.set(head.etag, open).set(head.size, open);
    before = head;
  }
  return stretches;
}

/**
 * The heads that tell the files apart, by their place in `versions`. If two versions have one id and nothing has
 * arrived between them, all between are that file's too. So halving finds the borders, and a long history costs few
 * requests.
 */
async function readTellingHeads(tracker: FileTracker, key: string, versions: VersionInfo[]) {
  const heads = new Map<number, ObjectHead | null>();
  const read = async (at: number) =>
    heads.set(at, await tracker.readHead({ key, versionId: (versions[at] as VersionInfo).versionId }));
  const isOneFile = (a?: ObjectHead | null, b?: ObjectHead | null) =>
    a && b && hasId(a) && getFileId(a) === getFileId(b) && !hasArrivedSince(b, a);

  let spans: [number, number][] = [];
  for (const [at, { deleted }] of versions.entries()) {
    const span = spans.at(-1);
    if (!deleted && span?.[1] === at - 1) span[1] = at;
    else if (!deleted) spans.push([at, at]);
  }
  while (spans.length > 0) {
    await pMap(spans.flat(), read, { concurrency: READS_AT_ONCE });
    spans = spans.flatMap(([low, high]): [number, number][] => {
      if (high - low < 2 || isOneFile(heads.get(low), heads.get(high))) return [];
      const middle = Math.floor((low + high) / 2);
      return [
        [low, middle],
        [middle, high],
      ];
    });
  }
  return heads;
}
