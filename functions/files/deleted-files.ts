import { Policy } from '../../common/rules/policy.js';
import { mapInBatches } from '../core/map-in-batches.js';
import { createYielder } from '../core/yielder.js';
import { findFolder, keyOf, type Listed, scanVersions } from '../storage/listing.js';
import type { ListOptions, ObjectInfo } from '../storage/object-store.js';
import { MoveLog } from './moves/move-log.js';
import { skipHidden } from './readable-keys.js';
import { isVisible, type Scope, topLayer } from './scope.js';
import { requireVersioning } from './versioning.js';

/** A file's last content, with the time of its delete. */
type DeletedFile = ObjectInfo & { versionId: string };

/**
 * The deleted files that the caller may read, in key order. A file that was moved is not among them, unless it went
 * where the caller cannot see it. In a delimited listing, a directory stands for those within it.
 */
export async function* listDeletedFiles(scope: Scope, options: ListOptions): AsyncGenerator<Listed> {
  const { prefix, signal } = options;
  await requireVersioning(scope, { signal });
  // A mount shows no history.
  if (
    topLayer(scope)
      .findBoundaries({ prefix }, Policy.OPEN)
      .some((mount) => prefix.startsWith(mount))
  )
    return;
  const moves = new MoveLog(scope, { signal });
  let preloading: Promise<void> | undefined;
  let shown = options.after;
  const unlessMoved = async (file: DeletedFile): Promise<Listed | undefined> => {
    const listed = findFolder(file.key, options) ?? file;
    if (listed === shown) return undefined;
    preloading ??= moves.preloadLeaving(prefix);
    await preloading;
    const leaving = await moves.listLeaving(file.key);
    return leaving.some(({ fromVersion, to }) => fromVersion === file.versionId && to !== undefined)
      ? undefined
      : listed;
  };
  for await (const listed of mapInBatches(scanDeleted(scope, options), 32, unlessMoved)) {
    if (!listed || keyOf(listed) === shown) continue;
    shown = keyOf(listed);
    yield listed;
  }
}

async function* scanDeleted(scope: Scope, { prefix, after, signal }: ListOptions): AsyncGenerator<DeletedFile> {
  const yieldIfDue = createYielder(signal);
  for await (const { key, versions } of scanVersions(skipHidden(scope), { prefix, after, signal })) {
    await yieldIfDue();
    const [newest] = versions;
    const content = newest?.deleted && !key.endsWith('/') && versions.find(({ deleted }) => !deleted);
    if (content && isVisible(scope, key)) yield { ...content, key, modifiedAt: newest.modifiedAt };
  }
}
