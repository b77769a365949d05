import { join } from 'node:path';
import type { FileEntry } from '../../../common/contract/files.js';
import { AfsError, advising, ignoring, isAfsError } from '../../../common/errors.js';
import { explainIfChanged } from '../local-content.js';
import type { Batch } from './batch.js';
import { isOnlyInDraft, markOwn } from './drafted.js';
import { markOwnBit, settleDraftedBit } from './drafted-bit.js';
import { requireVisible } from './gone.js';
import { hasExecutableBit, type LocalFile, readLocalFile } from './local-file.js';
import { type Outcome, type Pairing, remotePath } from './plan.js';
import { RemoteFile } from './remote-file.js';

interface FileToPush {
  path: string;
  /** The file of that name in the service. */
  entry?: FileEntry;
  isFirstCopy: boolean;
}

const changedMeanwhile = () => 'Someone else changed it during the push. Pull it, or add --force to replace it.';

export async function pushFile(pairing: Pairing, batch: Batch, file: FileToPush): Promise<Outcome> {
  const { folder, ledger, force, dryRun } = pairing;
  const { path, entry, isFirstCopy } = file;
  await settleDraftedBit(pairing, path);
  const agreed = ledger.files.get(path);
  const local = await readLocalFile(join(folder, path));
  const remote = entry && new RemoteFile(pairing, batch, path, entry);
  const isSame = await remote?.holds(local);
  // The file that a push to a draft wrote over is still there, or is there again after a discard.
  const isResent =
    !isSame && agreed?.drafted?.replaced.includes(entry?.etag ?? null) && (await isOnlyInDraft(pairing, path));
  // A bit that has not changed here is left out of the write, so a change to it in the service stands.
  const sendsBit =
    force || isFirstCopy || isResent || !remote || local.executable !== (agreed?.executableHere ?? false);
  const executable = sendsBit && hasExecutableBit() ? local.executable : undefined;
  // With no agreement, only the service's file shows whether a bit that is sent to a draft is a change.
  const wasExecutable = agreed ? agreed.executableHere : pairing.isInDraft && (await remote?.isExecutable());
  const isOwn = executable !== undefined && executable !== Boolean(wasExecutable);
  const bits = { here: local.executable, there: executable ?? agreed?.executableThere ?? false, isOwn };
  const agree = (etag: string, { modifiedAt, replaced }: { modifiedAt?: string; replaced?: string | null }) =>
    ledger.files.set(path, {
      etag,
      sha256: local.sha256,
      executableHere: local.executable,
      executableThere: executable ?? agreed?.executableThere,
      modifiedAt,
      drafted: markOwn(pairing, agreed, local, replaced),
      draftedBit: markOwnBit(pairing, agreed, bits, entry?.modifiedAt),
    });

  if (!(remote && isSame)) {
    if (!force && !isResent && !(await isSafeToSend(pairing, file, local, remote))) return 'gone';
  } else if (executable === undefined || executable === (await remote.isExecutable())) {
    const { etag } = await remote.identify();
    const knownTime = etag === agreed?.etag ? agreed.modifiedAt : undefined;
    agree(etag, { modifiedAt: executable === undefined ? knownTime : remote.settledTime });
    return 'unchanged';
  }
  const etag = dryRun ? undefined : await send(pairing, batch, file, local, executable);
  if (etag) agree(etag, { replaced: entry?.etag ?? null });
  return entry ? 'updated' : 'created';
}

/**
 * False for a file that is gone from the service and unchanged here. It throws if the write would undo others' work.
 */
async function isSafeToSend(
  pairing: Pairing,
  { path, isFirstCopy }: FileToPush,
  local: LocalFile,
  remote?: RemoteFile,
) {
  const agreed = pairing.ledger.files.get(path);
  if (!remote && agreed) {
    await requireVisible(pairing, path);
    if (agreed.sha256 === local.sha256) return false;
    throw new AfsError(
      'conflict',
      'It was changed here, but deleted or renamed in the service. Add --force to make it again.',
    );
  }
  if (remote && (agreed ? (await remote.identify()).sha256 !== agreed.sha256 : !isFirstCopy)) {
    throw new AfsError('conflict', 'It has changes in the service that were not pulled. Add --force to replace it.');
  }
  return true;
}

/** Writes over the listed file and no other, and gives the new ETag. */
async function send(pairing: Pairing, batch: Batch, file: FileToPush, local: LocalFile, executable?: boolean) {
  const { content, size, sha256 } = local;
  const path = remotePath(pairing, file.path);
  const options = { executable, ...(file.entry ? { ifMatch: file.entry.etag } : { overwrite: false }) };
  const writing =
    content instanceof Blob
      ? pairing.client.files.write(path, content, options).catch(explainIfChanged(content))
      : batch.write({ path, content, ...options });
  // The file's content tells whether the write has landed after all. Its answer may have been lost, or the service may
  // have been finishing the same write of a push that was interrupted.
  const confirmLanded = async (error: unknown) => {
    if (!isAfsError(error, 'outcome_unknown', 'precondition_failed', 'already_exists')) throw error;
    const found = await new RemoteFile(pairing, batch, file.path, { path, type: 'file', size })
      .read()
      .catch(ignoring());
    if (found?.sha256 === sha256 && found.executable === (executable ?? found.executable)) return found;
    throw error;
  };
  const { etag } = await writing
    .catch(confirmLanded)
    .catch(advising('precondition_failed', changedMeanwhile))
    .catch(advising('already_exists', (message) => (/overwrite/.test(message) ? changedMeanwhile() : message)));
  return etag;
}
