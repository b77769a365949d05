import type { CallOptions } from '../../common/deadline.js';
import { AfsError } from '../../common/errors.js';
import { formatBytes } from '../../common/limits.js';
import { quote } from '../../common/quote.js';

export interface ObjectInfo {
  key: string;
  size: number;
  /** Without quotes. Changes when the bytes do; equal bytes may share one, and it says nothing of metadata. */
  etag: string;
  modifiedAt: Date;
  /** In a listing of a past time: the versions of that time are gone, so only the key means anything. */
  gone?: true;
}

export interface ObjectHead extends ObjectInfo {
  /** Absent where the store keeps no versions. */
  versionId?: string;
  /** Lower-case names and ASCII values, 2 KB in all. */
  metadata: Record<string, string>;
  /**
   * What the back end knows of it besides: the executable bit, and a file's permissions or an object's content type and
   * others' metadata.
   */
  attributes?: Record<string, string>;
}

export interface StoredObject extends ObjectHead {
  /** The bytes asked for. `size` is always that of the whole object. */
  body: Uint8Array;
}

/** Bytes that are too many to hold at once. If they fail before their end, nothing is written. */
export interface StreamedBody {
  length: number;
  /** Each attempt at a put calls this once. Every chunk but the last has at least 5 MiB, as S3 asks of a part. */
  chunks(): AsyncIterable<Uint8Array>;
  /** The store holds these bytes already, and copies them from there in place of reading `chunks`. */
  source?: CopySource;
}

/** A put from it throws `SourceChangedError` if the object is no longer the one that is described here. */
export interface CopySource {
  /** As `findCopyAddress` of the same store gave it. */
  address: string;
  /** The key as the caller knows it, for messages. */
  key: string;
  etag: string;
  versionId?: string;
  /** A copy that takes several requests awaits this before the one that makes it take effect. */
  confirm?(): Promise<void>;
}

export type Body = Uint8Array | StreamedBody;

export interface HeadOptions extends CallOptions {
  versionId?: string;
}

export interface GetOptions extends HeadOptions {
  /** From `start` up to, but without, `end`. Clamped to the object, so it may give no bytes. */
  range?: { start: number; end: number };
  /** A longer body is refused with `too_large` before it is read. */
  maxBytes?: number;
  /**
   * What is made from the bytes will be used for as long as the ETag stays. A folder then makes sure that no later
   * change can keep that ETag, and gives no version id or metadata.
   */
  forCache?: boolean;
}

export type PutMode = { kind: 'create' } | { kind: 'update'; etag: string } | { kind: 'overwrite' };

/** Names the retention rule that removes a record. On S3 it is the object tag `afs-expiry`. */
export type Expiry = 'receipt' | 'session' | 'change' | 'link';

export interface PutOptions extends CallOptions {
  metadata?: Record<string, string>;
  /** As in an object's head. A back end ignores those that it does not know. */
  attributes?: Record<string, string>;
  expiry?: Expiry;
}

export interface Written {
  etag: string;
  versionId?: string;
}

export interface DeleteOptions extends CallOptions {
  ifMatch?: string;
}

export interface Deletion {
  key: string;
  ifMatch: string;
}

/** What `delete` would have given for one key or, in `error`, what it would have thrown. */
export interface DeleteResult {
  versionId?: string;
  error?: unknown;
}

export interface PurgeOptions extends CallOptions {
  /**
   * Remove only these versions, given newest first. They may be any of the key's. The current one goes last, and only
   * if it is among them does the newest that is left take its place.
   */
  versionIds?: string[];
  /** The caller knows that the key has no other versions, so nothing above them needs a look. */
  areAll?: boolean;
}

export interface PurgeAllOptions extends CallOptions {
  /** These keys lose only their old versions, unless they are deleted. */
  spare?: string[];
}

export interface ListOptions extends CallOptions {
  prefix: string;
  /** Fold everything below the next `/` into `prefixes`. */
  delimited?: boolean;
  /** Start past this key, or past this whole prefix when the listing is delimited. */
  after?: string;
  /** At most 1,000, the default. */
  limit?: number;
  /** Any object, the same for each page of one listing. With it a folder goes on where the last page ended. */
  cursor?: object;
  /** A folder lists a directory's marker only while it is empty. With this it lists every one, as S3 always does. */
  allMarkers?: boolean;
}

export interface ListPage {
  objects: ObjectInfo[];
  prefixes: string[];
  /** The `after` for the next page, when there may be one. */
  next?: string;
}

export interface VersionInfo {
  versionId: string;
  /** A delete marker: it has no bytes and no metadata. */
  deleted: boolean;
  size: number;
  /** Empty in a delete marker. */
  etag: string;
  modifiedAt: Date;
}

export interface KeyVersions {
  key: string;
  /** All that the key has, newest first. */
  versions: VersionInfo[];
}

export interface ScanOptions extends Pick<ListOptions, 'prefix' | 'after' | 'signal'> {
  /** About how many versions are wanted. A back end may give a longer page. */
  limit?: number;
}

