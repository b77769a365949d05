import type { CallOptions } from '../../common/deadline.js';
import { ignoring } from '../../common/errors.js';
import type { Current } from '../files/commit.js';
import type { Scope } from '../files/scope.js';
import { type OpenObject, openForCopy, PIECE_BYTES } from '../storage/bodies.js';
import type { BatchJournal } from './batch-journal.js';
import type { Found } from './inspect-step.js';
import { type Bases, isUnchanged, type Put, type Step } from './steps.js';
import { type Recipe, VersionReader } from './version-reader.js';

/** A step whose batch has begun. `found` is absent if an earlier call began it. */
export interface Begun {
  bases: Bases;
  found?: Found;
  journal: BatchJournal;
}

export function isAsBegun(step: Step, { bases }: Begun, kind: keyof Bases, current: Current | null): boolean {
  const over = step[kind]?.over ?? null;
  return isUnchanged(current, over && { ...over, base: bases[kind] });
}

/** Opens the source of a step's put. It gives nothing if that has gone, or has changed where it may not. */
export async function openSource(
  scope: Scope,
  step: Step,
  begun: Begun,
  options: CallOptions & { handlesChange: boolean },
): Promise<OpenObject | null | undefined> {
  const [{ store }, { signal }] = [scope, options];
  const { source, sourceState, size } = step.put as Put & { source: Recipe };
  if (begun.found?.delete?.body) return begun.found.delete as OpenObject;
  if (source.versionId !== undefined) {
    if (step.delete && !begun.found && !isAsBegun(step, begun, 'delete', await store.head(step.delete.key, { signal })))
      return undefined;
    if (!source.takeOut) return openForCopy(store, source.key, { ...options, versionId: source.versionId });
    return new VersionReader(scope, { signal }).build(source).catch(ignoring('not_found'));
  }
  const object = await openForCopy(store, source.key, { ...options, wholeBytes: Math.min(size, PIECE_BYTES) });
  if (step.delete && !isAsBegun(step, begun, 'delete', object)) return undefined;
  return sourceState && !isUnchanged(object, sourceState) ? undefined : object;
}
