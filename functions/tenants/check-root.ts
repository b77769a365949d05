import type { TenantSettings } from '../contract/tenants.js';
import type { CallOptions } from '../core/deadline.js';
import { AfsError, ignoring } from '../core/errors.js';
import { ancestorsOf, hasGlobName, prefixOf } from '../core/paths.js';
import { quote } from '../core/quote.js';
import type { Files } from '../files/files.js';
import { splitGlobList } from '../files/globs/glob-lists.js';
import { mountAt } from '../files/mounts.js';
import { normalizeRoot } from '../files/roots.js';

const invalid = (message: string) => new AfsError('invalid_request', message);

/** The root of a new key or token, in canonical form. `outer` is that of the key which asks for a token. */
export function checkRoot(
  settings: TenantSettings,
  input: string | undefined,
  outer = '',
): { root?: string; warnings: string[] } {
  const root = normalizeRoot(input);
  if (root === undefined) return { warnings: [] };
  const whole = normalizeRoot(prefixOf(outer) + root) ?? '';
  const mount = mountAt(settings.mounts, root) ?? mountAt(settings.mounts, whole);
  if (mount) throw invalid(`A root cannot lie in the mount ${quote(mount.path)}. Choose another.`);
  if (hasGlobName(root)) {
    const directory = root.replace(/\/?[^/]*\*.*/s, '');
    const advice = directory
      ? `Give one directory, such as ${quote(directory)}.`
      : 'For all files, leave the root out.';
    throw invalid(`The root ${quote(root)} is a glob. ${advice}`);
  }
  const isOdd = /[*?{]|^\s|\s$/.test(root) || splitGlobList(root) !== undefined;
  const doubt = `The root ${quote(root)} is one directory of just that name, with any wildcards, braces, quotes and spaces.`;
  return { root, warnings: isOdd ? [doubt] : [] };
}

/** Refuses a root that is a file, or lies beneath one. `files` is the asker's, so a file that it may not read stays unknown. */
export async function checkRootIsNoFile(files: Files, input: string | undefined, options: CallOptions): Promise<void> {
  const root = normalizeRoot(input);
  const paths = root === undefined ? [] : [...ancestorsOf(root), root];
  const heads = await Promise.all(paths.map((path) => files.stat(path, options).catch(ignoring('forbidden'))));
  const file = paths.find((_, at) => heads[at]);
  if (file === undefined) return;
  const advice = 'To give access to one file, name it in read and write.';
  throw new AfsError('conflict', `A root must be a directory, and ${quote(file)} is a file. ${advice}`);
}
