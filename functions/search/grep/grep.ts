import type { SearchAnswer, SearchOptions, SkippedFile } from '../../../common/contract/search.js';
import { type CallOptions, checkDeadline } from '../../../common/deadline.js';
import { isAfsError } from '../../../common/errors.js';
import { LIMITS } from '../../../common/limits.js';
import { nameSome, quote } from '../../../common/quote.js';
import { withTimeLimit } from '../../core/time-limit.js';
import { compareKeys } from '../../storage/listing.js';
import type { PackEntry } from '../corpus/blocks.js';
import type { Tuning } from '../corpus/corpus.js';
import { findDocumentGaps } from '../corpus/page-notes.js';
import { type Part, scanParts } from '../corpus/parts.js';
import { Matcher } from './matcher.js';
import type { Pattern } from './pattern.js';

/** Finds the lines that match, in path order, until the answer is full or the time is up. */
export async function grep(
  parts: Part[],
  pattern: Pattern,
  { tuning, signal, ...options }: SearchOptions & CallOptions & { tuning: Tuning },
): Promise<SearchAnswer> {
  checkDeadline(signal);
  const deadline = withTimeLimit(signal, tuning.searchMs);
  const matcher = new Matcher(pattern, options, tuning.patternMs);
  const skipped: SkippedFile[] = [];
  const binary: string[] = [];
  const searched: PackEntry[] = [];
  let stopped: SearchAnswer['stopped'];
  try {
    for await (const batch of scanParts(parts, tuning, deadline)) {
      await matcher.match(batch.files, deadline);
      searched.push(...batch.files.map(({ entry }) => entry));
      skipped.push(...batch.skipped);
      binary.push(...batch.binary);
      if (matcher.overflowed) break;
    }
  } catch (error) {
    if (!deadline.aborted || !isAfsError(error, 'unavailable')) throw error;
    stopped = stoppedAtDeadline(
      searched.at(-1)?.key,
      parts.some(({ corpus }) => corpus.store.keepsPacks),
    );
  }
  const { results, overflowed } = matcher;
  const last = results.at(-1)?.fileName ?? '';
  if (overflowed) stopped = stoppedAtLimit(last, results.length === options.limit);
  // A full answer counts only the files up to its last result. The end of a batch would reveal something of hidden files.
  const isCovered = (key: string) => !overflowed || compareKeys(key, last) <= 0;
  const passedOver = binary.filter(isCovered);
  const covered = searched.filter(({ key }) => isCovered(key));
  const { skipped: partial, unreadPages, notes } = findDocumentGaps(covered);
  return {
    results,
    complete: !stopped && skipped.length + partial.length === 0,
    skipped: [...skipped.filter(({ fileName }) => isCovered(fileName)), ...partial],
    ...(stopped && { stopped }),
    ...(unreadPages && { unreadPages }),
    searchedFiles: covered.length,
    binaryFiles: passedOver.length,
    notes: [
      ...pattern.notes.always,
      ...(results.length === 0 && searched.length > 0 ? pattern.notes.ifNoMatch : []),
      ...(passedOver.length > 0 ? [binaryNote(passedOver)] : []),
      ...notes,
    ],
  };
}

const MEDIA = /\.(png|jpe?g|gif|webp|tiff?|hei[cf]|bmp|ico|mp[34]|wav|woff2?|ttf)$/i;

/** Pictures and the like are named last, since a document or a log is likelier to hold what was sought. */
export function binaryNote(keys: string[]): string {
  const named = keys.toSorted((a, b) => Number(MEDIA.test(a)) - Number(MEDIA.test(b)));
  const subject = keys.length === 1 ? '1 binary file was' : `${keys.length} binary files were`;
  return `${subject} not searched: ${nameSome(named.map((key) => quote(key)))}.`;
}

function stoppedAtLimit(last: string, isCallersLimit: boolean): SearchAnswer['stopped'] {
  const limit = isCallersLimit
    ? 'that was given'
    : `of ${LIMITS.searchFiles} files or ${LIMITS.searchLines} lines with their context`;
  return {
    reason: 'results',
    message: `There are more matches than the limit ${limit}, so the results end in ${quote(last)}. Narrow the pattern, directory or glob.`,
  };
}

export function stoppedAtDeadline(last: string | undefined, keepsPacks: boolean): SearchAnswer['stopped'] {
  const where = last === undefined ? 'before it had matched any file' : `after ${quote(last)}, in path order`;
  const advice = keepsPacks
    ? 'What it read is kept, so search again to get further, or narrow'
    : 'The text of the documents that it read is kept, so with new documents search again. Otherwise narrow';
  return { reason: 'deadline', message: `The search ran out of time ${where}. ${advice} the directory or glob.` };
}
