import { once } from 'node:events';
import { mkdir } from 'node:fs/promises';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRequestListener, RequestError } from '@hono/node-server';
import { type Environment, readText } from '../../common/environment.js';
import { AfsError, ignoring } from '../../common/errors.js';
import { randomId } from '../../common/ids.js';
import type { App } from '../app.js';
import { type Config, readConfig } from '../config.js';
import { DAY_MS } from '../core/clock.js';
import { describeError } from '../core/log.js';
import { errorResponse, publicError } from '../http/errors.js';
import { PendingWork } from '../http/pending-work.js';
import { errnoOf } from '../storage/disk/disk-io.js';
import { checkedDefaults } from '../tenants/tenant-defaults.js';
import { DEFAULT_TENANT, issueDefaultKey, saveLocalKeys } from './first-start.js';
import { type LocalKeys, localKeysPath, readLocalKeys } from './local-keys.js';
import { createLocalApp } from './local-worker.js';
import { sweep } from './sweep.js';

/** Node's default of five minutes would cut a large upload short. Other requests have a deadline of their own. */
const UPLOAD_MS = 6 * 3_600_000;

export interface Listening {
  url: string;
  /** Stops taking requests, and waits for the work in hand. */
  close(): Promise<void>;
}

export interface LocalServer extends Listening {
  config: Config;
  keys: LocalKeys;
  keysPath: string;
  /** `suspended` is about the key's tenant. A key is `ended` if it was revoked, or its tenant erased. */
  keyStatus: 'works' | 'suspended' | 'ended';
}

/** The adapter refuses some URLs before the app sees them, and would give no reason. */
function refuseMalformed(error: unknown): Response {
  if (!(error instanceof RequestError)) return errorResponse(publicError(error));
  if (/host/i.test(error.message))
    return errorResponse(new AfsError('invalid_request', 'The Host header is missing or not valid.'));
  return errorResponse(
    new AfsError(
      'invalid_path',
      'The URL has a "." or ".." segment, or a bare backslash. Give the path from the root, with "/".',
    ),
  );
}

/** Serves an app over Node's HTTP server. */
export async function listen(app: App, host: string, port: number): Promise<Listening> {
  const work = new PendingWork();
  const { waitUntil } = work;
  const listener = getRequestListener(
    (request, { incoming }) => app.http.fetch(request, { rawPath: incoming.url?.split('?')[0], waitUntil }),
    { overrideGlobalObjects: false, errorHandler: refuseMalformed },
  );
  const server = createServer(listener);
  server.requestTimeout = UPLOAD_MS;
  await once(server.listen(port, host), 'listening').catch((cause) => {
    const advice =
      errnoOf(cause) === 'EADDRINUSE'
        ? 'the port is in use. Set PORT to another'
        : `${errnoOf(cause)}. Check HOST and PORT`;
    throw new AfsError('invalid_request', `Cannot listen on ${host}:${port}: ${advice}.`, { cause });
  });
  const shown = ['0.0.0.0', '::'].includes(host) ? '127.0.0.1' : host.includes(':') ? `[${host}]` : host;
  const close = async () => {
    const idle = setInterval(() => server.closeIdleConnections(), 50);
    await new Promise((resolve) => server.close(resolve));
    clearInterval(idle);
    await work.settled();
  };
  return { url: `http://${shown}:${(server.address() as AddressInfo).port}`, close };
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
    const key = saved && config.storage.kind !== 'memory' ? saved.key : await issueDefaultKey(app);
    const keys: LocalKeys = { format: 1, adminKey, tenant: DEFAULT_TENANT, key, url: server.url };
    await saveLocalKeys(keysPath, keys);
    const keyStatus = await statusOfKey(app, key);

    const sweepNow = () =>
      Promise.all([sweep(app, config), config.storage.kind !== 's3' && app.services.tokens.sweep()]).catch((error) =>
        app.services.logger.error('sweep failed', { error: describeError(error) }),
      );
    const timer = setInterval(sweepNow, DAY_MS / 4).unref();
    void sweepNow();
    const close = () => {
      clearInterval(timer);
      return server.close().then(stopWorker);
    };
    return { url: server.url, close, config, keys, keysPath, keyStatus };
  } catch (error) {
    await server.close();
    throw error;
  }
}
