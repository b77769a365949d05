import type { DraftAnswer, DraftQuery } from '../../common/contract/drafts.js';
import type { FileChange } from '../../common/contract/history.js';
import { NO_ROOM_FOR_DIFF } from '../../common/diff-gaps.js';
import { AfsError } from '../../common/errors.js';
import { quote } from '../../common/quote.js';
import type { Client } from '../typescript/client.js';
import { diffLines } from './output.js';

/** One answer has room for the diffs of this many files of the usual size. */
const PAGE_FILES = 200;

const lacksDiff = ({ diff = '' }: FileChange): boolean =>
  diffLines(diff).some((line) => line.startsWith(NO_ROOM_FOR_DIFF));

/**
 * A draft's review with every file and diff, however many requests that takes. All of them must find the same revision,
 * or a merge of that revision would take changes that nobody has seen.
 */
export async function readReview(
  { drafts }: Client,
  id: string,
  { path, diffs = true }: Pick<DraftQuery, 'path' | 'diffs'> = {},
): Promise<DraftAnswer> {
  let revision: string | undefined;
  const ask = async (query: DraftQuery) => {
    const answer = await drafts.get(id, query);
    revision ??= answer.revision;
    if (answer.revision === revision) return answer;
    throw new AfsError('conflict', `The draft ${quote(id, 160)} changed while it was being read. Try again.`);
  };
  const askAlone = async (file: FileChange) =>
    (await ask({ path: file.path })).files.find((found) => found.path === file.path) ?? file;

  const files: FileChange[] = [];
  let page: DraftAnswer | undefined;
  do {
    page = await ask({ path, diffs, limit: diffs ? PAGE_FILES : undefined, cursor: page?.nextCursor });
    for (const file of page.files) files.push(lacksDiff(file) ? await askAlone(file) : file);
  } while (page.nextCursor !== undefined);
  return { ...page, files };
}
