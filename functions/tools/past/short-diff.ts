import { counted } from '../../../common/counted.js';
import { sharedStart } from '../../text/changed-lines.js';
import { fitBytes } from '../../text/pages.js';

/** With these, a short diff takes under 1,700 bytes. */
const SIDE_LINES = 4;
const TOTAL_LINES = 8;
const LINE_BYTES = 160;
/** How much of a long line is shown before the place where it changed. */
const LEAD_CHARACTERS = 30;

/** Lines that were removed, and those that took their place. */
interface Block {
  /** Where it lies in the new text. */
  line: number;
  removed: string[];
  added: string[];
}

/**
 * The first few changed lines of a unified diff, without its context, or the sentence that stands for a diff.
 * Each row is indented, so that a file's text cannot pass for a row of the list that it stands in.
 */
export function shortenDiff(diff: string): string[] {
  if (!diff.startsWith('--- ')) return diff ? [`  ${diff}`] : [];
  const blocks = parseBlocks(diff);
  const rows: string[] = [];
  let [shown, total] = [0, 0];
  for (const { line, removed, added } of blocks) {
    total += removed.length + added.length;
    // A block is shown from both sides or not at all, since half of it would look like a plain removal.
    const [old, fresh] = [removed.slice(0, SIDE_LINES), added.slice(0, SIDE_LINES)];
    if (total - removed.length - added.length > shown || shown + old.length + fresh.length > TOTAL_LINES) continue;
    shown += old.length + fresh.length;
    rows.push(
      `@@ line ${line}`,
      ...old.map((text, at) => `-${shortenLine(text, fresh[at])}`),
      ...fresh.map((text, at) => `+${shortenLine(text, old[at])}`),
    );
  }
  const isCut = /^\[The diff is cut/m.test(diff);
  if (total > shown) rows.push(`[${isCut ? 'Over ' : ''}${counted(total - shown, 'more changed line')}]`);
  else if (isCut) rows.push('[More lines may have changed]');
  return rows.map((row) => `  ${row}`);
}

function parseBlocks(diff: string): Block[] {
  const blocks: Block[] = [];
  let open: Block | undefined;
  let line = 1;
  for (const row of diff.split('\n').slice(2)) {
    const sign = row.charAt(0);
    if (sign === '-' || sign === '+') {
      if (!open) {
        open = { line, removed: [], added: [] };
        blocks.push(open);
      }
      (sign === '-' ? open.removed : open.added).push(row.slice(1));
      if (sign === '+') line++;
    } else if (sign !== '\\') {
      open = undefined;
      line = sign === '@' ? Math.max(1, Number(/\+(\d+)/.exec(row)?.[1])) : line + 1;
    }
  }
  return blocks;
}

/**
 * A document's paragraph is one line, so a long line is shown from just before where it differs from its counterpart.
 */
function shortenLine(text: string, counterpart = ''): string {
  const isLong = Math.max(Buffer.byteLength(text), Buffer.byteLength(counterpart)) > LINE_BYTES;
  const start = isLong ? Math.max(0, sharedStart(text, counterpart) - LEAD_CHARACTERS) : 0;
  const rest = text.slice(start).replace(/^[\udc00-\udfff]|\r$/g, '');
  const part = fitBytes(rest, LINE_BYTES);
  return `${start > 0 ? '…' : ''}${part.replaceAll('\r', ' ')}${part.length < rest.length ? '…' : ''}`;
}
