// Writes a page's parts. Headings and paragraphs are inferred from the sizes and places of their lines.
import { heading, labelled, type Markdown, remarkOnMerges } from '../markdown.js';
import { UNSPACED_SCRIPTS } from '../scripts.js';
import type { Hyphens } from './hyphens.js';
import { BREAK_HYPHEN } from './lines.js';
import { linesOf, type Part, type TableText } from './page-layout.js';
import { joinStruck, type TextLine } from './text-line.js';

/** Scripts that put no space between words, so that a line may end inside one. */
const UNSPACED = `[${UNSPACED_SCRIPTS}ー，、]`;
const ENDS_UNSPACED = new RegExp(`${UNSPACED}$`, 'u');
const STARTS_UNSPACED = new RegExp(`^${UNSPACED}`, 'u');
const BULLET = /^[•◦▪●‣■] ?/;
const BEFORE_BULLET = /\n(?=[•◦▪●‣■])/;
const LIST_ITEM =
  /^([•◦▪●‣■]|[-–*] |\(?(\d+(\.\d+)*|[a-z]|[ivx]+)[.)] |\d+(\.\d+)+ \p{Lu}|[一二三四五六七八九十\d]+、|第.{1,4}[条章节])/u;
/** A first word such as `REQ-4169`, `03/05/2024` or `10:15`. */
const CODE = /^(?=\S*\d)\S{4,}/;

const keepHyphens = (text: string): string => text.replaceAll(BREAK_HYPHEN, '-');

/** The font size that most of the text has. */
export function findBodySize(parts: Part[]): number {
  const characters = new Map<number, number>();
  for (const part of parts) {
    const size = Math.round(part.fontSize);
    characters.set(size, (characters.get(size) ?? 0) + linesOf(part).reduce((sum, { length }) => sum + length, 0));
  }
  return [...characters].sort((a, b) => b[1] - a[1])[0]?.[0] ?? 0;
}

export function writeParts(parts: Part[], documentBodySize: number, hyphens: Hyphens, out: Markdown): void {
  // Pages of small print elsewhere must not turn all of this page into headings.
  const bodySize = Math.max(documentBodySize, parts.length > 5 ? findBodySize(parts) : 0);
  let paragraph = '';
  for (let at = 0; at < parts.length; at++) {
    const [line, next] = [parts[at] as Part, parts[at + 1]];
    if ('rows' in line) {
      writeTable(line, hyphens, out);
      continue;
    }
    if (next && 'text' in next && wraps(line, next)) {
      paragraph += joinable(line.text, next.text, hyphens);
      continue;
    }
    const text = joinStruck(keepHyphens(paragraph + line.text));
    const ratio = line.fontSize / bodySize;
    const isHeading = ratio >= 1.15 && line.pieces < 3 && text.length <= 150 && /\p{L}{2}/u.test(text);
    out.add(isHeading ? heading(ratio >= 1.7 ? 1 : ratio >= 1.35 ? 2 : 3, text) : text.replace(BULLET, '- '));
    paragraph = '';
  }
  out.add(labelled('Hyphenated at line ends', hyphens.takeDoubtful().join(', ')));
}

function writeTable({ rows, hasColumns, mergedAmounts = [] }: TableText, hyphens: Hyphens, out: Markdown): void {
  const joinCell = (cell: string) => {
    if (!/[\n~\ue000]|\.{5}/.test(cell)) return cell;
    // PDFium does not take the end of a cell's line for the end of a line.
    const lines = cell
      .replace(/(?<=\p{L})-\n(?!(?:and|or|to|und|oder) )/gu, `${BREAK_HYPHEN}\n`)
      .replace(/\.{5,}/g, ' ')
      .split('\n');
    const joined = lines.map((line, at) =>
      at + 1 < lines.length ? joinable(line, lines[at + 1] ?? '', hyphens) : line,
    );
    return joinStruck(keepHyphens(joined.join('')));
  };
  // A list that stands between labels is no cell, and keeps its lines.
  const lines = hasColumns ? rows : rows.flatMap((row) => (/^[^\t]*\t*$/.test(row) ? row.split(BEFORE_BULLET) : row));
  const texts = lines.map((row) => row.split('\t').map(joinCell));
  if (hasColumns) out.addTable(texts);
  else for (const row of texts) out.add(row.join(' ').trim().replace(BULLET, '- '));
  out.add(remarkOnMerges(mergedAmounts.join('; ')));
}

/** Whether a sentence runs on into the next line. The two are then one line, so that a search finds a phrase. */
function wraps(line: TextLine, next: TextLine): boolean {
  const [text, nextText] = [line.text, next.text];
  if (text.endsWith(BREAK_HYPHEN)) return true;
  const { fontSize } = line;
  const width = line.right - line.left;
  const drop = next.baseline - line.baseline;
  return (
    (line.pieces + next.pieces === 2 || /^\p{Ll}/u.test(nextText)) &&
    Math.abs(next.fontSize - fontSize) < 0.1 * fontSize &&
    drop > 0.5 * fontSize &&
    drop < 2.5 * fontSize &&
    width > 15 * fontSize &&
    width > 0.75 * (next.right - next.left) &&
    !/[.!?:。！？：؟]["'”’)]?$/.test(text.slice(-2)) &&
    !LIST_ITEM.test(nextText) &&
    // A label starts a new entry of a form.
    !/^\p{Lu}[^:]{0,30}: /u.test(nextText) &&
    !startAlike(text, nextText)
  );
}

/** Lines that start with codes or dates of one pattern are records, even where they stand too close to show columns. */
function startAlike(text: string, next: string): boolean {
  const [pattern, nextPattern] = [text, next].map((line) => CODE.exec(line)?.[0].replace(/\d+/g, '0'));
  return pattern !== undefined && pattern === nextPattern;
}

/** A line's text, ready for the next to be appended. */
function joinable(text: string, next: string, hyphens: Hyphens): string {
  if (text.endsWith(BREAK_HYPHEN)) return text.slice(0, -1) + (hyphens.stays(text.slice(0, -1), next) ? '-' : '');
  if (/[\p{L}\d]-$/u.test(text.slice(-2)) && !/^(?:and|or|to|und|oder) /.test(next)) return text;
  return ENDS_UNSPACED.test(text.slice(-2)) && STARTS_UNSPACED.test(next) ? text : `${text} `;
}
