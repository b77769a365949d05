// The colours behind Word's text. White text cannot be seen unless there is one.
import type { CellColors } from './color-cells.js';
import type { Styles } from './docx-styles.js';
import { attribute, child, descendants, findProperties, valueAt, type XmlElement } from './xml.js';

export const isWhiteColor = (color: string | undefined): boolean => color?.toUpperCase() === 'FFFFFF';

export function isShaded(shading: XmlElement | undefined): boolean {
  const fill = attribute(shading, 'fill') ?? 'auto';
  return (fill !== 'auto' && !isWhiteColor(fill)) || !/^(clear|nil)$/.test(attribute(shading, 'val') ?? 'clear');
}

/** Whether it is sure that neither the paragraph nor a table or box around it has a colour. */
export function standsOnPaper(styles: Styles, paragraph: XmlElement): boolean {
  if (styles.findParagraphChain(paragraph).some((it) => isShaded(child(it, 'pPr', 'shd')))) return false;
  for (let it: XmlElement | undefined = paragraph; it; it = it.parent) {
    const properties = findProperties(it, `${it.name}Pr`);
    if (it.name === 'txbxContent' || findProperties(it, 'tblPrEx') || isShaded(child(properties, 'shd'))) return false;
    const tableStyles = styles.findChain(valueAt(properties, 'tblStyle'));
    if (tableStyles.some((style) => descendants(style, 'shd').some(isShaded))) return false;
  }
  return true;
}

export function readCellColors(cell: XmlElement): CellColors {
  const [sign] = descendants(cell, 't', 'sym');
  return { fill: attribute(child(cell, 'tcPr', 'shd'), 'fill'), ink: valueAt(sign?.parent, 'rPr', 'color') };
}
