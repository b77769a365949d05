import type { WriteAnswer } from '../../common/contract/files.js';
import type { RestoreRequest } from '../../common/contract/history.js';
import { type Current, commitWrite } from '../files/commit.js';
import { asCopied, asRestored } from '../files/lineage.js';
import { admit, type Scope } from '../files/scope.js';
import { goneError, requireVersioning } from '../files/versioning.js';
import type { Conditions, WriteOptions } from '../files/write-options.js';
import { checkConditions } from '../files/writes.js';
import { allowTimeToCopy } from '../jobs/pacing.js';
import { openObject } from '../storage/bodies.js';
import { checkVersionId, findKeyWithHistory, findNewestContent } from './versions.js';

export interface RestoreOptions extends WriteOptions, Conditions, RestoreRequest {}

/** Writes an old version again as the newest. No version is removed. Without a version's id, a file that exists is left alone. */
export async function restoreVersion(scope: Scope, path: string, options: RestoreOptions): Promise<WriteAnswer> {
  const { versionId, from, signal } = options;
  const target = admit(scope, path, 'write', 'read');
  checkVersionId(versionId, 'version id');
  await requireVersioning(scope, options);
  const key = await findKeyWithHistory(scope, target, options);
  const source = from === undefined ? key : await findKeyWithHistory(scope, admit(scope, from, 'read'), options);
  const id = versionId ?? (await findNewestContent(scope, source, options));
  const size = (await scope.store.head(source, { versionId: id, signal }))?.size ?? 0;
  const timed = allowTimeToCopy(size, options);
  const change = async (current: Current | null) => {
    checkConditions(target.path, current, options);
    if (current && versionId === undefined) return undefined;
    const version = await openObject(scope.store, source, { versionId: id, signal: timed.signal });
    if (!version) throw goneError(source);
    return source === key ? asRestored(version, current) : asCopied(version);
  };
  return commitWrite(scope, { path: key, spellings: [key] }, { kind: 'overwrite', change }, timed);
}
