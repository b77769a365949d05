import { createHash } from 'node:crypto';
import { chmodSync, createWriteStream, lstatSync, mkdirSync, openSync, renameSync, type Stats } from 'node:fs';
import { dirname, join, sep } from 'node:path';
import { pipeline } from 'node:stream/promises';
import pMap from 'p-map';
import type { FileEntry } from '../../../common/contract/files.js';
import { AfsError, ignoring } from '../../../common/errors.js';
import { randomId } from '../../../common/ids.js';
import { ancestorsOf, isNameable, prefixOf } from '../../../common/paths.js';
import { quote } from '../../../common/quote.js';
import { withScratch } from '../local-content.js';
import { listedPaths, requireVisible, sweepGone } from './gone.js';
import { EMPTY_DIRECTORY, hashFile } from './ledger.js';
import { type Outcome, type Pairing, type Plan, remoteEntries } from './plan.js';
import { RemoteFile } from './remote-file.js';

/** The service composes accents, while a folder that came from macOS may hold the same names decomposed. */
function findLocalSpelling(folder: string, path: string): string {
  if (path === path.normalize('NFD') || !isNameable(path)) return path;
  return path.split('/').reduce((parent, name) => {
    const spellings = [name, name.normalize('NFD')].map((spelling) => prefixOf(parent) + spelling);
    return spellings.find((spelling) => inspect(folder, spelling)) ?? prefixOf(parent) + name;
  }, '');
}

/** What stands at `path` in the folder. It throws unless the way there is plain directories, and so stays inside. */
function inspect(folder: string, path: string): Stats | undefined {
  // Windows reads a colon as a drive or a stream, and drops a final dot or space.
  if (!isNameable(path) || (sep === '\\' && /:|[. ](\/|$)/.test(path))) {
    throw new AfsError('invalid_path', 'Its name cannot be that of a file inside the folder.');
  }
  let stats: Stats | undefined;
  for (const part of [...ancestorsOf(path), path]) {
    stats = lstatSync(join(folder, part), { throwIfNoEntry: false });
    if (!stats) return undefined;
    if (stats.isSymbolicLink()) {
      throw new AfsError('conflict', `${quote(part)} is a symbolic link here, and none is followed. Move it away.`);
    }
  }
  return stats;
}

const stamp = (stats?: Stats): string => `${stats?.ino} ${stats?.size} ${stats?.mtimeMs}`;

/** The file takes its place whole or not at all. */
async function download({ client, folder, ledger }: Pairing, path: string, entry: FileEntry, before?: Stats) {
  const file = join(folder, path);
  mkdirSync(dirname(file), { recursive: true });
  const scratch = join(dirname(file), `.afs-${randomId()}.part`);
  await withScratch(scratch, async () => {
    const { stream, etag } = await client.files.open(entry.path);
    const hash = createHash('sha256');
    const hashed = async function* () {
      for await (const chunk of stream) {
        hash.update(chunk);
        yield chunk;
      }
    };
    // The file is opened here. A stream opens it later, which could recreate it after a failed download was cleaned up.
    const fd = openSync(scratch, 'wx', before ? 0o600 : 0o666);
    await pipeline(hashed, createWriteStream(scratch, { fd }));
    if (before) chmodSync(scratch, before.mode & 0o777);
    // This also catches two names that are one file on a disk that ignores case.
    if (stamp(inspect(folder, path)) !== stamp(before)) {
      throw new AfsError('conflict', 'It changed here during the pull, and was left alone.');
    }
    renameSync(scratch, file);
    ledger.files.set(path, { etag, sha256: hash.digest('hex') });
  });
}

async function pullEntry(pairing: Pairing, listed: string, entry: FileEntry): Promise<Outcome> {
  const path = findLocalSpelling(pairing.folder, listed);
  const file = join(pairing.folder, path);
  const before = inspect(pairing.folder, path);
  if (before && !(entry.type === 'file' ? before.isFile() : before.isDirectory())) {
    throw new AfsError('conflict', `What has its name here is not a ${entry.type}. Move that away.`);
  }
  if (entry.type === 'directory') {
    if (!before && !pairing.dryRun) mkdirSync(file, { recursive: true });
    pairing.ledger.files.set(`${path}/`, EMPTY_DIRECTORY);
    return before ? 'unchanged' : 'created';
  }
  if (before) {
    const local = { size: before.size, sha256: await hashFile(file) };
    if (await new RemoteFile(pairing, path, entry).holdsSame(local)) return 'unchanged';
    // The service keeps versions and this disk does not, so only bytes that the service has held are replaced.
    if (!pairing.force && pairing.ledger.files.get(path)?.sha256 !== local.sha256) {
      throw new AfsError('conflict', 'The file here has changes that were not pushed. Add --force to replace it.');
    }
  }
  if (!pairing.dryRun) await download(pairing, path, entry, before);
  return before ? 'updated' : 'created';
}

export async function planPull(pairing: Pairing): Promise<Plan> {
  const tasks: Plan['tasks'] = [];
  const left = new Set<string>();
  const entries = await remoteEntries(pairing);
  for (const [path, entry] of entries) {
    const excluded = pairing.excluded(path);
    const shown = entry.type === 'directory' ? `${path}/` : path;
    if (excluded) left.add(excluded);
    else tasks.push({ path: shown, size: entry.size, run: () => pullEntry(pairing, path, entry) });
  }
  const noteGone = (path: string) =>
    requireVisible(pairing, path).then(
      () => tasks.push({ path, size: 0, run: async () => 'gone' }),
      ignoring('forbidden'),
    );
  const unlisted = [...sweepGone(pairing, listedPaths(entries))].filter((path) => !pairing.excluded(path));
  await pMap(unlisted, noteGone, { concurrency: 8 });
  return { tasks, skipped: [...left].map((path) => ({ path, reason: 'excluded' })) };
}
