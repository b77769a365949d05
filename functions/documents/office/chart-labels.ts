// Writes a series' values as the chart shows them, which may differ from how their cells do.
import { oneLine } from '../markdown.js';
import { shapeText } from './drawing-text.js';
import { attribute, child, descendants, isTrue, valueAt, type XmlElement } from './xml.js';

type Maybe = XmlElement | undefined;
/** Writes a stored value as its number format shows it. */
export type ShowValue = (text: string, pattern: string | undefined) => string;

export interface Point {
  index: number;
  stored: string;
  /** The number format of its cell. */
  pattern: string | undefined;
}

/** An axis may count in one of these, and the labels then do too. */
const UNITS = new Map(
  Object.entries({
    hundreds: 1e2,
    thousands: 1e3,
    tenThousands: 1e4,
    hundredThousands: 1e5,
    millions: 1e6,
    tenMillions: 1e7,
    hundredMillions: 1e8,
    billions: 1e9,
    trillions: 1e12,
  }),
);
/** A comma after a format's last digit divides by a thousand. */
const DIVIDES = /[0#],+(?![0#,])/;

/** The same for 0.35 and 35.0%. */
const readDigits = (text: string): string => (/[1-9](?:\d*[1-9])?/.exec(text.replace(/\D/g, '')) ?? [''])[0];

function readOwnPattern(owner: Maybe): string | undefined {
  const format = child(owner, 'numFmt');
  return isTrue(attribute(format, 'sourceLinked')) ? undefined : attribute(format, 'formatCode');
}

/** Whether a label has the text of a cell in a range of its own. */
const showsCell = (label: Maybe): boolean =>
  isTrue(attribute(descendants(child(label, 'extLst'), 'showDataLabelsRange')[0], 'val'));

/** Gives `35%` for a cell that holds 0.35, `120 (60%)` for a slice of a pie, and `40 (label: Record)`. */
export function labelValues(series: XmlElement, points: Point[], axis: Maybe, show: ShowValue): Map<number, string> {
  const usual = child(series, 'dLbls') ?? child(series.parent, 'dLbls');
  const own = new Map(descendants(usual, 'dLbl').map((it) => [Number(valueAt(it, 'idx')), it]));
  const cells = descendants(descendants(series, 'datalabelsRange')[0], 'pt');
  const fromCells = new Map(cells.map((it) => [Number(attribute(it, 'idx')), child(it, 'v')?.text ?? '']));
  const withCells = new Set([usual, ...own.values()].filter(showsCell));
  const unit = UNITS.get(valueAt(axis, 'dispUnits', 'builtInUnit') ?? '');
  const axisPattern = DIVIDES.test(readOwnPattern(axis) ?? '') ? readOwnPattern(axis) : undefined;
  const isPie = /pie|doughnut/i.test(series.parent?.name ?? '');
  const total = points.reduce((sum, { stored }) => sum + Math.abs(Number(stored) || 0), 0);

  function labelValue({ index, stored, pattern }: Point): string {
    const label = own.get(index) ?? usual;
    const labelPattern = readOwnPattern(label) ?? readOwnPattern(usual);
    const isNumber = stored !== '' && Number.isFinite(Number(stored));
    const showsShare = isPie && isNumber && total > 0 && isTrue(valueAt(label, 'showPercent'));
    const showsValue = [label, usual].some((it) => isTrue(valueAt(it, 'showVal')));
    const shownPattern = (showsValue && !showsShare && labelPattern) || axisPattern || pattern;
    const inCell = show(stored, pattern);
    const isScaled = unit !== undefined && isNumber;
    const value = show(isScaled ? String(Number(stored) / unit) : stored, shownPattern);
    const losesDigits = isScaled || DIVIDES.test(shownPattern ?? '') || readDigits(value) !== readDigits(inCell);
    const notes = losesDigits && value !== inCell ? [inCell] : [];
    if (showsShare) {
      const share = show(String(Math.abs(Number(stored)) / total), labelPattern?.includes('%') ? labelPattern : '0%');
      if (share !== value) notes.push(share);
    }
    const cell = (withCells.has(label) && fromCells.get(index)) || '';
    const words = readTypedLabel(label, { VALUE: value, YVALUE: value, CELLRANGE: cell }) || cell;
    if (words && words !== value) notes.push(`label: ${words}`);
    return notes.length > 0 ? `${value} (${notes.join('; ')})` : value;
  }
  return new Map(points.map((it) => [it.index, labelValue(it)]));
}

/** A field stores only its name, such as `[VALUE]`. One that `fields` lacks says nothing that the table does not. */
function readTypedLabel(label: Maybe, fields: Record<string, string>): string {
  const source = child(label, 'tx');
  if (!source) return '';
  for (const field of descendants(source, 'fld')) {
    const [type, text] = [attribute(field, 'type') ?? '', child(field, 't')];
    // A field that refers to one cell stores that cell's text.
    if (text && type !== 'CELLREF' && type !== 'TxLink')
      text.text = Object.hasOwn(fields, type) ? (fields[type] ?? '') : '';
  }
  const text = oneLine(shapeText(source) || (descendants(source, 'v')[0]?.text ?? ''));
  return /[^\s,;]/.test(text) ? text : '';
}
