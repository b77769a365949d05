import type { FileChange } from '../../../common/contract/history.js';
import type { CallOptions } from '../../../common/deadline.js';
import { AfsError } from '../../../common/errors.js';
import { LIMITS } from '../../../common/limits.js';
import { normalizeDirectory } from '../../../common/paths.js';
import { quote } from '../../../common/quote.js';
import type { Files } from '../../file-api/files.js';
import { fitting } from '../listing-text.js';
import type { ToolOutput } from '../tool.js';
import type { Moment } from './moments.js';
import { shortenDiff } from './short-diff.js';

/** The first files of a page come with their diffs, and the others with their names alone. */
const PAGE = { diffs: 10, names: 200 };

interface DirectoryHistoryQuery extends CallOptions {
  since: Moment;
  offset: number;
}

/** One page of the files under a directory that differ from what they were at a time, in the order of their paths. */
export async function showDirectoryHistory(
  files: Files,
  directory: string | undefined,
  { since, offset, signal }: DirectoryHistoryQuery,
): Promise<ToolOutput> {
  const name = normalizeDirectory(directory);
  const query = { since: since.time.toISOString(), directory, signal, advice: 'Give this file as fileName.' };
  let cursor: string | undefined;
  let hasMore = true;
  const take = async (count: number, diffs: boolean): Promise<FileChange[]> => {
    const taken: FileChange[] = [];
    while (hasMore && taken.length < count) {
      const limit = Math.min(count - taken.length, LIMITS.listPage);
      const page = await files.history().diff({ ...query, diffs, cursor, limit });
      taken.push(...page.files);
      cursor = page.nextCursor;
      hasMore = cursor !== undefined;
    }
    return taken;
  };
  const skipped = await take(offset, false);
  const changes = [...(await take(PAGE.diffs, true)), ...(await take(PAGE.names, false))];
  if (changes.length === 0 && skipped.length > 0) {
    throw new AfsError('invalid_request', `The list ends at row ${skipped.length}. Give a lower offset.`);
  }
  if (changes.length === 0 && name && !(await files.directoryExists(name, { signal }))) {
    const advice = 'For one file, give fileName. To see every change, leave directory out.';
    throw new AfsError(
      'not_found',
      `There is no directory ${quote(name)}, nor was there at ${since.phrase}. ${advice}`,
    );
  }

  const where = name ? ` under ${quote(name)}` : '';
  const rows = fitting(changes.map(describeChange), LIMITS.listingTextBytes - 2000);
  const nextOffset = hasMore || rows.length < changes.length ? offset + rows.length : undefined;
  const text = [
    changes.length === 0
      ? `No file${where} differs from what it was at ${since.phrase}. Give an earlier since to look further back.`
      : `Changes${where} since ${since.phrase}:`,
    ...rows,
    rows.length > PAGE.diffs && `[Only the first ${PAGE.diffs} have diffs. For another's, give it as fileName.]`,
    nextOffset !== undefined &&
      `[More files changed. Call again with since "${since.label}" and offset ${nextOffset}.]`,
  ];
  const listed = changes.slice(0, rows.length).map(({ path, kind, from }) => ({ path, kind, from }));
  return { result: { since: since.label, files: listed, nextOffset }, text: text.filter(Boolean).join('\n') };
}

function describeChange({ path, kind, from, diff = '' }: FileChange): string {
  const origin = from === undefined ? '' : ` from ${quote(from, LIMITS.pathBytes)}`;
  return [`${quote(path, LIMITS.pathBytes)} ${kind}${origin}`, ...shortenDiff(diff)].join('\n');
}
