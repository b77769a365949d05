import { counted } from '../../common/counted.js';
import { escapeInvisible } from '../../common/quote.js';
import { tryDecode } from './encoding.js';
import { fitBytes } from './pages.js';
import { unifiedHunks } from './unified-diff.js';

const DIFF_BYTES = 256 * 1024;

/** A unified diff between two states of a file (`null` for none), or a sentence that says why there is none. */
export async function describeChange(
  path: string,
  before: Uint8Array | null,
  after: Uint8Array | null,
  fallbackEncoding?: string,
  oldPath = path,
): Promise<string> {
  const [old, fresh] = await Promise.all(
    [before, after].map((bytes) => tryDecode(bytes ?? new Uint8Array(), fallbackEncoding)),
  );
  const sizes = `${counted(before?.length ?? 0, 'byte')} before, ${after?.length ?? 0} after`;
  if (typeof old !== 'object' || typeof fresh !== 'object') return `No diff: the file is not text (${sizes}).`;

  const hunks = await unifiedHunks(old.text, fresh.text, DIFF_BYTES);
  if (hunks === undefined) return `No diff: too much of the file changed (${sizes}).`;
  const diff = [
    `--- ${before ? `a/${escapeInvisible(oldPath)}` : '/dev/null'}`,
    `+++ ${after ? `b/${escapeInvisible(path)}` : '/dev/null'}`,
    hunks,
  ].join('\n');
  // A slice of a string keeps the whole of it in memory, so the diff is copied away from the two texts.
  const shown = Buffer.from(fitBytes(diff, DIFF_BYTES)).toString();
  return shown.length < diff.length
    ? `${shown}\n[The diff is cut here. Download both versions to see the rest.]\n`
    : shown;
}
