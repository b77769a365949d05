import { joinRuns } from '../runs.js';
import { decodeSymbols } from '../symbol-fonts.js';
import type { OfficePackage } from './package.js';
import { type Font, PLAIN_FONT, readFont } from './xlsx-styles.js';
import { child, runText, type XmlElement } from './xml.js';

/** Text whose runs have fonts of their own. A run without one takes its cell's, as a plain string does. */
export type RichText = string | { text: string; font?: Font }[];

/** Excel writes a character that XML cannot hold as `_x000D_`. */
export function unescapeCell(text: string): string {
  return text.replace(/_x([\da-f]{4})_/gi, (_, code) => String.fromCharCode(Number.parseInt(code, 16)));
}

/** Reads a shared string, an inline one or a note's text. */
export function readRichText(item: XmlElement | undefined): RichText {
  if (!item || !child(item, 'r')) return unescapeCell(runText(item));
  const runs: Exclude<RichText, string> = [];
  for (const run of item.children) {
    const text = unescapeCell(run.name === 't' ? run.text : runText(run));
    if (text === '') continue;
    const font = child(run, 'rPr') && readFont(child(run, 'rPr'));
    const last = runs.at(-1);
    if (last && last.font === font) last.text += text;
    else runs.push({ text, font });
  }
  // The copy has no spare room, which counts in a workbook of many such strings.
  return runs.slice();
}

export function showRichText(rich: RichText, cellFont = PLAIN_FONT): string {
  if (typeof rich === 'string') return cellFont === PLAIN_FONT ? rich : showRichText([{ text: rich }], cellFont);
  return joinRuns(
    rich.map(({ text, font = cellFont }) => ({
      text: decodeSymbols(text, font.symbols),
      isStruck: font.isStruck,
      shift: font.shift,
    })),
  );
}

export async function readSharedStrings(file: OfficePackage, parts: string[]): Promise<RichText[]> {
  const strings: RichText[] = [];
  for (const part of parts) {
    // Some writers list this part although a workbook without strings has none.
    if (file.has(part)) await file.read(part, { si: (item) => strings.push(readRichText(item)) });
  }
  return strings;
}
