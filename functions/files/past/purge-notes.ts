import type { CallOptions } from '../../../common/deadline.js';
import { digest } from '../../storage/digest.js';
import { RecordKind } from '../../storage/records.js';
import { NoteKind, NoteReader, toTenantPath } from '../path-notes.js';
import type { Scope } from '../scope.js';

/*
 * A purge leaves no trace among a key's versions. The file would seem never to have been there, or the version before
 * the purged ones to have lasted longer. So a purge first leaves a note of the times that it makes unknown.
 */

/** From `from` up to, but without, `until`, in milliseconds. */
export interface Span {
  from: number;
  until: number;
}

export interface PurgeNote {
  /** As `hashKey` gives it. The name itself may be what was to be forgotten. */
  keyHash: string;
  spans: Span[];
}

export const PURGE_NOTES = new NoteKind('changes/purged/', new RecordKind<PurgeNote>('purge note', 1, 'change'));

const hashKey = (scope: Scope, key: string): string => digest(toTenantPath(scope, key), 32);

/** Says that what the key held in these spans is no longer known. A retry stores no second note. */
export async function notePurge(scope: Scope, key: string, spans: Span[], options: CallOptions): Promise<void> {
  if (spans.length === 0) return;
  // JSON has no infinity.
  const bounded = spans.map(({ from, until }) => ({
    from: Math.max(from, 0),
    until: Math.min(until, Number.MAX_SAFE_INTEGER),
  }));
  const note = { keyHash: hashKey(scope, key), spans: bounded };
  await PURGE_NOTES.store(scope, [key], digest(JSON.stringify(note), 20), note, options);
}

/** The spans of a key's past that purges have made unknown. Give `notes` to share a reader between keys. */
export async function readPurgedSpans(
  scope: Scope,
  key: string,
  { signal }: CallOptions,
  notes = new NoteReader(scope, PURGE_NOTES, { signal }),
): Promise<Span[]> {
  return (await notes.readAbout(key)).flatMap(({ keyHash, spans }) => (keyHash === hashKey(scope, key) ? spans : []));
}

/** Removes, for good, the notes about all that lies under a directory. */
export const purgeNotesUnder = (scope: Scope, directory: string, options: CallOptions): Promise<void> =>
  PURGE_NOTES.purgeUnder(scope, directory, options);
