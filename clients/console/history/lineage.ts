import { isAfsError } from '../../../common/errors.js';
import type { Client, FileVersion } from '../../typescript/index.js';

/** A version, with the name that the file had then. */
export type NamedVersion = FileVersion & { path: string };

/** A file's versions, newest first. After each move come those under its earlier name. */
export function listLineage(client: Client, file: string, signal: AbortSignal): AsyncGenerator<NamedVersion> {
  // A file that was moved back to a name meets that name's versions twice.
  const seen = new Set<string>();
  async function* listVersions(path: string, newest?: string): AsyncGenerator<NamedVersion> {
    let hasBegun = newest === undefined;
    /** The delete that freed the name for a move. It matters only if another file's versions follow. */
    let heldBack: NamedVersion | undefined;
    let followsMove = false;
    for await (const found of client.history.versions(path, { moves: true, signal })) {
      hasBegun ||= found.versionId === newest;
      const name = `${found.versionId} ${path}`;
      if (!hasBegun || seen.has(name)) continue;
      seen.add(name);
      const version = { ...found, path };
      if (version.deleted && followsMove) {
        heldBack = version;
        continue;
      }
      if (heldBack) yield heldBack;
      yield version;
      [heldBack, followsMove] = [undefined, version.movedFrom !== undefined];
      try {
        if (version.movedFrom) yield* listVersions(version.movedFrom.path, version.movedFrom.versionId);
      } catch (error) {
        // The old name's versions have expired or were purged, or a mount has covered it.
        if (!isAfsError(error, 'not_found', 'forbidden')) throw error;
      }
    }
  }
  return listVersions(file);
}
