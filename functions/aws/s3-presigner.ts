import { GetObjectCommand, PutObjectCommand, type S3Client } from '@aws-sdk/client-s3';
import { getSignedUrl } from '@aws-sdk/s3-request-presigner';
import type { Presigner } from '../storage/presigner.js';
import { inputFor } from '../storage/s3/s3-attributes.js';

export function s3Presigner(client: S3Client, Bucket: string, prefix: string): Presigner {
  return {
    put: async ({ key, size, mode, metadata, attributes }, expiresIn) => {
      const IfMatch = mode.kind === 'update' ? `"${mode.etag}"` : undefined;
      const IfNoneMatch = mode.kind === 'create' ? '*' : undefined;
      const input = {
        Bucket,
        Key: prefix + key,
        ContentLength: size,
        ...inputFor(attributes, metadata),
        IfMatch,
        IfNoneMatch,
      };
      const url = await getSignedUrl(client, new PutObjectCommand(input), { expiresIn });
      return {
        url,
        headers: { ...(IfMatch && { 'If-Match': IfMatch }), ...(IfNoneMatch && { 'If-None-Match': IfNoneMatch }) },
      };
    },
    get: ({ key, versionId, disposition = 'attachment' }, expiresIn) => {
      // Whatever type the uploader named, a browser saves the bytes and never runs them.
      const inert = {
        ResponseContentType: 'application/octet-stream',
        ResponseContentDisposition: disposition,
        ResponseCacheControl: 'no-store',
      };
      const command = new GetObjectCommand({ Bucket, Key: prefix + key, VersionId: versionId, ...inert });
      return getSignedUrl(client, command, { expiresIn });
    },
  };
}
