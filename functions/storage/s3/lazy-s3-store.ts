import type { S3Client } from '@aws-sdk/client-s3';
import type { ObjectStore } from '../object-store.js';

/** A bucket's store that loads the AWS SDK at its first call, so that a program which uses only a folder never does. */
export function openS3StoreLazily(options: { bucket: string; client?: S3Client }): ObjectStore {
  let store: ObjectStore | undefined;
  const load = async (): Promise<ObjectStore> => {
    if (store) return store;
    const { S3ObjectStore } = await import('./s3-store.js');
    store ??= new S3ObjectStore(options);
    return store;
  };
  return {
    location: `s3://${options.bucket}/`,
    keepsPacks: true,
    isRemote: true,
    get: async (...args) => (await load()).get(...args),
    head: async (...args) => (await load()).head(...args),
    put: async (...args) => (await load()).put(...args),
    delete: async (...args) => (await load()).delete(...args),
    deleteMany: async (...args) => (await load()).deleteMany(...args),
    takeBackStrayDelete: async (...args) => (await load()).takeBackStrayDelete(...args),
    // A copy looks at its source first, which loads the store.
    findCopyAddress: (key) => store?.findCopyAddress(key),
    list: async (...args) => (await load()).list(...args),
    listVersions: async (...args) => (await load()).listVersions(...args),
    keepsVersions: async (...args) => (await load()).keepsVersions(...args),
    versions: async (...args) => (await load()).versions(...args),
    oldVersions: async (...args) => (await load()).oldVersions(...args),
    purge: async (...args) => (await load()).purge(...args),
    purgeAll: async (...args) => (await load()).purgeAll(...args),
  };
}
