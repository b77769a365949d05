import pMap from 'p-map';
import type { CallOptions } from '../../common/deadline.js';
import { AfsError, ignoring } from '../../common/errors.js';
import { LIMITS } from '../../common/limits.js';
import { prefixOf } from '../../common/paths.js';
import { groupBy } from '../core/group-by.js';
import {
  batchRecords,
  changeKeys,
  fromMetadata,
  markerNotes,
  requireState,
  type VersionRef,
  type WriteRecord,
  writeRecords,
} from '../files/change-sets/records.js';
import { MoveLog } from '../files/moves/move-log.js';
import { nameOwner } from '../files/moves/move-notes.js';
import type { Scope } from '../files/scope.js';
import { freshDeadline, inBatches } from '../jobs/pacing.js';
import { rootFolder, rootsAbove } from '../layers/roots.js';
import { keyOf, listAll } from '../storage/listing.js';
import { RecordKind } from '../storage/records.js';
import {
  CLOCK_SKEW_MS,
  didDeleteLand,
  didPutLand,
  findPutVersion,
  versionsSince,
  wasAbsent,
} from '../storage/write-trail.js';

export type LandedWrite = WriteRecord & Required<Pick<WriteRecord, 'landed'>>;

/** Each file's writes, oldest first. */
export type WritesByFile = Map<string, LandedWrite[]>;

/** The records whose writes have all landed, by name. Those never change. */
export type SettledRecords = Map<string, LandedWrite[]>;

/** A copy of a large set's settled records, so that they need not be read one by one again. */
export const summaries = new RecordKind<{ records: [name: string, writes: LandedWrite[]][] }>(
  'change set summary',
  1,
  'change',
);

/** A delete that is later than this after its record is somebody else's. It allows for clocks that differ. */
const DELETE_WITHIN_MS = 120_000;

/** A set with fewer records than this to read gets no summary. */
const SUMMARY_RECORDS = 100;
/** A move is two writes. */
const MAX_RECORDS = LIMITS.jobFiles * 2;
const READS_AT_ONCE = 32;

/**
 * The writes of a set that reached their files. If its time runs out, it keeps what it has read for the next call. It
 * adds to `settled`, so a second reading with the same map fetches only what may have changed.
 */
export async function readLandedWrites(
  scope: Scope,
  id: string,
  options: CallOptions,
  settled: SettledRecords = new Map(),
): Promise<WritesByFile> {
  const state = requireState(scope);
  const names = await listRecordNames(scope, changeKeys.writes(id), MAX_RECORDS + 1, freshDeadline());
  if (names.length > MAX_RECORDS) {
    throw new AfsError(
      'too_large',
      `The change set has over ${MAX_RECORDS} writes. Ask for one file with ?path=, and restore it from its versions.`,
    );
  }
  if (names.length >= SUMMARY_RECORDS && settled.size === 0) {
    const summary = await summaries.read(state, changeKeys.summary(id), freshDeadline());
    for (const [name, landed] of summary?.records ?? []) settled.set(name, landed);
  }
  const known = settled.size;
  const writes = names.flatMap((name) => settled.get(name) ?? []);
  const unread = names.filter((name) => !settled.has(name));
  const read = async (name: string, call: CallOptions) => {
    const { landed, isSettled } = await readRecord(scope, id, name, call);
    writes.push(...landed);
    if (isSettled) settled.set(name, landed);
  };
  try {
    const left = await inBatches(unread, options, (batch, call) =>
      pMap(batch, (name) => read(name, call), { concurrency: READS_AT_ONCE }),
    );
    if (left === 0) return byFile(writes);
    const progress = { done: names.length - left, total: names.length };
    const message = `The change set is large, and ${progress.done} of its ${progress.total} records have been read. Send the same request again to go on.`;
    throw new AfsError('outcome_unknown', message, { progress });
  } finally {
    if (settled.size - known >= SUMMARY_RECORDS) {
      await summaries
        .overwrite(state, changeKeys.summary(id), { records: [...settled] }, freshDeadline())
        .catch(ignoring());
    }
  }
}

/** The writes in a set's first few records, and whether it has more. */
export async function readFirstWrites(scope: Scope, id: string, records: number, options: CallOptions) {
  const names = await listRecordNames(scope, changeKeys.writes(id), records + 1, options);
  // A job's record holds many files, so one is enough.
  const firstBatch = names.findIndex((name) => name.startsWith(changeKeys.batches(id)));
  const taken = names.slice(0, firstBatch < 0 ? records : firstBatch + 1);
  return { files: byFile(await readRecords(scope, id, taken, options)), truncated: taken.length < names.length };
}

