import { AfsError } from '../../../common/errors.js';
import { ancestorsOf, normalizePath } from '../../../common/paths.js';
import { GitIgnore } from './gitignore.js';
import { listedPaths, requireVisible, sweepGone } from './gone.js';
import { EMPTY_DIRECTORY } from './ledger.js';
import { type Outcome, type Pairing, type Plan, remoteEntries, remotePath, type Task } from './plan.js';
import { pushFile } from './push-file.js';
import { planPushRemovals } from './push-removals.js';
import { walkFolder } from './walk-folder.js';

/** Refuses a name that the service would normalise to a different one. */
function checkName(pairing: Pairing, path: string, taken: Set<string>): void {
  if (path.includes('\\')) throw new AfsError('invalid_path', 'Its name holds a backslash. Rename it.');
  const stored = normalizePath(remotePath(pairing, path));
  if (taken.has(stored)) throw new AfsError('conflict', 'Another name differs only in Unicode form. Rename one.');
  taken.add(stored);
}

export async function planPush(pairing: Pairing, options: { gitignore?: boolean } = {}): Promise<Plan> {
  const { client, folder, ledger, dryRun, force, isInDraft } = pairing;
  const gitignore = options.gitignore ? await GitIgnore.at(folder) : undefined;
  const taken = new Set<string>();
  const [entries, local] = await Promise.all([
    remoteEntries(pairing),
    walkFolder(pairing, { gitignore, check: (path) => checkName(pairing, path, taken) }),
  ]);
  const remote = new Map([...entries].map(([path, entry]) => [path.normalize('NFC'), entry]));
  const listed = listedPaths(remote);
  const isFirstCopy = ledger.files.size === 0;
  const gone = sweepGone(pairing, listed);
  const removals = pairing.deletes && (await planPushRemovals(pairing, { local, remote, listed, gitignore }));
  const losingFiles = new Set(removals?.after.flat().flatMap(({ path }) => ancestorsOf(path.normalize('NFC'))));

  const makeDirectory = async (path: string): Promise<Outcome> => {
    if (gone.has(`${path}/`) && !force) return requireVisible(pairing, path).then(() => 'gone');
    const exists = listed.has(`${path}/`.normalize('NFC'));
    // In the service a directory goes with its last file, unless it was made on purpose.
    const needsMaking = !exists || losingFiles.has(path.normalize('NFC'));
    if (needsMaking && !dryRun) await client.files.createDirectory(remotePath(pairing, path));
    // A directory has no versions that could tell a later run whether it has left the draft.
    if (!isInDraft) ledger.files.set(`${path}/`, EMPTY_DIRECTORY);
    return exists ? 'unchanged' : 'created';
  };
  const tasks: Task[] = [
    ...[...local.files].map(([path, stats]): Task => {
      const entry = remote.get(path.normalize('NFC'));
      const file = { path, entry: entry?.type === 'file' ? entry : undefined, isFirstCopy };
      return { path, size: stats.size, isNew: !ledger.files.has(path), run: (batch) => pushFile(pairing, batch, file) };
    }),
    ...local.emptyDirectories.map((path) => ({ path: `${path}/`, size: 0, run: () => makeDirectory(path) })),
    ...local.failed.map(({ path, error, size }) => ({
      path,
      size: size ?? 0,
      isNew: size !== undefined,
      run: () => Promise.reject(error),
    })),
  ];
  return { tasks, skipped: local.skipped, removals, isFirstCopy };
}
