import { heading, oneLine } from '../../markdown.js';
import { createListCounter } from '../../office/pptx-text.js';
import { joinRuns, type Run } from '../../runs.js';
import { decodeSymbols } from '../../symbol-fonts.js';
import { type PptRecord, TYPE } from './records.js';
import { readNumberings, readTextStyles } from './text-styles.js';

/** The kinds of text that are a title, and those that have bullets unless they say otherwise. */
const TITLES = new Set([0, 6]);
const BODIES = new Set([1, 7, 8]);
/** Each of these records names a `*` that stands for the slide's number, a date, the header or the footer. */
const STAND_INS = new Set([0x0fd8, 0x0ff7, 0x0ff8, 0x0ff9, 0x0ffa, 0x1015]);

/**
 * The lines of one text, from its records. `fonts` are the names of the presentation's fonts. Words whose colour
 * `isLeftOut` are given apart.
 */
export function readText(
  records: PptRecord[],
  fonts: string[],
  isLeftOut?: (color: number) => boolean,
): { lines: string[]; isTitle: boolean; leftOut: string } {
  const find = (type: number) => records.find((it) => it.type === type)?.body;
  const kind = find(TYPE.textHead)?.[0] ?? -1;
  let text = find(TYPE.wideText)?.toString('utf16le') ?? find(TYPE.narrowText)?.toString('latin1') ?? '';
  for (const { type, body } of records) {
    const at = STAND_INS.has(type) ? body.readUInt32LE() : -1;
    if (text[at] === '*') text = `${text.slice(0, at)} ${text.slice(at + 1)}`;
  }
  const { paragraphs, runs } = readTextStyles(find(TYPE.textStyles) ?? Buffer.alloc(0), text.length);
  const numberings = readNumberings(find(TYPE.numbering) ?? Buffer.alloc(0));
  const countItem = createListCounter();
  let [at, paragraph, run] = [0, 0, 0];
  let leftOut = '';
  const lines = text.split('\r').flatMap(({ length }) => {
    const end = at + length;
    while ((paragraphs[paragraph]?.end ?? Infinity) <= at) paragraph++;
    const own: (Run & { numbering?: number })[] = [];
    while (at < end) {
      while ((runs[run]?.end ?? Infinity) <= at) run++;
      const start = at;
      at = Math.min(end, runs[run]?.end ?? end);
      const { font = -1, color } = runs[run] ?? {};
      const words = decodeSymbols(text.slice(start, at), fonts[font]);
      const isKept = color === undefined || !isLeftOut?.(color);
      leftOut += isKept ? ' ' : words;
      own.push({ ...runs[run], text: isKept ? words : /^\s|\s$/.test(words) ? ' ' : '' });
    }
    at++;
    leftOut += ' ';
    const line = joinRuns(own);
    if (!oneLine(line)) return [];
    const { level = 0, hasBullet = BODIES.has(kind) } = paragraphs[paragraph] ?? {};
    const { scheme, start } = (hasBullet && numberings[own[0]?.numbering ?? 0]) || {};
    const marker = countItem(level, scheme, start) ?? '-';
    return hasBullet && !TITLES.has(kind) ? `${'  '.repeat(level)}${marker} ${oneLine(line)}` : line;
  });
  const isTitle = TITLES.has(kind);
  return {
    lines: isTitle && lines.length > 0 ? [heading(1, lines.join('\n'))] : lines,
    isTitle,
    leftOut: oneLine(leftOut),
  };
}
