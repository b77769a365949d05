import { ancestorsOf, prefixOf, relativeTo } from '../../../../common/paths.js';
import type { Client } from '../../client.js';

export const IGNORE_FILE = '.gitignore';

/**
 * After a grep, Mastra reads the `.gitignore` of every directory above a match. This names those that do not exist,
 * from one listing, so that matches in 800 directories do not cost 800 requests. `matches` are paths from `directory`.
 */
export async function absentIgnoreFiles(client: Client, directory: string, matches: string[]): Promise<Set<string>> {
  const wanted = new Set(matches.flatMap(ancestorsOf).map((parent) => `${parent}/${IGNORE_FILE}`));
  if (wanted.size < 2) return new Set();
  const relative = relativeTo(directory);
  for await (const { path } of client.files.list({ directory, recursive: true, glob: IGNORE_FILE }))
    wanted.delete(relative(path));
  return new Set([...wanted].map((path) => prefixOf(directory) + path));
}
