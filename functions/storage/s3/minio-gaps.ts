import { parentOf, prefixOf } from '../../../common/paths.js';
import { compareKeys } from '../listing.js';

/*
 * Started inside `a/`, MinIO counts `a-1`, `a.txt` and the like toward the page, though they come before the start. It
 * then stops too soon and may call that page the last. On its way out it can still add a file from each directory
 * above, which leaves a gap in the page. A listing that starts in its prefix's own directory is right.
 */

/** The directories between a prefix and a start, outermost first and without their slashes. */
export const listDirectoriesBetween = (prefix: string, start: string): string[] =>
  [...start.matchAll(/\//g)].flatMap(({ index }) => (index >= prefix.length ? [start.slice(0, index)] : []));

/** Whether the last key lies in a directory above the one before it, as a key after a gap does. */
export function endsByClimbing(start: string, keys: string[]): boolean {
  const directory = prefixOf(parentOf(keys.at(-1) ?? start));
  const before = keys.findLast((key) => key !== keys.at(-1)) ?? start;
  return before.startsWith(directory) && before.includes('/', directory.length);
}

/** Whether MinIO has anything to miscount. `findFirst` gives the first key that starts with a text. */
export async function haveLookalikes(directories: string[], findFirst: (start: string) => Promise<string | undefined>) {
  const firsts = await Promise.all(directories.map(findFirst));
  return firsts.some((first, at) => first !== undefined && compareKeys(first, `${directories[at]}/`) < 0);
}
