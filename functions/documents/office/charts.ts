import { labelled, type Markdown, oneLine, remark } from '../markdown.js';
import { labelValues, type Point, type ShowValue } from './chart-labels.js';
import { shapeText } from './drawing-text.js';
import { attribute, child, descendants, isTrue, runText, valueAt, type XmlElement } from './xml.js';

type Maybe = XmlElement | undefined;
/** A series' values or categories, by their index. */
type Points = Map<number, string>;

interface Series {
  name: string;
  categoryName: string;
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
  const headings = [...groups.values()]
    .flat()
    .filter(({ values }) => values.size > 0)
    .map((it) => `${it.categoryName} ${it.name}`);
  for (const other of descendants(chart, 'title')) {
    const words = other === title ? '' : readLabel(other);
    if (!headings.some((it) => it.includes(words))) out.add(labelled('Axis', words));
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
  if (rows.length > 0)
    out.addTable([
      [group.find((it) => it.categoryName)?.categoryName ?? 'Category', ...group.map(({ name }) => name)],
      ...rows,
    ]);
}

/** The axes of a series' categories and of its values. */
function findAxes(series: XmlElement): Maybe[] {
  const ids = series.parent?.children.filter(({ name }) => name === 'axId') ?? [];
  const others = series.parent?.parent?.children ?? [];
  return ids
    .slice(0, 2)
    .map((id) => others.find((it) => it.name.endsWith('Ax') && valueAt(it, 'axId') === attribute(id, 'val')));
}

/** An axis' title joins the heading of its column. The sizes of a bubble chart's bubbles count as a second series. */
function readSeries(series: XmlElement, data: Maybe, show: ShowValue): Series[] {
  const axes = findAxes(series);
  const [categoryName = '', measure = ''] = axes.map((it) => readLabel(child(it, 'title')));
  const name = readLabel(series);
  const heading = name && measure && name !== measure ? `${name} (${measure})` : name || measure;
  const categories = readCategories(child(series, 'cat') ?? child(series, 'xVal') ?? child(data, 'strDim'), show);
  const points = listPoints(child(series, 'val') ?? child(series, 'yVal') ?? child(data, 'numDim'));
  const sizes = readPoints(child(series, 'bubbleSize'), show);
  return [
    { name: heading, categoryName, categories, values: labelValues(series, points, axes[1], show) },
    ...(sizes.size > 0 ? [{ name: `${name} (size)`, categoryName, categories, values: sizes }] : []),
  ];
}

function listPoints(data: Maybe): Point[] {
  const usual = descendants(data, 'formatCode')[0]?.text ?? attribute(child(data, 'lvl'), 'formatCode');
  return descendants(data, 'pt').map((it) => ({
    index: Number(attribute(it, 'idx')),
    stored: child(it, 'v')?.text ?? it.text,
    pattern: attribute(it, 'formatCode') ?? usual,
  }));
}

const readPoints = (data: Maybe, show: ShowValue): Points =>
  new Map(listPoints(data).map(({ index, stored, pattern }) => [index, show(stored, pattern)]));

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

/** A title or a series' name, whether typed in or taken from a cell. */
function readLabel(element: XmlElement | undefined): string {
  const source = child(element, 'tx');
  const fromCells = descendants(source, 'v').map(({ text }) => text);
  return oneLine(runText(source) ? shapeText(source) : fromCells.join(' '));
}
