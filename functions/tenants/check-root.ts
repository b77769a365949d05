import type { TenantSettings } from '../../common/contract/tenants.js';
import type { CallOptions } from '../../common/deadline.js';
import { AfsError, ignoring } from '../../common/errors.js';
import { ancestorsOf, prefixOf } from '../../common/paths.js';
import { quote } from '../../common/quote.js';
import type { Files } from '../file-api/files.js';
import { findMount } from '../layers/mount.js';
import { findGlobRootError, isOddRoot, normalizeRoot } from '../layers/roots.js';

/** The root of a new key or token, in canonical form. `outer` is that of the key which asks for a token. */
export function checkRoot(
  settings: TenantSettings,
  input: string | undefined,
  outer = '',
): { root?: string; warnings: string[] } {
  const root = normalizeRoot(input);
  if (root === undefined) return { warnings: [] };
  const whole = normalizeRoot(prefixOf(outer) + root) ?? '';
  const mount = findMount(settings.mounts, root) ?? findMount(settings.mounts, whole);
  if (mount)
    throw new AfsError('invalid_request', `A root cannot lie in the mount ${quote(mount.path)}. Choose another.`);
  const globError = findGlobRootError(root, 'For all files, leave the root out.');
  if (globError) throw globError;
  const doubt = `The root ${quote(root)} is one directory of just that name, with any wildcards, braces, quotes and spaces.`;
  return { root, warnings: isOddRoot(root) ? [doubt] : [] };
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
