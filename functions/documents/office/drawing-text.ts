// The text in a shape, a chart, SmartArt or a slide's table, which all three formats store in the same way.
import { joinRuns, type Run } from '../runs.js';
import { decodeSymbols } from '../symbol-fonts.js';
import { writeEquation } from './equations.js';
import { attribute, child, descendants, findProperties, type XmlElement } from './xml.js';

type Maybe = XmlElement | undefined;

const LIST_LEVELS = 9;
/** In thousandths of a percent of the type's size. A superscript is usually raised by 30%. */
const LEAST_SHIFT = 10_000;

/** From 0. */
export const readLevel = (paragraph: XmlElement): number =>
  Math.max(0, Math.min(LIST_LEVELS - 1, Math.trunc(Number(attribute(child(paragraph, 'pPr'), 'lvl'))) || 0));

/** A paragraph's properties, nearest first: its own, its shape's, and those of the list styles that the shape inherits. */
export function listParagraphProperties(paragraph: XmlElement, listStyles: Maybe[]): XmlElement[] {
  const name = `lvl${readLevel(paragraph) + 1}pPr`;
  const inherited = [findProperties(paragraph.parent, 'lstStyle'), ...listStyles].map((it) => child(it, name));
  return [child(paragraph, 'pPr'), ...inherited].filter((it) => it !== undefined);
}

export function readParagraph(paragraph: XmlElement, listStyles: Maybe[] = []): string {
  const defaults = listParagraphProperties(paragraph, listStyles).map((it) => child(it, 'defRPr'));
  const runs = descendants(paragraph, 't', 'br', 'oMath').map((it): Run => {
    if (it.name === 't') return readRun(it.text, [child(it.parent, 'rPr'), ...defaults]);
    return { text: it.name === 'br' ? '\n' : writeEquation(it) };
  });
  return joinRuns(runs);
}

function readRun(text: string, properties: Maybe[]): Run {
  const inherit = (name: string) => properties.find((it) => it?.attributes[name] !== undefined)?.attributes[name];
  const findFont = (name: string) =>
    attribute(
      child(
        properties.find((it) => child(it, name)),
        name,
      ),
      'typeface',
    );
  const baseline = inherit('baseline') ?? '0';
  const height = Number.parseFloat(baseline) * (baseline.endsWith('%') ? 1000 : 1);
  // The symbol font draws only the private codes. The letters beside them are in the ordinary font.
  const withSymbols = text.replace(/[\uf020-\uf0ff]+/g, (codes) => decodeSymbols(codes, findFont('sym')));
  return {
    text: decodeSymbols(withSymbols, findFont('latin')),
    isStruck: (inherit('strike') ?? 'noStrike') !== 'noStrike',
    shift: height >= LEAST_SHIFT ? 'raised' : height <= -LEAST_SHIFT ? 'lowered' : undefined,
  };
}

export const shapeText = (shape: Maybe, listStyles: Maybe[] = []): string =>
  descendants(shape, 'p')
    .map((it) => readParagraph(it, listStyles))
    .join('\n');
