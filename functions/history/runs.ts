import type { CallOptions } from '../../common/deadline.js';
import type { VersionRef } from '../files/change-sets/records.js';
import type { Scope } from '../files/scope.js';
import { allVersions } from '../storage/listing.js';
import type { LandedWrite } from './landed-writes.js';

/** Some of one set's writes to a file, with nobody else's in between. */
export interface Run {
  before: VersionRef;
  after: VersionRef;
}

export function splitIntoRuns(writes: LandedWrite[]): Run[] {
  const runs: Run[] = [];
  for (const write of writes) {
    const { before, versionId } = write.landed;
    const after = write.kind === 'delete' ? null : { versionId };
    const last = runs.at(-1);
    const follows = last && (last.after && before ? last.after.versionId === before.versionId : last.after === before);
    if (last && follows) last.after = after;
    else runs.push({ before, after });
  }
  return runs;
}

/** Instances' clocks differ a little. Where the times of a file's writes do not give one run, its versions decide. */
export async function sortByVersion(
  scope: Scope,
  writes: LandedWrite[],
  { signal }: CallOptions,
): Promise<LandedWrite[]> {
  if (!writes[0] || splitIntoRuns(writes).length === 1) return writes;
  const wanted = new Set(writes.map((write) => write.landed.versionId));
  const ages = new Map<string | undefined, number>();
  for await (const { versionId } of allVersions(scope.store, writes[0].key, { signal })) {
    if (wanted.has(versionId) && ages.set(versionId, ages.size).size === wanted.size) break;
  }
  const ageOf = (write: LandedWrite) => ages.get(write.landed.versionId) ?? 0;
  return ages.size === wanted.size ? writes.toSorted((a, b) => ageOf(b) - ageOf(a)) : writes;
}
