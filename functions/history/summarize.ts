import type { FileChange } from '../../common/contract/history.js';
import { compareKeys } from '../storage/listing.js';
import type { WritesByFile } from './landed-writes.js';

/** What a set did to each file, on balance: one that it made and then deleted is not listed. */
export function summarize(files: WritesByFile): FileChange[] {
  const changes = new Map<string, FileChange>();
  for (const [path, writes] of files) {
    const existed = writes[0]?.landed.before !== null;
    const exists = writes.at(-1)?.kind === 'put';
    if (existed || exists) changes.set(path, { path, kind: exists ? (existed ? 'changed' : 'created') : 'deleted' });
  }
  for (const change of changes.values()) {
    const from = change.kind === 'deleted' ? undefined : findOrigin(files, change.path);
    if (from === undefined || changes.get(from)?.kind !== 'deleted') continue;
    changes.delete(from);
    Object.assign(change, { kind: 'moved', from });
  }
  return [...changes.values()].sort((a, b) => compareKeys(a.path, b.path));
}

/** Follows a file back through the set's moves. */
function findOrigin(files: WritesByFile, path: string, before = Number.POSITIVE_INFINITY): string | undefined {
  const move = files.get(path)?.findLast((write) => write.movedFrom !== undefined && write.at < before);
  return move?.movedFrom === undefined ? undefined : (findOrigin(files, move.movedFrom, move.at) ?? move.movedFrom);
}
