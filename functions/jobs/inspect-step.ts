import type { CallOptions } from '../../common/deadline.js';
import { ignoring } from '../../common/errors.js';
import type { Current } from '../files/commit.js';
import type { Scope } from '../files/scope.js';
import { openForCopy, PIECE_BYTES } from '../storage/bodies.js';
import { createdAt } from '../storage/creation-time.js';
import { findVersions } from '../storage/find-versions.js';
import { toBase, trailFrom, UNREAD_TRAIL } from '../storage/write-trail.js';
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

interface InspectOptions extends CallOptions {
  /** Does not look again at a file whose head the plan has read. */
  trustsPlan?: boolean;
  /** Takes a put's file as it finds it. */
  replacesAny?: boolean;
  /** What `listDoomedFiles` found. */
  listed: Map<string, Current>;
}

/**
 * A plain delete needs only its file's version, so a listing can stand in for many reads. It gives the files that it
 * found unchanged, and the others are read singly. So are all in a store that cannot list versions.
 */
export async function listDoomedFiles({ store }: Scope, steps: Step[], call: CallOptions) {
  const removals = steps.flatMap((step) => (step.put || !step.delete || step.delete.over?.base ? [] : step.delete));
  const keys = removals.map(({ key }) => key);
  const found = await findVersions(store, keys, call).catch(ignoring());
  const listed = new Map<string, Current>();
  for (const { key, over } of removals) {
    const newest = found?.get(key)?.[0];
    // Without versioning, only the file's trail can tell what became of a delete whose answer was lost.
    if (!newest || newest.deleted || newest.versionId === 'null') continue;
    const file = { ...newest, key, metadata: UNREAD_TRAIL };
    if (isUnchanged(file, over)) listed.set(key, file);
  }
  return listed;
}

/** Looks at a step's files, and gives nothing if one has changed since the plan was made. */
export async function inspectStep(
  { store }: Scope,
  step: Step,
  { signal, trustsPlan, replacesAny, listed }: InspectOptions,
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
      ? openForCopy(store, removal.key, { wholeBytes, handlesChange: true, signal })
      : store.head(removal.key, { signal }));
  } else if (removal) {
    found.delete = listed.get(removal.key) ?? (await look(removal));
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
