// The measures of a page, in twips: twentieths of a point.

export const A4 = { width: 11_906, height: 16_838 };
export const MARGIN = 1304;
/** How far each level of a list or a quote is set in. */
export const INDENT = 400;
/** The space on either side of a cell's text. */
export const CELL_PADDING = 100;
export const TWIPS_PER_PIXEL = 15;

export interface Area {
  width: number;
  height: number;
}

/** The part of a page that lies within its margins. */
export function getTextArea(isLandscape: boolean): Area {
  const [short, long] = [A4.width - 2 * MARGIN, A4.height - 2 * MARGIN];
  return isLandscape ? { width: long, height: short } : { width: short, height: long };
}
