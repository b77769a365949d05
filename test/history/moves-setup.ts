import { scanVersions } from '../../functions/storage/listing.js';
import { MemoryObjectStore } from '../../functions/storage/memory-store.js';
import type { ObjectStore } from '../../functions/storage/object-store.js';
import type { Api } from '../support/api.js';
import { openService } from '../support/service.js';

export const inSetNamed = (id: string) => ({ 'x-change-set': id });

export const move = (api: Api, from: string, to: string, headers = {}) =>
  api.post('/v1/move', { from, to, overwrite: true }, headers);

export const undo = async (api: Api, id: string): Promise<string> => (await api.post(`/v1/changes/${id}/undo`)).json.id;

/** A write by another program, which leaves no metadata. */
export const putOutside = (store: ObjectStore, path: string, text: string) =>
  store.put(`files/t/${path}`, Buffer.from(text), { kind: 'overwrite' });

export async function openTenant(store: ObjectStore = new MemoryObjectStore()) {
  const { admin } = await openService({ store });
  return { store, admin, api: await admin.tenant('t') };
}

/** The text of each listed version, read under the present name. One from an earlier name begins with that name. */
export async function listTexts(api: Api, path: string, limit = 100): Promise<string[]> {
  const texts: string[] = [];
  for (let cursor = ''; cursor !== undefined; ) {
    const { json } = await api.get(`/v1/versions/${path}?limit=${limit}&cursor=${cursor}`);
    for (const version of json.versions ?? []) {
      const text = version.deleted ? 'deleted' : (await api.get(`/v1/files/${path}?version=${version.versionId}`)).text;
      texts.push(version.path ? `${version.path}: ${text}` : text);
    }
    cursor = json.nextCursor;
  }
  return texts;
}

/** Every version that storage holds of each name, oldest first. */
export async function readStored(store: ObjectStore): Promise<Record<string, string[]>> {
  const stored: Record<string, string[]> = {};
  for await (const { key, versions } of scanVersions(store, { prefix: 'files/t/' })) {
    if (key.endsWith('/')) continue;
    const read = async ({ versionId, deleted }) =>
      deleted ? 'deleted' : Buffer.from((await store.get(key, { versionId })).body).toString();
    stored[key.slice('files/t/'.length)] = await Promise.all(versions.toReversed().map(read));
  }
  return stored;
}
