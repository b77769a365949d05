import { mkdir } from 'node:fs/promises';
import { dirname } from 'node:path';
import { ignoring } from '../../common/errors.js';
import type { App } from '../app.js';
import { replaceWith, writeDurably } from '../storage/disk/disk-io.js';
import { isLive } from '../tenants/tenants.js';
import type { LocalKeys } from './local-keys.js';

export const DEFAULT_TENANT = 'default';

/** Makes the default tenant if there is none, and a key for it. The key is empty while an erase keeps that id from use. */
export async function issueDefaultKey({ services: { tenants, keys } }: App): Promise<string> {
  const made = await tenants.create(DEFAULT_TENANT).catch(ignoring('already_exists', 'conflict'));
  const tenant = made ?? (await tenants.latest(DEFAULT_TENANT));
  return isLive(tenant) ? (await keys.issue(tenant, { name: 'local' })).key : '';
}

export async function saveLocalKeys(path: string, keys: LocalKeys): Promise<void> {
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  await replaceWith(path, (scratch) =>
    writeDurably(scratch, Buffer.from(`${JSON.stringify(keys, null, 2)}\n`), { mode: 0o600 }),
  );
}
