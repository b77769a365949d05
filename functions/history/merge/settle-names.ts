import pMap from 'p-map';
import { ignoring } from '../../../common/errors.js';
import { groupBy } from '../../core/group-by.js';
import type { VersionReader } from '../../jobs/version-reader.js';
import { leaveAsItIs, type MergedFile, type PresentFile } from './merge-file.js';

/** Gives what a path holds now. */
export type ReadPresent = (key: string) => Promise<PresentFile | null>;

/**
 * Leaves each name to one file, by changing the results of the others, and gives the paths at which that is a conflict.
 * By force, a file that comes back takes the name from one that is there, and the first to come takes it from the rest.
 */
export async function settleNames(
  reader: VersionReader,
  files: MergedFile[],
  readPresent: ReadPresent,
): Promise<Set<string>> {
  const clashes = new Set<string>();
  const held = new Set(files.map(({ now }) => now?.key));
  const stuck = new Set(files.filter((file) => file.gone || file.states.isPinned));
  const isArriving = ({ now, result }: MergedFile) => result !== undefined && result.key !== now?.key;
  // A file that cannot leave holds up the one that wants its name, and that may hold up another.
  const arrivals = groupBy(files.filter(isArriving), (file) => file.result?.key);
  for (const { now } of stuck) {
    for (const file of (now && arrivals.get(now.key)) ?? []) {
      clashes.add(now?.key as string);
      stuck.add(Object.assign(file, leaveAsItIs(file.states), { conflict: true, merged: false }));
    }
  }

  const settle = async ([key = '', claimants]: [string | undefined, MergedFile[]]) => {
    const staying = claimants.find((file) => !isArriving(file));
    let holder = staying?.result?.content ?? (held.has(key) ? null : await readPresent(key));
    let winner: MergedFile | undefined;
    for (const file of claimants.filter(isArriving)) {
      const { content } = file.result as Required<MergedFile>['result'];
      // A deleted file need not come back if its bytes are there. For one that moves, not even an equal file stands in.
      const isBack = !file.now && (await reader.isSame(holder, content).catch(ignoring('not_found')));
      const loser = isBack || winner ? file : staying;
      if (holder && !isBack) clashes.add(key).add(loser?.now?.key ?? key);
      if (loser) loser.result = undefined;
      if (loser !== file) [winner, holder] = [file, content];
    }
  };
  const claims = groupBy(
    files.filter(({ result }) => result),
    (file) => file.result?.key,
  );
  await pMap(claims, settle, { concurrency: 32 });
  return clashes;
}
