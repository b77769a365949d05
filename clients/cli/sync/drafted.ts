import { ignoring } from '../../../common/errors.js';
import type { Agreement } from './ledger.js';
import { hashChunks } from './local-file.js';
import { type Pairing, remotePath } from './plan.js';

/*
 * A folder has one ledger, whether a run is in a draft or not. It says what each file here last agreed with, and a file
 * that differs from that in the service counts as changed there. That is true of whatever was pulled from a draft.
 *
 * It may not be true of what was pushed to one. The real files lack those bytes until the merge, and after a discard
 * only the folder has them. So such an agreement is marked, and counts only where a version of the file has its bytes.
 * Elsewhere the file is still a change that was not pushed: a pull leaves it alone, and a push sends it.
 */

export const ONLY_IN_DRAFT = 'pushed only to a draft';

/** These bound the ledger and the requests for one file. Past either, the outcome is a conflict. */
const MOST_REPLACED = 32;
export const MOST_VERSIONS = 200;

/**
 * The mark for bytes that the folder had first, and that the service is now known to have too. `replaced` is the ETag
 * of the file that a push wrote over, or null if it made the file.
 */
export function markOwn(
  { isInDraft, force }: Pairing,
  earlier: Agreement | undefined,
  { size, sha256 }: { size: number; sha256: string },
  replaced?: string | null,
): Agreement['drafted'] {
  if (!isInDraft) return undefined;
  if (replaced === undefined && earlier?.sha256 === sha256) return earlier.drafted;
  // What was forced in a draft has not been allowed among the real files.
  const all = [...(earlier?.drafted?.replaced ?? []), ...(replaced === undefined || force ? [] : [replaced])];
  return { size, replaced: all.slice(-MOST_REPLACED) };
}

/** The mark for bytes that were pulled. They may build on the folder's own, but have others' unmerged work too. */
export const markPulled = ({ isInDraft }: Pairing, earlier: Agreement | undefined, size: number) =>
  isInDraft && earlier?.drafted ? { size, replaced: [] } : undefined;

/** Whether the file's agreed bytes went to a draft, and have not reached the files that this run sees. */
export async function isOnlyInDraft(pairing: Pairing, path: string): Promise<boolean> {
  const { drafted, sha256 } = pairing.ledger.files.get(path) ?? {};
  if (!drafted) return false;
  const { history, files } = pairing.client;
  const name = remotePath(pairing, path);
  const findBytes = async () => {
    let left = MOST_VERSIONS;
    for await (const { deleted, size, versionId } of history.versions(name, { moves: true })) {
      const mayHold = !deleted && size === drafted.size;
      const file = mayHold && (await files.open(name, { version: versionId }).catch(ignoring('not_found')));
      if (file && (await hashChunks(file.stream)) === sha256) return true;
      if (--left === 0) break;
    }
    return false;
  };
  return !(await findBytes().catch(ignoring('not_found')));
}
