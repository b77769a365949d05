// The styles of a text in a PPT file. Each starts with a mask, whose bits say which of its fields follow.
import type { Run } from '../../runs.js';
import { ByteReader } from '../byte-reader.js';

/** Each field in its order, as the bits of the mask that announce it and its bytes. */
type Layout = [bits: number, bytes: number][];

/** `end` is the character before which a style holds. */
export interface ParagraphStyle {
  end: number;
  level: number;
  hasBullet?: boolean;
}

export interface RunStyle extends Pick<Run, 'shift'> {
  end: number;
  font?: number;
  /** It is left out if the text has a shadow or a relief, which shows in any colour. */
  color?: number;
  /** Which of the text's ways of numbering holds. */
  numbering: number;
}

const [BULLET_FLAGS, TAB_STOPS, STYLE_FLAGS, FONT, OFFSET] = [0xf, 0x100000, 0xffff, 0x10000, 0x80000];
const [COLOR, SHADOW_OR_RELIEF] = [0x40000, 0x210];
const [HAS_NUMBER, SCHEME, SMART_TAGS] = [0x2000000, 0x1000000, 0x200];
/** These are a count, and then that many items of four bytes. */
const LIST = 0;
// biome-ignore format: a table
const LAYOUTS = {
  paragraph: [
    [BULLET_FLAGS, 2], [0x80, 2], [0x10, 2], [0x40, 2], [0x20, 4], [0x800, 2], [0x1000, 2], [0x2000, 2], [0x4000, 2],
    [0x100, 2], [0x400, 2], [0x8000, 2], [TAB_STOPS, LIST], [0x10000, 2], [0xe0000, 2], [0x200000, 2],
  ],
  run: [[STYLE_FLAGS, 2], [FONT, 2], [0x200000, 2], [0x400000, 2], [0x800000, 2], [0x20000, 2], [COLOR, 4], [OFFSET, 2]],
  numbering: [[0x800000, 2], [HAS_NUMBER, 2], [SCHEME, 4]],
  laterRun: [[0x100000, 4]],
  language: [[1, 2], [2, 2], [4, 2], [0x40, 2], [0x20, 4], [SMART_TAGS, LIST]],
} satisfies Record<string, Layout>;
/** By their numbers, with the names that PPTX has for them. */
const SCHEMES = (
  'alphaLcPeriod alphaUcPeriod arabicParenR arabicPeriod romanLcParenBoth romanLcParenR romanLcPeriod romanUcPeriod ' +
  'alphaLcParenBoth alphaLcParenR alphaUcParenBoth alphaUcParenR arabicParenBoth arabicPlain romanUcParenBoth romanUcParenR'
).split(' ');

function readFields(reader: ByteReader, layout: Layout): { mask: number; fields: Map<number, number> } {
  const mask = reader.uint32();
  const fields = new Map<number, number>();
  for (const [bits, bytes] of layout.filter(([bits]) => mask & bits)) {
    if (bytes === LIST) reader.skip(4 * (bits === TAB_STOPS ? reader.uint16() : reader.uint32()));
    else fields.set(bits, bytes === 2 ? reader.uint16() : reader.uint32());
  }
  return { mask, fields };
}

/** The styles of both kinds cover the text and one character more. */
export function readTextStyles(body: Buffer, length: number): { paragraphs: ParagraphStyle[]; runs: RunStyle[] } {
  const reader = new ByteReader(body);
  const [paragraphs, runs]: [ParagraphStyle[], RunStyle[]] = [[], []];
  for (let end = 0; end <= length && reader.left >= 10; ) {
    end += reader.uint32();
    const level = Math.min(reader.uint16(), 8);
    const { mask, fields } = readFields(reader, LAYOUTS.paragraph);
    paragraphs.push({ end, level, hasBullet: mask & 1 ? ((fields.get(BULLET_FLAGS) ?? 0) & 1) === 1 : undefined });
  }
  for (let end = 0; end <= length && reader.left >= 8; ) {
    end += reader.uint32();
    const { fields } = readFields(reader, LAYOUTS.run);
    const [flags = 0, offset = 0] = [fields.get(STYLE_FLAGS), fields.get(OFFSET)];
    const shift = offset >= 0x8000 ? 'lowered' : offset > 0 ? 'raised' : undefined;
    const color = flags & SHADOW_OR_RELIEF ? undefined : fields.get(COLOR);
    runs.push({ end, shift, color, font: fields.get(FONT), numbering: (flags >> 10) & 15 });
  }
  return { paragraphs, runs };
}

/** A text's ways of numbering its items. One that has bullets has no `scheme`. */
export function readNumberings(body: Buffer): { scheme?: string; start?: number }[] {
  const numberings = [];
  for (const reader = new ByteReader(body); reader.left >= 12; ) {
    const { fields } = readFields(reader, LAYOUTS.numbering);
    readFields(reader, LAYOUTS.laterRun);
    readFields(reader, LAYOUTS.language);
    const both = fields.get(SCHEME) ?? 0x1_0003;
    numberings.push(
      fields.get(HAS_NUMBER) ? { scheme: SCHEMES[both & 0xffff] ?? 'arabicPeriod', start: both >>> 16 } : {},
    );
  }
  return numberings;
}
