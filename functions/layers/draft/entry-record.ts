import { getFileId } from '../../files/lineage.js';
import { isExecutable } from '../../storage/executable.js';
import type { ObjectHead } from '../../storage/object-store.js';
import { RecordKind } from '../../storage/records.js';
import { shortenTrail } from '../../storage/write-trail.js';

/** What is known of the real file that an entry started from, even when its content is gone. */
export interface BaseFacts {
  versionId: string;
  /** Absent if no real version is known to have the base's bytes. */
  etag?: string;
  size: number;
  /** The file's id, if it has one. */
  file?: string;
  executable?: boolean;
}

/**
 * An entry is what a draft holds at one path, from its first write there until that is merged or discarded. Each of its
 * versions has this record in its metadata, so one conditional put changes the content and the record together.
 */
export interface EntryRecord {
  /** The id of its draft. */
  draft: string;
  /** How many names the path of the draft's root has. */
  rootDepth: number;
  /** Is the same in all its versions. */
  entryId: string;
  /** Absent if there was no real file. */
  base?: BaseFacts;
  /** This version is a delete marker. */
  deleted?: boolean;
}

const RECORD = 'afs-draft';

const entryRecords = new RecordKind<EntryRecord>('draft entry', 1);

export const toRecordMetadata = (record: EntryRecord): Record<string, string> => ({
  [RECORD]: new TextDecoder().decode(entryRecords.encode(record).body),
});

/** S3 takes 2 KB of metadata, and another program's needs the rest. */
const OWN_METADATA_BYTES = 1000;

/** The metadata of an entry's version. The trail makes room for the record, since the versions tell the same. */
export function joinRecord(metadata: Record<string, string>, record: EntryRecord): Record<string, string> {
  const joined = { ...shortenTrail(metadata, 8), ...toRecordMetadata(record) };
  return Object.entries(joined).flat().join('').length > OWN_METADATA_BYTES ? shortenTrail(joined, 2) : joined;
}

/** A stored object without its record, and the record. */
export function splitRecord<T extends ObjectHead>(object: T): { object: T; record: EntryRecord } {
  const { [RECORD]: text = '', ...metadata } = object.metadata;
  return { object: { ...object, metadata }, record: entryRecords.decode(Buffer.from(text)) };
}

export const toBaseFacts = (file: ObjectHead): BaseFacts => ({
  versionId: file.versionId ?? 'null',
  etag: file.etag,
  size: file.size,
  file: getFileId(file),
  executable: isExecutable(file) || undefined,
});

/**
 * A listing gives no metadata, so it knows a delete marker by this size. A file that happens to have the same size gets
 * a hint before it is written, and only then is the entry's head read.
 */
export const DELETE_MARKER_BYTES = 251;
