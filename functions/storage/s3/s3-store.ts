import type { Readable } from 'node:stream';
import {
  DeleteObjectCommand,
  type DeleteObjectCommandOutput,
  GetBucketVersioningCommand,
  type GetBucketVersioningCommandOutput,
  GetObjectCommand,
  type GetObjectCommandOutput,
  HeadObjectCommand,
  type HeadObjectCommandOutput,
  type S3Client,
} from '@aws-sdk/client-s3';
import type { CallOptions } from '../../../common/deadline.js';
import { deleteEach } from '../delete-each.js';
import {
  type Body,
  checkSize,
  type DeleteOptions,
  type DeleteResult,
  type Deletion,
  type GetOptions,
  type HeadOptions,
  type KeyVersionsPage,
  type ListOptions,
  type ListPage,
  type ObjectHead,
  type ObjectStore,
  type OldVersions,
  type PurgeAllOptions,
  type PurgeOptions,
  type PutMode,
  type PutOptions,
  type ScanOptions,
  type StoredObject,
  type VersionsOptions,
  type VersionsPage,
  type Written,
} from '../object-store.js';
import { realVersion, unquote } from './listing-xml.js';
import { correctPage, MINIO_BAD_VERSION, nullIfUnlisted } from './minio.js';
import { deleteIfMatch, deleteManyIfMatch, takeBackStrayDelete } from './minio-delete.js';
import type { PurgeCalls } from './minio-purge.js';
import { putIfMatch } from './minio-update.js';
import { attributesOf } from './s3-attributes.js';
import { readBody, S3Bucket } from './s3-bucket.js';
import { createS3Client, isMissing, S3Calls, statusOf } from './s3-calls.js';
import { deleteTogether, fitsInXml } from './s3-delete-objects.js';
import { listPage } from './s3-list.js';
import { purgeListed, purgeVersions } from './s3-purge.js';
import { sendPut } from './s3-put.js';
import { countOldVersions, listKeyVersions } from './s3-scan.js';
import { versionsOfKey } from './s3-versions.js';

interface S3StoreOptions {
  bucket: string;
  client?: S3Client;
  /**
   * How long one attempt may take, before the allowance for its bytes. Default 5 s. A listing that times out gets more.
   */
  timeoutMs?: number;
}

const VERSIONING_CACHE_MS = 60_000;

export class S3ObjectStore implements ObjectStore {
  readonly location: string;
  readonly keepsPacks = true;
  readonly isRemote = true;
  private readonly bucket: S3Bucket;
  private versioning?: { enabled: boolean; until: number };

  constructor({ bucket, client = createS3Client(), timeoutMs = 5000 }: S3StoreOptions) {
    this.location = `s3://${bucket}/`;
    this.bucket = new S3Bucket(bucket, client, new S3Calls(timeoutMs));
  }

  async get(key: string, options: GetOptions = {}): Promise<StoredObject | null> {
    const { range, versionId, maxBytes, signal } = options;
    const input = {
      ...this.address(key),
      VersionId: versionId,
      Range: range && `bytes=${range.start}-${range.end - 1}`,
    };
    const reading = this.bucket.calls.repeatable(signal, async (attempt) => {
      let output: GetObjectCommandOutput;
      try {
        output = await this.bucket.send(new GetObjectCommand(input), attempt);
      } catch (error) {
        if (statusOf(error) === 416) return 'past-the-end';
        return nullIfMissing(error, versionId);
      }
      const length = output.ContentLength ?? 0;
      if (maxBytes !== undefined && length > maxBytes) (output.Body as Readable).destroy();
      checkSize(length, maxBytes);
      attempt.allow(length);
      const body = await readBody(output.Body, attempt, length);
      if (body.length < length) throw new Error('The body was cut short.');
      return { ...toObjectHead(key, output), size: Number(output.ContentRange?.split('/')[1] ?? body.length), body };
    });
    const found = await reading.catch((error) => nullIfUnlisted(this.bucket, key, options, error));
    if (found !== 'past-the-end') return found;
    const head = await this.head(key, options);
    // The object may have grown between the two requests.
    if (head && range && head.size > range.start) return this.get(key, options);
    return head && { ...head, body: new Uint8Array() };
  }

  async head(key: string, options: HeadOptions = {}): Promise<ObjectHead | null> {
    const { versionId, signal } = options;
    const input = { ...this.address(key), VersionId: versionId };
    const reading = this.bucket.calls.repeatable(signal, (attempt) =>
      this.bucket.send<HeadObjectCommandOutput>(new HeadObjectCommand(input), attempt).then(
        (output) => toObjectHead(key, output),
        (error) => nullIfMissing(error, versionId),
      ),
    );
    // The answer to a HEAD has no body to name its error, so another request tells what a 400 or a first 404 means.
    const head = await reading.catch((error) =>
      versionId !== undefined && statusOf(error.cause) === 400
        ? this.get(key, { ...options, range: { start: 0, end: 1 } })
        : nullIfUnlisted(this.bucket, key, options, error),
    );
    if (!head && !this.bucket.isKnownToExist) await this.list({ prefix: key, limit: 1, signal });
    return head;
  }

