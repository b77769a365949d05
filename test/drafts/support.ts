import { expect } from 'vitest';
import type { ObjectStore } from '../../functions/storage/object-store.js';
import { Api } from '../support/api.js';
import { openService } from '../support/service.js';

/** The same caller, with each request in a draft. */
export const inDraft = (api: Api, id: string): Api =>
  new Api((path, init) => api.send(path, { ...init, headers: { ...init.headers, 'x-draft': id } }), api.key);

/** A tenant `t` with these files, its key, and the same key in the draft `d`. */
export async function openDraft(
  files: Record<string, string | Uint8Array> = {},
  store?: ObjectStore,
  settings?: object,
) {
  const { app, admin } = await openService({ store });
  const real = await admin.tenant('t', settings);
  for (const [path, content] of Object.entries(files)) expect((await real.write(path, content)).status).toBe(200);
  return {
    app,
    admin,
    real,
    draft: inDraft(real, 'd'),
    review: async (query = '') => (await real.get(`/v1/drafts/d${query}`)).json,
    merge: (body: object = {}, headers?: Record<string, string>) => real.post('/v1/drafts/d/merge', body, headers),
  };
}

/** Every file's text, by its path. */
export async function readTree(api: Api): Promise<Record<string, string>> {
  const paths = await api.paths();
  return Object.fromEntries(await Promise.all(paths.map(async (path) => [path, (await api.read(path)).text])));
}

export async function move(api: Api, from: string, to: string, overwrite = false): Promise<void> {
  const moved = await api.post('/v1/move', { from, to, overwrite });
  expect(moved.status, moved.text).toBe(200);
}

/** `path` may have a query. */
export async function purge(api: Api, path: string): Promise<void> {
  const purged = await api.call('DELETE', `/v1/versions/${path}`);
  expect(purged.status, purged.text).toBe(200);
}

/** An answer's files, as `{ path: action }`. */
export const actionsOf = ({ json, text }: { json: { files?: { path: string; action: string }[] }; text: string }) =>
  json.files ? Object.fromEntries(json.files.map(({ path, action }) => [path, action])) : text;
