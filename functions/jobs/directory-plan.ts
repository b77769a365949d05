import pMap, { pMapSkip } from 'p-map';
import type { CallOptions } from '../../common/deadline.js';
import { AfsError, ignoring } from '../../common/errors.js';
import { LIMITS } from '../../common/limits.js';
import { ancestorsOf, isWithin, normalizeDirectory, normalizePath, prefixOf } from '../../common/paths.js';
import { quote } from '../../common/quote.js';
import { isLeftover } from '../files/lineage.js';
import { checkNoFileAt, isDirectoryError, isFileError } from '../files/name-clashes.js';
import { skipHidden } from '../files/readable-keys.js';
import { isVisible, prefixesFor, type Scope, topLayer } from '../files/scope.js';
import { existsError } from '../files/writes.js';
import { listAll } from '../storage/listing.js';
import type { ObjectInfo } from '../storage/object-store.js';
import type { JobPlan } from './job-store.js';
import { listedState, type Step } from './steps.js';
import { VersionReader } from './version-reader.js';

export type DirectoryRequest =
  | { kind: 'delete'; from: string; to?: undefined }
  | { kind: 'move' | 'copy'; from: string; to: string; overwrite: boolean };

export interface DirectoryDetails {
  /** The directories that were made on purpose, under their new names. They are made again there. */
  markers: string[];
  /** How many files a copy found at its target already. */
  present?: number;
}

interface PlanOptions extends CallOptions {
  /** The same copy was begun before and never finished, so a file at the target does not refuse the job. */
  mayBeHalfCopied: boolean;
  /** A copy skips a source that changes after the plan was made. */
  pinsSources: boolean;
}

interface Transfer {
  file: ObjectInfo;
  /** Its new name, and the file that has this name now. */
  path: string;
  existing?: ObjectInfo;
}

const isMarker = ({ key }: ObjectInfo): boolean => key.endsWith('/');

/**
 * Lists a directory, and makes every check that its files need before any is changed. Files that the caller may not see
 * are left where they are. It gives nothing if there is no such directory.
 */
export async function planDirectory(
  scope: Scope,
  request: DirectoryRequest,
  options: PlanOptions,
): Promise<JobPlan<DirectoryDetails> | undefined> {
  await topLayer(scope).requireOpen({ prefix: prefixOf(normalizeDirectory(request.from)), whole: true }, scope.policy);
  const readable = { ...scope, store: skipHidden(scope) };
  const entries = await listUnder(readable, request.from, (key) => isVisible(scope, key), options);
  if (entries.length === 0) return undefined;
  const files = entries.filter((entry) => !isMarker(entry));
  if (request.kind !== 'copy') {
    for (const { key } of entries) scope.policy.require('write', key.normalize('NFC').replace(/\/$/, ''));
  }
  const removalOf = (file: ObjectInfo) => ({ key: file.key, over: listedState(file) });
  if (request.kind === 'delete')
    return { steps: files.map((file) => ({ delete: removalOf(file) })), details: { markers: [] } };

  const [from, to] = [normalizeDirectory(request.from), normalizeDirectory(request.to)];
  if (isWithin(to, from)) {
    throw new AfsError(
      'invalid_request',
      `A directory cannot be ${request.kind === 'move' ? 'moved' : 'copied'} into itself.`,
    );
  }
  const depth = from.split('/').length;
  const targetOf = ({ key }: ObjectInfo): string => {
    const path = normalizePath([to, ...key.split('/').slice(depth)].join('/').replace(/\/$/, ''));
    scope.policy.require('write', path);
    return path;
  };
  const targets = new Map(files.map((file) => [file, targetOf(file)]));
  const markers = entries.filter(isMarker).map(targetOf);
  await checkNoFileAt(scope, [...ancestorsOf(to), to], options);
  const taken = await takenNames(scope, request.to, options);
  for (const marker of markers) taken.checkDirectory(marker);

  const transfers = [...targets].map(([file, path]): Transfer => {
    const existing = taken.claim(path);
    if (existing && path.startsWith(prefixOf(from))) {
      throw new AfsError('conflict', `${quote(path)} would be both replaced and read. Go by way of another directory.`);
    }
    return { file, path, existing };
  });
  const unlessDone = async ({ existing, ...rest }: Transfer) => {
    const verdict = existing && (await judgeExisting(scope, request, { ...rest, existing }, options));
    // A step that expects no file at its target is skipped when it finds one.
    return verdict === 'done' ? pMapSkip : { ...rest, existing: verdict === 'replace' ? existing : undefined };
  };
  const needed = await pMap(transfers, unlessDone, { concurrency: 32 });
  const steps = needed.map(({ file, path, existing }): Step => {
    const put = {
      key: existing?.key ?? path,
      over: existing ? listedState(existing) : null,
      source: { key: file.key },
      size: file.size,
    };
    if (request.kind === 'move') return { put: { ...put, movedFrom: file.key }, delete: removalOf(file) };
    return { put: { ...put, sourceState: options.pinsSources ? listedState(file) : undefined } };
  });
  return { steps, details: { markers, present: transfers.length - steps.length } };
}

