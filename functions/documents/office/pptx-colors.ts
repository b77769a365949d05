// Reads a slide's colours: those of a table's cells, and words that have the background's and so cannot be seen.
import type { CellColors } from './color-cells.js';
import type { OfficePackage } from './package.js';
import { findPlaceholder, listInherited, type Template } from './pptx-layouts.js';
import { listShapes, overlaps, type PlacedShape } from './pptx-positions.js';
import { attribute, child, descendants, type XmlElement } from './xml.js';

type Maybe = XmlElement | undefined;

/** Every pair of shapes is compared, so a fuller slide is taken as it is. */
const MOST_SHAPES = 150;
/** The theme's first kind of background, which is its plain one. */
const PLAIN_BACKGROUND = '1001';

/** It finds only the sure cases: a plain background, and no fill, effect or other shape behind the words. */
export async function findUnseenShapes(
  file: OfficePackage,
  slide: XmlElement,
  layout: Template | undefined,
  shapes: PlacedShape[],
): Promise<PlacedShape[]> {
  const master = layout?.master;
  if (!master || shapes.length > MOST_SHAPES) return [];
  const roots = [slide, layout.root, master.root];
  const background = roots.map((it) => child(it, 'cSld', 'bg')).find(Boolean);
  const reference = child(background, 'bgRef');
  const paper = readColor(
    attribute(reference, 'idx') === PLAIN_BACKGROUND ? reference : child(background, 'bgPr', 'solidFill'),
  );
  if (!paper || roots.some((it) => child(it, 'clrMapOvr', 'overrideClrMapping'))) return [];
  const unseen: PlacedShape[] = [];
  for (const shape of shapes) {
    const ink = readInk(shape.element);
    if (!ink || !shape.box || shape.isInGroup || isFilled(shape.element, layout)) continue;
    // Black type is everywhere, and is not worth reading the theme for.
    if (ink !== paper && !(ink === 'FFFFFF' && (await readPalette(file, master))(paper) === ink)) continue;
    const artwork = [layout, master].flatMap(({ root }) => listShapes(root, undefined, undefined));
    const others = [...shapes, ...artwork.filter(({ element }) => !findPlaceholder(element))];
    if (!others.some((it) => it !== shape && (it.isInGroup || overlaps(it.box, shape.box)))) unseen.push(shape);
  }
  return unseen;
}

/** `FFFFFF`, or a name from the theme such as `bg1`. A colour that is made lighter or darker gives nothing. */
function readColor(fill: Maybe): string | undefined {
  const color = fill?.children[0];
  if (!color || color.children.length > 0) return undefined;
  return attribute(color, 'lastClr') ?? attribute(color, 'val');
}

/** The colour that all of a shape's words are given, if they have no outline, shadow or highlight. */
function readInk(shape: XmlElement): string | undefined {
  const runs = descendants(child(shape, 'txBody'), 't').filter(({ text }) => text.trim());
  const inks = runs.map(({ parent }) => {
    const properties = child(parent, 'rPr');
    const isMarked = properties?.children.some(({ name }) => /^(ln|effectLst|highlight|hlinkClick)$/.test(name));
    return isMarked ? undefined : readColor(child(properties, 'solidFill'));
  });
  return inks.every((it) => it === inks[0]) ? inks[0] : undefined;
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
