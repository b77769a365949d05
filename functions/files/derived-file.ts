import { hash } from 'node:crypto';
import type { WriteAnswer } from '../../common/contract/files.js';
import { overwriteAttributes } from '../storage/executable.js';
import { type Current, commitWrite } from './commit.js';
import { admit, type Scope } from './scope.js';
import type { WriteOptions } from './write-options.js';
import { existsError } from './writes.js';

export interface DerivedFileOptions extends WriteOptions {
  overwrite: boolean;
}

/**
 * Writes a file whose bytes are worked out from other files. `derive` runs only once the rules and `overwrite` allow the
 * write, and not at all in a repeat whose first try has landed, since its sources may be gone by then. It runs again if
 * somebody changes the file meanwhile, which may be one of those sources.
 */
export function writeDerivedFile(
  scope: Scope,
  path: string,
  derive: () => Promise<Uint8Array>,
  options: DerivedFileOptions,
): Promise<WriteAnswer> {
  const target = admit(scope, path, 'write');
  let derived: { body: Uint8Array; over?: string } | undefined;
  const change = async (current: Current | null) => {
    if (current && !options.overwrite) throw existsError(target.path);
    if (!derived || derived.over !== current?.etag) derived = { body: await derive(), over: current?.etag };
    const { body } = derived;
    // An approval holds for these very bytes, so it is asked for again if a source has changed.
    return { body, attributes: overwriteAttributes(current, undefined), sourceEtag: hash('sha256', body) };
  };
  return commitWrite(scope, target, { kind: 'overwrite', change }, options);
}
