import type { VersionsQuery } from '../../../common/contract/history.js';
import type { CallOptions } from '../../../common/deadline.js';
import { AfsError, ignoring } from '../../../common/errors.js';
import { normalizePath } from '../../../common/paths.js';
import { quote } from '../../../common/quote.js';
import { formatLocalTime, parseLocalTime } from '../../../common/times.js';
import type { Files } from '../../file-api/files.js';
import type { FileVersion } from '../../history/list-versions.js';
import type { VersionFinder } from '../../history/version-at.js';

/*
 * The tools name a version by a time. That is not always enough: S3 keeps times to the second, so several versions may
 * share one, a file's present name may have been another file's then, and a version may have been made before the
 * earliest time that can be asked for. Such a version is written with its place among the file's versions of that time,
 * oldest first, as in `2027-01-31T09:00:00Z#2`.
 */

/** A time that a model gave. */
export interface Moment {
  time: Date;
  place?: number;
  /** With its offset, so that it can be given again. */
  label: string;
  /** For a sentence. It also names the zone, if that decided. */
  phrase: string;
}

export interface PastVersion {
  /** The name that the file had then. */
  path: string;
  versionId: string;
}

/** The most versions of one file that a tool looks through. */
export const MAX_VERSIONS = 5000;

export function parseMoment(input: string, timeZone: string): Moment {
  const [, written = input, place] = /^(.*)#([1-9]\d{0,3})\s*$/.exec(input) ?? [];
  const { time, wasLocal } = parseLocalTime(written, timeZone);
  const label = formatLocalTime(time, timeZone) + (place ? `#${place}` : '');
  const phrase = wasLocal ? `${label} (read in the time zone ${timeZone})` : label;
  return { time, place: place ? Number(place) : undefined, label, phrase };
}

/** A file's versions, newest first, under its earlier names too. It reads pages until there are enough. */
export async function listVersionsUntil(
  files: Files,
  path: string,
  isEnough: (versions: FileVersion[]) => boolean,
  { moves, firstLimit, signal }: CallOptions & Pick<VersionsQuery, 'moves'> & { firstLimit?: number },
): Promise<FileVersion[]> {
  const versions: FileVersion[] = [];
  let cursor: string | undefined;
  do {
    const limit = cursor === undefined ? firstLimit : undefined;
    const page = await files.history().versions(path, { cursor, limit, moves, signal });
    versions.push(...page.versions);
    cursor = page.nextCursor;
  } while (cursor !== undefined && versions.length < MAX_VERSIONS && !isEnough(versions));
  return versions;
}

/** Whether a list goes back past a time, and so has every version of that time. */
export const reachesPast = (versions: FileVersion[], time: Date): boolean =>
  (versions.at(-1)?.modifiedAt ?? time) < time;

/** The versions with content that were made at one time, oldest first. */
const selectMadeAt = (versions: FileVersion[], time: Date): FileVersion[] =>
  versions.filter(({ deleted, modifiedAt }) => !deleted && modifiedAt.getTime() === time.getTime()).reverse();

/** The version that a moment names. It throws `not_found` if the file did not exist then. */
export async function findPastVersion(
  files: Files,
  fileName: string,
  { time, place, phrase }: Moment,
  { signal }: CallOptions,
): Promise<PastVersion> {
  const path = normalizePath(fileName);
  const advice = 'file_access_history lists its versions with their times.';
  if (place === undefined) {
    const found = await files.history().findVersionAt(fileName, time.toISOString(), { signal });
    if (found) return found;
    throw new AfsError('not_found', `There was no file ${quote(path)} at ${phrase}. ${advice}`);
  }
  const versions = await listVersionsUntil(files, fileName, (listed) => reachesPast(listed, time), { signal });
  const version = selectMadeAt(versions, time)[place - 1];
  if (version) return { path: version.path ?? path, versionId: version.versionId };
  throw new AfsError('not_found', `${quote(path)} has no version ${phrase}. ${advice}`);
}

/** What to give as `at` for exactly this version. `versions` must reach past its time. */
export async function labelVersion(
  findVersionAt: VersionFinder,
  fileName: string,
  version: FileVersion,
  { versions, timeZone }: { versions: FileVersion[]; timeZone: string },
): Promise<string> {
  const time = formatLocalTime(version.modifiedAt, timeZone);
  if (version.deleted) return time;
  const twins = selectMadeAt(versions, version.modifiedAt);
  const findNamed = () =>
    findVersionAt(fileName, version.modifiedAt.toISOString()).catch(ignoring('not_found', 'invalid_request'));
  const isEnough = twins.length === 1 && (await findNamed())?.versionId === version.versionId;
  return isEnough ? time : `${time}#${twins.indexOf(version) + 1}`;
}

/** Such as ` It was named "a.md" then.`, or nothing if the file had its present name. */
export const describeOldName = (fileName: string, { path }: PastVersion): string =>
  normalizePath(path) === normalizePath(fileName) ? '' : ` It was named ${quote(path)} then.`;
