import type { CallOptions } from '../../common/deadline.js';
import { AfsError } from '../../common/errors.js';
import { quote } from '../../common/quote.js';
import type { EarlierNames } from '../files/moves/earlier-names.js';
import { PastReader } from '../files/past/past-reader.js';
import { checkPastTime, formatTime } from '../files/past/past-time.js';
import { admit, type Scope } from '../files/scope.js';
import { requireVersioning } from '../files/versioning.js';
import { wasCreated } from '../storage/write-trail.js';
import { openEarlierNames } from './moved-versions.js';
import { findKeyWithHistory } from './versions.js';

export type VersionFinder = ReturnType<typeof createVersionFinder>;

/**
 * Gives a function that finds a path's version at a time. Its calls share what they have read, so it serves one
 * request.
 */
export function createVersionFinder(scope: Scope, { signal }: CallOptions) {
  const names = openEarlierNames(scope, { signal });
  const readers = {
    names,
    reader: new PastReader(scope, { signal }, names.tracker),
    signal,
  };
  return (path: string, at: string | Date) => findVersionAt(scope, path, at, readers);
}

interface Readers extends CallOptions {
  names: EarlierNames;
  reader: PastReader;
}

/**
 * The version that a path held at a time or, if it held none, the one that its file had then under an earlier name.
 * It throws `not_found` if that version is gone.
 */
async function findVersionAt(scope: Scope, path: string, at: string | Date, { names, reader, signal }: Readers) {
  const target = admit(scope, path, 'read');
  const time = checkPastTime(scope, at, 'at');
  await requireVersioning(scope, { signal });
  const key = await findKeyWithHistory(scope, target, { signal });
  const readState = async (key: string) =>
    reader.readState({ key, versions: await names.tracker.listVersions(key) }, time);
  const goneError = () =>
    new AfsError(
      'not_found',
      `The version that ${quote(key)} had at ${formatTime(time)} is gone: it was purged, or is older than versions are kept.`,
    );

  const held = await readState(key);
  if (held === 'gone') throw goneError();
  if (held !== 'absent') return { path: key, versionId: held.versionId };

  const life = await names.traceName(key);
  const stretches = [...life.stretches];
  let isUnknown = false;
  for (const name of life.names.keys()) {
    const state = await readState(name);
    if (typeof state === 'string') isUnknown ||= state === 'gone';
    else if (stretches.some(({ versions }) => versions.includes(state)))
      return { path: name, versionId: state.versionId };
  }
  // What is gone at an earlier name was another file's, if this one was made later or had come here already.
  const oldest = stretches.at(-1);
  const wasMadeLater = oldest && !oldest.arrival && wasCreated(oldest.first) && +oldest.first.modifiedAt > time;
  const hadArrived = stretches.some((it) => it.key === key && +it.first.modifiedAt <= time);
  if (isUnknown && !wasMadeLater && !hadArrived) throw goneError();
  return undefined;
}