/** Its length is the back end's choice, and an empty page may have a next. */
export interface KeyVersionsPage {
  keys: KeyVersions[];
  next?: string;
}

export interface VersionsOptions extends CallOptions {
  /** Start with the version that is next older than this one. */
  after?: string;
  limit?: number;
  /** A draft also gives the writes that a file's history leaves out, since no later version went on from them. */
  everyWrite?: boolean;
}

export interface VersionsPage {
  versions: VersionInfo[];
  next?: string;
}

/** The versions that were replaced or deleted, and still hold bytes. */
export interface OldVersions {
  count: number;
  bytes: number;
  /** False if the count stopped at `MAX_COUNTED_VERSIONS`, so that there may be more. */
  complete: boolean;
}

/**
 * Bytes by key, with S3's semantics. A key that ends in `/` marks a directory. Nothing is atomic across keys.
 *
 * Reads retry by themselves and fail with `unavailable`, never with an empty answer. `put` and `delete` make one
 * attempt, since only the compare-and-swap helper can tell whether a second is safe. They throw:
 * - `precondition_failed`: not applied, because the condition did not hold or a rival was in the way;
 * - `unavailable`: if `transient`, it may have been applied but will not be later; otherwise it was not applied;
 * - `outcome_unknown`: no answer came, so it may have been applied or may still be.
 */
export interface ObjectStore {
  /** Two stores with the same location hold the same objects under the same keys. */
  readonly location: string;
  /**
   * To list the files costs far less than to read them, and shows every change, so search keeps packs of their text.
   */
  readonly keepsPacks: boolean;
  /** Each call is a request over the network. */
  readonly isRemote: boolean;
  get(key: string, options?: GetOptions): Promise<StoredObject | null>;
  head(key: string, options?: HeadOptions): Promise<ObjectHead | null>;
  put(key: string, body: Body, mode: PutMode, options?: PutOptions): Promise<Written>;
  /** Without `ifMatch`, a missing key is no error. Gives the id of the delete marker, if one was made. */
  delete(key: string, options?: DeleteOptions): Promise<{ versionId?: string }>;
  /**
   * Makes one attempt at up to 1,000 deletes of different keys, and gives their results in the same order. If it
   * throws, the error holds for each of them.
   */
  deleteMany(deletions: Deletion[], options?: CallOptions): Promise<DeleteResult[]>;
  /**
   * Follows a delete with `ifMatch` that was meant for this version and whose answer never came. A server that ignores
   * the condition may have deleted a newer version. That one is then brought back, and the answer is true.
   */
  takeBackStrayDelete(key: string, options: HeadOptions): Promise<boolean>;
  /**
   * Where a put can copy this key's object from. It gives nothing if the bytes have to be read. It makes no request.
   */
  findCopyAddress(key: string): string | undefined;
  /** One page, in UTF-8 byte order. Pages are not a snapshot. */
  list(options: ListOptions): Promise<ListPage>;
  /**
   * One page of the keys that have versions, deleted ones too, in the same order. On a folder, a directory's marker has
   * one version, and none once it is removed.
   */
  listVersions(options: ScanOptions): Promise<KeyVersionsPage>;
  keepsVersions(options?: CallOptions): Promise<boolean>;
  /** One page of a key's versions, newest first. */
  versions(key: string, options?: VersionsOptions): Promise<VersionsPage>;
  /** Counts the old versions of every key under a prefix. */
  oldVersions(prefix: string, options?: CallOptions): Promise<OldVersions>;
  /** Removes a key with all its versions, for good. */
  purge(key: string, options?: PurgeOptions): Promise<void>;
  /** Does the same for every key under a prefix that ends in `/`. If it is cut short, call it again. */
  purgeAll(prefix: string, options?: PurgeAllOptions): Promise<void>;
}

export const MAX_PAGE = 1000;
/** How many versions, current ones included, one count looks at. On S3 that takes 50 requests in a row. */
export const MAX_COUNTED_VERSIONS = 50_000;

export function conditionFailed(cause?: unknown): AfsError {
  return new AfsError('precondition_failed', 'The object changed in the meantime. Read it again.', { cause });
}

/** The object that a body is taken from was changed or removed, so nothing was written. */
export class SourceChangedError extends AfsError {
  constructor(key: string) {
    super('conflict', `${quote(key)} changed while it was being read. Try again.`);
  }
}

/** Throws unless `mode` allows a put over an object with this ETag (`undefined` for none). */
export function checkMode(mode: PutMode, etag: string | undefined): void {
  if (mode.kind === 'create' ? etag !== undefined : mode.kind === 'update' && mode.etag !== etag) {
    throw conditionFailed();
  }
}

export function checkSize(bytes: number, maxBytes: number | undefined): void {
  if (maxBytes !== undefined && bytes > maxBytes) {
    const cause = `The file holds ${formatBytes(bytes)}, and this call takes at most ${formatBytes(maxBytes)}.`;
    throw new AfsError('too_large', `${cause} Download it with GET /v1/files/{path} instead.`, {
      forModel: ({ name }) => `${cause} Tell the user that it is too large for ${name}.`,
    });
  }
}