  put(key: string, body: Body, mode: PutMode, options: PutOptions = {}): Promise<Written> {
    const { metadata, signal } = options;
    const put = (more = {}) =>
      sendPut(this.bucket, this, key, body, mode, { ...options, metadata: { ...metadata, ...more } });
    if (mode.kind !== 'update' || this.bucket.isAws) return put();
    const head = (versionId?: string) => this.head(key, { versionId, signal });
    return putIfMatch(this.bucket, { key, etag: mode.etag, signal }, { head, put });
  }

  async delete(key: string, { ifMatch, signal }: DeleteOptions = {}): Promise<{ versionId?: string }> {
    if (ifMatch !== undefined && !this.bucket.isAws) return deleteIfMatch(this.bucket, this, { key, ifMatch }, signal);
    const command = new DeleteObjectCommand({ ...this.address(key), IfMatch: ifMatch && `"${ifMatch}"` });
    const output = await this.bucket.calls.once(signal, (attempt) =>
      this.bucket.send<DeleteObjectCommandOutput>(command, attempt),
    );
    return { versionId: realVersion(output.VersionId) };
  }

  async deleteMany(deletions: Deletion[], { signal }: CallOptions = {}): Promise<DeleteResult[]> {
    const fitting = deletions.filter(({ key }) => fitsInXml(key));
    const results = await (this.bucket.isAws
      ? deleteTogether(this.bucket, fitting, signal)
      : deleteManyIfMatch(this.bucket, this, fitting, signal));
    const rest = deletions.filter(({ key }) => !results.has(key));
    const singly = (await deleteEach(this, rest, { signal })).values();
    return deletions.map(({ key }) => results.get(key) ?? (singly.next().value as DeleteResult));
  }

  async takeBackStrayDelete(key: string, options: HeadOptions): Promise<boolean> {
    return !this.bucket.isAws && takeBackStrayDelete(this.bucket, key, options);
  }

  /** MinIO ignores the conditions on a copy's target, and an access point's ARN names a source in another way. */
  findCopyAddress(key: string): string | undefined {
    return this.bucket.isAws && !this.bucket.name.startsWith('arn:') ? key : undefined;
  }

  async list(options: ListOptions): Promise<ListPage> {
    const page = await listPage(this.bucket, options);
    return this.bucket.isAws ? page : correctPage(this.bucket, options, page);
  }

  async keepsVersions({ signal }: CallOptions = {}): Promise<boolean> {
    if (!this.versioning || this.versioning.until < Date.now()) {
      const output = await this.bucket.calls.repeatable(signal, (attempt) =>
        this.bucket.send<GetBucketVersioningCommandOutput>(
          new GetBucketVersioningCommand({ Bucket: this.bucket.name }),
          attempt,
        ),
      );
      this.versioning = { enabled: output.Status === 'Enabled', until: Date.now() + VERSIONING_CACHE_MS };
    }
    return this.versioning.enabled;
  }

  versions(key: string, options: VersionsOptions = {}): Promise<VersionsPage> {
    return versionsOfKey(this.bucket, key, options);
  }

  listVersions(options: ScanOptions): Promise<KeyVersionsPage> {
    return listKeyVersions(this.bucket, options);
  }

  oldVersions(prefix: string, { signal }: CallOptions = {}): Promise<OldVersions> {
    return countOldVersions(this.bucket, prefix, signal);
  }

  purge(key: string, { versionIds, areAll, signal }: PurgeOptions = {}): Promise<void> {
    const calls = this.bindPurgeCalls(signal);
    return versionIds
      ? purgeListed(this.bucket, key, { versionIds, areAll }, calls)
      : purgeVersions(this.bucket, key, true, calls);
  }

  purgeAll(prefix: string, options: PurgeAllOptions = {}): Promise<void> {
    return purgeVersions(this.bucket, prefix, false, { ...options, ...this.bindPurgeCalls(options.signal) });
  }

  private bindPurgeCalls(signal?: AbortSignal): PurgeCalls {
    return { head: (key, versionId) => this.head(key, { versionId, signal }), signal };
  }

  private address(key: string): { Bucket: string; Key: string } {
    return { Bucket: this.bucket.name, Key: key };
  }
}

function toObjectHead(key: string, output: HeadObjectCommandOutput): ObjectHead {
  return {
    key,
    size: output.ContentLength ?? 0,
    etag: unquote(output.ETag),
    modifiedAt: output.LastModified ?? new Date(0),
    versionId: realVersion(output.VersionId),
    metadata: output.Metadata ?? {},
    attributes: attributesOf(output),
  };
}

function nullIfMissing(error: unknown, versionId: string | undefined): null {
  // A version id that is malformed gives one of these names, and one that names a delete marker gives 405.
  const isNoVersion = ['InvalidArgument', MINIO_BAD_VERSION].includes((error as Error).name) || statusOf(error) === 405;
  if (isMissing(error) || (versionId !== undefined && isNoVersion)) return null;
  throw error;
}
