import type { CallOptions } from '../../common/deadline.js';
import { ignoring } from '../../common/errors.js';
import { remember } from '../core/remember.js';
import { authorshipFor } from '../files/change-sets/records.js';
import { EarlierNames } from '../files/moves/earlier-names.js';
import { type FindRecordedWrite, lastVersion, type Stretch } from '../files/moves/stretches.js';
import { isVisible, type Scope } from '../files/scope.js';
import { readAuthorship } from './authorship.js';
import { readLandedWrites, readWritesTo } from './landed-writes.js';
import { findSet } from './root-sets.js';

/* Before files had ids, a move left no note. If it was made in a change set, the set's records tell of it. */

/** Goes back through moves of both kinds. */
export const openEarlierNames = (scope: Scope, options: CallOptions): EarlierNames =>
  new EarlierNames(scope, options, createRecordFinder(scope, options));

export function createRecordFinder(caller: Scope, options: CallOptions): FindRecordedWrite {
  const readWrites = async (changeSet: string, key: string) => {
    const found = await findSet(caller, changeSet, options);
    if (!found || !key.startsWith(found.prefix)) return undefined;
    const name = key.slice(found.prefix.length);
    return { prefix: found.prefix, name, files: await readWritesTo(found.scope, found.header.id, [name], options) };
  };
  const known = new Map<string, ReturnType<typeof readWrites>>();
  return async ({ key, versionId = 'null', metadata }) => {
    const { changeSet } = authorshipFor(caller, metadata);
    const set =
      changeSet && caller.state && (await remember(known, `${changeSet} ${key}`, () => readWrites(changeSet, key)));
    const put = set ? set.files.get(set.name)?.find((write) => write.landed.versionId === versionId) : undefined;
    if (!set || !put) return undefined;
    const isUndo = put.reverts !== undefined;
    if (put.movedFrom === undefined) return { isUndo };
    const from = set.prefix + put.movedFrom;
    const left = set.files.get(put.movedFrom)?.find((write) => write.at > put.at)?.landed.before;
    const fromVersion = left?.versionId ?? 'null';
    return {
      isUndo,
      arrival: { from: left && isVisible(caller, from) ? from : undefined, fromVersion, toVersion: versionId },
    };
  };
}

/** Whether a move, of either kind, took a stretch's file away from its name. */
export async function wasMovedAway(caller: Scope, names: EarlierNames, stretch: Stretch, options: CallOptions) {
  if (await names.findDeparture(stretch)) return true;
  const { key, next, origin } = stretch;
  if (!next || origin !== undefined || !caller.state) return false;
  const { changeSet } = await readAuthorship(caller, names.tracker, key, next, options);
  const found = changeSet ? await findSet(caller, changeSet, options) : undefined;
  const files = found && (await readLandedWrites(found.scope, found.header.id, options).catch(ignoring('too_large')));
  if (!found || !files) return false;
  const name = key.slice(found.prefix.length);
  const writes = files.get(name) ?? [];
  const at = writes.findIndex(({ landed }) => landed.before?.versionId === lastVersion(stretch).versionId);
  const [since = 0, until = 0] = [writes[at - 1]?.at, writes[at]?.at];
  return [...files.values()].flat().some((put) => put.movedFrom === name && put.at > since && put.at < until);
}
