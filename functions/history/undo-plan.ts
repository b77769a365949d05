import pLimit, { type LimitFunction } from 'p-limit';
import pMap from 'p-map';
import type { UndoneFile } from '../../common/contract/history.js';
import type { CallOptions } from '../../common/deadline.js';
import { LIMITS } from '../../common/limits.js';
import { ancestorsOf, parentOf, prefixOf } from '../../common/paths.js';
import { remember } from '../core/remember.js';
import { haveOtherIds, isSameFile } from '../files/lineage.js';
import { holdsAnything } from '../files/name-clashes.js';
import type { Scope } from '../files/scope.js';
import { type Put, seenState } from '../jobs/steps.js';
import { isSameVersion, SMALL_BYTES, VersionReader } from '../jobs/version-reader.js';
import { keyOf, listAll } from '../storage/listing.js';
import type { ObjectHead } from '../storage/object-store.js';
import type { WritesByFile } from './landed-writes.js';
import { type Reversal, Reverser } from './reversal.js';
import { sortByVersion } from './runs.js';

/** What an undo would do to one file. `action` is what it does if it is forced. */
export interface PlannedFile
  extends Pick<Put, 'key' | 'over' | 'reverts' | 'movedFrom' | 'keptAt' | 'mayLiveOn'>,
    Partial<Pick<Put, 'source' | 'size'>> {
  action: Exclude<UndoneFile['action'], 'conflict'>;
  conflict?: boolean;
  /** The files that must go before this one can come back: one with a directory's name, or those beneath its own. */
  inTheWay?: string[];
}

/** Divides a set's files into the groups that moves connect. */
export function groupByMoves(files: WritesByFile): WritesByFile[] {
  const links = new Map([...files.keys()].map((key) => [key, [] as string[]]));
  for (const { key, movedFrom } of [...files.values()].flat()) {
    if (movedFrom !== undefined && links.get(movedFrom)?.push(key)) links.get(key)?.push(movedFrom);
  }
  const groups: WritesByFile[] = [];
  for (const key of links.keys()) {
    const members = new Set([key]);
    for (const member of members) {
      for (const linked of links.get(member) ?? []) members.add(linked);
      links.delete(member);
    }
    groups.push(new Map([...members].map((member) => [member, files.get(member) ?? []])));
  }
  return groups;
}

/** Plans the undo of groups of files. It remembers which directories are empty, which saves asking for each file. */
export class UndoPlanner {
  private readonly emptyPrefixes = new Map<string, Promise<boolean>>();
  private readonly heads = new Map<string, Promise<ObjectHead | null>>();
  /** Merging holds versions in memory, so fewer groups do it at once, and large files one at a time. */
  private readonly limits: Record<'small' | 'large', LimitFunction> = { small: pLimit(8), large: pLimit(1) };

  /** `all` has the set's writes, with those that are undone already. `isStrict` is that of `CheckOptions`. */
  constructor(
    private readonly scope: Scope,
    private readonly all: WritesByFile,
    readonly isStrict = false,
  ) {}

  async plan(groups: WritesByFile[], options: CallOptions): Promise<PlannedFile[]> {
    return (await pMap(groups, (group) => this.planGroup(group, options), { concurrency: 32 })).flat();
  }

  private async planGroup(group: WritesByFile, options: CallOptions): Promise<PlannedFile[]> {
    const writes: WritesByFile = new Map();
    const heads = new Map<string, ObjectHead | null>();
    for (const [key, list] of group) {
      writes.set(key, await sortByVersion(this.scope, list, options));
      const isAbsent = list.at(-1)?.kind === 'delete' && (await this.isEmpty(key, options));
      heads.set(key, isAbsent ? null : await this.scope.store.head(key, options));
    }
    const reverser = new Reverser(new VersionReader(this.scope, options), writes, heads);
    const planFiles = async () =>
      pMap(
        await reverser.reverse(),
        ([key, reversal]) => {
          const reverts = (writes.get(key) ?? []).map((write) => write.writeId);
          return this.planFile({ key, reverts }, heads.get(key) ?? null, reversal, options);
        },
        { concurrency: 4 },
      );
    if (reverser.isPlain) return planFiles();
    return this.limits[[...heads.values()].some((head) => head && head.size > SMALL_BYTES) ? 'large' : 'small'](
      planFiles,
    );
  }

