import { mkdir } from 'node:fs/promises';
import { type Environment, readText } from '../../common/environment.js';
import { ignoring } from '../../common/errors.js';
import { randomId } from '../../common/ids.js';
import type { App } from '../app.js';
import { readConfig } from '../config.js';
import { DAY_MS } from '../core/clock.js';
import { describeError } from '../core/log.js';
import { checkedDefaults } from '../tenants/tenant-defaults.js';
import { DEFAULT_TENANT, issueDefaultKey, saveLocalKeys } from './first-start.js';
import { type Listening, listen } from './listen.js';
import { type LocalKeys, localKeysPath, readLocalKeys } from './local-keys.js';
import { createLocalApp } from './local-worker.js';
import { sweep } from './sweep.js';

export interface LocalServer extends Listening {
  keys: LocalKeys;
  keysPath: string;
  /** `suspended` is about the key's tenant. A key is `ended` if it was revoked, or its tenant erased. */
  keyStatus: 'works' | 'suspended' | 'ended';
}

async function statusOfKey({ services }: App, key: string): Promise<LocalServer['keyStatus']> {
  // A new key would not work either while the tenant is suspended, so that is told first.
  if ((await services.tenants.recent(DEFAULT_TENANT))?.status === 'suspended') return 'suspended';
  return (await services.authenticator.principal(key, undefined).catch(ignoring('unauthorized'))) ? 'works' : 'ended';
}

/** Starts the service on this machine. The first start makes the admin key, the default tenant and its key. */
export async function startLocalServer(env: Environment): Promise<LocalServer> {
  const keysPath = localKeysPath(env);
  const saved = readLocalKeys(keysPath);
  const given = readText(env, 'AFS_ADMIN_KEY');
  const isGiven = Boolean(given ?? readText(env, 'AFS_ADMIN_KEY_SECRET'));
  const adminKey = saved?.adminKey ?? (isGiven ? undefined : `afs-admin-${randomId(40)}`);
  // A command that runs the server beside its own prompt wants no line for each request.
  const config = readConfig({ AFS_LOG_LEVEL: 'error', ...env, AFS_ADMIN_KEY: isGiven ? given : adminKey });
  if (config.tenantDefaults) await checkedDefaults(config.tenantDefaults);
  if (config.storage.kind === 'disk') await mkdir(config.storage.folder, { recursive: true, mode: 0o700 });
  const { app, stopWorker } = await createLocalApp(config);
  const server = await listen(app, config.host, config.port);
  try {
    // A key that the operator has revoked stays revoked, but memory starts empty each time.
    const key = saved?.key && config.storage.kind !== 'memory' ? saved.key : await issueDefaultKey(app);
    const keys: LocalKeys = { format: 1, adminKey, tenant: DEFAULT_TENANT, key, url: server.url };
    await saveLocalKeys(keysPath, keys);
    const keyStatus = await statusOfKey(app, key);

    const sweepNow = () =>
      sweep(app, config).catch((error) => app.services.logger.error('sweep failed', { error: describeError(error) }));
    const timer = setInterval(sweepNow, DAY_MS / 4).unref();
    void sweepNow();
    const close = () => {
      clearInterval(timer);
      return server.close().then(stopWorker);
    };
    return { url: server.url, close, keys, keysPath, keyStatus };
  } catch (error) {
    await server.close();
    throw error;
  }
}
