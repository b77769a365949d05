import { createHash } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  DeleteObjectCommand,
  GetObjectCommand,
  GetObjectTaggingCommand,
  ListObjectVersionsCommand,
  PutObjectCommand,
} from '@aws-sdk/client-s3';
import type { TestBucket } from '../../support/minio.js';

/* Copies a store to JSON and back, with none of the service's code. Git keeps neither file times nor versions. */

interface Content {
  text?: string;
  base64?: string;
}

function contentOf(bytes: Buffer): Content {
  const isText = !bytes.includes(0) && Buffer.from(bytes.toString()).equals(bytes);
  return isText ? { text: bytes.toString() } : { base64: bytes.toString('base64') };
}

const bytesOf = ({ text, base64 = '' }: Content) =>
  text === undefined ? Buffer.from(base64, 'base64') : Buffer.from(text);

/** A directory has only its path. A file's version id rests on its time, to the microsecond. */
type FolderEntry = Content & { path: string; microseconds?: number; mode?: number; etag?: string };

/** The ETag that the first release gives a file on disk. It rests on the inode, which no copy can keep. */
function etagOf(path: string): string {
  const { ino, mtimeNs, size } = statSync(path, { bigint: true });
  return createHash('sha256').update(`${ino} ${mtimeNs} ${size}`).digest('hex').slice(0, 32);
}

export function dumpFolder(root: string): FolderEntry[] {
  return (readdirSync(root, { recursive: true }) as string[]).sort().map((path) => {
    const file = join(root, path);
    const stats = statSync(file, { bigint: true });
    if (stats.isDirectory()) return { path };
    const [microseconds, mode] = [Number(stats.mtimeNs / 1000n), Number(stats.mode & 0o777n)];
    const etag = path.startsWith('files/') ? etagOf(file) : undefined;
    return { path, microseconds, mode, etag, ...contentOf(readFileSync(file)) };
  });
}

/**
 * Records that name a file's ETag get that of its copy, so that the folder is as if it had never been moved.
 * Gives the function that does the same to any other text.
 */
export function restoreFolder(entries: FolderEntry[], root: string): (text: string) => string {
  const etags = new Map<string, string>();
  const withNewEtags = (text: string) => text.replace(/\b[0-9a-f]{32}\b/g, (old) => etags.get(old) ?? old);
  const filesFirst = entries.toSorted((a, b) => Number(Boolean(b.etag)) - Number(Boolean(a.etag)));
  for (const { path, microseconds } of entries) if (!microseconds) mkdirSync(join(root, path), { recursive: true });
  for (const { path, microseconds, mode, etag, text, base64 } of filesFirst) {
    if (!microseconds) continue;
    const file = join(root, path);
    const renamed = etag ? text : text && withNewEtags(text);
    writeFileSync(file, bytesOf({ text: renamed, base64 }), { mode });
    // The half microsecond keeps a rounded double from landing in the microsecond before.
    utimesSync(file, new Date(), (microseconds + 0.5) / 1e6);
    if (etag) etags.set(etag, etagOf(file));
  }
  // A file keeps its old ETag only if it is older than the folder's upgrade, by a disk clock that ticks every 1 to 10 ms.
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);
  return withNewEtags;
}

type BucketEntry = Content & {
  key: string;
  versionId: string;
  deleted?: boolean;
  contentType?: string;
  metadata?: Record<string, string>;
  tags?: string;
};

/** Every version and delete marker, oldest first. */
export async function dumpBucket({ bucket: Bucket, client }: TestBucket): Promise<BucketEntry[]> {
  const listing = await client.send(new ListObjectVersionsCommand({ Bucket }));
  if (listing.IsTruncated) throw new Error('The sample store has outgrown one page of versions.');
  const all = [...(listing.Versions ?? []), ...(listing.DeleteMarkers ?? [])].reverse();
  const entries: BucketEntry[] = [];
  for (const version of all.sort((a, b) => Number(a.LastModified) - Number(b.LastModified))) {
    const { Key: key = '', VersionId: versionId = '' } = version;
    if (listing.DeleteMarkers?.includes(version)) {
      entries.push({ key, versionId, deleted: true });
      continue;
    }
    const address = { Bucket, Key: key, VersionId: versionId };
    const { Body, ContentType: contentType, Metadata: metadata } = await client.send(new GetObjectCommand(address));
    const content = contentOf(Buffer.from((await Body?.transformToByteArray()) ?? []));
    const { TagSet = [] } = await client.send(new GetObjectTaggingCommand(address));
    const tags = TagSet.map(({ Key, Value }) => `${Key}=${Value}`).join('&') || undefined;
    entries.push({ key, versionId, contentType, metadata, tags, ...content });
  }
  return entries;
}

/** Writes as MinIO's replication does, which keeps each version's id. ETags follow from the bytes; times are new. */
export async function restoreBucket(entries: BucketEntry[], { bucket: Bucket, client }: TestBucket): Promise<void> {
  for (const {
    key: Key,
    versionId,
    deleted,
    contentType: ContentType,
    metadata: Metadata,
    tags,
    ...content
  } of entries) {
    const command = (
      deleted
        ? new DeleteObjectCommand({ Bucket, Key })
        : new PutObjectCommand({ Bucket, Key, Body: bytesOf(content), ContentType, Metadata, Tagging: tags })
    ) as PutObjectCommand;
    command.middlewareStack.add(
      (next) => (args) => {
        const { query, headers } = args.request as Record<'query' | 'headers', Record<string, string>>;
        // A directory's marker has no version of its own.
        if (versionId !== 'null') query.versionId = versionId;
        if (deleted) headers['x-minio-source-deletemarker'] = 'true';
        return next(args);
      },
      { step: 'build' },
    );
    await client.send(command);
  }
}
