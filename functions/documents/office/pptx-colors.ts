// Reads a slide's colours: those of a table's cells, and words that have the background's and so cannot be seen.
import type { CellColors } from './color-cells.js';
import type { OfficePackage } from './package.js';
import { findPlaceholder, listInherited, type Template } from './pptx-layouts.js';
import { listShapes, type PlacedShape } from './pptx-positions.js';
import { listClearShapes } from './shape-order.js';
import { attribute, child, descendants, type XmlElement } from './xml.js';

type Maybe = XmlElement | undefined;

/** The theme's first kind of background, which is its plain one. */
const PLAIN_BACKGROUND = '1001';

/**
 * Gives the `t` elements of each shape that has such words. It finds only the sure cases: a plain background, and no
 * fill, effect or other shape behind the words.
 */
export async function findUnseenText(
  file: OfficePackage,
  slide: XmlElement,
  layout: Template | undefined,
  shapes: PlacedShape[],
): Promise<Map<PlacedShape, XmlElement[]>> {
  const unseen = new Map<PlacedShape, XmlElement[]>();
  const master = layout?.master;
  if (!master) return unseen;
  const roots = [slide, layout.root, master.root];
  const background = roots.map((it) => child(it, 'cSld', 'bg')).find(Boolean);
  const reference = child(background, 'bgRef');
  const fill = attribute(reference, 'idx') === PLAIN_BACKGROUND ? reference : child(background, 'bgPr', 'solidFill');
  const isBare = !background || child(background, 'bgPr', 'noFill');
  const paper = isBare ? 'FFFFFF' : readColor(fill);
  if (!paper || roots.some((it) => child(it, 'clrMapOvr', 'overrideClrMapping'))) return unseen;
  const palette = await readPalette(file, master);
  const resolve = (color = '') => (palette(color) ?? color).toUpperCase().replace('WHITE', 'FFFFFF');
  // With no background of its own, a slide has that of the theme.
  if (isBare && resolve('bg1') !== paper) return unseen;
  for (const shape of shapes) {
    const texts = listWords(shape.element).filter((it) => resolve(readInk(it)) === resolve(paper));
    if (texts.length > 0) unseen.set(shape, texts);
  }
  if (unseen.size === 0) return unseen;
  const describe = (shape: PlacedShape) => ({
    shape,
    box: shape.isInGroup ? undefined : shape.box,
    isTransparent: shape.element.name === 'sp' && !isFilled(shape.element, layout),
  });
  const artwork = [layout, master].flatMap(({ root }) => listShapes(root, undefined, undefined));
  const fixed = artwork.filter(({ element }) => !findPlaceholder(element));
  const clear = new Set(listClearShapes(shapes.map(describe), fixed.map(describe)).map(({ shape }) => shape));
  return new Map([...unseen].filter(([shape]) => clear.has(shape)));
}

export const listWords = (shape: XmlElement): XmlElement[] =>
  descendants(child(shape, 'txBody'), 't').filter(({ text }) => text.trim());

/** `FFFFFF`, or a name from the theme such as `bg1`. A colour that is made lighter or darker gives nothing. */
function readColor(fill: Maybe): string | undefined {
  const color = fill?.children[0];
  if (!color || color.children.length > 0) return undefined;
  return attribute(color, 'lastClr') ?? attribute(color, 'val');
}

/** The colour that a run is given, if it has no outline, shadow or highlight. */
function readInk({ parent }: XmlElement): string | undefined {
  const properties = child(parent, 'rPr');
  const isMark = (it: XmlElement) =>
    it.name === 'effectLst'
      ? it.children.length > 0
      : /^(ln|highlight|hlinkClick)$/.test(it.name) && !child(it, 'noFill');
  return properties?.children.some(isMark) ? undefined : readColor(child(properties, 'solidFill'));
}

function isFilled(shape: XmlElement, layout: Template): boolean {
  const owners = [shape, ...listInherited(shape, layout)];
  const fill = owners.flatMap((it) => child(it, 'spPr')?.children ?? []).find(({ name }) => name.endsWith('Fill'));
  return fill ? fill.name !== 'noFill' : owners.some((it) => child(it, 'style'));
}

/** Gives the colour that a name from the theme stands for. */
export type Palette = (name: string) => string | undefined;

export async function readPalette(file: OfficePackage, master: Template | undefined): Promise<Palette> {
  if (!master) return () => undefined;
  master.colors ??= await file.elements(
    master.themeParts.filter((it) => file.has(it)),
    'clrScheme',
  );
  const [scheme] = master.colors;
  return (name) => readColor(child(scheme, attribute(child(master.root, 'clrMap'), name) ?? name));
}

export function readCellColors(cell: XmlElement, palette: Palette): CellColors {
  const [fill, ink] = [child(cell, 'tcPr'), child(descendants(cell, 'r')[0], 'rPr')].map((properties) => {
    const color = readColor(child(properties, 'solidFill'));
    return color && (palette(color) ?? color);
  });
  return { fill, ink };
}
