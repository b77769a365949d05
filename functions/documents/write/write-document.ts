// The writers' entry points. They keep a processor busy, so call them in a worker thread. Each loads only its own library.
import { AfsError } from '../../../common/errors.js';
import { baseName } from '../../../common/paths.js';
import type { ShownImage } from '../image.js';
import type { Block } from './markdown/blocks.js';
import { Notes } from './notes.js';
import { type QueryRows, readQuerySheet } from './sheets/query-sheet.js';
import type { Sheet } from './sheets/sheet.js';
import { nameSheets } from './sheets/sheet-names.js';

export type DocumentFormat = 'docx' | 'xlsx' | 'csv';

export interface DocumentInput {
  /** Markdown, or a query's columns and rows as JSON, in UTF-8. */
  bytes: Uint8Array;
  source: 'markdown' | 'query';
  /** The path of the file that is made. */
  name: string;
  format: DocumentFormat;
  /** The stored images, by the address that the Markdown gives. */
  images: Map<string, ShownImage>;
}

export interface WrittenDocument {
  bytes: Uint8Array;
  /** The tables of a query, a workbook or a CSV file. Only those of a workbook have names. */
  tables: { sheet?: string; rowCount: number }[];
  notes: string[];
}

const loadMarkdown = () => import('./markdown/blocks.js');
const decode = (bytes: Uint8Array) => new TextDecoder().decode(bytes);

/** The address of each image, as it was typed. */
export async function listImages(markdown: Uint8Array): Promise<string[]> {
  return [...(await loadMarkdown()).readMarkdown(decode(markdown), new Notes()).images];
}

export async function writeDocument(input: DocumentInput): Promise<WrittenDocument> {
  const { name, format, images } = input;
  const [text, notes] = [decode(input.bytes), new Notes()];
  const title = baseName(name).replace(/\.\w+$/, '');
  const query = input.source === 'query' ? readQuerySheet(JSON.parse(text) as QueryRows, title, notes) : undefined;
  const markdown = query ? undefined : (await loadMarkdown()).readMarkdown(text, notes);
  if (format === 'docx') {
    const content = markdown ?? { blocks: query ? [toTableBlock(query)] : [], footnotes: new Map() };
    const bytes = await (await import('./docx/docx.js')).writeDocx(content, text, images, notes);
    return { bytes, tables: query ? [{ rowCount: query.rowCount }] : [], notes: notes.list() };
  }
  const sheets = markdown
    ? (await import('./sheets/markdown-sheets.js')).readMarkdownSheets(markdown, format === 'xlsx', notes)
    : [query as Sheet];
  return { ...(await writeSheets(sheets, format, notes)), notes: notes.list() };
}

function toTableBlock({ header, listTexts }: Sheet): Block {
  const rows = [header, ...listTexts()].map((row) => row.map((text) => [{ text: text.replace(/\r\n?/g, '\n') }]));
  return { kind: 'table', rows, align: header.map(() => null) };
}

async function writeSheets(
  sheets: Sheet[],
  format: 'xlsx' | 'csv',
  notes: Notes,
): Promise<Omit<WrittenDocument, 'notes'>> {
  const [first] = sheets;
  if (!first) {
    throw new AfsError(
      'invalid_request',
      `The Markdown has no table, and only tables go into a .${format} file. Write one as "| Name | Sum |", then a line "|---|---|", then its rows. For prose, make a .docx file.`,
    );
  }
  if (format === 'xlsx') {
    const names = nameSheets(
      sheets.map(({ title }) => title),
      notes,
    );
    const bytes = await (await import('./sheets/xlsx.js')).writeXlsx(sheets, names);
    return { bytes, tables: sheets.map(({ rowCount }, at) => ({ sheet: names[at], rowCount })) };
  }
  if (sheets.length > 1) {
    const cause = `The Markdown has ${sheets.length} tables, and a CSV file holds one`;
    throw new AfsError('invalid_request', `${cause}. Make an .xlsx file, or a file for each table.`);
  }
  return { bytes: (await import('./sheets/csv.js')).writeCsv(first, notes), tables: [{ rowCount: first.rowCount }] };
}
