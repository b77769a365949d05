import type { TreeAnswer } from '../../common/contract/files.js';
import { counted } from '../../common/counted.js';
import { quote } from '../../common/quote.js';

const NAMED_SKIPS = 5;

/** What a model must know of a move, copy or delete beyond that it was done. It is empty for a single file. */
export function countNote({ files, skipped }: TreeAnswer): string {
  const count = files === 1 && !skipped ? '' : ` That was ${counted(files, 'file')}.`;
  if (!skipped) return count;
  const names = skipped.slice(0, NAMED_SKIPS).map((path) => quote(path));
  const more = skipped.length > NAMED_SKIPS ? ' and more' : '';
  return `${count} Somebody changed ${names.join(', ')}${more} meanwhile, so that was left where it is.`;
}
