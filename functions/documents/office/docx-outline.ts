// Word stores neither a heading's level nor a list item's number in the paragraph. Both are worked out here.
import { decodeSymbols } from '../symbol-fonts.js';
import { readSwitch, type Styles } from './docx-styles.js';
import { writeEnglishNumeral } from './english-numerals.js';
import { writeBullet, writeNumeral } from './numerals.js';
import { attribute, child, descendants, valueAt, type XmlElement } from './xml.js';

export interface Outline {
  /** From 1, for a heading. */
  headingLevel?: number;
  /** A list item's bullet or number, such as `-`, `4.2` or `(a)`. */
  marker?: string;
  /** From 0. */
  listLevel: number;
}

const LIST_LEVELS = 9;

const indexBy = (elements: XmlElement[], name: string, key: string) =>
  new Map(elements.filter((it) => it.name === name).map((it) => [attribute(it, key) ?? '', it]));

const findLevel = (parent: XmlElement | undefined, name: string, level: number) =>
  parent?.children.find((it) => it.name === name && Number(attribute(it, 'ilvl')) === level);

/**
 * Takes the `abstractNum` and `num` elements. Gives a function that must be called once for each paragraph, in order,
 * since it counts the list items.
 */
export function createOutlineReader(styles: Styles, numbering: XmlElement[]): (paragraph: XmlElement) => Outline {
  const definitions = indexBy(numbering, 'abstractNum', 'abstractNumId');
  const lists = indexBy(numbering, 'num', 'numId');
  /** Lists with one definition share their counts, unless a list says where it starts. */
  const counts = new Map<XmlElement, (number | undefined)[]>();
  const started = new Set<XmlElement>();

  function findDefinition(list: XmlElement | undefined): XmlElement | undefined {
    const findOwn = (it: XmlElement | undefined) => definitions.get(valueAt(it, 'abstractNumId') ?? '');
    const [linkedStyle] = styles.findChain(valueAt(findOwn(list), 'numStyleLink'));
    return findOwn(lists.get(valueAt(linkedStyle, 'pPr', 'numPr', 'numId') ?? '')) ?? findOwn(list);
  }

  /** Takes a paragraph and its styles. Word's usual language is English. */
  function isInEnglish(chain: XmlElement[]): boolean {
    const sets = [child(chain[0], 'pPr', 'rPr'), ...chain.map((it) => child(it, 'rPr')), styles.defaults];
    return (sets.map((it) => valueAt(it, 'lang')).find(Boolean) ?? 'en').startsWith('en');
  }

  function countItem(list: XmlElement, definition: XmlElement, level: number, isEnglish: boolean): string | undefined {
    const findOverride = (at: number) => findLevel(list, 'lvlOverride', at);
    const findFormat = (at: number) => child(findOverride(at), 'lvl') ?? findLevel(definition, 'lvl', at);
    const findStart = (at: number) =>
      Number(valueAt(findOverride(at), 'startOverride') ?? valueAt(findFormat(at), 'start') ?? 0);
    const numbers = counts.get(definition) ?? [];
    counts.set(definition, numbers);
    const restart = child(findOverride(level), 'startOverride');
    if (restart && !started.has(restart)) numbers[level] = undefined;
    if (restart) started.add(restart);
    for (let at = 0; at < level; at++) numbers[at] ??= findStart(at);
    numbers[level] = (numbers[level] ?? findStart(level) - 1) + 1;
    for (let at = level + 1; at < numbers.length; at++) {
      // A level may count on through the items above it, as the articles of a law do through its chapters.
      if (numbers[at] !== undefined && level < Number(valueAt(findFormat(at), 'lvlRestart') ?? at))
        numbers[at] = undefined;
    }
    const format = findFormat(level);
    const pattern = valueAt(format, 'lvlText');
    if (valueAt(format, 'numFmt') === 'bullet') {
      return writeBullet(decodeSymbols(pattern ?? '', attribute(child(format, 'rPr', 'rFonts'), 'ascii')));
    }
    return pattern?.replace(/%(\d)/g, (_, digit) => {
      const style = attribute(descendants(findFormat(digit - 1), 'numFmt')[0], 'val');
      const number = numbers[digit - 1] ?? findStart(digit - 1);
      if (readSwitch(child(format, 'isLgl')) && style !== 'decimalZero') return String(number);
      return (isEnglish && writeEnglishNumeral(number, style)) || writeNumeral(number, style);
    });
  }

  function readOutline(paragraph: XmlElement): Outline {
    const chain = [paragraph, ...styles.findParagraphChain(paragraph)];
    const findOwner = (...path: string[]) => chain.find((it) => child(it, ...path));
    const inherit = (...path: string[]) => valueAt(findOwner(...path), ...path);
    // A style's id is translated, but its name is not.
    const named = /^(?:heading (\d)|title)$/i.exec(inherit('name') ?? '');
    const headingLevel = named ? Number(named[1] ?? 1) : Number(inherit('pPr', 'outlineLvl')) + 1;
    const list = lists.get(inherit('pPr', 'numPr', 'numId') ?? '');
    const definition = list && findDefinition(list);
    // A style need not name its level, if the level names the style.
    const styleId = definition && attribute(findOwner('pPr', 'numPr'), 'styleId');
    const linked = styleId ? definition?.children.find((it) => valueAt(it, 'pStyle') === styleId) : undefined;
    const level = Number(inherit('pPr', 'numPr', 'ilvl') ?? attribute(linked, 'ilvl'));
    const listLevel = Number.isInteger(level) && level >= 0 && level < LIST_LEVELS ? level : 0;
    return {
      headingLevel: headingLevel >= 1 && headingLevel <= 9 ? headingLevel : undefined,
      marker: list && definition && countItem(list, definition, listLevel, isInEnglish(chain)),
      listLevel,
    };
  }

  /** Most paragraphs are in no list, and then their style says it all. */
  const byStyle = new Map<XmlElement | undefined, Outline>();
  return (paragraph) => {
    if (child(paragraph, 'pPr', 'numPr') || child(paragraph, 'pPr', 'outlineLvl')) return readOutline(paragraph);
    const chain = styles.findParagraphChain(paragraph);
    const known = byStyle.get(chain[0]);
    if (known) return known;
    const outline = readOutline(paragraph);
    if (!chain.some((it) => child(it, 'pPr', 'numPr'))) byStyle.set(chain[0], outline);
    return outline;
  };
}
