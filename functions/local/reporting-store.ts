import pMap from 'p-map';
import { ignoring, isAfsError } from '../../common/errors.js';
import { randomId } from '../../common/ids.js';
import type { Clock } from '../core/clock.js';
import type { NotificationRecord } from '../events/changes.js';
import { delegateTo } from '../storage/guarded-store.js';
import { keyOf, listAll } from '../storage/listing.js';
import type { DeleteResult, Deletion, ObjectStore, Written } from '../storage/object-store.js';

/** Is given the id of a tenant, and a notification about one of its files. */
type Report = (tenant: string, body: string) => void;

/** A store that reports the changes under `files/` in the words of S3, where no bucket does. It sees only its own. */
export function withReports(store: ObjectStore, report: Report, clock: Clock): ObjectStore {
  const isFile = (key: string) => /^files\/[^/]+\/./.test(key);
  const notify = (eventName: string, key: string, { etag, versionId, size }: Partial<Written> & { size?: number }) => {
    if (!isFile(key)) return;
    const object = { key: encodeURIComponent(key), size, eTag: etag, versionId, sequencer: randomId() };
    const record: NotificationRecord = { eventName, eventTime: new Date(clock()).toISOString(), s3: { object } };
    report(key.split('/')[1] as string, JSON.stringify({ Records: [record] }));
  };
  /** The worker looks whether the file is gone before it tells of this. */
  const notifyRemoval = (key: string) => notify('ObjectRemoved:Delete', key, { versionId: 'null' });
  /** A change whose answer was lost may have been made, so what is there now is reported. */
  const afterFailure = (key: string) => async (error: unknown) => {
    const isOpen = isAfsError(error) && (error.code === 'outcome_unknown' || error.transient);
    const head = isOpen && isFile(key) ? await store.head(key).catch(ignoring()) : undefined;
    if (head) notify('ObjectCreated:Put', key, head);
    else if (head === null) notifyRemoval(key);
    throw error;
  };
  return {
    ...delegateTo(store),
    put: async (key, body, mode, options) => {
      const written = await store.put(key, body, mode, options).catch(afterFailure(key));
      notify('ObjectCreated:Put', key, { ...written, size: body.length });
      return written;
    },
    delete: async (key, options) => {
      const marker = await store.delete(key, options).catch(afterFailure(key));
      notify('ObjectRemoved:DeleteMarkerCreated', key, marker);
      return marker;
    },
    deleteMany: async (deletions, options) => {
      const results = await store
        .deleteMany(deletions, options)
        .catch((error) => deletions.map((): DeleteResult => ({ error })));
      const reportOne = async ({ error, versionId }: DeleteResult, at: number) => {
        const { key } = deletions[at] as Deletion;
        if (error) await afterFailure(key)(error).catch(() => {});
        else notify('ObjectRemoved:DeleteMarkerCreated', key, { versionId });
      };
      await pMap(results, reportOne, { concurrency: 16 });
      return results;
    },
    purge: async (key, options) => {
      const existed = isFile(key) && (await store.head(key, { signal: options?.signal }));
      await store.purge(key, options);
      if (existed) notifyRemoval(key);
    },
    purgeAll: async (prefix, options) => {
      const keys: string[] = [];
      if (isFile(prefix)) for await (const entry of listAll(store, { ...options, prefix })) keys.push(keyOf(entry));
      await store.purgeAll(prefix, options).finally(() => keys.forEach(notifyRemoval));
    },
  };
}
