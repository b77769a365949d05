import type { CallOptions } from '../../common/deadline.js';
import { relativeTo } from '../../common/paths.js';
import {
  type Authorship,
  authorshipFor,
  changeKeys,
  headers,
  markerNotes,
  tenantWideId,
} from '../files/change-sets/records.js';
import type { FileTracker } from '../files/moves/tracker.js';
import type { Scope } from '../files/scope.js';
import { rootFolder, rootsAbove, rootTag } from '../layers/roots.js';
import type { VersionInfo } from '../storage/object-store.js';

/** Who made a version or a delete, as far as the caller may know it. */
export async function readAuthorship(
  scope: Scope,
  tracker: FileTracker,
  key: string,
  { versionId, deleted }: VersionInfo,
  options: CallOptions,
): Promise<Authorship> {
  const { state } = scope;
  if (!deleted) return authorshipFor(scope, (await tracker.readHead({ key, versionId }))?.metadata ?? {});
  if (!state) return {};
  const own = await markerNotes.read(state, changeKeys.markerNote(key, versionId), options);
  // Under a root, nothing shows of a delete from another.
  if (own || scope.root) return own ?? {};

  const readInRoot = async (root: string): Promise<Authorship | undefined> => {
    const folder = rootFolder(root);
    const note = await markerNotes.read(
      state,
      folder + changeKeys.markerNote(relativeTo(root)(key), versionId),
      options,
    );
    if (!note?.changeSet) return undefined;
    const changeSet = tenantWideId(note.changeSet, rootTag(folder));
    // A root's records do not name whoever undoes its work from the top, but the tenant's do.
    return {
      author: note.author ?? (await headers.read(state, changeKeys.header(changeSet), options))?.author,
      changeSet,
    };
  };
  return (await Promise.all(rootsAbove(key).slice(1).map(readInRoot))).find(Boolean) ?? {};
}
