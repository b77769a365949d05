import { PutObjectCommand, type PutObjectCommandOutput } from '@aws-sdk/client-s3';
import { isAfsError } from '../../../common/errors.js';
import { isStreamed, PIECE_BYTES, readAll } from '../bodies.js';
import {
  type Body,
  type CopySource,
  type ObjectStore,
  type PutMode,
  type PutOptions,
  SourceChangedError,
  type Written,
} from '../object-store.js';
import { realVersion, unquote } from './listing-xml.js';
import { inputFor } from './s3-attributes.js';
import type { S3Bucket } from './s3-bucket.js';
import { statusOf } from './s3-calls.js';
import { copyInside } from './s3-copy.js';
import { putStreamed } from './s3-multipart.js';

/** Makes one attempt at a put, with the kind of request that suits its body. */
export async function sendPut(
  bucket: S3Bucket,
  store: ObjectStore,
  key: string,
  given: Body,
  mode: PutMode,
  { attributes, metadata, expiry, signal }: PutOptions,
): Promise<Written> {
  const input = {
    Bucket: bucket.name,
    Key: key,
    ...inputFor(attributes, metadata),
    Tagging: expiry && `afs-expiry=${expiry}`,
    IfNoneMatch: mode.kind === 'create' ? '*' : undefined,
    IfMatch: mode.kind === 'update' ? `"${mode.etag}"` : undefined,
  };
  const send = (body: Body): Promise<{ ETag?: string; VersionId?: string }> => {
    if (!isStreamed(body)) {
      return bucket.calls.once(signal, (attempt) => {
        attempt.allow(body.length);
        return bucket.send<PutObjectCommandOutput>(new PutObjectCommand({ ...input, Body: body }), attempt);
      });
    }
    const { source, length } = body;
    if (!source) return putStreamed(bucket, input, body, signal);
    return copyInside(bucket, input, source, { length, signal }).catch(async (error) => {
      // To copy a version takes a permission that reading the current object does not.
      if (statusOf(error?.cause) === 403)
        return send(length > PIECE_BYTES ? { ...body, source: undefined } : await readAll(body));
      await checkSource(store, source, error, signal);
      throw error;
    });
  };
  const output = await send(given);
  return { etag: unquote(output.ETag), versionId: realVersion(output.VersionId) };
}

/** S3 refuses a copy in the same words whether its source or its target has changed, so a look at the source tells. */
async function checkSource(store: ObjectStore, source: CopySource, error: unknown, signal?: AbortSignal) {
  if (!isAfsError(error) || ![404, 412].includes(statusOf(error.cause) ?? 0)) return;
  const head = await store.head(source.address, { versionId: source.versionId, signal });
  if (head?.etag !== source.etag) throw new SourceChangedError(source.key);
}
