import pLimit, { type LimitFunction } from 'p-limit';
import pMap from 'p-map';
import type { CallOptions } from '../../common/deadline.js';
import { remember } from '../core/remember.js';
import type { MoveLog } from '../files/moves/move-log.js';
import { FileTracker } from '../files/moves/tracker.js';
import type { Scope } from '../files/scope.js';
import { seenState } from '../jobs/steps.js';
import { isSameVersion, SMALL_BYTES, VersionReader } from '../jobs/version-reader.js';
import type { LandedWrite, WritesByFile } from './landed-writes.js';
import type { MergedFile, PresentFile } from './merge/merge-file.js';
import { type PlannedFile, TreeMerger } from './merge/merge-trees.js';
import { UndoStateFinder, type UndoStates } from './undo-states.js';

interface UndoSources {
  /** The set's writes, and those of them that are not undone yet. */
  all: WritesByFile;
  standing: WritesByFile;
  moves: MoveLog;
  /** As in `CheckOptions`. */
  isStrict?: boolean;
}

/** Plans the undo of a set's writes, for some of its groups of paths at a time. */
export class UndoPlanner {
  private readonly merger: TreeMerger;
  /** Merging holds versions in memory, so fewer groups do it at once, and large files one at a time. */
  private readonly limits: Record<'small' | 'large', LimitFunction> = { small: pLimit(8), large: pLimit(1) };

  constructor(
    private readonly scope: Scope,
    private readonly sources: UndoSources,
  ) {
    this.merger = new TreeMerger(scope);
  }

  async plan(groups: string[][], options: CallOptions): Promise<PlannedFile[]> {
    return (await pMap(groups, (keys) => this.planGroup(keys, options), { concurrency: 32 })).flat();
  }

  private async planGroup(keys: string[], options: CallOptions): Promise<PlannedFile[]> {
    const { scope, sources } = this;
    const writes: WritesByFile = new Map();
    for (const key of keys) if (sources.standing.has(key)) writes.set(key, sources.standing.get(key) ?? []);
    const present = new Map<string, Promise<PresentFile | null>>();
    const readPresent = (key: string) => remember(present, key, () => this.readPresent(key, options));
    const tracker = new FileTracker(scope, options, { moves: sources.moves });
    const reader = new VersionReader(scope, options);
    const states = await new UndoStateFinder(writes, { ...sources, tracker, reader, readPresent }).find();

    const merge = () => this.merger.merge(states, readPresent, options);
    // If nobody else has written to these files since the set did, no version is read.
    const isPlain = states.every(({ now, edits }) => edits.length === 1 && isSameVersion(now, edits[0]?.base ?? null));
    const isLarge = states.some(({ now }) => now && now.state.size > SMALL_BYTES);
    const { files, planned } = await (isPlain ? merge() : this.limits[isLarge ? 'large' : 'small'](merge));

    const byKey = new Map(planned.map((file) => [file.key, { ...file, reverts: [] as string[] }]));
    for (const key of keys)
      if (sources.all.has(key) && !byKey.has(key)) byKey.set(key, { key, over: null, action: 'keep', reverts: [] });
    for (const [{ writeId }, key] of placeWrites(files, planned)) byKey.get(key)?.reverts.push(writeId);
    return [...byKey.values()];
  }

  private async readPresent(key: string, options: CallOptions): Promise<PresentFile | null> {
    const isLikelyAbsent = this.sources.standing.get(key)?.at(-1)?.kind === 'delete';
    if (isLikelyAbsent && (await this.merger.blockers.isFree(key, options))) return null;
    const head = await this.scope.store.head(key, options);
    return head && { key, versionId: head.versionId ?? 'null', head, state: seenState(head) };
  }
}

/**
 * For each of the set's writes, the path whose change takes it back. That is its own, unless others have moved its file
 * or the undo has nothing to change there.
 */
function placeWrites(files: MergedFile[], planned: PlannedFile[]): Map<LandedWrite, string> {
  const changed = new Set<string | undefined>(planned.flatMap(({ key, action }) => (action === 'keep' ? [] : key)));
  const places = new Map<LandedWrite, string>();
  for (const { states, now, result, gone } of files) {
    const { writes, isMovedByOthers, isPinned } = states as UndoStates;
    // The writes of a file that cannot go back still stand.
    const staysAsItIs = gone || isPinned;
    // The file's present name is the last that the undo changes.
    const last = [now?.key, result?.key, ...writes.map(({ key }) => key)].find((key) => changed.has(key));
    for (const write of writes) {
      const isCarried = !changed.has(write.key) || (isMovedByOthers && write.key !== result?.key);
      if (staysAsItIs && isCarried) continue;
      if (isCarried && last !== undefined) places.set(write, last);
      else if (!places.has(write)) places.set(write, write.key);
    }
  }
  return places;
}

/** Lets one of the undo's writes also answer for those of the set that need no change, so that all count as undone. */
export function coverKeptFiles(planned: PlannedFile[]): PlannedFile[] {
  const needless = planned.flatMap(({ action, reverts = [] }) => (action === 'keep' ? reverts : []));
  const first = planned.find(({ action }) => action !== 'keep');
  return planned.map((file) => (file === first ? { ...file, reverts: [...(file.reverts ?? []), ...needless] } : file));
}
