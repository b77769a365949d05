import { existsSync, lstatSync, readdirSync, rmdirSync, type Stats } from 'node:fs';
import { join } from 'node:path';
import { isAfsError } from '../../../common/errors.js';
import { isExecutableMode } from '../../../common/file-mode.js';
import { ancestorsOf } from '../../../common/paths.js';
import { quote } from '../../../common/quote.js';
import type { Batch } from './batch.js';
import { isOnlyInDraft, ONLY_IN_DRAFT } from './drafted.js';
import { settleDraftedBit } from './drafted-bit.js';
import { describeState, readLocalFile } from './local-file.js';
import { inspect } from './local-path.js';
import {
  isDirectoryPath,
  type Outcome,
  type Pairing,
  type Removals,
  remotePath,
  type Task,
  withoutSlash,
} from './plan.js';
import { CHANGED, NEVER_SYNCED, NOT_EMPTY, orderRemovals, refuseWrongSource } from './removals.js';
import type { Trash } from './trash.js';
import { explainUnseen, walkFolder } from './walk-folder.js';

/** Removes from the folder what was synced before, and is known to have left the service. */
export class PullRemovals {
  /** What has been removed or, in a dry run, would have been. */
  private readonly removed = new Set<string>();

  /** `listed` is what the service shows, as `listedPaths` gives it. */
  constructor(
    private readonly pairing: Pairing,
    private readonly trash: Trash,
    private readonly listed: Set<string>,
  ) {}

  /** `gone` has the paths that were synced before and that the listing lacks. */
  async plan(gone: Set<string>): Promise<Removals> {
    const { pairing, listed } = this;
    if (!existsSync(pairing.folder)) return { before: [], after: [], kept: [] };
    const local = await walkFolder(pairing);
    const explain = explainUnseen(local);
    const removals: Task[] = [];
    const kept = [...local.files.keys(), ...local.emptyDirectories.map((path) => `${path}/`)]
      .filter((path) => !gone.has(path) && !listed.has(path.normalize('NFC')))
      .map((path) => ({ path, reason: NEVER_SYNCED }));
    for (const path of gone) {
      const [reason, stats] = [explain(withoutSlash(path)), local.files.get(path)];
      if (reason) kept.push({ path, reason });
      else if (stats) removals.push({ path, size: stats.size, run: (batch) => this.removeFile(batch, path, stats) });
      else if (isDirectoryPath(path)) removals.push({ path, size: 0, run: () => this.removeDirectory(path) });
    }
    const files = [...listed].filter((path) => !isDirectoryPath(path));
    refuseWrongSource(pairing, `The directory ${quote(pairing.directory || '.')}`, files, removals);
    return { ...orderRemovals(removals, [...listed]), kept };
  }

  /** In a dry run: whether the removals so far would have cleared away what stands at a path, or in the way to it. */
  wouldClear(path: string): boolean {
    if (this.removed.size === 0) return false;
    return ancestorsOf(path).some((part) => this.removed.has(part)) || this.isCleared(path);
  }

  private async removeFile(batch: Batch, path: string, seen: Stats): Promise<Outcome> {
    const { folder, ledger, dryRun } = this.pairing;
    await settleDraftedBit(this.pairing, path);
    const agreed = ledger.files.get(path);
    const isBitChanged = isExecutableMode(seen.mode) !== (agreed?.executableHere ?? false);
    if (isBitChanged || (await readLocalFile(join(folder, path))).sha256 !== agreed?.sha256) return { kept: CHANGED };
    const doubt = await this.doubtAbsence(batch.read(remotePath(this.pairing, path)));
    if (doubt) return { kept: doubt };
    if (await isOnlyInDraft(this.pairing, path)) return { kept: ONLY_IN_DRAFT };
    if (describeState(inspect(folder, path)) !== describeState(seen)) return { kept: CHANGED };
    if (!dryRun && !this.trash.takeFile(path, seen)) return { kept: CHANGED };
    return this.finish(path);
  }

  private async removeDirectory(path: string): Promise<Outcome> {
    const { client, folder, dryRun, hidesFiles } = this.pairing;
    const name = withoutSlash(path);
    const doubt = hidesFiles && (await this.doubtAbsence(client.files.read(remotePath(this.pairing, name))));
    if (doubt) return { kept: doubt };
    if (inspect(folder, name)) {
      if (!this.holdsOnlyRemoved(name)) return { kept: NOT_EMPTY };
      if (!dryRun) this.trash.takeDirectory(name);
    }
    return this.finish(path);
  }

  /** A listing is no snapshot, and leaves out what the key may not see. So only a read that finds nothing will do. */
  private async doubtAbsence(reading: Promise<unknown>): Promise<string | undefined> {
    try {
      await reading;
      return 'still in the service, though not listed';
    } catch (error) {
      if (isAfsError(error, 'not_found')) return undefined;
      if (isAfsError(error, 'forbidden')) return 'hidden from this key';
      throw error;
    }
  }

  /** As in the service, a directory goes with its last file. */
  private finish(path: string): Outcome {
    const { folder, ledger, dryRun } = this.pairing;
    ledger.files.delete(path);
    this.removed.add(withoutSlash(path));
    try {
      for (const parent of dryRun ? [] : ancestorsOf(withoutSlash(path)).reverse()) {
        if (this.listed.has(`${parent}/`.normalize('NFC')) || ledger.files.has(`${parent}/`)) break;
        rmdirSync(join(folder, parent));
      }
    } catch {
      // It still holds something.
    }
    return 'deleted';
  }

  private holdsOnlyRemoved(directory: string): boolean {
    return readdirSync(join(this.pairing.folder, directory)).every((name) => this.isCleared(`${directory}/${name}`));
  }

  private isCleared(path: string): boolean {
    if (this.removed.has(path)) return true;
    const file = join(this.pairing.folder, path);
    if (this.listed.has(`${path}/`.normalize('NFC')) || !existsSync(file) || !lstatSync(file).isDirectory())
      return false;
    return readdirSync(file).length > 0 && this.holdsOnlyRemoved(path);
  }
}
