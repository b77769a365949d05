import { MemoryObjectStore } from '../../functions/storage/memory-store.js';
import type { ObjectStore } from '../../functions/storage/object-store.js';
import type { Answer, Api } from '../support/api.js';
import { filesIn, intercepted, type StoreCall } from '../support/backends.js';
import { treeOf } from '../support/operations.js';
import { openService } from '../support/service.js';

type Headers = Record<string, string>;

/** One file of a batch write. It holds its own path unless it is given a text. */
export const file = (path: string, text = path, more = {}) => ({
  path,
  content: Buffer.from(text).toString('base64'),
  ...more,
});

export const numbered = (count: number, pathOf = (digits: string) => `d/${digits}`): string[] =>
  Array.from({ length: count }, (_, index) => pathOf(String(index).padStart(5, '0')));

export const writeMany = (api: Api, files: object[], headers?: Headers) =>
  api.post('/v1/batch/write', { files }, headers);

export const deleteMany = (api: Api, files: object[], headers?: Headers) =>
  api.post('/v1/batch/delete', { files }, headers);

export const readMany = (api: Api, paths: string[]) => api.post('/v1/batch/read', { paths });

/** Each file's error code, or `ok`. */
export function codesOf({ json, text }: Answer): string[] {
  if (!json.files) throw new Error(text);
  return json.files.map(({ error }) => error?.code ?? 'ok');
}

/** A service with the tenant `t`. It notes each call of storage, and runs `hooks.before` ahead of it. */
export async function openTenant(root: ObjectStore = new MemoryObjectStore(), settings?: object) {
  const calls: StoreCall[] = [];
  const hooks: { before?(call: StoreCall): Promise<unknown>; listed: number } = { listed: 0 };
  const store = intercepted(root, async (call, proceed) => {
    calls.push(call);
    await hooks.before?.(call);
    const result = await proceed();
    if (call.method === 'list') hooks.listed += Object(result).objects.length;
    return result;
  });
  const { app, admin } = await openService({ store });
  const api = await admin.tenant('t', settings);
  const files = filesIn(root);
  return { app, admin, api, calls, hooks, files, tree: async () => Object.fromEntries(await treeOf(files)) };
}