  private async planFile(
    file: Pick<PlannedFile, 'key' | 'reverts'>,
    head: ObjectHead | null,
    { content, movedFrom, keptAt, merged, conflict, gone, hasLeft, mayLiveOn }: Reversal,
    options: CallOptions,
  ): Promise<PlannedFile> {
    const { store } = this.scope;
    const planned = {
      ...file,
      over: head && seenState(head),
      conflict: conflict || (this.isStrict && hasLeft),
      keptAt,
    };
    if (gone) return { ...planned, action: 'gone' };
    if (!content) return { ...planned, action: head ? 'delete' : 'keep' };
    if (head && content.merged?.length === 0 && (await this.wasLeftByUndo(head, file.reverts, options)))
      return { ...planned, action: 'delete' };
    const { key, versionId, takeOut } = content;
    if (head && isSameVersion(content, { key: head.key, versionId: head.versionId ?? 'null' }))
      return { ...planned, action: 'keep' };
    const stored = content.merged
      ? { size: content.merged.length, etag: undefined }
      : (content.head ?? (await store.head(key, { versionId, ...options })));
    if (!stored) return { ...planned, action: 'gone' };
    const from = movedFrom === file.key ? undefined : movedFrom;
    // Another file with the same bytes cannot stand in for the one that comes back.
    const isAnother = head !== null && 'metadata' in stored && haveOtherIds(head, stored);
    if (head && stored.etag === head.etag && !isAnother) return { ...planned, action: 'keep', movedFrom: from };
    return {
      ...planned,
      action: merged ? 'merge' : 'restore',
      source: { key, versionId, takeOut },
      size: stored.size,
      movedFrom: from,
      mayLiveOn: (mayLiveOn && !merged && from === undefined) || undefined,
      inTheWay: head ? undefined : await this.findBlockers(file.key, options),
    };
  }

  /** Whether an earlier undo took out the write that made this file, and left the file for the sake of later lines. */
  private async wasLeftByUndo(file: ObjectHead, standing: Put['reverts'], options: CallOptions): Promise<boolean> {
    const first = this.all.get(file.key)?.[0];
    if (!first || standing?.includes(first.writeId) || first.landed.before || first.movedFrom !== undefined)
      return false;
    const made = await this.scope.store.head(file.key, { versionId: first.landed.versionId, ...options });
    return made !== null && isSameFile(file, made);
  }

  private async findBlockers(path: string, options: CallOptions): Promise<string[] | undefined> {
    const { store } = this.scope;
    const fileAt = async (key: string) =>
      (await this.isEmpty(prefixOf(parentOf(key)), options))
        ? null
        : remember(this.heads, key, () => store.head(key, options));
    const keys = (await Promise.all(ancestorsOf(path).map(fileAt))).flatMap((file) => file?.key ?? []);
    if (!(await this.isEmpty(path, options))) {
      for await (const entry of listAll(store, { prefix: prefixOf(path), ...options })) {
        if (keys.push(keyOf(entry)) > LIMITS.jobFiles) break;
      }
    }
    return keys.length > 0 ? keys : undefined;
  }

  /** Whether no key starts with `prefix`. Beneath an empty directory, that takes no request. */
  private async isEmpty(prefix: string, options: CallOptions): Promise<boolean> {
    if (prefix === '') return false;
    const parent = prefixOf(parentOf(prefix.replace(/\/$/, '')));
    return remember(
      this.emptyPrefixes,
      prefix,
      async () => (await this.isEmpty(parent, options)) || !(await holdsAnything(this.scope, prefix, options)),
    );
  }
}
