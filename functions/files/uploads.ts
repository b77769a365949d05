import type { CallOptions } from '../../common/deadline.js';
import { AfsError } from '../../common/errors.js';
import { randomId } from '../../common/ids.js';
import { formatBytes, LIMITS } from '../../common/limits.js';
import { quote } from '../../common/quote.js';
import { inheritCreationTime } from '../storage/creation-time.js';
import { overwriteAttributes } from '../storage/executable.js';
import type { PlannedPut } from '../storage/presigner.js';
import { extendTrail, WRITE_ID_LENGTH } from '../storage/write-trail.js';
import { Journal } from './change-sets/journal.js';
import type { Diversion } from './layer.js';
import { inheritLineage } from './lineage.js';
import { checkNameIsFree } from './name-clashes.js';
import { findKey, readClock, type Scope, topLayer } from './scope.js';
import type { ChangeSetRef, Conditions } from './write-options.js';
import { admitWrite, checkConditions, existsError } from './writes.js';

export interface UploadOptions extends CallOptions, Conditions {
  overwrite: boolean;
  executable?: boolean;
  changeSet?: ChangeSetRef;
  /** When the plan can no longer be carried out. */
  until: number;
}

/** An upload as the caller sees it. If it is diverted, that put alone is made. */
export interface PlannedUpload extends PlannedPut {
  diverted?: Diversion;
}

/** The most that S3 takes in one put. */
const MAX_UPLOAD_BYTES = 5 * 1024 ** 3;

/**
 * Makes every check of a write whose bytes will go straight to storage. The put is conditional on the state that was
 * checked, and carries our write trail, so that its change set finds it as it finds a write whose answer was lost.
 */
export async function planUpload(
  scope: Scope,
  path: string,
  size: number,
  options: UploadOptions,
): Promise<PlannedUpload> {
  const target = admitWrite(scope, path, options);
  if (size > MAX_UPLOAD_BYTES) {
    throw new AfsError('too_large', `An upload holds at most ${formatBytes(MAX_UPLOAD_BYTES)}. Split the file.`);
  }
  const { until, signal = AbortSignal.timeout(LIMITS.requestMs) } = options;
  const key = await findKey(scope, target, options);
  const journal = new Journal(scope, key, undefined, options);
  const current = await scope.store.head(key, { signal });
  checkConditions(target.path, current, options);
  if (current && !options.overwrite) throw existsError(target.path);
  // The URL's condition holds the file's ETag, which is a hash of its content.
  if (current && !scope.policy.allows('read', target.path)) {
    throw new AfsError(
      'forbidden',
      `This key may not read ${quote(target.path)}, so it cannot replace it by URL. Delete the file first, or choose another path.`,
    );
  }
  if (!current) await checkNameIsFree(scope, key, options);
  await scope.quota?.take([{ key, before: current?.size ?? 0, after: size }], { signal, reserveUntil: until });
  const writeId = randomId(WRITE_ID_LENGTH);
  await journal.intend('put', current, { writeId, signal });
  const mode = current ? ({ kind: 'update', etag: current.etag } as const) : ({ kind: 'create' } as const);
  const put: PlannedPut = {
    key,
    size,
    mode,
    attributes: overwriteAttributes(current, options.executable),
    metadata: {
      ...journal.metadata,
      ...inheritLineage(current),
      ...inheritCreationTime(current, readClock(scope)),
      ...extendTrail(current, writeId),
    },
  };
  return { ...put, diverted: await topLayer(scope).divertUpload(put, { signal }) };
}
