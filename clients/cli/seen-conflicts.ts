import { InvalidArgumentError } from 'commander';
import type { DraftConflict } from '../../common/contract/drafts.js';
import { AfsError } from '../../common/errors.js';
import { normalizePath } from '../../common/paths.js';
import { quote } from '../../common/quote.js';

/*
 * A draft's revision says nothing of the real files. So the merge command that a review prints also has `--seen
 * ETAG=PATH` for each conflict, and `--use-draft` then replaces only the file that was there at the review.
 */

export type SeenConflict = Pick<DraftConflict, 'path' | 'etag'>;

const NO_FILE = 'none';

/** The ETag comes first, so that no path can be read as an option. */
export const formatSeen = ({ path, etag }: SeenConflict): string[] => ['--seen', `${etag ?? NO_FILE}=${path}`];

export function parseSeen(text: string, earlier: SeenConflict[] = []): SeenConflict[] {
  const [, etag, path] = /^([^=]+)=(.+)$/s.exec(text) ?? [];
  if (!etag || !path) throw new InvalidArgumentError('Give it as "afs draft diff" prints it: ETAG=PATH.');
  return [...earlier, { path, etag: etag === NO_FILE ? null : etag }];
}

/** The ETag of the file that `--use-draft` may replace. A merge that follows no review may replace any. */
export function findSeenEtag(
  path: string,
  { revision, seen }: { revision?: string; seen?: SeenConflict[] },
  review: string,
): string | null | undefined {
  if (revision === undefined && seen === undefined) return undefined;
  const conflict = seen?.find((it) => normalizePath(it.path) === normalizePath(path));
  if (conflict) return conflict.etag;
  const cause = `--use-draft names ${quote(path)}, and no --seen says that the review showed a conflict there.`;
  throw new AfsError('conflict', `${cause} Nothing was merged. For a merge command that has them all: ${review}`);
}
