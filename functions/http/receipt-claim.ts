import type { CallOptions } from '../../common/deadline.js';
import { AfsError } from '../../common/errors.js';
import { readLastDiscard } from '../layers/draft/last-discard.js';
import { digest } from '../storage/digest.js';
import { RecordKind } from '../storage/records.js';
import type { Caller } from '../tenants/caller.js';

/** Which of a key's interchangeable tokens sent a request first, and so holds its receipt. */
const firstSenders = new RecordKind<{ subject: string }>('first sender', 1, 'receipt');

const KEY_REUSED = 'This Idempotency-Key was used for a different request. Give each new request a new key.';
const DRAFT_DISCARDED =
  'The draft has been discarded since this request was first sent, so it was not run again. To do it anew, use another Idempotency-Key.';

interface ReceiptClaim<T> {
  /** Where the receipt lies among the caller's receipts. */
  place: string;
  /** The subject that the receipt belongs to. It is not the caller's if another token sent the first try. */
  owner: string;
  /** The receipt of an earlier try. It is absent if this try is the first. */
  earlier?: T;
}

/**
 * Stores `fresh` as the receipt of an idempotency key, unless an earlier try of the same request has stored one.
 *
 * Receipts are kept by subject, in the state of the caller's root. A token that was given no subject has one of its
 * own, so a retry with a fresh token would find no receipt. Such a token therefore also notes its request for its
 * `tokenFamily`, and uses the receipt of whichever token noted it first. The note is kept by key and request together,
 * so two tokens may still use one key for different requests.
 */
export async function claimReceipt<T extends { fingerprint: string; startedAt: number }>(
  { receipts, subject, tokenFamily, tenantState, draftFolder }: Caller,
  { kind, folder, key }: { kind: RecordKind<T>; folder: string; key: string },
  fresh: T,
  options: CallOptions,
): Promise<ReceiptClaim<T>> {
  const claimFor = async (owner: string): Promise<ReceiptClaim<T>> => {
    const place = `receipts/${folder}/${digest(`${owner} ${key}`, 32)}.json`;
    const earlier = await kind.create(receipts, place, fresh, options);
    if (!earlier) return { place, owner };
    if (earlier.fingerprint !== fresh.fingerprint) throw new AfsError('conflict', KEY_REUSED);
    if (draftFolder !== undefined && earlier.startedAt < (await readLastDiscard(tenantState, draftFolder, options)))
      throw new AfsError('conflict', DRAFT_DISCARDED);
    return { place, owner, earlier };
  };
  if (tokenFamily === undefined) return claimFor(subject);

  const note = `receipts/senders/${digest(JSON.stringify([tokenFamily, folder, key, fresh.fingerprint]), 32)}.json`;
  const [own, first] = await Promise.all([
    claimFor(subject),
    firstSenders.create(receipts, note, { subject }, options),
  ]);
  return first && first.subject !== subject ? claimFor(first.subject) : own;
}
