// OpenDocument stores no item's or heading's number, so they are counted here. The library would give a number to an
// item that only holds a deeper list, and so make every later number wrong.
import { writeEnglishNumeral } from '../../office/english-numerals.js';
import { writeBullet, writeNumeral } from '../../office/numerals.js';
import { attribute, type Handlers, isTrue, type XmlElement } from '../../office/xml.js';
import type { Cue } from '../cues.js';

/** By how the format of a level begins, with Word's names. */
const NUMERAL_STYLES = Object.entries({
  '1st': 'ordinal',
  '01': 'decimalZero',
  One: 'cardinalText',
  First: 'ordinalText',
  a: 'lowerLetter',
  A: 'upperLetter',
  i: 'lowerRoman',
  I: 'upperRoman',
  а: 'russianLower',
  А: 'russianUpper',
  '①': 'decimalEnclosedCircle',
  一: 'chineseCounting',
  甲: 'ideographTraditional',
});
const OUTLINE = 'Outline';
const LAST_LEVEL = 9;

/** The present number of each level. Lists that continue one another share it. */
type Numbers = (number | undefined)[];

export class Lists {
  /** The levels of each list style, from 0. */
  private readonly styles = new Map<string | undefined, (XmlElement | undefined)[]>();
  private readonly byList = new WeakMap<XmlElement, Numbers>();
  /** Under each list's id, and under its style for as long as it is the last list with that. */
  private readonly known = new Map<string, Numbers>();
  private readonly outline: Numbers = [];
  readonly handlers: Handlers = {
    'list-style': (it) => this.addStyle(attribute(it, 'name'), it),
    'outline-style': (it) => this.addStyle(OUTLINE, it),
  };

  /** Must be called for each paragraph and heading in order. `listStyle` is the one that its paragraph style names. */
  count(paragraph: XmlElement, listStyle: string | undefined): Cue | undefined {
    const item = paragraph.parent?.name.startsWith('list-') ? paragraph.parent : undefined;
    if (!item) {
      const isNumbered =
        paragraph.name === 'h' && (listStyle ?? OUTLINE) === OUTLINE && !isTrue(attribute(paragraph, 'is-list-header'));
      const level = Math.min(Math.max(Number(attribute(paragraph, 'outline-level')) || 1, 1) - 1, LAST_LEVEL);
      return isNumbered ? this.advance(this.outline, OUTLINE, level, paragraph) : undefined;
    }
    if (item.name !== 'list-item' || item.children.find(({ name }) => /^(p|h|list)$/.test(name)) !== paragraph)
      return undefined;
    const lists: XmlElement[] = [];
    for (let list = item.parent; list?.name === 'list'; list = list.parent?.parent) lists.push(list);
    const own = [attribute(item, 'style-override'), ...lists.map((it) => attribute(it, 'style-name'))].find(Boolean);
    const style = own ?? listStyle;
    const numbers = style === OUTLINE ? this.outline : this.findNumbers(lists.at(-1) ?? item, style);
    return this.advance(numbers, style, Math.min(Math.max(lists.length - 1, 0), LAST_LEVEL), item);
  }

  private addStyle(name: string | undefined, { children }: XmlElement): void {
    const findLevel = (level: number) => children.find((it) => Number(attribute(it, 'level')) === level + 1);
    this.styles.set(
      name,
      Array.from({ length: LAST_LEVEL + 1 }, (_, level) => findLevel(level)),
    );
  }

  private findNumbers(list: XmlElement, style: string | undefined): Numbers {
    const continued = isTrue(attribute(list, 'continue-numbering')) ? `style ${style}` : '';
    const earlier = attribute(list, 'continue-list');
    const numbers = this.byList.get(list) ?? this.known.get(earlier ? `id ${earlier}` : continued) ?? [];
    this.byList.set(list, numbers);
    this.known.set(`id ${attribute(list, 'id')}`, numbers).set(`style ${style}`, numbers);
    return numbers;
  }

  private advance(numbers: Numbers, style: string | undefined, level: number, item: XmlElement): Cue {
    const levels = this.styles.get(style) ?? [];
    const findStart = (at: number) => Number(attribute(levels[at], 'start-value') ?? 1);
    for (let at = 0; at < level; at++) numbers[at] ??= findStart(at);
    const last = isTrue(attribute(item, 'restart-numbering')) ? undefined : numbers[level];
    numbers[level] = Number(attribute(item, 'start-value') ?? (last === undefined ? findStart(level) : last + 1));
    numbers.length = level + 1;
    const format = levels[level];
    if (attribute(format, 'num-format') === undefined) {
      return {
        role: 'marker',
        level,
        text: style === OUTLINE ? '' : writeBullet(attribute(format, 'bullet-char') ?? ''),
      };
    }
    const writeLevel = (at: number) => writeNumber(numbers[at] ?? findStart(at), attribute(levels[at], 'num-format'));
    const shown = numbers.map((_, at) => writeLevel(at)).slice(-(Number(attribute(format, 'display-levels')) || 1));
    const usual =
      (attribute(format, 'num-prefix') ?? '') +
      shown.filter(Boolean).join('.') +
      (attribute(format, 'num-suffix') ?? '');
    // LibreOffice adds a pattern such as `%1%.%2%)`, which holds in the place of the standard's attributes.
    const text = attribute(format, 'num-list-format')?.replace(/%(\d+)%/g, (_, at) => writeLevel(at - 1)) ?? usual;
    return { role: 'marker', level, text };
  }
}

function writeNumber(number: number, format = ''): string {
  const style = NUMERAL_STYLES.find(([start]) => format.startsWith(start))?.[1];
  return format && (writeEnglishNumeral(number, style) || writeNumeral(number, style));
}
