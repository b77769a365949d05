import type { FileEntry } from '../../../common/contract/files.js';
import { ignoring, isAfsError } from '../../../common/errors.js';
import { ancestorsOf } from '../../../common/paths.js';
import { quote } from '../../../common/quote.js';
import type { Batch } from './batch.js';
import type { GitIgnore } from './gitignore.js';
import {
  isDirectoryPath,
  type Outcome,
  type Pairing,
  type Removals,
  remotePath,
  type Task,
  withoutSlash,
} from './plan.js';
import { RemoteFile } from './remote-file.js';
import { CHANGED, NEVER_SYNCED, NOT_EMPTY, orderRemovals, refuseWrongSource } from './removals.js';
import { explainUnseen, type FolderContent, IGNORED } from './walk-folder.js';

interface Sides {
  local: FolderContent;
  /** By composed paths, as is `listed`. */
  remote: Map<string, FileEntry>;
  listed: Set<string>;
  gitignore?: GitIgnore;
}

async function removeFile(pairing: Pairing, batch: Batch, path: string, entry: FileEntry): Promise<Outcome> {
  const { ledger, dryRun } = pairing;
  try {
    const { etag, sha256 } = await new RemoteFile(pairing, batch, path, entry).identify();
    if (sha256 !== ledger.files.get(path)?.sha256) return { kept: CHANGED };
    if (!dryRun) await batch.delete({ path: entry.path, ifMatch: etag });
  } catch (error) {
    if (!isAfsError(error, 'precondition_failed', 'not_found')) throw error;
    // Somebody may have deleted it meanwhile, such as a push that was interrupted.
    if (await batch.read(entry.path).catch(ignoring('not_found'))) return { kept: CHANGED };
  }
  ledger.files.delete(path);
  return 'deleted';
}

async function removeDirectory(pairing: Pairing, path: string): Promise<Outcome> {
  try {
    // A directory that was never made on purpose has gone with its last file.
    if (!pairing.dryRun)
      await pairing.client.files.deleteDirectory(remotePath(pairing, path)).catch(ignoring('not_found'));
  } catch (error) {
    if (isAfsError(error, 'conflict')) return { kept: NOT_EMPTY };
    throw error;
  }
  pairing.ledger.files.delete(path);
  return 'deleted';
}

/** Says why the walk may have missed a path that the folder has, or would have left it out if it had it. */
function explainAbsence({ excluded }: Pairing, { local, gitignore }: Sides) {
  const explain = explainUnseen(local);
  return async (path: string): Promise<string | undefined> => {
    const name = withoutSlash(path);
    const reason = explain(name);
    if (reason) return reason;
    if (excluded(name)) return 'excluded';
    return (await gitignore?.ignoresPath(name, isDirectoryPath(path))) ? IGNORED : undefined;
  };
}

/** Plans to delete in the service what was synced before, and is known to have left the folder. */
export async function planPushRemovals(pairing: Pairing, sides: Sides): Promise<Removals> {
  const { local, remote, listed } = sides;
  const localPaths = [...local.files.keys(), ...local.directories.map((path) => `${path}/`)];
  const here = new Set(localPaths.map((path) => path.normalize('NFC')));
  const synced = new Map([...pairing.ledger.files.keys()].map((path) => [path.normalize('NFC'), path]));
  const explain = explainAbsence(pairing, sides);
  // The walk did not look into such a directory, so any file may have been moved there.
  const unread = local.failed.find(({ path, size }) => size === undefined && !listed.has(`${path}/`.normalize('NFC')));
  const mayHaveMoved = unread && `it may be in ${quote(unread.path)} now, which was not copied`;
  const removals: Task[] = [];
  const kept: Removals['kept'] = [];
  for (const name of listed) {
    const entry = remote.get(withoutSlash(name));
    const path = synced.get(name);
    // A directory that holds files is listed through them. It may still have been pushed when it was empty.
    if (here.has(name) || !(entry || path)) continue;
    const reason = (await explain(path ?? name)) ?? (path && mayHaveMoved);
    if (reason || path === undefined) kept.push({ path: name, reason: reason ?? NEVER_SYNCED });
    else if (!entry || isDirectoryPath(path))
      removals.push({ path, size: 0, run: () => removeDirectory(pairing, path) });
    else removals.push({ path, size: entry.size, run: (batch) => removeFile(pairing, batch, path, entry) });
  }
  const staying = new Set(kept.flatMap(({ path }) => ancestorsOf(path).map((directory) => `${directory}/`)));
  const possible = removals.filter(({ path }) => !staying.has(path.normalize('NFC')));
  refuseWrongSource(pairing, `The folder ${quote(pairing.folder)}`, [...local.files.keys()], possible);
  return { ...orderRemovals(possible, localPaths), kept };
}
