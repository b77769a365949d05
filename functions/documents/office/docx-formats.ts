// Works out how a Word run looks, as far as that changes what its text means.
import type { Run } from '../runs.js';
import { readSwitch, type Styles } from './docx-styles.js';
import { ancestor, attribute, child, descendants, valueAt, type XmlElement } from './xml.js';

export interface Format extends Omit<Run, 'text'> {
  isHidden: boolean;
  /** White, with no shading behind it. */
  isWhite: boolean;
  font?: string;
}

type Maybe = XmlElement | undefined;

const TELLING = new Set([
  'strike',
  'dstrike',
  'vanish',
  'vertAlign',
  'position',
  'rFonts',
  'color',
  'shd',
  'highlight',
  'rStyle',
]);
/** In half points. Files that were made from a PDF move ordinary text by less. */
const LEAST_SHIFT = 4;
/** The parts of a table that a style can format, in the order of the flags that Word puts on rows and cells. */
const TABLE_PARTS = ['firstRow', 'lastRow', 'firstCol', 'lastCol', 'band1Vert', 'band2Vert', 'band1Horz', 'band2Horz'];

const findProperty = (sets: Maybe[], name: string): Maybe =>
  child(
    sets.find((it) => child(it, name)),
    name,
  );
const listRunProperties = (styles: XmlElement[]): Maybe[] => styles.map((it) => child(it, 'rPr'));

/** Gives the format of a run in this paragraph, from the run's own properties. */
export function createFormatReader(styles: Styles, paragraph: XmlElement): (own: Maybe) => Format {
  const paragraphStyles = styles.findParagraphChain(paragraph);
  const inherited = [listRunProperties(paragraphStyles), listRunProperties(listTableStyles(styles, paragraph))];
  let usual: Format | undefined;
  let isOnPaper: boolean | undefined;

  function resolve(own: Maybe): Format {
    const layers = [listRunProperties(styles.findChain(valueAt(own, 'rStyle'))), ...inherited];
    const all = [own, ...layers.flat(), styles.defaults];
    const find = (name: string) => findProperty(all, name);
    // Two kinds of style that both switch such a property on cancel each other, as italics within italics do.
    const readToggle = (name: string): boolean => {
      const states = layers.map((layer) => readSwitch(findProperty(layer, name)));
      const isUsual = readSwitch(child(styles.defaults, name));
      const byStyles = isUsual
        ? (states.find((it) => it !== undefined) ?? true)
        : states.filter(Boolean).length % 2 === 1;
      return readSwitch(child(own, name)) ?? byStyles;
    };
    const fonts = all
      .map((it) => child(it, 'rFonts'))
      .find((it) => attribute(it, 'ascii') ?? attribute(it, 'asciiTheme'));
    const isWhite = isWhiteColor(attribute(find('color'), 'val')) && !isShaded(find('shd')) && !find('highlight');
    if (isWhite) isOnPaper ??= standsOnPaper(styles, paragraph);
    return {
      isStruck: readToggle('strike') || readSwitch(find('dstrike')),
      shift: readShift(attribute(find('vertAlign'), 'val'), attribute(find('position'), 'val')),
      isHidden: readToggle('vanish'),
      isWhite: isWhite && isOnPaper === true,
      font: attribute(fonts, 'asciiTheme') ?? attribute(fonts, 'ascii'),
    };
  }

  return (own) => {
    if (own?.children.some(({ name }) => TELLING.has(name))) return resolve(own);
    usual ??= resolve(undefined);
    return usual;
  };
}

function readShift(alignment: string | undefined, position = '0'): Run['shift'] {
  if (alignment === 'superscript') return 'raised';
  if (alignment === 'subscript') return 'lowered';
  const halfPoints = Number.parseFloat(position) * (position.endsWith('pt') ? 2 : 1);
  return halfPoints >= LEAST_SHIFT ? 'raised' : halfPoints <= -LEAST_SHIFT ? 'lowered' : undefined;
}

/** The styles of the table that a paragraph is in, with those for its row and column first. */
function listTableStyles(styles: Styles, paragraph: XmlElement): XmlElement[] {
  const cell = ancestor(paragraph, 'tc');
  const chain = cell && styles.findChain(valueAt(ancestor(cell, 'tbl'), 'tblPr', 'tblStyle'));
  if (!chain || ancestor(paragraph, 'txbxContent')) return [];
  const flags = [valueAt(cell, 'tcPr', 'cnfStyle'), valueAt(ancestor(cell, 'tr'), 'trPr', 'cnfStyle')];
  const parts = TABLE_PARTS.filter((_, at) => flags.some((it) => it?.[at] === '1'));
  if (parts.length === 0) return chain;
  const applies = (it: XmlElement) => it.name === 'tblStylePr' && parts.includes(attribute(it, 'type') ?? '');
  return [...chain.flatMap(({ children }) => children.filter(applies)), ...chain];
}

export const isWhiteColor = (color: string | undefined): boolean => color?.toUpperCase() === 'FFFFFF';

function isShaded(shading: Maybe): boolean {
  const fill = attribute(shading, 'fill') ?? 'auto';
  return (fill !== 'auto' && !isWhiteColor(fill)) || !/^(clear|nil)$/.test(attribute(shading, 'val') ?? 'clear');
}

/** Whether it is sure that neither the paragraph nor a table or box around it has a colour. */
function standsOnPaper(styles: Styles, paragraph: XmlElement): boolean {
  if (styles.findParagraphChain(paragraph).some((it) => isShaded(child(it, 'pPr', 'shd')))) return false;
  for (let it: Maybe = paragraph; it; it = it.parent) {
    const properties = child(it, `${it.name}Pr`) ?? child(it, 'tblPrEx');
    if (it.name === 'txbxContent' || isShaded(child(properties, 'shd'))) return false;
    const tableStyles = styles.findChain(valueAt(properties, 'tblStyle'));
    if (tableStyles.some((style) => descendants(style, 'shd').some(isShaded))) return false;
  }
  return true;
}
