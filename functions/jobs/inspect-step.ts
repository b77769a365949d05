import type { CallOptions } from '../../common/deadline.js';
import type { Current } from '../files/commit.js';
import type { Scope } from '../files/scope.js';
import { openObject, PIECE_BYTES } from '../storage/bodies.js';
import { createdAt } from '../storage/creation-time.js';
import { toBase, trailFrom } from '../storage/write-trail.js';
import { type Bases, type FileState, isUnchanged, type Step } from './steps.js';

/** The files of a step, as they were found just before it runs. */
export interface Found {
  put?: Current | null;
  delete?: Current | null;
}

/** Whether a step puts the very bytes that it then deletes, so that one read serves both. */
const movesAsItIs = ({ put, delete: removal }: Step): boolean =>
  put?.source !== undefined &&
  put.source.key === removal?.key &&
  !put.source.takeOut &&
  (!removal.over?.base || put.source.versionId === removal.over.base.versionId);

/**
 * Looks at a step's files, and gives nothing if one has changed since the plan was made. With `trustsPlan` it does not
 * look again at a file whose head the plan has read. With `replacesAny` it takes a put's file as it finds it.
 */
export async function inspectStep(
  { store }: Scope,
  step: Step,
  { signal, trustsPlan, replacesAny }: CallOptions & { trustsPlan?: boolean; replacesAny?: boolean },
): Promise<Found | undefined> {
  const look = async ({ key, over }: { key: string; over: FileState | null }): Promise<Current | null> => {
    if (!over?.base || !trustsPlan) return over && store.head(key, { signal });
    // The write's own condition finds out if this no longer holds.
    const { etag, size, modifiedAt, base } = over;
    const metadata = { ...trailFrom(base), ...createdAt(over.createdAt) };
    return { key, etag, size, modifiedAt: new Date(modifiedAt), versionId: base.versionId, metadata };
  };
  const { put, delete: removal } = step;
  const found: Found = { put: put && (await look(put)) };
  if (removal && put) {
    // A file that has changed must not be copied, so the source of a move is always read.
    const wholeBytes = Math.min(put.size, PIECE_BYTES);
    found.delete = await (movesAsItIs(step)
      ? openObject(store, removal.key, { wholeBytes, signal })
      : store.head(removal.key, { signal }));
  } else if (removal) {
    found.delete = await look(removal);
    // Somebody else has deleted it, which is all that the step asks for.
    if (!found.delete) return found;
  }
  const holds = (kind: keyof Found) => !step[kind] || isUnchanged(found[kind] ?? null, step[kind].over);
  return (replacesAny || holds('put')) && holds('delete') ? found : undefined;
}

export const toBases = ({ put, delete: removal }: Found): Bases => ({
  put: put === undefined ? undefined : toBase(put),
  delete: removal ? toBase(removal) : undefined,
});
