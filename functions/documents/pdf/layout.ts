// A PDF has only placed characters. Headings, tables and paragraphs are inferred from their sizes and positions.
import { heading, labelled, type Markdown } from '../markdown.js';
import type { Hyphens } from './hyphens.js';
import { BREAK_HYPHEN, type PrintedLine } from './lines.js';

/** Scripts that put no space between words, so that a line may end inside one. */
const UNSPACED = '[\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}ー，、]';
const ENDS_UNSPACED = new RegExp(`${UNSPACED}$`, 'u');
const STARTS_UNSPACED = new RegExp(`^${UNSPACED}`, 'u');
const BULLET = /^[•◦▪●‣■] ?/;
const LIST_ITEM =
  /^([•◦▪●‣■]|[-–*] |\(?(\d+(\.\d+)*|[a-z]|[ivx]+)[.)] |\d+(\.\d+)+ \p{Lu}|[一二三四五六七八九十\d]+、|第.{1,4}[条章节])/u;

const MOST_COLUMNS = 40;

export const joinCells = (line: PrintedLine): string => line.cells.map(({ text }) => text).join(' ');

const keepHyphens = (text: string): string => text.replaceAll(BREAK_HYPHEN, '-');

/** The font size that most of the text has. */
export function findBodySize(lines: PrintedLine[]): number {
  const characters = new Map<number, number>();
  for (const line of lines) {
    const size = Math.round(line.fontSize);
    characters.set(size, (characters.get(size) ?? 0) + joinCells(line).length);
  }
  return [...characters].sort((a, b) => b[1] - a[1])[0]?.[0] ?? 0;
}

export function writeLines(lines: PrintedLine[], documentBodySize: number, hyphens: Hyphens, out: Markdown): void {
  // Pages of small print elsewhere must not turn all of this page into headings.
  const bodySize = Math.max(documentBodySize, lines.length > 5 ? findBodySize(lines) : 0);
  const tables = findTables(lines);
  let paragraph = '';
  for (let at = 0; at < lines.length; at++) {
    const rows = tables.get(at);
    if (rows) {
      out.addTable(rows);
      at += rows.length - 1;
      continue;
    }
    const [line, next] = [lines[at] as PrintedLine, lines[at + 1]];
    if (next && !tables.has(at + 1) && wraps(line, next)) {
      paragraph += joinable(joinCells(line), joinCells(next), hyphens);
      continue;
    }
    const text = keepHyphens(paragraph + joinCells(line));
    const ratio = line.fontSize / bodySize;
    const isHeading = ratio >= 1.15 && line.cells.length < 3 && text.length <= 150 && /\p{L}{2}/u.test(text);
    out.add(isHeading ? heading(ratio >= 1.7 ? 1 : ratio >= 1.35 ? 2 : 3, text) : text.replace(BULLET, '- '));
    paragraph = '';
  }
  out.add(labelled('Hyphenated at line ends', hyphens.takeDoubtful().join(', ')));
}

/** The rows of each table, by the index of its first line. A table is a run of lines whose cells stand in columns. */
function findTables(lines: PrintedLine[]): Map<number, string[][]> {
  const tables = new Map<number, string[][]>();
  let start = 0;
  for (let end = 0; end <= lines.length; end++) {
    const line = lines[end];
    if (line && line.cells.length > (BULLET.test(joinCells(line)) ? 2 : 1)) continue;
    const rows = end - start > 1 && inColumns(lines.slice(start, end));
    if (rows) tables.set(start, rows);
    start = end + 1;
  }
  return tables;
}

/** Cells that overlap from side to side share a column, so a row with an empty cell keeps the rest in place. */
function inColumns(lines: PrintedLine[]): string[][] | undefined {
  const starts: number[] = [];
  let end = Number.NEGATIVE_INFINITY;
  for (const { left, right } of lines.flatMap(({ cells }) => cells).sort((a, b) => a.left - b.left)) {
    if (left > end) starts.push(left);
    end = Math.max(end, right);
  }
  // Two columns are more often labels and their values, which read better as lines.
  if (starts.length < 3 || starts.length > MOST_COLUMNS) return undefined;
  const [first, second] = lines[0]?.cells ?? [];
  const isRightToLeft = first && second && first.left > second.left;
  return lines.map(({ cells }) => {
    const row = starts.map(() => '');
    for (const { text, left } of cells) row[starts.findLastIndex((start) => start <= left)] += ` ${keepHyphens(text)}`;
    return isRightToLeft ? row.reverse() : row;
  });
}

/** Whether a sentence runs on into the next line. The two are then one line, so that a search finds a phrase. */
function wraps(line: PrintedLine, next: PrintedLine): boolean {
  const [text, nextText] = [joinCells(line), joinCells(next)];
  if (text.endsWith(BREAK_HYPHEN)) return true;
  const { fontSize } = line;
  const width = line.right - line.left;
  const drop = line.bottom - next.bottom;
  return (
    (line.cells.length + next.cells.length === 2 || /^\p{Ll}/u.test(nextText)) &&
    Math.abs(next.fontSize - fontSize) < 0.1 * fontSize &&
    drop > 0.5 * fontSize &&
    drop < 2.5 * fontSize &&
    width > 15 * fontSize &&
    width > 0.75 * (next.right - next.left) &&
    !/[.!?:。！？：؟]["'”’)]?$/.test(text.slice(-2)) &&
    !LIST_ITEM.test(nextText) &&
    // A label starts a new entry of a form.
    !/^\p{Lu}[^:]{0,30}: /u.test(nextText)
  );
}

/** A line's text, ready for the next to be appended. */
function joinable(text: string, next: string, hyphens: Hyphens): string {
  if (text.endsWith(BREAK_HYPHEN)) return text.slice(0, -1) + (hyphens.stays(text.slice(0, -1), next) ? '-' : '');
  return ENDS_UNSPACED.test(text.slice(-2)) && STARTS_UNSPACED.test(next) ? text : `${text} `;
}
