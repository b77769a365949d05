import { z } from 'zod';
import { type QueryRequest, queryRequest } from '../../../../common/contract/tables.js';
import { counted } from '../../../../common/counted.js';
import { AfsError } from '../../../../common/errors.js';
import { normalizePath } from '../../../../common/paths.js';
import { listNames, quote } from '../../../../common/quote.js';
import type { DocumentFormat, WrittenDocument } from '../../../documents/write/write-document.js';
import type { Files } from '../../../file-api/files.js';
import { CREATE_DOCUMENT } from '../../../files/views/guard.js';
import type { PlannedChange } from '../../../files/write-options.js';
import { parseArguments } from '../../arguments.js';
import { writtenNote } from '../../edit-effect.js';
import { checkNewName } from '../../new-names.js';
import { defineTool, type Tool } from '../../tool.js';
import { overwrite } from './write-tools.js';

/** It is in every prompt, so it only refers to the query tool's tables. */
const schema = z.strictObject({
  fileName: z.string().describe('Ends in .docx, .xlsx or .csv.'),
  markdown: z.string().optional().describe('May show stored images. In .xlsx, each table is a sheet.'),
  sql: z.string().optional(),
  tables: z
    .array(z.looseObject({ name: z.string(), fileName: z.string() }))
    .optional()
    .describe('As in file_access_query.'),
  overwrite,
});

const withQuery = { name: CREATE_DOCUMENT, schema: schema.extend(queryRequest.shape) };

const argumentError = (message: string) => new AfsError('invalid_request', `Nothing was written. ${message}`);

function pickFormat(path: string): DocumentFormat {
  const ending = /\.(docx|xlsx|csv)$/i.exec(path)?.[1];
  if (ending) return ending.toLowerCase() as DocumentFormat;
  throw argumentError(
    `The name ${quote(path)} must end in .docx, .xlsx or .csv, which are the formats that can be made.`,
  );
}

/** Some models send every argument, and leave those empty that they do not mean. */
function pickContent(args: z.infer<typeof schema>): string | QueryRequest {
  const { markdown = '', sql = '', tables = [] } = args;
  const [hasMarkdown, hasSql, hasTables] = [markdown.trim() !== '', sql.trim() !== '', tables.length > 0];
  if (hasMarkdown && !hasSql && !hasTables) return markdown;
  if (hasMarkdown || !hasSql || !hasTables) throw argumentError('Give either markdown, or both sql and tables.');
  const query = parseArguments(withQuery, args) as QueryRequest;
  return { tables: query.tables, sql };
}

function describeTables({ tables }: WrittenDocument): string {
  const sizes = tables.map(
    ({ sheet, rowCount }) => counted(rowCount, 'row') + (sheet ? ` in the sheet ${quote(sheet)}` : ''),
  );
  return sizes.length > 0 ? ` It has ${listNames(sizes)}.` : '';
}

export const createDocumentTool = (files: Files, timeZone: string): Tool =>
  defineTool({
    name: CREATE_DOCUMENT,
    description: 'Make a Word, Excel or CSV file from markdown, or from all rows of sql on tables.',
    effect: 'destructive',
    schema,
    run: async (args, context) => {
      const name = normalizePath(args.fileName);
      const [format, content] = [pickFormat(name), pickContent(args)];
      await checkNewName(files, args.fileName, context);
      const { makeDocument } = await import('../../documents/make-document.js');
      // It stays unset in a repeat whose first try made the file.
      let made: WrittenDocument | undefined;
      const derive = async () => {
        made = await makeDocument(files, content, { name, format }, { signal: context.signal, timeZone });
        return made.bytes;
      };
      // A file that is too large to compare is at least described to whoever must approve it.
      const inspect = (change: PlannedChange) => {
        const explainGap = (diff: string) => (diff.startsWith('No diff') && made ? diff + describeTables(made) : diff);
        return context.inspect?.({ ...change, diff: () => change.diff().then(explainGap) });
      };
      const options = { ...context, overwrite: args.overwrite, inspect: context.inspect && inspect };
      const written = await files.writeDerived(args.fileName, derive, options);
      const saved = `Saved ${quote(written.path)}.${made ? describeTables(made) : ''}${writtenNote(written)}`;
      const { tables, notes } = made ?? {
        notes: ['An earlier try of this call had made it, so read it to see what it holds.'],
      };
      return { result: { ...written, tables, notes }, text: [saved, ...notes].join('\n') };
    },
  });
