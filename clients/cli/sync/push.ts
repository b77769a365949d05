import type { Dirent } from 'node:fs';
import { lstat, readdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { FileEntry } from '../../../common/contract/files.js';
import { AfsError, advising, ignoring, isAfsError } from '../../../common/errors.js';
import { normalizePath, prefixOf } from '../../../common/paths.js';
import { explainIfChanged, openBlob } from '../local-content.js';
import { GitIgnore } from './gitignore.js';
import { listedPaths, requireVisible, sweepGone } from './gone.js';
import { EMPTY_DIRECTORY, hashChunks, hashFile } from './ledger.js';
import { type Outcome, type Pairing, type Plan, remoteEntries, remotePath } from './plan.js';
import { RemoteFile } from './remote-file.js';

const changedMeanwhile = () => 'Someone else changed it during the push. Pull it, or add --force to replace it.';

async function pushFile(
  pairing: Pairing,
  path: string,
  entry: FileEntry | undefined,
  isFirstCopy: boolean,
): Promise<Outcome> {
  const file = join(pairing.folder, path);
  // Opened first: should the file change after this, sending fails, so the hash is always that of what was sent.
  const content = await openBlob(file);
  const local = { size: content.size, sha256: await hashFile(file) };
  const remote = entry && new RemoteFile(pairing, path, entry);
  if (await remote?.holdsSame(local)) return 'unchanged';
  const agreed = pairing.ledger.files.get(path);
  if (!pairing.force && !remote && agreed) {
    await requireVisible(pairing, path);
    if (agreed.sha256 === local.sha256) return 'gone';
    throw new AfsError(
      'conflict',
      'It was changed here, but deleted or renamed in the service. Add --force to make it again.',
    );
  }
  if (!pairing.force && remote && (agreed ? await remote.differsFrom(agreed) : !isFirstCopy)) {
    throw new AfsError('conflict', 'It has changes in the service that were not pulled. Add --force to replace it.');
  }
  if (!pairing.dryRun) {
    const { etag } = await pairing.client.files
      .write(remotePath(pairing, path), content, entry ? { ifMatch: entry.etag } : { overwrite: false, receipt: false })
      .catch((error) => confirmLanded(pairing, path, local.sha256, error))
      .catch(explainIfChanged(content))
      .catch(advising('precondition_failed', changedMeanwhile))
      .catch(advising('already_exists', (message) => (/overwrite/.test(message) ? changedMeanwhile() : message)));
    if (etag) pairing.ledger.files.set(path, { etag, sha256: local.sha256 });
  }
  return entry ? 'updated' : 'created';
}

/** After a lost answer, the file's content tells whether the write landed. */
async function confirmLanded(
  pairing: Pairing,
  path: string,
  sha256: string,
  error: unknown,
): Promise<{ etag: string }> {
  if (!isAfsError(error, 'outcome_unknown')) throw error;
  const file = await pairing.client.files.open(remotePath(pairing, path)).catch(ignoring());
  if (file && (await hashChunks(file.stream)) === sha256) return file;
  throw error;
}

/** Refuses a name that the service would normalise to a different one. */
function checkName(pairing: Pairing, path: string, taken: Set<string>): void {
  if (path.includes('\\')) throw new AfsError('invalid_path', 'Its name holds a backslash. Rename it.');
  const stored = normalizePath(remotePath(pairing, path));
  if (taken.has(stored)) throw new AfsError('conflict', 'Another name differs only in Unicode form. Rename one.');
  taken.add(stored);
}

interface PushOptions {
  /** The local server's own folder, which holds its keys. */
  serverFolder?: string;
  gitignore?: boolean;
}

/** Walks the folder without following any link. */
export async function planPush(pairing: Pairing, { serverFolder, gitignore }: PushOptions = {}): Promise<Plan> {
  const { client, folder, ledger, excluded, dryRun, force } = pairing;
  const top = await readdir(folder, { withFileTypes: true });
  const remote = new Map([...(await remoteEntries(pairing))].map(([path, entry]) => [path.normalize('NFC'), entry]));
  const listed = listedPaths(remote);
  const isFirstCopy = ledger.files.size === 0;
  const gone = sweepGone(pairing, listed);
  const taken = new Set<string>();
  const plan: Plan = { tasks: [], skipped: [], isFirstCopy };

  const makeDirectory = async (path: string): Promise<Outcome> => {
    if (gone.has(`${path}/`) && !force) return requireVisible(pairing, path).then(() => 'gone');
    const exists = listed.has(`${path}/`.normalize('NFC'));
    if (!exists && !dryRun) await client.files.createDirectory(remotePath(pairing, path));
    ledger.files.set(`${path}/`, EMPTY_DIRECTORY);
    return exists ? 'unchanged' : 'created';
  };
  const visit = async (path: string, item: Dirent, rules?: GitIgnore): Promise<unknown> => {
    const file = join(folder, path);
    if (excluded(path) || file === serverFolder) return plan.skipped.push({ path, reason: 'excluded' });
    if (rules?.ignores(item.name, item.isDirectory())) return plan.skipped.push({ path, reason: 'in .gitignore' });
    if (item.isSymbolicLink()) return plan.skipped.push({ path, reason: 'a symbolic link' });
    if (!item.isFile() && !item.isDirectory()) return plan.skipped.push({ path, reason: 'not a regular file' });
    checkName(pairing, path, taken);
    if (item.isFile()) {
      const entry = remote.get(path.normalize('NFC'));
      const run = () => pushFile(pairing, path, entry?.type === 'file' ? entry : undefined, isFirstCopy);
      return plan.tasks.push({ path, size: (await lstat(file)).size, run });
    }
    const inside = await readdir(file, { withFileTypes: true });
    if (inside.length > 0) return walk(path, inside, await rules?.enter(item.name));
    return plan.tasks.push({ path: `${path}/`, size: 0, run: () => makeDirectory(path) });
  };
  const walk = async (parent: string, items: Dirent[], rules?: GitIgnore): Promise<void> => {
    for (const item of items) {
      const path = prefixOf(parent) + item.name;
      await visit(path, item, rules).catch((error) =>
        plan.tasks.push({ path, size: 0, run: () => Promise.reject(error) }),
      );
    }
  };
  await walk('', top, gitignore ? await GitIgnore.at(folder) : undefined);
  return plan;
}
