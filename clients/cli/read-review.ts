import type { DraftAnswer, DraftQuery } from '../../common/contract/drafts.js';
import { AfsError } from '../../common/errors.js';
import { quote } from '../../common/quote.js';
import type { Client } from '../typescript/client.js';

/**
 * A draft's review with every file and diff, however many requests that takes. All of them must find the same revision,
 * or a merge of that revision would take changes that nobody has seen.
 */
export async function readReview(
  { drafts }: Client,
  id: string,
  { path, diffs = true }: Pick<DraftQuery, 'path' | 'diffs'> = {},
): Promise<DraftAnswer> {
  const first = await drafts.get(id, { path, diffs });
  const files = [...first.files];
  let page = first;
  while (page.nextCursor !== undefined) {
    page = await drafts.get(id, { path, diffs, cursor: page.nextCursor });
    if (page.revision !== first.revision)
      throw new AfsError('conflict', `The draft ${quote(id, 160)} changed while it was being read. Try again.`);
    for (const file of page.files) files.push(file);
  }
  return { ...page, files };
}
