import type { CallOptions } from '../../common/deadline.js';
import { AfsError } from '../../common/errors.js';
import { LIMITS } from '../../common/limits.js';
import { ancestorsOf, normalizeDirectory, parentOf } from '../../common/paths.js';
import { quote } from '../../common/quote.js';
import { createYielder } from '../core/yielder.js';
import { skipHidden } from '../files/readable-keys.js';
import { isVisible, prefixesFor, type Scope } from '../files/scope.js';
import { compareKeys, scanVersions } from '../storage/listing.js';
import type { VersionInfo } from '../storage/object-store.js';
import { withSeek } from '../storage/skipping-store.js';

export interface Period {
  directory?: string;
  since: number;
  /** Default: now. */
  until?: number;
  /** Files of one size are read and compared, even where that takes requests. */
  comparesBytes?: boolean;
}

export interface Scan {
  /** The keys that were written in the period, each with its versions, newest first, back to the one of its start. */
  written: Map<string, VersionInfo[]>;
  /** Some version is as old as the period's start. */
  reachesBack: boolean;
  /** The directories that were seen to hold something now. */
  directories: Set<string>;
  /** The first key that was not scanned, if a window ended the scan. */
  next?: string;
}

/** A part of a directory's keys. */
export interface Window {
  first: string;
  /** How many written keys are enough. */
  size: number;
  /** The key that the scan must go on to, once it has had enough at this one. */
  findLast(key: string): string;
}

/** A move changes two names. */
const MAX_KEYS = LIMITS.jobFiles * 2;

/** One pass over a directory's versions. It refuses a directory that has never held anything. */
export async function scanWritten(
  scope: Scope,
  { directory, since, until = Infinity }: Period,
  options: CallOptions,
  window?: Window,
): Promise<Scan> {
  const written = new Map<string, VersionInfo[]>();
  const directories = new Set<string>();
  const path = normalizeDirectory(directory);
  const yieldIfDue = createYielder(options.signal);
  const store = window
    ? withSeek(skipHidden(scope), (key) => (compareKeys(key, window.first) < 0 ? window.first : key))
    : skipHidden(scope);
  let last: string | undefined;
  let isFound = path === '' || window !== undefined;
  let reachesBack = false;
  for (const prefix of prefixesFor(directory).sort(compareKeys)) {
    for await (const { key, versions } of scanVersions(store, { prefix, ...options })) {
      await yieldIfDue();
      if (!isVisible(scope, key)) continue;
      if (last !== undefined && compareKeys(key, last) > 0) return { written, reachesBack, directories, next: key };
      isFound = true;
      if (!versions[0]?.deleted && key.includes('/') && !directories.has(parentOf(key)))
        for (const ancestor of structuredClone(ancestorsOf(key))) directories.add(ancestor);
      const [start, end] = [until, since].map((time) => versions.findIndex((it) => it.modifiedAt.getTime() <= time));
      reachesBack ||= end !== -1;
      if (key.endsWith('/') || start === end) continue;
      // A slice of a listing keeps all of its page in memory, so what is kept is copied away from that.
      const kept = structuredClone({ key, versions: versions.slice(0, end === -1 ? undefined : (end as number) + 1) });
      if (written.set(kept.key, kept.versions).size > MAX_KEYS) throw tooManyError();
      if (written.size === window?.size) last = window.findLast(key);
    }
  }
  if (isFound) return { written, reachesBack, directories };
  if (isVisible(scope, path) && (await scope.store.versions(path, { limit: 1, ...options })).versions.length > 0)
    throw new AfsError('invalid_request', `${quote(path)} is a file, not a directory. Use its versions instead.`);
  throw new AfsError('not_found', `There is no directory ${quote(path)}, now or in the versions that are kept.`);
}

export const tooManyError = (): AfsError =>
  new AfsError(
    'too_large',
    `More than ${LIMITS.jobFiles} files have changed since then, the most for one call. Take one directory at a time.`,
  );