/**
 * Decides about a file that is at the target already, and throws if that refuses the job. What an unfinished move has
 * left there may always be replaced.
 */
async function judgeExisting(
  scope: Scope,
  { kind, overwrite }: Extract<DirectoryRequest, { to: string }>,
  { file, path, existing }: Required<Transfer>,
  { mayBeHalfCopied, signal }: PlanOptions,
): Promise<'done' | 'replace' | 'skip'> {
  const isRepeat = kind === 'copy' && mayBeHalfCopied;
  if (isRepeat && scope.policy.allows('read', path)) {
    const contentOf = (info: ObjectInfo) => ({ key: info.key, head: { ...info, metadata: {} } });
    const reader = new VersionReader(scope, { signal });
    if (await reader.isSame(contentOf(file), contentOf(existing)).catch(ignoring('not_found'))) return 'done';
  }
  if (overwrite) return 'replace';
  if (isRepeat) return 'skip';
  if (kind === 'move') {
    const [source, target] = await Promise.all([file, existing].map(({ key }) => scope.store.head(key, { signal })));
    if (source && target && isLeftover(target, source)) return 'replace';
  }
  throw existsError(path);
}

/** What the target directory holds, to check each new name against. */
async function takenNames(scope: Scope, directory: string, options: CallOptions) {
  const entries = await listUnder(scope, directory, () => true, options);
  const files = new Map(entries.map((entry) => [entry.key.normalize('NFC'), entry]));
  const directories = new Set([...files.keys()].flatMap(ancestorsOf));
  const claimed = new Set<string>();
  const checkDirectory = (path: string): void => {
    const file = ancestorsOf(prefixOf(path)).find((ancestor) => files.has(ancestor));
    if (file) throw isFileError(file);
  };
  /** Gives the file that is there already, if there is one. */
  const claim = (path: string): ObjectInfo | undefined => {
    if (claimed.has(path)) {
      throw new AfsError(
        'conflict',
        `Two files would be named ${quote(path)}: their names differ only in Unicode form. Move one first.`,
      );
    }
    claimed.add(path);
    if (files.has(path)) return files.get(path);
    if (directories.has(path)) throw isDirectoryError(path);
    checkDirectory(path);
    return undefined;
  };
  return { checkDirectory, claim };
}

export async function listUnder(
  scope: Scope,
  directory: string,
  keep: (key: string) => boolean,
  { signal }: CallOptions,
): Promise<ObjectInfo[]> {
  const entries: ObjectInfo[] = [];
  for (const prefix of prefixesFor(directory)) {
    for await (const entry of listAll(scope.store, { prefix, allMarkers: true, signal })) {
      if (typeof entry !== 'string' && keep(entry.key) && entries.push(entry) > LIMITS.jobFiles) {
        const message = `${quote(directory)} holds more than ${LIMITS.jobFiles} files, the most for one call. Work on the directories inside it one by one.`;
        throw new AfsError('too_large', message);
      }
    }
  }
  return entries;
}
