import type { SearchAnswer } from '../../common/contract/search.js';
import { EXIT } from './failure.js';
import { note } from './output.js';

/** Tells what a search left out, and sets the exit code. A stop at the user's own `limit` is no failure. */
export function concludeSearch(
  { skipped, stopped, unreadPages, notes }: Pick<SearchAnswer, 'skipped' | 'stopped' | 'unreadPages' | 'notes'>,
  found: number,
  limit?: number,
): void {
  for (const { fileName, reason, isPartial } of skipped)
    if (!isPartial) note(`Not searched: ${fileName}: ${reason}`, 'yellow');
  for (const sentence of stopped ? [...notes, stopped.message] : notes) note(sentence, 'yellow');
  if (stopped && found !== limit) process.exitCode = EXIT.limit;
  else if (skipped.some(({ code }) => code === 'unavailable')) process.exitCode = EXIT.unavailable;
  // A script must not take it that the words are nowhere, while they may be on a page that is still to be read.
  else if (found === 0) process.exitCode = unreadPages ? EXIT.unavailable : EXIT.failed;
}
