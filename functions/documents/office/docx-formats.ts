// Works out how a Word run looks, as far as that changes what its text means.
import type { Run } from '../runs.js';
import { isShaded, isWhiteColor, standsOnPaper } from './docx-shading.js';
import { readSwitch, type Styles } from './docx-styles.js';
import { ancestor, attribute, child, findProperties, valueAt, type XmlElement } from './xml.js';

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
const MOST_KNOWN = 5000;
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

/** Works out each combination of styles and properties once, since a document has few of them. */
export class Formats {
  private readonly known = new Map<string, Format>();

  constructor(private readonly styles: Styles) {}

  /** Gives a function from the properties of a run in this paragraph to its format. */
  createReader(paragraph: XmlElement): (own: Maybe) => Format {
    const table = findTableStyle(paragraph);
    const place = `${valueAt(paragraph, 'pPr', 'pStyle')} ${table?.id} ${table?.parts}`;
    let isOnPaper: boolean | undefined;
    return (own) => {
      let key = place;
      for (const it of own?.children ?? []) {
        if (!TELLING.has(it.name)) continue;
        key += `<${it.name}`;
        for (const name in it.attributes) key += ` ${name}=${it.attributes[name]}`;
      }
      let format = this.known.get(key);
      if (!format) {
        const chains = [
          this.styles.findChain(valueAt(own, 'rStyle')),
          this.styles.findParagraphChain(paragraph),
          table ? listTableStyles(this.styles.findChain(table.id), table.parts) : [],
        ];
        format = resolveFormat(own, chains.map(listRunProperties), this.styles.defaults);
        if (this.known.size < MOST_KNOWN) this.known.set(key, format);
      }
      if (!format.isWhite) return format;
      isOnPaper ??= standsOnPaper(this.styles, paragraph);
      return { ...format, isWhite: isOnPaper };
    };
  }
}

/** `layers` has the run properties of the character, paragraph and table styles, each with those that it is based on. */
function resolveFormat(own: Maybe, layers: Maybe[][], defaults: Maybe): Format {
  const all = [own, ...layers.flat(), defaults];
  const find = (name: string) => findProperty(all, name);
  // Two kinds of style that both switch such a property on cancel each other, as italics within italics do.
  const readToggle = (name: string): boolean => {
    const states = layers.map((layer) => readSwitch(findProperty(layer, name))).filter((it) => it !== undefined);
    const byStyles = readSwitch(child(defaults, name)) ? (states[0] ?? true) : states.filter(Boolean).length % 2 === 1;
    return readSwitch(child(own, name)) ?? byStyles;
  };
  const fonts = all.map(
    (it) => attribute(child(it, 'rFonts'), 'asciiTheme') ?? attribute(child(it, 'rFonts'), 'ascii'),
  );
  return {
    isStruck: readToggle('strike') || readSwitch(find('dstrike')),
    shift: readShift(attribute(find('vertAlign'), 'val'), attribute(find('position'), 'val')),
    isHidden: readToggle('vanish'),
    isWhite: isWhiteColor(attribute(find('color'), 'val')) && !isShaded(find('shd')) && !find('highlight'),
    font: fonts.find(Boolean),
  };
}

function readShift(alignment: string | undefined, position = '0'): Run['shift'] {
  if (alignment === 'superscript') return 'raised';
  if (alignment === 'subscript') return 'lowered';
  const halfPoints = Number.parseFloat(position) * (position.endsWith('pt') ? 2 : 1);
  return halfPoints >= LEAST_SHIFT ? 'raised' : halfPoints <= -LEAST_SHIFT ? 'lowered' : undefined;
}

/** The style of the table that a paragraph is in, and the parts of the table that its cell belongs to. */
function findTableStyle(paragraph: XmlElement): { id: string; parts: string[] } | undefined {
  const cell = ancestor(paragraph, 'tc');
  const id = cell && valueAt(findProperties(ancestor(cell, 'tbl'), 'tblPr'), 'tblStyle');
  if (!id || ancestor(paragraph, 'txbxContent')) return undefined;
  const owners = [findProperties(cell, 'tcPr'), findProperties(ancestor(cell, 'tr'), 'trPr')];
  const [ofCell, ofRow] = owners.map((it) => valueAt(it, 'cnfStyle'));
  return { id, parts: TABLE_PARTS.filter((_, at) => ofCell?.[at] === '1' || ofRow?.[at] === '1') };
}

/** What a table's styles say about these parts of it comes before what they say about the whole. */
function listTableStyles(chain: XmlElement[], parts: string[]): XmlElement[] {
  const applies = (it: XmlElement) => it.name === 'tblStylePr' && parts.includes(attribute(it, 'type') ?? '');
  return [...chain.flatMap(({ children }) => children.filter(applies)), ...chain];
}
