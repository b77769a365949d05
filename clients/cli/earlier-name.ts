import { ignoring } from '../../common/errors.js';
import type { Client } from '../typescript/client.js';

/** The other name that the file at a path had at a time, if it has been moved since. */
export function findEarlierName(client: Client, path: string, at: Date): Promise<string | undefined> {
  const search = async () => {
    for await (const version of client.history.versions(path))
      if (new Date(version.modifiedAt) <= at) return version.deleted ? undefined : version.path;
    return undefined;
  };
  return search().catch(ignoring('not_found'));
}
