import type { CallOptions } from '../../common/deadline.js';
import { AfsError } from '../../common/errors.js';
import { digest } from '../storage/digest.js';
import { RecordKind } from '../storage/records.js';
import type { Caller } from '../tenants/caller.js';

/** Which of a key's interchangeable tokens sent a request first, and so holds its receipt. */
const firstSenders = new RecordKind<{ subject: string }>('first sender', 1, 'receipt');

interface ReceiptClaim<T> {
  /** Where the receipt lies in the caller's state. */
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
export async function claimReceipt<T extends { fingerprint: string }>(
  { state, subject, tokenFamily }: Caller,
  { kind, folder, key }: { kind: RecordKind<T>; folder: string; key: string },
  fresh: T,
  options: CallOptions,
): Promise<ReceiptClaim<T>> {
  const claimFor = async (owner: string): Promise<ReceiptClaim<T>> => {
    const place = `receipts/${folder}/${digest(`${owner} ${key}`, 32)}.json`;
    const earlier = await kind.create(state, place, fresh, options);
    if (!earlier || earlier.fingerprint === fresh.fingerprint) return { place, owner, earlier };
    throw new AfsError(
      'conflict',
      'This Idempotency-Key was used for a different request. Give each new request a new key.',
    );
  };
  if (tokenFamily === undefined) return claimFor(subject);

  const note = `receipts/senders/${digest(JSON.stringify([tokenFamily, folder, key, fresh.fingerprint]), 32)}.json`;
  const [own, first] = await Promise.all([claimFor(subject), firstSenders.create(state, note, { subject }, options)]);
  return first && first.subject !== subject ? claimFor(first.subject) : own;
}
