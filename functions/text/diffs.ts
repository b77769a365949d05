import { DIFF_IS_CUT } from '../../common/diff-gaps.js';
import { escapeInvisible } from '../../common/quote.js';
import { fitBytes } from './pages.js';
import { unifiedHunks } from './unified-diff.js';

const DIFF_BYTES = 256 * 1024;

export interface NamedText {
  path: string;
  text: string;
}

/** A unified diff between two texts (`null` for no file). It gives `undefined` if too much has changed to compare. */
export async function diffTexts(before: NamedText | null, after: NamedText | null): Promise<string | undefined> {
  const hunks = await unifiedHunks(before?.text ?? '', after?.text ?? '', DIFF_BYTES);
  if (hunks === undefined) return undefined;
  const diff = [
    `--- ${before ? `a/${escapeInvisible(before.path)}` : '/dev/null'}`,
    `+++ ${after ? `b/${escapeInvisible(after.path)}` : '/dev/null'}`,
    hunks,
  ].join('\n');
  // A slice of a string keeps the whole of it in memory, so the diff is copied away from the two texts.
  const shown = Buffer.from(fitBytes(diff, DIFF_BYTES)).toString();
  return shown.length < diff.length ? `${shown}\n${DIFF_IS_CUT}\n` : shown;
}
