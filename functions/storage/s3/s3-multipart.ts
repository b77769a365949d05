import {
  AbortMultipartUploadCommand,
  type CompletedPart,
  CompleteMultipartUploadCommand,
  type CompleteMultipartUploadCommandOutput,
  CreateMultipartUploadCommand,
  type CreateMultipartUploadCommandOutput,
  type PutObjectCommandInput,
  UploadPartCommand,
  type UploadPartCommandOutput,
} from '@aws-sdk/client-s3';
import { ignoring } from '../../../common/errors.js';
import type { StreamedBody } from '../object-store.js';
import type { S3Bucket } from './s3-bucket.js';

export interface Upload {
  Bucket: string | undefined;
  Key: string | undefined;
  UploadId: string | undefined;
}

/** One long PUT would not do: MinIO locks a key while it is put, so an older version of it could not be the source. */
export function putStreamed(bucket: S3Bucket, input: PutObjectCommandInput, body: StreamedBody, signal?: AbortSignal) {
  return putInParts(bucket, input, { length: body.length, signal }, async (upload) => {
    const parts: CompletedPart[] = [];
    for await (const Body of body.chunks()) {
      const PartNumber = parts.length + 1;
      const { ETag } = await bucket.calls.repeatable(signal, (attempt) => {
        attempt.allow(Body.length);
        return bucket.send<UploadPartCommandOutput>(new UploadPartCommand({ ...upload, PartNumber, Body }), attempt);
      });
      parts.push({ PartNumber, ETag });
    }
    return parts;
  });
}

/** Makes a put as a multipart upload. Only the last request changes the key, and that one has the condition. */
export async function putInParts(
  bucket: S3Bucket,
  { IfMatch, IfNoneMatch, ...input }: PutObjectCommandInput,
  { length, signal }: { length: number; signal?: AbortSignal },
  sendParts: (upload: Upload) => Promise<CompletedPart[]>,
): Promise<CompleteMultipartUploadCommandOutput> {
  const { calls } = bucket;
  const { UploadId } = await calls.repeatable(signal, (attempt) =>
    bucket.send<CreateMultipartUploadCommandOutput>(new CreateMultipartUploadCommand(input), attempt),
  );
  const upload = { Bucket: input.Bucket, Key: input.Key, UploadId };
  try {
    const Parts = await sendParts(upload);
    const complete = new CompleteMultipartUploadCommand({
      ...upload,
      MultipartUpload: { Parts },
      IfMatch,
      IfNoneMatch,
    });
    return await calls.once(signal, (attempt) => {
      attempt.allow(length);
      return bucket.send<CompleteMultipartUploadCommandOutput>(complete, attempt);
    });
  } catch (error) {
    // If this fails too, the bucket's lifecycle rule removes the parts.
    await calls
      .once(undefined, (attempt) => bucket.send(new AbortMultipartUploadCommand(upload), attempt))
      .catch(ignoring());
    throw error;
  }
}
