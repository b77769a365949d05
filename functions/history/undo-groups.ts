import pMap from 'p-map';
import type { CallOptions } from '../../common/deadline.js';
import { parentOf } from '../../common/paths.js';
import { MoveLog } from '../files/moves/move-log.js';
import type { Scope } from '../files/scope.js';
import { compareKeys } from '../storage/listing.js';
import { CLOCK_SKEW_MS } from '../storage/write-trail.js';
import { findSource } from './file-runs.js';
import type { WritesByFile } from './landed-writes.js';

/** With more directories than this, one listing of all the notes of moves is quicker than one for each. */
const LISTED_DIRECTORIES = 64;

/** The names that an undo may touch, in groups that can be planned apart. */
export interface UndoGroups {
  groups: string[][];
  moves: MoveLog;
}

/** Divides a set's paths into the groups that moves connect, and adds the names that later moves from them lead to. */
export async function findGroups(scope: Scope, files: WritesByFile, options: CallOptions): Promise<UndoGroups> {
  const writes = [...files.values()].flat();
  const since = writes.reduce((first, { base }) => Math.min(first, base.seenAt), Date.now());
  const moves = new MoveLog(scope, options, { since: new Date(since - CLOCK_SKEW_MS) });
  const links = new Map([...files.keys()].sort(compareKeys).map((key) => [key, [] as string[]]));
  let unseen = [...links.keys()];
  const link = (known: string, other: string) => {
    if (!links.has(other)) unseen.push(other);
    links.get(known)?.push(other);
    if (!links.get(other)?.push(known)) links.set(other, [known]);
  };
  for (const { key, movedFrom } of writes) if (movedFrom !== undefined) link(key, findSource(files, movedFrom));
  if (new Set(unseen.map(parentOf)).size > LISTED_DIRECTORIES) await moves.preloadLeaving('');
  while (unseen.length > 0) {
    const keys = unseen;
    unseen = [];
    const found = await pMap(keys, (key) => moves.listLeaving(key), { concurrency: 32 });
    for (const [index, key] of keys.entries())
      for (const { to } of found[index] ?? []) if (to !== undefined) link(key, to);
  }

  const groups: string[][] = [];
  for (const key of links.keys()) {
    const members = new Set([key]);
    for (const member of members) {
      for (const linked of links.get(member) ?? []) members.add(linked);
      links.delete(member);
    }
    groups.push([...members]);
  }
  return { groups, moves };
}
