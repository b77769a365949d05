import pMap from 'p-map';
import type { CallOptions } from '../../common/deadline.js';
import { groupBy } from '../core/group-by.js';
import { getFileId } from '../files/lineage.js';
import type { EarlierNames, Life } from '../files/moves/earlier-names.js';
import { lastVersion, type Stretch } from '../files/moves/stretches.js';
import type { Span } from '../files/past/purge-notes.js';
import type { Scope } from '../files/scope.js';
import { getCreationTime } from '../storage/creation-time.js';
import { hasTrail, wasCreated } from '../storage/write-trail.js';
import { findEndsElsewhere } from './ended-elsewhere.js';
import { wasMovedAway } from './moved-versions.js';

/** What is to go from one earlier name. A purge list stores it. */
export interface Removal {
  key: string;
  /** Newest first. With none, only the name's cached text is left. */
  versionIds: string[];
  /** The times at which the name held them. */
  spans: Span[];
}

export interface LeftBehind {
  /** The names furthest back come first, so that a search after any round still finds the rest. */
  rounds: Removal[][];
  /** No later than the time when the first of the files was made. */
  since: number;
  /** The ids of the files. */
  fileIds: string[];
}

const READS_AT_ONCE = 16;
/** More moves than any file has made. */
const ELSEWHERE_DEPTH = 2 ** 32;

/**
 * What the files that have ended their lives at some keys, or are there now, left under other names. A file that has
 * only passed through keeps its past, even where it shares that with one of them.
 */
export async function findLeftBehind(
  scope: Scope,
  names: EarlierNames,
  keys: string[],
  options: CallOptions,
): Promise<LeftBehind> {
  const keep = async (stretches: Stretch[], test: (stretch: Stretch) => Promise<boolean>) => {
    const verdicts = await pMap(stretches, test, { concurrency: READS_AT_ONCE });
    return stretches.filter((_, at) => verdicts[at]);
  };
  const hasLeft = (stretch: Stretch) => wasMovedAway(scope, names, stretch, options);
  const here = (await pMap(keys, (key) => names.listStretches(key), { concurrency: READS_AT_ONCE })).flat();
  const ends = await keep(here, async (stretch) => !(await hasLeft(stretch)));
  const direct = await names.trace(ends);
  const elsewhere = await findEndsElsewhere(names, direct);
  const life = elsewhere.length > 0 ? await names.trace([...ends, ...elsewhere]) : direct;
  const turnedOff = [...new Set([...here, ...life.stretches])].filter(
    (stretch) => !life.movedOn.has(stretch) && !elsewhere.includes(stretch),
  );
  const spared = await names.trace(await keep(turnedOff, hasLeft));

  const doomed = [...life.stretches].filter((stretch) => !spared.stretches.has(stretch));
  const copies = (await pMap(doomed, (it) => findStaleCopies(names, it), { concurrency: READS_AT_ONCE })).flat();
  const byKey = groupBy([...doomed, ...copies], ({ key }) => key);
  // Only the name that a file left leads to where it ended, so that goes earlier. So does a stale copy, before all
  // else.
  const depths = new Map(
    [...life.names].map(([key, depth]) => [key, direct.names.get(key) ?? ELSEWHERE_DEPTH + depth] as const),
  );
  for (const { key } of copies) if (!depths.has(key)) depths.set(key, Number.MAX_SAFE_INTEGER);
  for (const key of keys) depths.delete(key);
  const levels = [...groupBy([...depths], ([, depth]) => String(depth))].sort(([a], [b]) => Number(b) - Number(a));
  const plan = (level: [string, number][]) =>
    Promise.all(level.map(([key]) => planRemoval(names, key, byKey.get(key) ?? [])));
  return {
    rounds: await Promise.all(levels.map(([, level]) => plan(level))),
    since: await findBeginning(names, life, here),
    fileIds: [...new Set([...ends, ...doomed].flatMap(({ first }) => getFileId(first) ?? []))],
  };
}

/** The copies that moves made of a stretch's versions and then took back. */
async function findStaleCopies(names: EarlierNames, stretch: Stretch): Promise<Stretch[]> {
  const own = new Set(stretch.versions.map(({ versionId }) => versionId));
  const copies: Stretch[] = [];
  for (const move of await names.tracker.moves.listLeaving(stretch.key)) {
    if (move.to === undefined || !own.has(move.fromVersion) || (await names.findSource(move.to, move))) continue;
    const copy = (await names.listStretches(move.to)).find((it) => lastVersion(it).versionId === move.toVersion);
    // One that is still there, or was written or moved since, has become a file of its own.
    if (copy?.next && !(await names.findDeparture(copy))) copies.push(copy);
  }
  return copies;
}

async function planRemoval(names: EarlierNames, key: string, stretches: Stretch[]): Promise<Removal> {
  const doomed = new Set(stretches.flatMap(({ versions }) => versions));
  const versions = (await names.tracker.listVersions(key)).toReversed();
  const removal: Removal = { key, versionIds: [], spans: [] };
  let [isOverFile, isAfterDoomed] = [false, false];
  for (const [at, version] of versions.entries()) {
    const until = versions[at + 1]?.modifiedAt.getTime();
    // A marker stays where it would uncover another file. The current version always stays.
    const goes: boolean = version.deleted ? isAfterDoomed && !isOverFile : doomed.has(version) && until !== undefined;
    if (goes) removal.versionIds.push(version.versionId);
    else isOverFile = !version.deleted;
    if (goes && !version.deleted) addSpan(removal.spans, version.modifiedAt.getTime(), until as number);
    isAfterDoomed = goes;
  }
  removal.versionIds.reverse();
  return removal;
}

function addSpan(spans: Span[], from: number, until: number): void {
  const last = spans.at(-1);
  if (last?.until === from) last.until = until;
  else spans.push({ from, until });
}

/** It is 0 if the first versions are gone, and nothing says how far back they went. */
async function findBeginning(names: EarlierNames, life: Life, here: Stretch[]): Promise<number> {
  let since = life.hasGap ? 0 : Number.MAX_SAFE_INTEGER;
  for (const stretch of [...here, ...life.stretches]) {
    const { key, first, versions } = stretch;
    const isCut = hasTrail(first) && !wasCreated(first) && (await names.listStretches(key))[0] === stretch;
    since = Math.min(since, Number(versions[0]?.modifiedAt), isCut ? (getCreationTime(first) ?? 0) : since);
  }
  return since;
}
