import {
  CopyObjectCommand,
  type CopyObjectCommandInput,
  type CopyObjectCommandOutput,
  type PutObjectCommandInput,
  UploadPartCopyCommand,
  type UploadPartCopyCommandOutput,
} from '@aws-sdk/client-s3';
import pMap from 'p-map';
import type { CopySource } from '../object-store.js';
import type { S3Bucket } from './s3-bucket.js';
import { putInParts, type Upload } from './s3-multipart.js';

/**
 * One request could copy 5 GiB, but it might take effect minutes after the writer's lock and access were checked. So
 * an object that is larger than this is copied in parts.
 */
export const COPY_PART_BYTES = 32 * 1024 * 1024;
const MAX_PARTS = 10_000;
const PARTS_AT_ONCE = 8;

/** Makes a put from an object of the same bucket, whose bytes never leave S3. */
export async function copyInside(
  bucket: S3Bucket,
  target: PutObjectCommandInput,
  source: CopySource,
  { length, signal }: { length: number; signal?: AbortSignal },
): Promise<{ ETag?: string; VersionId?: string }> {
  if (length > COPY_PART_BYTES) {
    return putInParts(bucket, target, { length, signal }, async (upload) => {
      const parts = await copyParts(bucket, upload, source, length, signal);
      await source.confirm?.();
      return parts;
    });
  }
  const command = new CopyObjectCommand({
    ...(target as Partial<CopyObjectCommandInput> & Pick<PutObjectCommandInput, 'Bucket' | 'Key'>),
    ...describeSource(bucket, source),
    MetadataDirective: 'REPLACE',
    // To copy the source's tags would need the permission to read them.
    TaggingDirective: 'REPLACE',
  });
  const { CopyObjectResult, VersionId } = await bucket.calls.once(signal, async (attempt) => {
    attempt.allow(length);
    const output = await bucket.send<CopyObjectCommandOutput>(command, attempt);
    // S3 sends its 200 before it has copied, so only the body says that it did.
    if (!output.CopyObjectResult?.ETag) throw new Error('The answer to a copy was cut short.');
    return output;
  });
  return { ETag: CopyObjectResult?.ETag, VersionId };
}

function copyParts(bucket: S3Bucket, upload: Upload, source: CopySource, length: number, signal?: AbortSignal) {
  const partBytes = Math.max(COPY_PART_BYTES, Math.ceil(length / MAX_PARTS));
  const starts = Array.from({ length: Math.ceil(length / partBytes) }, (_, index) => index * partBytes);
  const copyPart = async (start: number, index: number) => {
    const PartNumber = index + 1;
    const CopySourceRange = `bytes=${start}-${Math.min(length, start + partBytes) - 1}`;
    const input = { ...upload, ...describeSource(bucket, source), PartNumber, CopySourceRange };
    const { CopyPartResult } = await bucket.calls.repeatable(signal, (attempt) => {
      attempt.allow(partBytes);
      return bucket.send<UploadPartCopyCommandOutput>(new UploadPartCopyCommand(input), attempt);
    });
    return { PartNumber, ETag: CopyPartResult?.ETag };
  };
  return pMap(starts, copyPart, { concurrency: PARTS_AT_ONCE });
}

/** The SDK sends `CopySource` as it is given, and S3 decodes it as a URL. */
function describeSource({ name }: S3Bucket, { address, versionId, etag }: CopySource) {
  const path = address.split('/').map(encodeURIComponent).join('/');
  const version = versionId === undefined ? '' : `?versionId=${encodeURIComponent(versionId)}`;
  return { CopySource: `${name}/${path}${version}`, CopySourceIfMatch: `"${etag}"` };
}
