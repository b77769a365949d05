// The lists and tables on a slide.
import { oneLine } from '../markdown.js';
import { decodeSymbols } from '../symbol-fonts.js';
import { nameColors } from './color-cells.js';
import { listParagraphProperties, readLevel, readParagraph } from './drawing-text.js';
import { makeRow, repeatText, type TableCell, type TableRow } from './merged-cells.js';
import { writeBullet, writeNumeral } from './numerals.js';
import { type Palette, readCellColors } from './pptx-colors.js';
import { attribute, child, descendants, isTrue, type XmlElement } from './xml.js';

type Maybe = XmlElement | undefined;

/** Word's name for each of PowerPoint's styles of number, by how that begins. */
const NUMERAL_STYLES = Object.entries({
  alphaLc: 'lowerLetter',
  alphaUc: 'upperLetter',
  romanLc: 'lowerRoman',
  romanUc: 'upperRoman',
  circleNum: 'decimalEnclosedCircle',
  ea1: 'chineseCounting',
  hebrew2: 'hebrew2',
  arabic1: 'arabicAlpha',
  arabic2: 'arabicAbjad',
});

/** `scheme` is a name such as `alphaLcParenBoth`, which is for `(a)`. */
function writeNumber(number: number, scheme: string): string {
  const numeral = writeNumeral(number, NUMERAL_STYLES.find(([start]) => scheme.startsWith(start))?.[1]);
  if (scheme.endsWith('ParenBoth')) return `(${numeral})`;
  return numeral + (scheme.endsWith('ParenR') ? ')' : scheme.endsWith('Plain') ? '' : '.');
}

/** Counts the items of one shape's lists. It must be told of each paragraph, and gives no number without a `scheme`. */
export function createListCounter(): (level: number, scheme?: string, start?: number) => string | undefined {
  /** For each level, the kind of number that it is counting in, and how many items it has had. */
  const counts: { kind: string; items: number }[] = [];
  return (level, scheme, start = 1) => {
    const before = counts[level];
    counts.length = level;
    if (scheme === undefined) return undefined;
    const kind = `${scheme} ${start}`;
    const items = before?.kind === kind ? before.items : 0;
    counts[level] = { kind, items: items + 1 };
    return writeNumber(start + items, scheme);
  };
}

/** The paragraphs of a shape or a cell, with their bullets and numbers. `usualMarker` is for where no style names one. */
export function readList(body: Maybe, listStyles: Maybe[], usualMarker = ''): string[] {
  const countItem = createListCounter();
  return descendants(body, 'p').flatMap((paragraph) => {
    const text = readParagraph(paragraph, listStyles);
    if (!oneLine(text)) return [];
    const level = readLevel(paragraph);
    const properties = listParagraphProperties(paragraph, listStyles);
    const inherit = (names: RegExp) => properties.flatMap((it) => it.children).find(({ name }) => names.test(name));
    const bullet = inherit(/^bu(None|AutoNum|Char|Blip)$/);
    const scheme = bullet?.name === 'buAutoNum' ? (attribute(bullet, 'type') ?? '') : undefined;
    let marker = countItem(level, scheme, Number(attribute(bullet, 'startAt') ?? 1)) ?? (bullet ? '' : usualMarker);
    if (bullet && scheme === undefined && bullet.name !== 'buNone') {
      marker = writeBullet(decodeSymbols(attribute(bullet, 'char') ?? '', attribute(inherit(/^buFont/), 'typeface')));
    }
    return marker ? `${'  '.repeat(level)}${marker} ${oneLine(text)}` : text;
  });
}

/** Each row has a cell for every column. Those that a merged cell covers are marked, and their own text is not drawn. */
export function readTable(table: XmlElement, palette: Palette): TableRow[] {
  let above = new Map<number, TableCell>();
  return descendants(table, 'tr').flatMap((row) => {
    const cells: (TableCell & { element: XmlElement })[] = [];
    for (const [start, element] of descendants(row, 'tc').entries()) {
      const before = cells.at(-1);
      const upper = isTrue(element.attributes.vMerge) ? above.get(start) : undefined;
      if (before && (before.end > start || isTrue(element.attributes.hMerge)))
        before.end = Math.max(before.end, start + 1);
      else if (upper) cells.push({ ...upper, element, text: repeatText(upper.text), continues: true });
      else {
        const text = oneLine(readList(child(element, 'txBody'), []).join('\n'));
        cells.push({ element, text, start, end: start + (Number(element.attributes.gridSpan) || 1) });
      }
    }
    nameColors(cells, ({ element }) => readCellColors(element, palette));
    above = new Map(cells.map((it) => [it.start, it]));
    return cells.some(({ text }) => text) ? [makeRow(cells)] : [];
  });
}
