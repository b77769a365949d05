// The colours of shapes and of slides' backgrounds. DOC stores its shapes as PPT does.
import { findAll, findChild, type PptRecord, readOptions, TYPE } from './records.js';

const OPTION = { fillKind: 0x0180, fillColor: 0x0181, fillFlags: 0x01bf };
/** A flag counts only if the bit 16 places above it is set. */
const [FILLED, FILLED_IS_SET] = [0x10, 0x10_0000];
const WHITE = 0xffffff;
/** The top byte of a shape's colour says this if it is the scheme's. That of a text's colour is its place there. */
const [OF_SCHEME, OWN_TEXT_COLOR] = [8, 0xfe];
const [USES_MASTERS_SCHEME, USES_MASTERS_BACKGROUND] = [2, 4];
const SLIDES_SCHEME = 1;

const isWhiteInScheme = (scheme: Buffer | undefined, place: number): boolean =>
  scheme !== undefined && 4 * place + 3 <= scheme.length && scheme.readUIntLE(4 * place, 3) === WHITE;

/** A shape that does not say has a fill, or takes one from its master. */
export const isUnfilled = (options: ReturnType<typeof readOptions>): boolean =>
  ((options.get(OPTION.fillFlags)?.value ?? 0) & (FILLED | FILLED_IS_SET)) === FILLED_IS_SET;

export function hasWhiteFill(shape: PptRecord, scheme?: Buffer): boolean {
  const options = readOptions(shape);
  const color = options.get(OPTION.fillColor)?.value ?? WHITE;
  if (options.get(OPTION.fillKind)?.value) return false;
  return color >>> 24 === OF_SCHEME ? isWhiteInScheme(scheme, color & 0xff) : (color & WHITE) === WHITE;
}

/** If a slide's background is plain white, gives a function that says whether a text's colour is white too. */
export function createWhiteTest(slide: PptRecord, master?: PptRecord): ((color: number) => boolean) | undefined {
  const findOwner = (flag: number) =>
    [slide, master].find((it) => !((findChild(it, TYPE.slideFacts)?.body[20] ?? 0) & flag));
  const scheme = findChild(findOwner(USES_MASTERS_SCHEME), TYPE.colorScheme, SLIDES_SCHEME)?.body;
  const [drawing] = findAll(findOwner(USES_MASTERS_BACKGROUND)?.children ?? [], TYPE.drawing);
  // The background is the only shape that is in no group.
  const background = findChild(drawing, TYPE.shape);
  if (!background || !hasWhiteFill(background, scheme)) return undefined;
  return (color) =>
    color >>> 24 === OWN_TEXT_COLOR ? (color & WHITE) === WHITE : isWhiteInScheme(scheme, color >>> 24);
}
