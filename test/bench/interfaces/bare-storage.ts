import { mkdir, open, readdir, readFile, stat, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import {
  GetObjectCommand,
  HeadObjectCommand,
  PutObjectCommand,
  paginateListObjectsV2,
  type S3Client,
} from '@aws-sdk/client-s3';
import { BUCKET } from '../rig.js';

/** The plainest program that does the same work on the storage, with no versions, conditions or checks. */
export interface BareStorage {
  read(path: string): Promise<Uint8Array>;
  readRange(path: string, start: number, end: number): Promise<Uint8Array>;
  size(path: string): Promise<number | undefined>;
  write(path: string, body: Uint8Array): Promise<unknown>;
  /** Every entry, with its size and time. */
  list(directory: string, recursive: boolean): Promise<unknown[]>;
}

export function bareBucket(client: S3Client, prefix: string): BareStorage {
  const at = (path: string) => ({ Bucket: BUCKET, Key: prefix + path });
  const get = async (path: string, Range?: string) =>
    (await (
      await client.send(new GetObjectCommand({ ...at(path), Range }))
    ).Body?.transformToByteArray()) as Uint8Array;
  return {
    read: get,
    readRange: (path, start, end) => get(path, `bytes=${start}-${end - 1}`),
    size: async (path) => (await client.send(new HeadObjectCommand(at(path)))).ContentLength,
    write: (path, Body) => client.send(new PutObjectCommand({ ...at(path), Body })),
    list: async (directory, recursive) => {
      const query = { Bucket: BUCKET, Prefix: `${prefix}${directory}/`, Delimiter: recursive ? undefined : '/' };
      const entries: unknown[] = [];
      for await (const page of paginateListObjectsV2({ client }, query)) entries.push(...(page.Contents ?? []));
      return entries;
    },
  };
}

export function bareFolder(root: string): BareStorage {
  return {
    read: (path) => readFile(join(root, path)),
    readRange: async (path, start, end) => {
      const file = await open(join(root, path));
      return (await file.read(Buffer.alloc(end - start), 0, end - start, start).finally(() => file.close())).buffer;
    },
    size: async (path) => (await stat(join(root, path))).size,
    write: async (path, body) => {
      await mkdir(dirname(join(root, path)), { recursive: true });
      await writeFile(join(root, path), body, { flush: true });
    },
    list: async (directory, recursive) => {
      const names = await readdir(join(root, directory), { recursive });
      return Promise.all(names.map(async (name) => [name, (await stat(join(root, directory, name))).size]));
    },
  };
}
