import type { DecimalMark } from '../../tables/values/numbers.js';
import { type Block, flattenBlocks, type MarkdownDocument, type TableBlock } from '../markdown/blocks.js';
import { joinSpans, type Span } from '../markdown/spans.js';
import type { Notes } from '../notes.js';
import type { Sheet } from './sheet.js';
import { findDecimalMark, typeColumn } from './typed-texts.js';

/** A cell has plain text only, so whatever changes the meaning is spelt out, in the way that the reading tools show it. */
function flattenCell(spans: Span[]): string {
  const pieces = spans.map(({ text, link, image, strike, raised }, at) => {
    const next = spans[at + 1];
    const isNamed = ({ href }: { href: string }) => [href, href.replace(/^(mailto:|http:\/\/)/, '')].includes(text);
    const targets = [image, link === next?.link ? undefined : link];
    const addresses = targets.map((it) => (it && !isNamed(it) ? ` (${it.href})` : '')).join('');
    const opens = (strike && !spans[at - 1]?.strike ? '~~' : '') + (raised && !spans[at - 1]?.raised ? '^' : '');
    return opens + text + (strike && !next?.strike ? '~~' : '') + addresses;
  });
  return pieces.join('').trim();
}

/** The texts below the header that may be figures. One in a code span was meant as text. */
const listFigures = ({ rows }: TableBlock): string[][] =>
  rows.slice(1).map((row) => row.map((spans) => (spans[0]?.code ? '' : flattenCell(spans))));

/** `documentMark` is the decimal mark that all the tables prove together. */
function readSheet(
  table: TableBlock,
  title: string | undefined,
  documentMark: DecimalMark | undefined,
  notes: Notes,
): Sheet {
  const [headerCells = [], ...body] = table.rows;
  const header = headerCells.map(flattenCell);
  const texts = body.map((row) => row.map(flattenCell));
  return {
    title,
    header,
    rowCount: body.length,
    listTexts: () => texts,
    listCells() {
      const figures = listFigures(table);
      const mark = documentMark ?? findDecimalMark(figures.flat());
      const columns = header.map((name, at) =>
        typeColumn(
          name,
          figures.map((row) => row[at] ?? ''),
          mark,
          notes,
        ),
      );
      return body.map((row, at) =>
        row.map((spans, column) => {
          const typed = columns[column]?.[at];
          const cell = typed && typed.value !== '' ? typed : { value: texts[at]?.[column] ?? '' };
          return cell.value === '' ? undefined : { ...cell, isBold: spans.every(({ bold }) => bold) };
        }),
      );
    },
  };
}

function describeBlock(block: Block): string {
  if ('spans' in block) return joinSpans(block.spans) || 'an image';
  return block.kind === 'code' ? block.text : '';
}

/** A sheet for each table, with the last heading before it as its title. `keepsTitles` is false if those are lost too. */
export function readMarkdownSheets(
  { blocks, footnotes }: MarkdownDocument,
  keepsTitles: boolean,
  notes: Notes,
): Sheet[] {
  const all = flattenBlocks([...blocks, ...[...footnotes.values()].flat()]);
  const mark = findDecimalMark(all.flatMap((block) => (block.kind === 'table' ? listFigures(block).flat() : [])));
  const sheets: Sheet[] = [];
  const used = new Set<Block | undefined>();
  let heading: Block | undefined;
  for (const block of all) {
    if (block.kind === 'heading') heading = block;
    if (block.kind !== 'table') continue;
    sheets.push(readSheet(block, heading && describeBlock(heading), mark, notes));
    if (keepsTitles) used.add(heading);
  }
  for (const text of all.filter((block) => !used.has(block)).map(describeBlock))
    if (text !== '') notes.add('Only the tables were written. A .docx file would also hold this text', text);
  return sheets;
}
