import type { CallOptions } from '../../common/deadline.js';
import { AfsError } from '../../common/errors.js';
import { ancestorsOf, normalizeDirectory, prefixOf } from '../../common/paths.js';
import { quote } from '../../common/quote.js';
import { swap, swapOut } from '../storage/compare-and-swap.js';
import { showsAnything } from './listing.js';
import { checkNoFileAt } from './name-clashes.js';
import { isVisible, prefixesFor, type Scope } from './scope.js';

/** Stores the empty object `path/`, as the S3 console does. It is no error if the directory exists. */
export async function createDirectory(scope: Scope, input: string, options: CallOptions): Promise<string> {
  const path = normalizeDirectory(input);
  if (path === '') throw new AfsError('invalid_path', 'The root always exists. Give the path of a directory in it.');
  scope.policy.require('write', path);
  await checkNoFileAt(scope, [...ancestorsOf(path), path], options);
  const key = prefixOf(path);
  const read = (signal: AbortSignal) => scope.store.head(key, { signal });
  // On disk the directory may exist only for the sake of its files, so the marker is always tried.
  await swap(scope.store, key, { read, assume: null, signal: options.signal }, (marker) =>
    marker ? undefined : { body: new Uint8Array() },
  );
  return path;
}

/** Removes an empty directory. False if there was none. */
export async function deleteDirectory(scope: Scope, input: string, { signal }: CallOptions): Promise<boolean> {
  const path = normalizeDirectory(input);
  if (path === '')
    throw new AfsError('invalid_path', 'The root cannot be removed. Give the path of a directory in it.');
  scope.policy.require('write', path);
  const key = prefixOf(path);
  const { objects } = await scope.store.list({ prefix: key, limit: 2, signal });
  // The answer must be the same whether or not there are files that the caller may not see.
  const holdsFiles =
    objects.some((object) => object.key !== key) &&
    (!scope.policy.hidesFiles || (await showsAnything(scope, key, { signal, except: key })));
  if (holdsFiles) {
    throw new AfsError(
      'conflict',
      `The directory ${quote(path)} is not empty. To delete what it holds too, set recursive to true.`,
    );
  }
  if (scope.policy.hidesFiles && !(objects[0]?.key === key && isVisible(scope, key))) return false;
  return (await swapOut(scope.store, key, { read: (signal) => scope.store.head(key, { signal }), signal })).applied;
}

export async function directoryExists(scope: Scope, input: string, options: CallOptions): Promise<boolean> {
  for (const prefix of prefixesFor(input))
    if (prefix === '' || (await showsAnything(scope, prefix, options))) return true;
  return false;
}
