import type { PageQuery } from '../../common/contract/common.js';
import type { ChangeSetQuery, ChangeSetsQuery, DiffQuery, VersionsQuery } from '../../common/contract/history.js';
import type { CallOptions } from '../../common/deadline.js';
import type { Scope } from '../files/scope.js';
import { filesChanged, listChangeSets } from './change-sets.js';
import { compareVersions } from './compare-versions.js';
import { diffTimes } from './diff.js';
import { eraseRoot } from './erase-root.js';
import { listVersions } from './list-versions.js';
import { type PurgeFileOptions, purgeFile } from './purge.js';
import { type RestoreOptions, restoreVersion } from './restore.js';
import { type RestoreTreeOptions, restoreTree } from './restore-tree.js';
import { showChangeSet } from './show-change-set.js';
import { type UndoOptions, undoChangeSet } from './undo.js';
import { createVersionFinder } from './version-at.js';
import type { VersionDiffOptions } from './version-diffs.js';

/** Versions, change sets and undo, under one caller's policy. */
export function openHistory(scope: Scope) {
  return {
    versions: (path: string, query: VersionsQuery & CallOptions = {}) => listVersions(scope, path, query),
    findVersionAt: (path: string, at: string | Date, options: CallOptions = {}) =>
      createVersionFinder(scope, options)(path, at),
    createVersionFinder: (options: CallOptions = {}) => createVersionFinder(scope, options),
    restore: (path: string, options: RestoreOptions = {}) => restoreVersion(scope, path, options),
    compareVersions: (options: VersionDiffOptions = {}) => compareVersions(scope, options),
    purge: (path: string, options: PurgeFileOptions = {}) => purgeFile(scope, path, options),
    eraseRoot: (root: string, options: CallOptions = {}) => eraseRoot(scope, root, options),
    changeSets: (query: PageQuery & Pick<ChangeSetsQuery, 'since'> = {}) => listChangeSets(scope, query),
    changeSet: (id: string, options: ChangeSetQuery & CallOptions = {}) => showChangeSet(scope, id, options),
    filesChanged: (id: string, options: CallOptions = {}) => filesChanged(scope, id, options),
    diff: (query: DiffQuery & VersionDiffOptions) => diffTimes(scope, query),
    restoreTree: (options: RestoreTreeOptions) => restoreTree(scope, options),
    undo: (id: string, options: UndoOptions = {}) => undoChangeSet(scope, id, options),
  };
}

export type History = ReturnType<typeof openHistory>;
