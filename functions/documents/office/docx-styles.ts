// Word stores neither a heading's level nor a list item's number in the paragraph. Both are worked out here.
import type { OfficePackage, Relationships } from './package.js';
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
const MOST_STYLE_DEPTH = 20;

const byAttribute = (elements: XmlElement[], name: string, key: string) =>
  new Map(elements.filter((it) => it.name === name).map((it) => [attribute(it, key) ?? '', it]));

const atLevel = (parent: XmlElement | undefined, name: string, level: number) =>
  parent?.children.find((it) => it.name === name && Number(attribute(it, 'ilvl')) === level);

/** Gives a function that must be called once for each paragraph, in order, since it counts the list items. */
export async function outlineReader(
  file: OfficePackage,
  relationships: Relationships,
): Promise<(paragraph: XmlElement) => Outline> {
  const elements = await file.elements(relationships.parts('styles', 'numbering'), 'style', 'abstractNum', 'num');
  const styles = byAttribute(elements, 'style', 'styleId');
  const definitions = byAttribute(elements, 'abstractNum', 'abstractNumId');
  const lists = byAttribute(elements, 'num', 'numId');
  /** Lists with one definition share their counts, unless a list says where it starts. */
  const counts = new Map<XmlElement, number[]>();
  const started = new Set<XmlElement>();

  const findDefinition = (list: XmlElement | undefined) => definitions.get(valueAt(list, 'abstractNumId') ?? '');

  function nextMarker(list: XmlElement, level: number): string | undefined {
    const own = findDefinition(list);
    const linkedStyle = styles.get(valueAt(own, 'numStyleLink') ?? '');
    const definition = findDefinition(lists.get(valueAt(linkedStyle, 'pPr', 'numPr', 'numId') ?? '')) ?? own;
    if (!definition) return undefined;
    const format = (at: number) => child(atLevel(list, 'lvlOverride', at), 'lvl') ?? atLevel(definition, 'lvl', at);
    const start = (at: number) => Number(valueAt(format(at), 'start') ?? 1);
    const numbers = counts.get(definition) ?? [];
    counts.set(definition, numbers);
    const override = atLevel(list, 'lvlOverride', level);
    const restart = override && !started.has(override) ? valueAt(override, 'startOverride') : undefined;
    if (override) started.add(override);
    for (let at = 0; at < level; at++) numbers[at] ??= start(at);
    numbers[level] = restart ? Number(restart) : (numbers[level] ?? start(level) - 1) + 1;
    numbers.length = level + 1;
    if (valueAt(format(level), 'numFmt') === 'bullet') return '-';
    const isLegal = child(format(level), 'isLgl');
    return valueAt(format(level), 'lvlText')?.replace(/%(\d)/g, (_, digit) => {
      const style = isLegal ? 'decimal' : attribute(descendants(format(digit - 1), 'numFmt')[0], 'val');
      return numeral(numbers[digit - 1] ?? start(digit - 1), style);
    });
  }

  return (paragraph) => {
    const chain = [paragraph];
    let style = styles.get(valueAt(paragraph, 'pPr', 'pStyle') ?? '');
    for (; style && chain.length < MOST_STYLE_DEPTH; style = styles.get(valueAt(style, 'basedOn') ?? ''))
      chain.push(style);
    const inherited = (...path: string[]) => chain.map((it) => valueAt(it, ...path)).find((it) => it !== undefined);
    // A style's id is translated, but its name is not.
    const named = /^(?:heading (\d)|title)$/i.exec(inherited('name') ?? '');
    const headingLevel = named ? Number(named[1] ?? 1) : Number(inherited('pPr', 'outlineLvl')) + 1;
    const level = Number(inherited('pPr', 'numPr', 'ilvl'));
    const listLevel = Number.isInteger(level) && level >= 0 && level < LIST_LEVELS ? level : 0;
    const list = lists.get(inherited('pPr', 'numPr', 'numId') ?? '');
    return {
      headingLevel: headingLevel >= 1 && headingLevel <= 9 ? headingLevel : undefined,
      marker: list && nextMarker(list, listLevel),
      listLevel,
    };
  };
}

const ROMAN = Object.entries({
  m: 1000,
  cm: 900,
  d: 500,
  cd: 400,
  c: 100,
  xc: 90,
  l: 50,
  xl: 40,
  x: 10,
  ix: 9,
  v: 5,
  iv: 4,
  i: 1,
});

function roman(number: number): string {
  const [letters, value] = ROMAN.find(([, value]) => value <= number) ?? [];
  return value ? letters + roman(number - value) : '';
}

/** Up to 99. */
function chinese(number: number): string {
  const digit = (value: number) => '一二三四五六七八九'[value - 1] ?? '';
  const tens = Math.floor(number / 10);
  return `${tens > 1 ? digit(tens) : ''}${tens > 0 ? '十' : ''}${digit(number % 10)}`;
}

/** A number in one of Word's styles. Those not listed here are written in digits. */
function numeral(number: number, style = ''): string {
  if (style === 'none') return '';
  if (!(number >= 1 && number < 4000)) return String(number);
  const cased = (text: string) => (style.startsWith('upper') ? text.toUpperCase() : text);
  if (style.endsWith('Roman')) return cased(roman(number));
  if (style.endsWith('Letter'))
    return cased(String.fromCharCode(97 + ((number - 1) % 26)).repeat(Math.ceil(number / 26)));
  if (/^(chinese|japanese|taiwanese)Counting/.test(style) && number < 100) return chinese(number);
  return String(number).padStart(style === 'decimalZero' ? 2 : 1, '0');
}
