import { labelled, type Markdown, oneLine, remark } from '../markdown.js';
import { shapeText } from './drawing-text.js';
import { attribute, child, descendants, isTrue, runText, valueAt, type XmlElement } from './xml.js';

type Maybe = XmlElement | undefined;
/** Writes a stored value as its number format shows it. */
type ShowValue = (text: string, pattern: string | undefined) => string;
/** A series' values or categories, by their index. */
type Points = Map<number, string>;

interface Series {
  name: string;
  categories: Points;
  values: Points;
}

const MOST_LEVELS = 16;

/** A chart keeps a copy of the data that it shows, so its workbook is never opened. */
export async function writeChart(chart: XmlElement, out: Markdown): Promise<void> {
  const { showNumber } = await import('./number-formats.js');
  const from1904 = child(chart, 'date1904') && isTrue(valueAt(chart, 'date1904') ?? '1');
  const show: ShowValue = (text, pattern) =>
    pattern && text && Number.isFinite(Number(text)) ? showNumber(Number(text), pattern, from1904) : text;
  const title = child(chart, 'chart', 'title');
  out.add(labelled('Chart', readLabel(title)) || 'Chart:');
  for (const other of descendants(chart, 'title', 'dLbl')) if (other !== title) out.add(readLabel(other));

  // The chart types of Office 2016 keep their data apart from their series.
  const dataSets = new Map(descendants(child(chart, 'chartData'), 'data').map((it) => [attribute(it, 'id'), it]));
  // Series with the same categories share a table.
  const groups = new Map<string, Series[]>();
  const filteredOut: string[] = [];
  for (const element of descendants(chart, 'ser', 'series')) {
    for (const series of readSeries(element, dataSets.get(valueAt(element, 'dataId')), show)) {
      if (element.parent?.name.startsWith('filtered')) {
        const points = [...series.values].map(([at, value]) => `${series.categories.get(at) ?? ''} ${value}`);
        filteredOut.push(`${series.name}: ${points.join('; ')}`);
        continue;
      }
      const key = JSON.stringify([...series.categories]);
      if (!groups.get(key)?.push(series)) groups.set(key, [series]);
    }
  }
  for (const group of groups.values()) writeSeries(group, out);
  for (const text of filteredOut) out.add(remark('Hidden text', text));
}

function writeSeries(group: Series[], out: Markdown): void {
  const indexes = new Set(group.flatMap(({ categories, values }) => [...categories.keys(), ...values.keys()]));
  const rows = [...indexes]
    .sort((a, b) => a - b)
    .map((at) => [group[0]?.categories.get(at) ?? '', ...group.map((it) => it.values.get(at) ?? '')]);
  // A script may leave the copy out, for Excel to fill in.
  if (rows.length > 0) out.addTable([['Category', ...group.map(({ name }) => name)], ...rows]);
}

/** The sizes of a bubble chart's bubbles count as a second series. */
function readSeries(series: XmlElement, data: Maybe, show: ShowValue): Series[] {
  const name = readLabel(series);
  const categories = readCategories(child(series, 'cat') ?? child(series, 'xVal') ?? child(data, 'strDim'), show);
  // The labels on the bars may have a format of their own, such as percent for a cell that holds 0.35.
  const labels = child(series, 'dLbls');
  const format = isTrue(valueAt(labels, 'showVal')) ? child(labels, 'numFmt') : undefined;
  const pattern = isTrue(attribute(format, 'sourceLinked')) ? undefined : attribute(format, 'formatCode');
  const values = readPoints(child(series, 'val') ?? child(series, 'yVal') ?? child(data, 'numDim'), show, pattern);
  const sizes = readPoints(child(series, 'bubbleSize'), show);
  return [
    { name, categories, values },
    ...(sizes.size > 0 ? [{ name: `${name} (size)`, categories, values: sizes }] : []),
  ];
}

function readPoints(data: Maybe, show: ShowValue, labelPattern?: string): Points {
  const usual = descendants(data, 'formatCode')[0]?.text ?? attribute(child(data, 'lvl'), 'formatCode');
  const points = descendants(data, 'pt').map((it): [number, string] => {
    const stored = child(it, 'v')?.text ?? it.text;
    const inCell = show(stored, attribute(it, 'formatCode') ?? usual);
    const onLabel = labelPattern ? show(stored, labelPattern) : inCell;
    const isRounded = readDigits(onLabel) !== readDigits(inCell);
    return [Number(attribute(it, 'idx')), isRounded ? `${onLabel} (${inCell})` : onLabel];
  });
  return new Map(points);
}

/** The same for 0.35 and 35.0%. */
const readDigits = (text: string): string => (/[1-9](?:\d*[1-9])?/.exec(text.replace(/\D/g, '')) ?? [''])[0];

/** An outer level, such as the year under four quarters, is stored only for the first category that it covers. */
function readCategories(data: Maybe, show: ShowValue): Points {
  const levels = descendants(data, 'lvl').map((it) => readPoints(it, show));
  if (levels.length < 2) return readPoints(data, show);
  const indexes = [...new Set(levels.flatMap((it) => [...it.keys()]))].sort((a, b) => a - b);
  let labels: string[] = [];
  const categories: Points = new Map();
  for (const at of indexes) {
    labels = levels
      .slice(0, MOST_LEVELS)
      .map((level, depth) => level.get(at) ?? (depth > 0 ? (labels[depth] ?? '') : ''));
    categories.set(at, labels.toReversed().join(' '));
  }
  return categories;
}

/** A title, a data label or a series' name, whether typed in or taken from a cell. */
function readLabel(element: XmlElement | undefined): string {
  const source = child(element, 'tx');
  const fromCells = descendants(source, 'v').map(({ text }) => text);
  return oneLine(runText(source) ? shapeText(source) : fromCells.join(' '));
}
