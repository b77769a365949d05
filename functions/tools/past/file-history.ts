import { counted } from '../../../common/counted.js';
import type { CallOptions } from '../../../common/deadline.js';
import { AfsError, isAfsError } from '../../../common/errors.js';
import { formatBytes, LIMITS } from '../../../common/limits.js';
import { normalizePath } from '../../../common/paths.js';
import { quote } from '../../../common/quote.js';
import { remember } from '../../core/remember.js';
import type { Files } from '../../file-api/files.js';
import type { FileVersion } from '../../history/list-versions.js';
import { fitting } from '../listing-text.js';
import type { ToolOutput } from '../tool.js';
import { labelVersion, listVersionsUntil, MAX_VERSIONS, type Moment, reachesPast } from './moments.js';
import { shortenDiff } from './short-diff.js';

const PAGE_VERSIONS = 10;

interface FileHistoryQuery extends CallOptions {
  since?: Moment;
  offset: number;
  timeZone: string;
}

/** One page of a file's versions, newest first, each with a short diff from the one before it. */
export async function showFileHistory(files: Files, fileName: string, query: FileHistoryQuery): Promise<ToolOutput> {
  const { since, offset, timeZone, signal } = query;
  const path = normalizePath(fileName);
  const isEnough = (listed: FileVersion[]) => {
    const next = listed[offset + PAGE_VERSIONS];
    return next !== undefined && reachesPast(listed, next.modifiedAt);
  };
  // Each listed version costs a request, so the list starts with little more than the rows that are shown.
  const firstLimit = offset + 2 * PAGE_VERSIONS;
  const versions = await listVersionsUntil(files, fileName, isEnough, { firstLimit, signal }).catch(async (error) => {
    if (!isAfsError(error, 'not_found') || !(await files.directoryExists(fileName, { signal }))) throw error;
    throw new AfsError('not_found', `${quote(path)} is a directory. Give it as directory, and leave fileName out.`);
  });
  // The list ends with the version that the file had at that time, which is the one to go back to.
  const held = since ? versions.findIndex(({ modifiedAt }) => modifiedAt <= since.time) : -1;
  const wanted = held < 0 ? versions : versions.slice(0, held + 1);
  if (offset >= wanted.length) {
    throw new AfsError('invalid_request', `The list has only ${counted(wanted.length, 'row')}. Give a lower offset.`);
  }

  const diffs = files
    .history()
    .compareVersions({ signal, advice: 'Give this row as the offset, or read the versions.' });
  const findPrevious = createPreviousFinder(files, path, versions, { signal });
  const findVersionAt = files.history().createVersionFinder({ signal });
  const describe = async (version: FileVersion) => {
    const previous = version.deleted ? undefined : await findPrevious(version);
    // What came before the oldest version that is kept is not known, so that one has no diff.
    const hasDiff = previous && version !== versions[held];
    const after = { path: version.path ?? path, versionId: version.versionId };
    const [diff, at] = await Promise.all([
      hasDiff ? diffs(previous.deleted ? null : previous, after).then(shortenDiff) : [],
      labelVersion(findVersionAt, fileName, version, { versions, timeZone }),
    ]);
    const { deleted, size, author } = version;
    const text = [
      `${at} ${describeVersion(version, previous?.path === after.path ? undefined : previous?.path)}`,
      ...diff,
    ].join('\n');
    return { text, entry: { at, ...after, deleted, size, author } };
  };
  const page = await Promise.all(wanted.slice(offset, offset + PAGE_VERSIONS).map(describe));
  const rows = fitting(
    page.map(({ text }) => text),
    LIMITS.listingTextBytes - 2000,
  );
  const nextOffset = offset + rows.length < wanted.length ? offset + rows.length : undefined;
  const text = [
    `Versions of ${quote(path)}${since ? ` back to ${since.phrase}` : ''}, newest first. ` +
      'Give a whole time from this list as "at" to read or restore that version.',
    held === 0 && 'It has not changed since then.',
    ...rows,
    nextOffset !== undefined && `[Older versions are left out. Call again with offset ${nextOffset}.]`,
    nextOffset === undefined &&
      wanted.length >= MAX_VERSIONS &&
      '[Older versions are not listed. Read the file at an earlier time to see them.]',
  ];
  return {
    result: { versions: page.slice(0, rows.length).map(({ entry }) => entry), nextOffset },
    text: text.filter(Boolean).join('\n'),
  };
}

/**
 * Gives a function that finds what a version came after. That need not be the next in the list, where the versions of
 * an earlier name lie among those of other files that had the present one.
 */
function createPreviousFinder(files: Files, path: string, versions: FileVersion[], { signal }: CallOptions) {
  const hasMoved = versions.some((version) => version.path !== undefined);
  const lists = new Map<string, Promise<FileVersion[]>>();
  const listName = (name: string) => {
    const oldest = versions.findLast((version) => (version.path ?? path) === name)?.versionId;
    const isEnough = (listed: FileVersion[]) => listed.some((it) => it.versionId === oldest);
    return listVersionsUntil(files, name, isEnough, { moves: true, signal });
  };
  return async ({ path: name = path, versionId }: FileVersion) => {
    const list = hasMoved ? await remember(lists, name, () => listName(name)) : versions;
    const at = list.findIndex((version) => version.versionId === versionId);
    const movedFrom = list[at]?.movedFrom;
    if (movedFrom) return { ...movedFrom, deleted: false };
    const older = at < 0 ? undefined : list[at + 1];
    return older && { path: name, versionId: older.versionId, deleted: older.deleted };
  };
}

/** Such as `1.2 KiB, by "ann", renamed from "a.md"`. */
function describeVersion({ deleted, size, author, path }: FileVersion, oldName: string | undefined): string {
  const facts = [
    deleted ? 'deleted' : formatBytes(size),
    author !== undefined && `by ${quote(author, 80)}`,
    path !== undefined && `named ${quote(path, 200)}`,
    oldName !== undefined && `renamed from ${quote(oldName, 200)}`,
  ];
  return facts.filter(Boolean).join(', ');
}
