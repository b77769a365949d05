import { LIMITS } from '../../common/limits.js';
import type { GetOptions, HeadOptions, ObjectHead, StoredObject } from '../storage/object-store.js';
import { type Decoding, decodeFile } from './decode-file.js';
import { admit, type Scope } from './scope.js';

/** Checks that the caller may read a path, and tries each key that it may be stored under. */
export async function readAnySpelling<T>(
  scope: Scope,
  input: string,
  read: (key: string) => Promise<T | null>,
): Promise<T | null> {
  for (const key of admit(scope, input, 'read').spellings) {
    const found = await read(key);
    if (found) return found;
  }
  return null;
}

export function statFile(scope: Scope, path: string, options: HeadOptions): Promise<ObjectHead | null> {
  return readAnySpelling(scope, path, (key) => scope.store.head(key, options));
}

export function readBytes(scope: Scope, path: string, options: GetOptions): Promise<StoredObject | null> {
  return readAnySpelling(scope, path, (key) => scope.store.get(key, options));
}

export async function readText(scope: Scope, path: string, options: HeadOptions & Decoding): Promise<string | null> {
  const { signal, versionId } = options;
  const object = await readBytes(scope, path, { signal, versionId, maxBytes: LIMITS.textFileBytes });
  return object && (await decodeFile(object.key, object.body, options, scope.fallbackEncoding)).text;
}
