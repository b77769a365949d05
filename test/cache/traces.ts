import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { inflateRawSync } from 'node:zlib';
import type { Embedder } from '../../functions/core/embedder.js';
import { decodePack } from '../../functions/search/corpus/pack.js';
import { DiskObjectStore } from '../../functions/storage/disk/disk-store.js';
import { scanVersions } from '../../functions/storage/listing.js';
import type { ObjectStore } from '../../functions/storage/object-store.js';

/** A vector with these numbers is stored as these very bytes, since the largest is 127. */
const SECRET_VECTOR = '\x7fvector-of-it';

/**
 * An embedder that notes the passages it is sent. A text with the word "zebra" gets a vector that can be searched for.
 */
export function notingEmbedder() {
  const passages: string[] = [];
  const embed: Embedder['embed'] = async (texts) => {
    passages.push(...texts.filter((text) => text !== 'note'));
    return texts.map((text) => [...Buffer.from(SECRET_VECTOR)].map((byte) => (text.includes('zebra') ? byte : 1)));
  };
  return { model: 'noting', embed, passages };
}

/** The bytes as they are, and the text that they hold if they are a pack. */
function unpack(bytes: Uint8Array): string {
  const pack = Buffer.from(bytes).includes('"blocks":') ? decodePack(bytes) : undefined;
  const blocks = new Set(pack?.files.map(({ block }) => block));
  return Buffer.concat([bytes, ...[...blocks].map(({ data }) => inflateRawSync(data))]).toString('latin1');
}

/** Every version under `cache/` with its metadata. Of a folder, it also gives each file that is not a tenant's own. */
async function readEverything(root: ObjectStore): Promise<[place: string, content: string][]> {
  const found: [string, string][] = [];
  for await (const { key, versions } of scanVersions(root, { prefix: 'cache/' })) {
    for (const { versionId, deleted } of versions) {
      const object = deleted ? null : await root.get(key, { versionId });
      if (object) found.push([key, key + JSON.stringify(object.metadata) + unpack(object.body)]);
    }
  }
  if (!(root instanceof DiskObjectStore)) return found;
  for (const file of readdirSync(root.root, { recursive: true, withFileTypes: true })) {
    const path = join(file.parentPath, file.name);
    if (file.isFile() && !path.includes('/files/')) found.push([path, unpack(readFileSync(path))]);
  }
  return found;
}

/** The places that hold the word "zebra", its vector, or one of these names. */
export async function findTraces(root: ObjectStore, ...names: string[]): Promise<string[]> {
  const traces = ['zebra', SECRET_VECTOR, ...names, ...names.map((name) => Buffer.from(name).toString('hex'))];
  const all = await readEverything(root);
  return all.filter(([, content]) => traces.some((trace) => content.includes(trace))).map(([place]) => place);
}
