import type { AppParts } from '../../functions/app.js';
import { MemoryObjectStore } from '../../functions/storage/memory-store.js';
import type { Api } from '../support/api.js';
import { openService } from '../support/service.js';

export const DAY_MS = 86_400_000;
export const FILE = 'reports/plan.txt';
export const CONTENT = 'the first plan';

/** A service whose tenant `t` may make links and has `FILE`. The test moves its clock by `time.ahead`. */
export async function openLinks({
  settings,
  ...parts
}: AppParts & { settings?: object; env?: Record<string, string> } = {}) {
  const time = { ahead: 0 };
  const clock = () => Date.now() + time.ahead;
  const store = parts.store ?? (parts.env?.AFS_STORAGE ? undefined : new MemoryObjectStore({ clock }));
  const start = () => openService({ ...parts, clock, store });
  const { app, admin } = await start();
  const api = await admin.tenant('t', { links: true, ...settings });
  await api.write(FILE, CONTENT);
  const change = (patch: object, id = 't') => admin.call('PATCH', `/v1/tenants/${id}`, patch);
  return { app, admin, api, time, start, change };
}

export async function makeLink(api: Api, path = FILE, more = {}) {
  const made = await api.post('/v1/links', { path, ...more });
  if (made.status !== 201) throw new Error(made.text);
  const { id, url, expiresAt } = made.json as { id: string; url: string; expiresAt: string };
  const open = (headers?: Record<string, string>, method = 'GET', through = api) =>
    through.as(undefined).call(method, new URL(url).pathname, undefined, headers);
  return { id, url, expiresAt, open };
}

export const listPaths = async (api: Api): Promise<string[]> =>
  (await api.get('/v1/links')).json.links.map(({ path }: { path: string }) => path).sort();
