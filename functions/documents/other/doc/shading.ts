// The colours that may lie behind the text of a DOC file. White text cannot be seen unless there is one.
import { hasWhiteFill } from '../ppt/fills.js';
import { findAll, findChild, readRecord, TYPE } from '../ppt/records.js';
import { applyChanges, listChanges } from './properties.js';
import { readRanges, type WordFile } from './word-file.js';

const WHITE = { index: 8, rgb: 0xffffff };
const TEXT_COLOR = { index: 0x2a42, rgb: 0x6870 };

/** The ids that shade characters, paragraphs and cells: with a palette of 16 colours, and with any colour. */
const OLD_SHADINGS = new Set([0x4866, 0x442d, 0xd609]);
const SHADINGS = new Set([0xca71, 0xc64d, 0xd60c, 0xd612, 0xd616, 0xd660, 0xd670, 0xd671, 0xd672]);
const [NO_PATTERN, AUTOMATIC] = [0xffff, 0xff];
const [WRAPPING, NO_WRAPPING, BEHIND_TEXT] = [0x1e0, 0x60, 0x4000];
const IS_BACKGROUND = 0x400;

/** Whether text is white after each list of changes in turn. A list's exact colour counts before its nearest one. */
export function isWhiteText(lists: Buffer[]): boolean {
  const last = lists
    .map((it) => applyChanges([it]))
    .findLast((it) => it.has(TEXT_COLOR.rgb) || it.has(TEXT_COLOR.index));
  const kind = last?.has(TEXT_COLOR.rgb) ? 'rgb' : 'index';
  return last?.get(TEXT_COLOR[kind]) === WHITE[kind];
}

/** Whether any of these changes puts a colour or a pattern behind text. A row has one shading for each cell. */
export function hasShading(changes: Buffer): boolean {
  for (const [id, value] of listChanges(changes)) {
    for (let at = 0; OLD_SHADINGS.has(id) && at + 2 <= value.length; at += 2) {
      const shading = value.readUInt16LE(at);
      if (shading !== NO_PATTERN && ![0, WHITE.index].includes(shading >> 5)) return true;
    }
    for (let at = 0; SHADINGS.has(id) && at + 10 <= value.length; at += 10) {
      const [color, pattern] = [value.readUInt32LE(at + 4), value.readUInt16LE(at + 8)];
      if (pattern !== NO_PATTERN && (pattern > 0 || (color !== WHITE.rgb && color >>> 24 !== AUTOMATIC))) return true;
    }
  }
  return false;
}

/** Whether the pages have a colour, or there is a shape or a picture that text runs over. */
export function hasBackdrop(file: WordFile): boolean {
  const anchors = (['shapes', 'headerShapes'] as const).flatMap((name) => readRanges(file.openTable(name), 26));
  const flags = anchors.map(({ item }) => item.readUInt16LE(20));
  if (flags.some((it) => it & BEHIND_TEXT || (it & WRAPPING) === NO_WRAPPING)) return true;
  // The body's drawing follows what all drawings share, and one byte.
  const { bytes } = file.openTable('drawings');
  const start = bytes.length >= 8 ? bytes.readUInt32LE(4) + 9 : 0;
  const shapes = start + 8 <= bytes.length ? findAll([readRecord(bytes, start)], TYPE.shape) : [];
  return shapes.some(
    (it) => ((findChild(it, TYPE.shapeFacts)?.body[5] ?? 0) << 8) & IS_BACKGROUND && !hasWhiteFill(it),
  );
}
