import pMap from 'p-map';
import { getFileId, hasNoOwnOrigin } from '../files/lineage.js';
import type { EarlierNames, Life } from '../files/moves/earlier-names.js';
import { lastVersion, type Stretch } from '../files/moves/stretches.js';
import type { Stay } from '../files/moves/tracker.js';

/**
 * A file may be moved, deleted or replaced under its new name, and then brought back under the old one by an undo or a
 * restore. No move leads back from there, so this goes forward, and gives the stretches in which such files ended.
 * One that still existed when its old version came back has been a file of its own since, and is left out.
 * If nothing is left under the later names, as after a purge that was cut short, the file ends where it was moved from.
 */
export async function findEndsElsewhere(names: EarlierNames, life: Life): Promise<Stretch[]> {
  const findEnd = async (left: Stretch): Promise<Stretch[]> => {
    if (life.movedOn.has(left) || !(await names.findDeparture(left))) return [];
    const atName = await names.listStretches(left.key);
    const back = atName.slice(atName.indexOf(left) + 1).find((it) => life.stretches.has(it));
    if (!back) return [];
    const last = await findLastStretch(names, left);
    return last?.next && last.next.modifiedAt <= back.first.modifiedAt ? [last] : [];
  };
  return (await pMap(life.stretches, findEnd, { concurrency: 16 })).flat();
}

/** Where a moved file is now, or was when it was deleted or replaced. It gives nothing if that is not known. */
async function findLastStretch(names: EarlierNames, left: Stretch): Promise<Stretch | undefined> {
  const start = { key: left.key, versionId: lastVersion(left).versionId, file: getFileId(left.first) };
  const { stays, isOutOfReach } = await names.tracker.follow(start);
  const isAnother = ({ first, origin }: Stretch) =>
    left.origin !== undefined && !hasNoOwnOrigin(first) && origin !== left.origin;
  let mayRemain = isOutOfReach;
  for (const stay of stays.slice(1)) {
    const stretches = await names.listStretches(stay.key);
    const last = pickLastOwn(stretches, stay);
    if (last && !(await names.findDeparture(last))) return last;
    mayRemain ||= !stretches.every(isAnother);
  }
  return mayRemain ? undefined : left;
}

function pickLastOwn(stretches: Stretch[], { versionId, versions }: Stay): Stretch | undefined {
  const during = new Set(versions.map((version) => version.versionId));
  const [first, ...later] = stretches.filter((it) => during.has(lastVersion(it).versionId));
  if (!first?.versions.some((version) => version.versionId === versionId)) return undefined;
  const own = [first];
  for (const stretch of later) {
    if (own.some((it) => it === stretch.resumes || (it.origin !== undefined && it.origin === stretch.origin)))
      own.push(stretch);
  }
  return own.at(-1);
}