/** The writes to some files, and to those that they were moved from. Of other files it reads only jobs' records. */
export async function readWritesTo(
  scope: Scope,
  id: string,
  keys: string[],
  options: CallOptions,
): Promise<WritesByFile> {
  const under = async (prefix: string) =>
    readRecords(scope, id, await listRecordNames(scope, prefix, MAX_RECORDS, options), options);
  const batched = byFile(await under(changeKeys.batches(id)));
  const wanted = new Set(keys);
  const writes: LandedWrite[] = [];
  for (const key of wanted) {
    for (const write of [...(await under(changeKeys.writesTo(id, key))), ...(batched.get(key) ?? [])]) {
      writes.push(write);
      if (write.movedFrom !== undefined) wanted.add(write.movedFrom);
    }
  }
  return byFile(writes);
}

async function listRecordNames(scope: Scope, prefix: string, max: number, { signal }: CallOptions): Promise<string[]> {
  const names: string[] = [];
  for await (const entry of listAll(requireState(scope), { prefix, limit: max, signal }))
    if (names.push(keyOf(entry)) === max) break;
  return names;
}

async function readRecords(scope: Scope, id: string, names: string[], options: CallOptions): Promise<LandedWrite[]> {
  const records = await pMap(names, (name) => readRecord(scope, id, name, options), { concurrency: READS_AT_ONCE });
  return records.flatMap((record) => record.landed);
}

async function readRecord(scope: Scope, id: string, name: string, { signal }: CallOptions) {
  const state = requireState(scope);
  const stored = name.startsWith(changeKeys.batches(id))
    ? (await batchRecords.read(state, name, { signal }))?.writes
    : await writeRecords.read(state, name, { signal }).then((write) => write && [write]);
  const resolve = async (write: WriteRecord) => ({
    ...write,
    landed: write.landed ?? (await findLanding(scope, id, write, { signal })),
  });
  const writes = await pMap(stored ?? [], resolve, { concurrency: READS_AT_ONCE });
  const landed = writes.filter((write): write is LandedWrite => write.landed !== undefined);
  return { landed, isSettled: landed.length === stored?.length };
}

function byFile(writes: LandedWrite[]): WritesByFile {
  const inOrder = writes.sort((a, b) => a.at - b.at);
  return groupBy(inOrder, ({ key }) => key);
}

/** Looks in the file's versions for a write whose process stopped before it could say how the write ended. */
async function findLanding(
  scope: Scope,
  id: string,
  record: WriteRecord,
  { signal }: CallOptions,
): Promise<WriteRecord['landed']> {
  const { store } = scope;
  const { key, base, writeId, kind } = record;
  const before: VersionRef = wasAbsent(base) ? null : { versionId: base.versionId };
  const newer = (await store.keepsVersions({ signal })) ? await versionsSince(store, key, base, { signal }) : undefined;
  if (!newer) {
    const current = await store.head(key, { signal });
    const verdict = await (kind === 'put' ? didPutLand : didDeleteLand)({ store, key, base, writeId, current, signal });
    return verdict === 'landed' ? { before } : undefined;
  }
  if (kind === 'delete') {
    const next = newer.at(-1);
    if (!next?.deleted || next.modifiedAt.getTime() > record.at + DELETE_WITHIN_MS) return undefined;
    const { versionId } = next;
    const moves = await new MoveLog(scope, { signal }, { since: new Date(base.seenAt - CLOCK_SKEW_MS) }).listLeaving(
      key,
    );
    const isOthersMove = moves.some(
      ({ fromVersion, owner }) => fromVersion === (base.versionId ?? 'null') && owner !== nameOwner(scope, id),
    );
    return isOthersMove || (await isOthersDelete(scope, id, { key, versionId }, signal))
      ? undefined
      : { before, versionId };
  }
  const found = await findPutVersion({ store, key, base, writeId, signal }, newer);
  if (!found || fromMetadata(found.made.metadata).changeSet !== id) return undefined;
  return { before: found.before, versionId: found.made.versionId };
}

/** Whether another set has noted a delete as its own. That may be a set of any root from which the file can be seen. */
async function isOthersDelete(
  scope: Scope,
  id: string,
  { key, versionId }: { key: string; versionId: string },
  signal?: AbortSignal,
): Promise<boolean> {
  const records = scope.root?.tenantState ?? requireState(scope);
  // A draft's records are all in one place, as those of the top are.
  const ownRoot = (!scope.draft && scope.root?.path) || '';
  const path = prefixOf(ownRoot) + key;
  const claims = await pMap(rootsAbove(path), async (root) => {
    const place = rootFolder(root) + changeKeys.markerNote(path.slice(prefixOf(root).length), versionId);
    const note = await markerNotes.read(records, place, { signal });
    return note !== null && (root !== ownRoot || note.changeSet !== id);
  });
  return claims.includes(true);
}
