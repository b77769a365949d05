import { baseName, parentOf } from '../../../common/paths.js';
import type { ChangeSet } from '../../typescript/index.js';
import { count, shown } from '../ui/format.js';
import { isFromConsole } from './change-set-ids.js';

/* The words that tell one entry of History from another. */

export function describeOrigin({ id, undoes, isRedo, sessionId }: ChangeSet): string {
  if (undoes) return isRedo ? 'Redo' : 'Undo';
  if (sessionId) return 'Chat turn';
  return isFromConsole(id) ? 'Console' : id;
}

function describeMove(from: string, to: string): string {
  const name = shown(baseName(from));
  if (parentOf(from) === parentOf(to)) return `Renamed ${name} to ${shown(baseName(to))}`;
  return `Moved ${name} to ${shown(baseName(from) === baseName(to) ? parentOf(to) || 'the top' : to)}`;
}

export function summarizeFiles({ files, truncated }: ChangeSet): string {
  const [first] = files;
  if (!first) return 'No files changed';
  const isAlone = files.length === 1 && !truncated;
  if (isAlone && first.from !== undefined) return describeMove(first.from, first.path);
  const verb = files.every(({ kind }) => kind === first.kind) ? first.kind : 'changed';
  const what = isAlone ? shown(baseName(first.path)) : `${truncated ? 'over ' : ''}${count(files.length, 'file')}`;
  return `${verb.charAt(0).toUpperCase()}${verb.slice(1)} ${what}`;
}

export function titleOf(set: ChangeSet): string {
  if (set.message === undefined) return summarizeFiles(set);
  return `${set.undoes ? `${describeOrigin(set)} of ` : ''}“${shown(set.message)}”`;
}
