import { admit, type Scope } from '../files/scope.js';
import { type VersionDiffOptions, VersionDiffs } from './version-diffs.js';
import { findKeyWithHistory } from './versions.js';

type Side = { path: string; versionId: string } | null;

/** Gives a function that compares two versions that the caller may read. All its calls share one answer's budget. */
export function compareVersions(scope: Scope, options: VersionDiffOptions) {
  const diffs = new VersionDiffs(scope, options);
  const toVersion = async (side: Side) =>
    side && {
      key: await findKeyWithHistory(scope, admit(scope, side.path, 'read'), options),
      versionId: side.versionId,
    };
  return async (before: Side, after: Side): Promise<string> =>
    diffs.describe(await toVersion(before), await toVersion(after));
}
