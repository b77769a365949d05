import { z } from 'zod';
import { isNameable } from '../../common/paths.js';
import { isTenantId } from '../tenants/layout.js';

/** One thing that happened to one file. */
export interface BucketEvent {
  tenant: string;
  path: string;
  /** `purged` means that one version was removed for good. That alone does not tell whether the file is still there. */
  kind: 'written' | 'deleted' | 'purged';
  time: number;
  size?: number;
  etag?: string;
  versionId?: string;
  /** With the fields above, it tells this change from every other. A repeated message has the same. */
  sequencer?: string;
}

/** Where the service's objects are. Without a bucket, a notification from any is taken. */
export interface Source {
  bucket?: string;
  prefix: string;
}

const record = z.object({
  eventName: z.string(),
  eventTime: z.iso.datetime({ offset: true }),
  s3: z.object({
    bucket: z.object({ name: z.string() }).optional(),
    object: z.object({
      key: z.string(),
      size: z.int().min(0).optional(),
      eTag: z.string().optional(),
      versionId: z.string().nullish(),
      sequencer: z.string().optional(),
    }),
  }),
});

export type NotificationRecord = z.infer<typeof record>;

/** S3 sends the second form once, when a bucket is connected to a queue. */
const notification = z.union([z.object({ Records: z.array(record) }), z.object({ Event: z.literal('s3:TestEvent') })]);

/** The changes to files in one of S3's notifications. It gives `undefined` for any other text. */
export function parseNotification(body: string, source: Source): BucketEvent[] | undefined {
  try {
    const parsed = notification.parse(JSON.parse(body));
    return 'Records' in parsed ? parsed.Records.flatMap((it) => parseRecord(it, source) ?? []) : [];
  } catch {
    return undefined;
  }
}

function parseRecord(
  { eventName, eventTime, s3 }: NotificationRecord,
  { bucket, prefix }: Source,
): BucketEvent | undefined {
  const { size, eTag, sequencer } = s3.object;
  // Keys come encoded as a form's values are.
  const key = decodeURIComponent(s3.object.key.replaceAll('+', ' '));
  const [top, tenant = '', ...names] = key.slice(prefix.length).split('/');
  const path = names.join('/');
  const isOurs = (bucket === undefined || s3.bucket?.name === bucket) && key.startsWith(prefix) && top === 'files';
  if (!isOurs || !isTenantId(tenant) || path.endsWith('/') || !isNameable(path)) return undefined;

  const versionId = s3.object.versionId || undefined;
  const common = { tenant, path, time: Date.parse(eventTime), versionId, sequencer };
  // MinIO puts "s3:" before each name, and leaves out a size of 0.
  const name = eventName.replace(/^s3:/, '');
  if (/^ObjectCreated:(Put|Post|Copy|CompleteMultipartUpload)$/.test(name)) {
    return { ...common, kind: 'written', size: size ?? 0, etag: eTag?.replaceAll('"', '') };
  }
  if (name === 'ObjectRemoved:DeleteMarkerCreated') return { ...common, kind: 'deleted' };
  return name === 'ObjectRemoved:Delete' ? { ...common, kind: versionId ? 'purged' : 'deleted' } : undefined;
}
