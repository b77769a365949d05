import type { QueryRequest } from '../../../common/contract/tables.js';
import { counted } from '../../../common/counted.js';
import type { CallOptions } from '../../../common/deadline.js';
import { AfsError } from '../../../common/errors.js';
import { formatBytes } from '../../../common/limits.js';
import { quote } from '../../../common/quote.js';
import { formatCount, WRITING_LIMITS } from '../../documents/write/limits.js';
import { Notes } from '../../documents/write/notes.js';
import type { DocumentFormat, WrittenDocument } from '../../documents/write/write-document.js';
import type { Files } from '../../file-api/files.js';
import { freeEngineMemory } from '../../tables/engine/run-query.js';
import { runWritingStep } from './steps.js';
import { loadImages } from './stored-images.js';

interface Wanted {
  /** The file's path. */
  name: string;
  format: DocumentFormat;
}

interface MakingOptions extends CallOptions {
  /** The zone of a query's `current_date`. */
  timeZone: string;
}

async function makeFromMarkdown(files: Files, markdown: string, wanted: Wanted, options: CallOptions) {
  const bytes = Buffer.from(markdown);
  if (bytes.length > WRITING_LIMITS.markdownBytes) {
    const cause = `The Markdown is larger than ${formatBytes(WRITING_LIMITS.markdownBytes)}`;
    throw new AfsError('too_large', `${cause}. Split it, or save a large table as a CSV file and give sql on that.`);
  }
  const notes = new Notes();
  if (!markdown.isWellFormed()) notes.add('Halves of surrogate pairs were replaced by "\ufffd"');
  const images = wanted.format === 'docx' ? await loadImages(files, markdown, wanted.name, notes, options) : new Map();
  const made = await runWritingStep('writeDocument', { ...wanted, bytes, source: 'markdown', images }, options);
  return { ...made, notes: [...notes.list(), ...made.notes] };
}

async function makeFromQuery(files: Files, query: QueryRequest, wanted: Wanted, { signal, timeZone }: MakingOptions) {
  const isWord = wanted.format === 'docx';
  const maxCells = WRITING_LIMITS.cells[wanted.format];
  const maxRows = WRITING_LIMITS.rows;
  const { columns, rows, rowCount, tables } = await files.query(query, { signal, timeZone, maxRows, maxCells });
  if (rows.length < rowCount) {
    const size = `The query gives ${formatCount(rowCount)} rows of ${counted(columns.length, 'column')}`;
    const limit = `a .${wanted.format} file may have ${isWord ? '' : `${formatCount(maxRows)} rows and `}${formatCount(maxCells)} cells`;
    const advice = isWord ? 'Make an .xlsx file instead' : 'Select fewer, or make several files';
    throw new AfsError('too_large', `Nothing was written. ${size}, and ${limit}. ${advice}.`);
  }
  const bytes = Buffer.from(JSON.stringify({ columns, rows }));
  if (bytes.length > WRITING_LIMITS.besideEngineBytes) freeEngineMemory();
  const made = await runWritingStep(
    'writeDocument',
    { ...wanted, bytes, source: 'query', images: new Map() },
    { signal },
  );
  const decisions = tables.flatMap(({ name, notes }) => notes.map((note) => `Table ${quote(name)}: ${note}`));
  return { ...made, notes: [...decisions, ...made.notes] };
}

/** Equal content gives equal bytes. It writes nothing. */
export const makeDocument = (
  files: Files,
  content: string | QueryRequest,
  wanted: Wanted,
  options: MakingOptions,
): Promise<WrittenDocument> =>
  typeof content === 'string'
    ? makeFromMarkdown(files, content, wanted, options)
    : makeFromQuery(files, content, wanted, options);
