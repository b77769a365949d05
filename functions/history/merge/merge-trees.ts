import pMap from 'p-map';
import type { UndoneFile } from '../../../common/contract/history.js';
import type { CallOptions } from '../../../common/deadline.js';
import { haveOtherIds } from '../../files/lineage.js';
import type { Scope } from '../../files/scope.js';
import type { Put } from '../../jobs/steps.js';
import { isSameVersion, type PlannedContent, VersionReader } from '../../jobs/version-reader.js';
import { isExecutable } from '../../storage/executable.js';
import { type FileStates, leaveAsItIs, type MergedFile, mergeFile, type PresentFile } from './merge-file.js';
import { NameBlockers } from './name-blockers.js';
import { type ReadPresent, settleNames } from './settle-names.js';

/*
 * The three-way merge of trees. It takes three states of each file, and makes in `now` the change that leads from
 * `base` to `wanted`. Its callers differ only in where the states come from:
 *
 * | Caller  | base                      | wanted                |
 * |---------|---------------------------|-----------------------|
 * | Undo    | As the change set left it | As it was before that |
 * | Restore | As it is now              | As it was at the time |
 * | Draft   | As the draft first saw it | As the draft has it   |
 *
 * A file is one row, whatever its names. Its name and its content are each merged by the usual rule: the side that
 * differs from `base` wins, and if both do, lines of text are merged and anything else is a conflict. Then the names
 * are checked against each other. This is the undo of a set that edited `n`, moved `a` over `b` and made `x`. Somebody
 * has since renamed `n` to `m`, added a line to `b`, and renamed `x` to `y`:
 *
 * | File      | base       | now           | wanted     | Result        | Why                                     |
 * |-----------|------------|---------------|------------|---------------|-----------------------------------------|
 * | The note  | n: "new"   | m: "new"      | n: "old"   | m: "old"      | Their name, our content                 |
 * | The moved | b: "A"     | b: "A, more"  | a: "A"     | a: "A, more"  | Our name, their content                 |
 * | The other | none       | none          | b: "B"     | b: "B"        | Its name is free once that one has left |
 * | The made  | x: "X"     | y: "X"        | none       | none          | A rename is no work that would be lost  |
 *
 * By path, that is a put at `m`, a put at `a`, a put over `b` and a delete of `y`. `orderSteps` puts those in order.
 */

/** What a merge would do at one path. `action` is what it does if it is forced. */
export interface PlannedFile
  extends Pick<Put, 'key' | 'over' | 'reverts' | 'movedFrom' | 'movedVersion' | 'keptAt' | 'mayLiveOn'>,
    Partial<Pick<Put, 'source' | 'size'>> {
  action: Exclude<UndoneFile['action'], 'conflict' | 'gone'>;
  conflict?: boolean;
  /** A file of this name cannot be put back, since a version that it needs is gone. */
  isGone?: boolean;
  /** The files that must go before this one can come back: one with a directory's name, or those beneath its own. */
  inTheWay?: string[];
}

/** Merges trees for one call. Files that share no name in any of their states may be merged separately. */
export class TreeMerger {
  readonly blockers: NameBlockers;

  /** `directories` are those that the caller has just seen to hold something. */
  constructor(
    private readonly scope: Scope,
    directories?: ReadonlySet<string>,
  ) {
    this.blockers = new NameBlockers(scope, directories);
  }

  /** Where two files want one name, force gives it to the one that comes first in `all`. */
  async merge(all: FileStates[], readPresent: ReadPresent, options: CallOptions) {
    const reader = new VersionReader(this.scope, options);
    const merge = async (states: FileStates) => this.withSize(await mergeFile(reader, states), options);
    const files = await pMap(all, merge, { concurrency: 4 });
    const clashes = await settleNames(reader, files, readPresent);
    const placed = new Map(files.flatMap((file) => (file.result ? [[file.result.key, file]] : [])));
    const held = new Map(files.flatMap((file) => (file.now ? [[file.now.key, file]] : [])));
    const conflicts = new Set([...clashes, ...files.filter((file) => file.conflict).map(findPath)]);
    const gone = new Set(files.filter((file) => file.gone).map(findPath));
    const planPath = async (key: string): Promise<PlannedFile> => {
      const present = held.get(key)?.now ?? (await readPresent(key));
      const arriving = placed.get(key);
      const isLeaving = (held.get(key)?.result?.key ?? key) !== key;
      const write = arriving && (await this.planPut(arriving, present, isLeaving, options));
      return {
        key,
        over: present?.state ?? null,
        ...(write ?? { action: held.has(key) ? 'delete' : 'keep' }),
        movedVersion: write?.movedFrom === undefined ? undefined : arriving?.now?.state.base,
        keptAt: held.get(key)?.states.keptAt,
        conflict: conflicts.has(key) || undefined,
        isGone: gone.has(key) || undefined,
      };
    };
    const keys = new Set([...held.keys(), ...placed.keys(), ...conflicts, ...gone]);
    return { files, clashes, planned: await pMap(keys, planPath, { concurrency: 32 }) };
  }

  /** Gives the result's stored version its head, or finds that it is gone. */
  private async withSize(file: MergedFile, options: CallOptions): Promise<MergedFile> {
    const { result } = file;
    if (!result || result.content.head || result.content.merged) return file;
    const { key, versionId } = result.content;
    const head = await this.scope.store.head(key, { versionId, ...options });
    if (!head) return { ...leaveAsItIs(file.states), gone: true };
    return { ...file, result: { key: result.key, content: { ...result.content, head } } };
  }

  /** `isLeaving` says that the file which has the name now is given another. */
  private async planPut(
    { states, now, result, merged, conflict }: MergedFile,
    present: PresentFile | null,
    isLeaving: boolean,
    options: CallOptions,
  ) {
    const { key, content } = result as Required<MergedFile>['result'];
    const isOwn = now !== null && !(conflict && states.isStandIn);
    const movedFrom = isOwn && now.key !== key ? now.key : undefined;
    if (present && !isLeaving && holdsAlready(present, content)) return { action: 'keep', movedFrom } as const;
    const mayLiveOn = states.mayLiveOn || (!isOwn && states.edits[0]?.base !== null);
    return {
      action: merged ? 'merge' : 'restore',
      source: {
        key: content.key,
        versionId: content.versionId,
        takeOut: content.takeOut,
        executable: content.executable,
      },
      size: content.merged?.length ?? content.head?.size,
      movedFrom,
      mayLiveOn: mayLiveOn || undefined,
      inTheWay: present ? undefined : await this.blockers.find(key, options),
    } as const;
  }
}

/** Another file with the same bytes cannot stand in for the one that comes back. */
function holdsAlready(present: PresentFile, content: PlannedContent): boolean {
  const [old, fresh] = [present.head, content.merged ? undefined : content.head];
  if (isSameVersion(present, content)) return content.executable === undefined;
  if (!old || !fresh) return false;
  return (
    fresh.etag === old.etag &&
    (content.executable ?? isExecutable(fresh)) === isExecutable(old) &&
    !haveOtherIds(old, fresh)
  );
}

/** The path by which a file is reported. */
const findPath = ({ now, result, states: { edits } }: MergedFile): string =>
  (now ?? result ?? edits[0]?.base ?? edits[0]?.wanted)?.key ?? '';
