import { type Environment, readText } from '../../common/environment.js';
import { AfsError } from '../../common/errors.js';
import { localKeysPath, readLocalKeys } from '../../functions/local/local-keys.js';
import { Client } from '../typescript/client.js';
import type { ClientOptions } from '../typescript/connection.js';
import { note } from './output.js';

const LOCAL_URL = 'http://127.0.0.1:8787';

/** The options that every command takes. */
export interface GlobalOptions {
  url?: string;
  tenant?: string;
  draft?: string;
  storage?: string;
  json?: boolean;
}

interface Access {
  url: string;
  key: string;
  tenantId?: string;
}

/** What the environment names, or what the local server saved. A saved key goes to the saved URL alone. */
export function findAccess(env: Environment, options: GlobalOptions, admin = options.tenant !== undefined): Access {
  const variable = admin ? 'AFS_ADMIN_KEY' : 'AFS_KEY';
  const givenUrl = (options.url ?? readText(env, 'AFS_URL'))?.replace(/\/+$/, '');
  const givenKey = readText(env, variable);
  const local = givenUrl && givenKey ? undefined : readLocalKeys(localKeysPath(env));
  const url = givenUrl ?? local?.url ?? LOCAL_URL;
  const key = givenKey ?? (url === local?.url ? local[admin ? 'adminKey' : 'key'] : undefined);
  if (key) return { url, key, tenantId: options.tenant };
  throw new AfsError(
    'unauthorized',
    givenUrl
      ? `${options.url ? '--url' : 'AFS_URL'} is set, so ${variable} must be too.`
      : `No key was found. Start the server in this folder ("afs serve" or "npm start"), or set AFS_URL and ${variable}.`,
  );
}

let waitsUntil = 0;

/** Parallel calls hit a rate limit together, so this prints one line for all of them. */
function onWait(seconds: number): void {
  if (Date.now() >= waitsUntil) note(`Too many requests. Waiting ${seconds} s.`, 'dim');
  waitsUntil = Date.now() + seconds * 1000;
}

export const clientFor = (access: Access, options: Pick<ClientOptions, 'changeSet' | 'draft'> = {}): Client =>
  new Client({ ...access, ...options, onWait, explainMissing: true });
