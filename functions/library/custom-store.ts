import type { AgentFileStore } from '../../common/contract/agent-file-store.js';
import type { CallOptions } from '../../common/deadline.js';
import { AfsError } from '../../common/errors.js';
import { randomId } from '../../common/ids.js';
import { parentOf } from '../../common/paths.js';
import { Policy } from '../../common/rules/policy.js';
import { LayeredAgentFileStore } from '../file-api/agent-file-store.js';
import { Files } from '../file-api/files.js';
import { readAll } from '../storage/bodies.js';
import { deleteEach } from '../storage/delete-each.js';
import { digest } from '../storage/digest.js';
import { compareKeys, type Listed, takePage } from '../storage/listing.js';
import { checkMode, checkSize, type GetOptions, type ObjectStore, type StoredObject } from '../storage/object-store.js';

const adapted = new WeakMap<AgentFileStore, Files>();

/**
 * The file layer over any store. One with only the seven methods has no conditional write, so there an edit is safe
 * against rivals in this process only, and there are no versions.
 */
export function openFiles(store: AgentFileStore): Files {
  if (store instanceof LayeredAgentFileStore) return store.files;
  const viewText = store.readViewText?.bind(store);
  const files = adapted.get(store) ?? new Files({ store: asObjectStore(store), policy: Policy.OPEN, viewText });
  adapted.set(store, files);
  return files;
}

function asObjectStore(store: AgentFileStore): ObjectStore {
  const get = async (key: string, { range, maxBytes, signal }: GetOptions = {}): Promise<StoredObject | null> => {
    const text =
      key.endsWith('/') || !(await store.fileExists(key, { signal })) ? null : await store.readFile(key, { signal });
    if (text === null) return null;
    const bytes = Buffer.from(text);
    const body = bytes.subarray(range?.start, range?.end);
    checkSize(body.length, maxBytes);
    return { key, body, size: bytes.length, etag: digest(bytes, 32), modifiedAt: new Date(0), metadata: {} };
  };
  const keysUnder = async (prefix: string, { signal }: CallOptions): Promise<string[]> => {
    const directory = parentOf(prefix);
    if (directory !== '' && (await store.fileExists(directory, { signal }))) return [];
    const names = await store.listFiles(directory, { recursive: true, signal });
    return names
      .map((name) => (directory === '' ? name : `${directory}/${name}`))
      .filter((key) => key.startsWith(prefix));
  };
  const noVersions = async (): Promise<never> => {
    throw new AfsError('invalid_request', 'This store keeps no versions.');
  };
  const objects: ObjectStore = {
    location: `custom:${randomId()}/`,
    keepsPacks: false,
    isRemote: false,
    get,
    head: get,
    put: async (key, given, mode, { signal } = {}) => {
      const body = await readAll(given);
      if (key.endsWith('/')) await store.createDirectory(key.slice(0, -1), { signal });
      else {
        checkMode(mode, (await get(key, { signal }))?.etag);
        await store.writeFile(key, Buffer.from(body).toString(), { signal });
      }
      return { etag: digest(body, 32) };
    },
    delete: async (key, { ifMatch, signal } = {}) => {
      if (ifMatch !== undefined) checkMode({ kind: 'update', etag: ifMatch }, (await get(key, { signal }))?.etag);
      await store.deleteFile(key, { signal });
      return {};
    },
    deleteMany: (deletions, options) => deleteEach(objects, deletions, options),
    takeBackStrayDelete: async () => false,
    findCopyAddress: () => undefined,
    list: async ({ prefix, delimited, after = '', limit, signal }) => {
      const fold = (key: string) =>
        delimited && key.includes('/', prefix.length) ? key.slice(0, key.indexOf('/', prefix.length) + 1) : key;
      const names = new Set((await keysUnder(prefix, { signal })).map(fold));
      const listed = (key: string): Listed =>
        key.endsWith('/') ? key : { key, size: 0, etag: '', modifiedAt: new Date(0) };
      return takePage(
        [...names]
          .filter((key) => compareKeys(key, after) > 0)
          .sort(compareKeys)
          .map(listed),
        limit,
      );
    },
    keepsVersions: async () => false,
    listVersions: noVersions,
    versions: noVersions,
    oldVersions: noVersions,
    purge: noVersions,
    purgeAll: noVersions,
  };
  return objects;
}
