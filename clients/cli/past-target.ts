import { collect } from '../../common/collect.js';
import { AfsError, ignoring, isAfsError } from '../../common/errors.js';
import { quote } from '../../common/quote.js';
import type { Client } from '../typescript/client.js';
import { entryAt } from './commands/read.js';

const holdsEntries = async (client: Client, directory: string, at?: Date): Promise<boolean> =>
  (await collect(client.files.list({ directory, at }), 1)).length > 0;

/** A handler for `.catch`, for a call that takes a file and found none. */
export const explainIfDirectory =
  (client: Client, path: string, advice: string) =>
  async (error: unknown): Promise<never> => {
    if (!isAfsError(error, 'not_found') || !(await holdsEntries(client, path))) throw error;
    throw new AfsError('invalid_request', `${quote(path)} is a directory. ${advice}`);
  };

/**
 * Whether a path names a directory or a file, at a time or since. A path that names neither is refused, because the
 * service would find no difference there, and a mistyped name would look like success.
 */
export async function findTargetType(
  client: Client,
  path: string,
  at: Date,
  until?: Date,
): Promise<'file' | 'directory'> {
  if (path === '' || (await holdsEntries(client, path, at))) return 'directory';
  // A key that may read only what lies inside a directory is refused a file of the directory's name.
  if (await client.files.stat(path, { at }).catch(ignoring('forbidden'))) return 'file';
  const [version] = (await collect(client.history.versions(path), 1).catch(ignoring('not_found', 'forbidden'))) ?? [];
  if (version && !version.deleted) return 'file';
  if (await holdsEntries(client, path, until)) return 'directory';
  if (version) return 'file';
  const entry = await entryAt(client, path).catch(ignoring('not_found'));
  if (entry) return entry.type;
  throw new AfsError(
    'not_found',
    `There is no file or directory ${quote(path)}, and there was none at ${at.toISOString()}.`,
  );
}
