import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import pMap from 'p-map';
import type { FileEntry } from '../../../common/contract/files.js';
import { AfsError, ignoring } from '../../../common/errors.js';
import type { Batch } from './batch.js';
import { isOnlyInDraft } from './drafted.js';
import { settleDraftedBit } from './drafted-bit.js';
import { listedPaths, requireVisible, sweepGone } from './gone.js';
import { EMPTY_DIRECTORY } from './ledger.js';
import { findLocalSpelling, inspect } from './local-path.js';
import { type Outcome, type Pairing, type Plan, remoteEntries, type Task } from './plan.js';
import { FilePull } from './pull-file.js';
import { PullRemovals } from './pull-removals.js';
import type { Trash } from './trash.js';

async function pullEntry(pairing: Pairing, batch: Batch, listed: string, entry: FileEntry): Promise<Outcome> {
  const path = findLocalSpelling(pairing.folder, listed);
  const before = inspect(pairing.folder, path);
  if (before && !(entry.type === 'file' ? before.isFile() : before.isDirectory())) {
    throw new AfsError('conflict', `What has its name here is not a ${entry.type}. Move that away.`);
  }
  if (entry.type === 'file') {
    await settleDraftedBit(pairing, path);
    return new FilePull(pairing, batch, path, entry, before).run();
  }
  if (!before && !pairing.dryRun) mkdirSync(join(pairing.folder, path), { recursive: true });
  // One that was here already may have been pushed to the draft, and a push leaves those out of the ledger.
  if (!(before && pairing.isInDraft)) pairing.ledger.files.set(`${path}/`, EMPTY_DIRECTORY);
  return before ? 'unchanged' : 'created';
}

/** With a `trash`, what the service no longer has is moved there. */
export async function planPull(pairing: Pairing, trash?: Trash): Promise<Plan> {
  const tasks: Task[] = [];
  const left = new Set<string>();
  const entries = await remoteEntries(pairing);
  const listed = listedPaths(entries);
  const gone = sweepGone(pairing, listed);
  const removals = trash && new PullRemovals(pairing, trash, listed);
  for (const [path, entry] of entries) {
    const excluded = pairing.excluded(path);
    const isFile = entry.type === 'file';
    const run: Task['run'] = async (batch) =>
      pairing.dryRun && removals?.wouldClear(path) ? 'created' : pullEntry(pairing, batch, path, entry);
    const isNew = isFile && !pairing.ledger.files.has(path);
    if (excluded) left.add(excluded);
    else tasks.push({ path: isFile ? path : `${path}/`, size: entry.size, isNew, run });
  }
  const skipped = [...left].map((path) => ({ path, reason: 'excluded' }));
  if (removals) return { tasks, skipped, removals: await removals.plan(gone) };

  const noteGone = (path: string) =>
    requireVisible(pairing, path).then(
      async () => (await isOnlyInDraft(pairing, path)) || tasks.push({ path, size: 0, run: async () => 'gone' }),
      ignoring('forbidden'),
    );
  const unlisted = [...gone].filter((path) => !pairing.excluded(path));
  await pMap(unlisted, noteGone, { concurrency: 8 });
  return { tasks, skipped };
}
