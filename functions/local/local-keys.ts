import { existsSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { DEFAULT_STORAGE, type Environment, readText } from '../../common/environment.js';
import { AfsError } from '../../common/errors.js';
import { tryParseJson } from '../../common/parse-json.js';
import { digest } from '../storage/digest.js';

/** What the local server keeps for its user, and where the command looks for a key. */
export interface LocalKeys {
  format: 1;
  /** Absent when `AFS_ADMIN_KEY` is set. */
  adminKey?: string;
  tenant: string;
  /** Empty if the tenant could not be made, because its id had been erased. */
  key: string;
  /** Where the server last listened. */
  url: string;
}

/** In the storage folder; for a bucket or memory, in `.data`, under a name of that storage's own. */
export function localKeysPath(env: Environment): string {
  const storage = readText(env, 'AFS_STORAGE') ?? DEFAULT_STORAGE;
  if (!/^(s3:\/\/|memory:)/.test(storage)) return resolve(storage, 'keys.json');
  const place = `${storage} ${env.AWS_ENDPOINT_URL_S3 ?? ''}`;
  return resolve(DEFAULT_STORAGE, `keys-${digest(place, 8)}.json`);
}

export function readLocalKeys(path: string): LocalKeys | undefined {
  if (!existsSync(path)) return undefined;
  const text = readFileSync(path, 'utf8');
  const keys = tryParseJson(text) as LocalKeys | undefined;
  if (keys?.format === 1 && typeof keys.key === 'string') return keys;
  throw new AfsError(
    'invalid_request',
    `${path} is not a key file that this release reads. Move it away to get new keys.`,
  );
}
