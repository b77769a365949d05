import type { FileVersion } from '../../common/contract/history.js';
import type { CallOptions } from '../../common/deadline.js';
import type { Scope } from '../files/scope.js';
import { readWritesTo } from './landed-writes.js';
import { findSet } from './root-sets.js';

/** If a move made this version: the name and version that the file had. The move's change set is what records it. */
export async function findMoveSource(
  caller: Scope,
  key: string,
  { versionId, changeSet }: Pick<FileVersion, 'versionId' | 'changeSet'>,
  options: CallOptions,
): Promise<FileVersion['movedFrom']> {
  const found = changeSet && caller.state ? await findSet(caller, changeSet, options) : undefined;
  if (!found || !key.startsWith(found.prefix)) return undefined;
  const { scope, header, prefix } = found;
  const name = key.slice(prefix.length);
  const files = await readWritesTo(scope, header.id, [name], options);
  const put = files.get(name)?.find((write) => write.landed.versionId === versionId);
  if (put?.movedFrom === undefined || !scope.policy.allows('read', put.movedFrom.normalize('NFC'))) return undefined;
  const left = files.get(put.movedFrom)?.find((write) => write.at > put.at)?.landed.before;
  return left ? { path: prefix + put.movedFrom, versionId: left.versionId ?? 'null' } : undefined;
}
