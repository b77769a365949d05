import pMap from 'p-map';
import type { CallOptions } from '../../common/deadline.js';
import { type AfsError, isAfsError } from '../../common/errors.js';
import { ancestorsOf, prefixOf } from '../../common/paths.js';
import { compareKeys, findSharedFolder } from '../storage/listing.js';
import { MAX_PAGE, type ObjectInfo } from '../storage/object-store.js';
import { holdsAnything } from './name-clashes.js';
import type { Scope } from './scope.js';

/** What some names stand for. It knows of hidden files too, and of more names than were asked about. */
export interface Survey {
  files: Map<string, ObjectInfo>;
  directories: Set<string>;
  /** The names that the store does not take, as a folder takes none behind a symbolic link. */
  refusals: Map<string, AfsError>;
}

/** So few names are looked up one by one. */
const FEW_NAMES = 4;
/** A listing is given room for this many keys for each name that it is meant to settle. */
const KEYS_PER_NAME = 50;
const AT_ONCE = 32;

/**
 * Learns which of many keys are files, at a cost that follows their number and not the size of their directories.
 * With `forNewFiles` it also learns what stands in a new file's way: a directory of its name, or a file above it.
 *
 * One page of a listing, begun at the first name, usually settles them all. Those that it does not reach lie far apart,
 * so they are split in two, and each half gets a page of its own.
 */
export async function surveyNames(
  scope: Scope,
  keys: string[],
  { signal, forNewFiles }: CallOptions & { forNewFiles: boolean },
): Promise<Survey> {
  const survey: Survey = { files: new Map(), directories: new Set(), refusals: new Map() };
  const wanted = new Set(keys);

  const lookUp = async (name: string): Promise<void> => {
    const head = await scope.store.head(name, { signal });
    if (head) survey.files.set(name, head);
    else if (forNewFiles && wanted.has(name) && (await holdsAnything(scope, prefixOf(name), { signal })))
      survey.directories.add(name);
  };
  /** Gives the names that the page did not reach. */
  const list = async (names: string[]): Promise<string[]> => {
    const limit = Math.min(MAX_PAGE, names.length * KEYS_PER_NAME);
    const { objects, next } = await scope.store.list({ ...startOf(names), limit, signal });
    for (const object of objects) {
      survey.files.set(object.key, object);
      for (const directory of ancestorsOf(object.key)) survey.directories.add(directory);
    }
    return next === undefined ? [] : names.filter((name) => compareKeys(prefixOf(name), next) > 0);
  };

  /** Gives the groups of names that are still open. */
  const settle = async (group: string[]): Promise<string[][]> => {
    const [name = ''] = group;
    try {
      if (group.length > 1) return halve(await list(group));
      await lookUp(name);
    } catch (error) {
      if (!isAfsError(error, 'forbidden', 'invalid_path')) throw error;
      if (group.length > 1) return halve(group);
      survey.refusals.set(name, error);
    }
    return [];
  };

  const parents = new Set(forNewFiles ? keys.flatMap(ancestorsOf) : []);
  const top = findSharedFolder(keys);
  const names = [...new Set([...keys, ...parents])].sort(compareKeys);
  // A listing of the directory that holds all the keys does not show that directory's own name, or those above it.
  let groups = [
    ...names.filter((name) => !name.startsWith(top)).map((name) => [name]),
    names.filter((name) => name.startsWith(top)),
  ];
  while (groups.length > 0) {
    const tasks = groups.flatMap((group) => (group.length > FEW_NAMES ? [group] : group.map((name) => [name])));
    groups = (await pMap(tasks, settle, { concurrency: AT_ONCE })).flat();
  }
  return survey;
}

function halve(names: string[]): string[][] {
  const middle = Math.ceil(names.length / 2);
  return [names.slice(0, middle), names.slice(middle)];
}

/** Where a listing must begin to show the first of these sorted names, and little before it. */
function startOf(names: string[]): { prefix: string; after?: string } {
  const prefix = findSharedFolder(names);
  // MinIO refuses to start after a key whose last name is `.` or `..`.
  const after = (names[0] as string).replace(/[.\s]*.$/su, '');
  return { prefix, after: after === prefix ? undefined : after };
}
