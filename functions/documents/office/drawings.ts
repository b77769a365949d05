// What all three formats draw in the same way: shapes' text, pictures' descriptions, charts and SmartArt.
import { labelled, type Markdown, oneLine } from '../markdown.js';
import type { OfficePackage, Relationships } from './package.js';
import { attribute, child, descendants, prefixedAttribute, runText, type XmlElement } from './xml.js';

export function paragraphText(paragraph: XmlElement): string {
  return descendants(paragraph, 't', 'br')
    .map(({ name, text }) => (name === 'br' ? '\n' : text))
    .join('');
}

export const shapeText = (shape: XmlElement | undefined): string =>
  descendants(shape, 'p').map(paragraphText).join('\n');

/** A picture's alternative text, from its `docPr` or `cNvPr`. */
export function description(properties: XmlElement | undefined): string {
  return labelled('Image', `${attribute(properties, 'title') ?? ''} ${attribute(properties, 'descr') ?? ''}`);
}

/** The parts that hold the charts and the SmartArt drawn inside an element. */
export function graphicParts(element: XmlElement, relationships: Relationships): string[] {
  return descendants(element, 'chart', 'relIds').flatMap(
    (it) => relationships.part(prefixedAttribute(it, it.name === 'chart' ? 'id' : 'dm')) ?? [],
  );
}

export async function writeGraphics(file: OfficePackage, parts: string[], out: Markdown): Promise<void> {
  for (const root of await file.elements(parts, 'chartSpace', 'dataModel')) {
    if (root.name === 'dataModel') out.add(shapeText(root));
    else await writeChart(root, out);
  }
}

/** A chart keeps a copy of the data that it shows, so its workbook is never opened. */
async function writeChart(chart: XmlElement, out: Markdown): Promise<void> {
  const { showNumber } = await import('./number-formats.js');
  const points = (data: XmlElement | undefined): Map<string, string> => {
    const pattern = descendants(data, 'formatCode')[0]?.text;
    const byIndex = new Map<string, string>();
    for (const point of descendants(data, 'pt')) {
      const index = attribute(point, 'idx') ?? '';
      const text = child(point, 'v')?.text ?? point.text;
      const shown = pattern && text && Number.isFinite(Number(text)) ? showNumber(Number(text), pattern) : text;
      // Categories of several levels give one index several labels.
      byIndex.set(index, `${shown} ${byIndex.get(index) ?? ''}`);
    }
    return byIndex;
  };
  const title = child(chart, 'chart', 'title');
  out.add(labelled('Chart', label(title)) || 'Chart:');
  for (const other of descendants(chart, 'title', 'dLbl')) if (other !== title) out.add(label(other));

  // The chart types of Office 2016 keep their data apart from their series.
  const dataSets = descendants(child(chart, 'chartData'), 'data');
  const series = descendants(chart, 'ser', 'series').map((it) => {
    const data = dataSets.find((set) => attribute(set, 'id') === attribute(child(it, 'dataId'), 'val'));
    return {
      name: label(it),
      categories: points(child(it, 'cat') ?? child(it, 'xVal') ?? child(data, 'strDim')),
      values: points(child(it, 'val') ?? child(it, 'yVal') ?? child(data, 'numDim')),
    };
  });
  // Series with the same categories share a table.
  const groups = new Map<string, typeof series>();
  for (const one of series) {
    const key = JSON.stringify([...one.categories]);
    groups.set(key, [...(groups.get(key) ?? []), one]);
  }
  for (const group of groups.values()) {
    const indexes = new Set(group.flatMap(({ categories, values }) => [...categories.keys(), ...values.keys()]));
    const rows = [...indexes].map((at) => [
      group[0]?.categories.get(at) ?? '',
      ...group.map((it) => it.values.get(at) ?? ''),
    ]);
    // A script may leave the copy out, for Excel to fill in.
    if (rows.length > 0) out.addTable([['Category', ...group.map(({ name }) => name)], ...rows]);
  }
}

/** A title, a data label or a series' name, whether typed in or taken from a cell. */
function label(element: XmlElement | undefined): string {
  const source = child(element, 'tx');
  const fromCells = descendants(source, 'v').map(({ text }) => text);
  return oneLine(runText(source) ? shapeText(source) : fromCells.join(' '));
}
