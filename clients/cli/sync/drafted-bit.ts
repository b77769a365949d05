import { ignoring } from '../../../common/errors.js';
import { MOST_VERSIONS } from './drafted.js';
import type { Agreement } from './ledger.js';
import { type Pairing, remotePath } from './plan.js';

/*
 * An executable bit that went from the folder to a draft is marked, as bytes are in `drafted.ts`. It counts as agreed
 * only where a version of the file has had it since. Elsewhere it is still a change that was not pushed.
 */

type Mark = NonNullable<Agreement['draftedBit']>;

/** The bit on each side once a file has been pushed or pulled. */
interface Bits {
  here: boolean;
  there: boolean;
  /** The folder had changed it, so it did not come from the service. */
  isOwn: boolean;
}

/** `listedAt` is the time of the service's file as the run found it, if there was one. */
export function markOwnBit(
  { isInDraft }: Pairing,
  earlier: Agreement | undefined,
  { here, there, isOwn }: Bits,
  listedAt: string | undefined,
): Mark | undefined {
  if (earlier?.draftedBit?.executable === here) return isInDraft || here !== there ? earlier.draftedBit : undefined;
  return isInDraft && isOwn && here === there && listedAt ? { executable: here, since: listedAt } : undefined;
}

/** Makes the ledger's bits for a marked file those that the folder has agreed on with the files that this run sees. */
export async function settleDraftedBit(pairing: Pairing, path: string): Promise<void> {
  const agreed = pairing.ledger.files.get(path);
  if (!agreed?.draftedBit) return;
  const { executable } = agreed.draftedBit;
  const bit = (await hasReached(pairing, path, agreed.draftedBit).catch(ignoring('not_found')))
    ? executable
    : !executable;
  pairing.ledger.files.set(path, { ...agreed, executableHere: bit, executableThere: bit, modifiedAt: undefined });
}

async function hasReached(pairing: Pairing, path: string, { executable, since }: Mark): Promise<boolean> {
  const { history, files } = pairing.client;
  const name = remotePath(pairing, path);
  let left = MOST_VERSIONS;
  for await (const { deleted, versionId, modifiedAt } of history.versions(name, { moves: true })) {
    const file = !deleted && (await files.stat(name, { version: versionId }));
    if (file && Boolean(file.executable) === executable) return true;
    if (--left === 0 || Date.parse(modifiedAt) <= Date.parse(since)) break;
  }
  return false;
}
