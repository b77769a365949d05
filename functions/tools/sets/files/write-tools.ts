import { z } from 'zod';
import { counted } from '../../../../common/counted.js';
import { LIMITS } from '../../../../common/limits.js';
import { quote } from '../../../../common/quote.js';
import type { Files } from '../../../file-api/files.js';
import { refuseDocumentName } from '../../document-names.js';
import { watchEdit, writtenNote } from '../../edit-effect.js';
import { checkNewName } from '../../new-names.js';
import { defineTool, type Tool } from '../../tool.js';
import { encoding, fileName } from './read-tools.js';

export const overwrite = z.boolean().default(false).describe('Replace a file that is already there.');

const lineEdit = z.strictObject({
  line_number: z.int().min(1).describe('Counted from 1, in the file as it is before any of the edits.'),
  new_line: z.string().describe('Put in as it is, so end it with its own line end. An empty string deletes the line.'),
  expected_line: z.string().optional().describe('What the line holds now. If it does not, no edit is made.'),
});

const writeSchema = z.strictObject({
  fileName,
  content: z.string().describe('The whole text of the file.'),
  overwrite,
});

const appendSchema = z.strictObject({
  fileName,
  content: z.string().describe('The text to add. No line end is added for you.'),
  encoding,
});

const replaceSchema = z.strictObject({
  fileName,
  oldString: z.string().describe('The text to replace, exactly as the file has it. Not a pattern.'),
  newString: z.string().describe('The text to put in its place.'),
  replaceAll: z.boolean().default(false).describe('Replace every occurrence.'),
  wholeWord: z.boolean().optional().describe('Skip matches inside longer words.'),
  encoding,
});

const replaceLinesSchema = z.strictObject({
  fileName,
  edits: z.array(lineEdit).max(LIMITS.listItems).describe('One edit for each line to change.'),
  encoding,
});

export function writeTools(files: Files): Tool[] {
  return [
    defineTool({
      name: 'file_access_write',
      description:
        'Save text as a file, making its directories. A file that exists is left alone unless overwrite is true.',
      effect: 'destructive',
      schema: writeSchema,
      run: async ({ fileName, content, overwrite }, context) => {
        refuseDocumentName(fileName, content);
        await checkNewName(files, fileName, context);
        const result = await files.write(fileName, content, { ...context, overwrite, keepDocuments: true });
        return { result, text: `Saved ${quote(result.path)}.${writtenNote(result)}` };
      },
    }),
    defineTool({
      name: 'file_access_append',
      description: 'Add text to the end of a file, making the file if there is none. Safe while others append too.',
      effect: 'write',
      schema: appendSchema,
      run: async ({ fileName, content, encoding }, context) => {
        refuseDocumentName(fileName, content);
        await checkNewName(files, fileName, context);
        const { onEdit, describe } = watchEdit();
        let base: string | null = null;
        const onBase = (etag: string | null) => {
          base = etag;
        };
        const written = await files.append(fileName, content, { ...context, encoding, onEdit, onBase });
        // A repeat may know neither ETag, and a key that may not read the file is told neither.
        const result = written.created === false && written.etag && base ? { ...written, previousEtag: base } : written;
        const done = `Appended to ${quote(result.path)}${result.created ? ', a new file' : ''}.`;
        return { result, text: describe(done, { countsLines: false }) };
      },
    }),
    defineTool({
      name: 'file_access_replace',
      description: 'Replace exact text in a file. It must occur just once, unless replaceAll is true.',
      effect: 'destructive',
      schema: replaceSchema,
      run: async ({ fileName, oldString, newString, replaceAll, wholeWord, encoding }, context) => {
        const { onEdit, describe } = watchEdit();
        const result = await files.replace(
          fileName,
          { oldText: oldString, newText: newString, all: replaceAll, wholeWord },
          { ...context, encoding, onEdit },
        );
        const times = result.count !== undefined && result.count > 1 ? ` ${result.count} times` : '';
        return { result, text: describe(`Replaced the text${times} in ${quote(result.path)}.`) };
      },
    }),
    defineTool({
      name: 'file_access_replace_lines',
      description: 'Replace or delete lines by number, all or none. The number after the last line appends.',
      effect: 'destructive',
      schema: replaceLinesSchema,
      run: async ({ fileName, edits, encoding }, context) => {
        const lineEdits = edits.map((edit) => ({
          lineNumber: edit.line_number,
          newLine: edit.new_line,
          expectedLine: edit.expected_line,
        }));
        const { onEdit, describe } = watchEdit();
        const result = await files.replaceLines(fileName, lineEdits, { ...context, encoding, onEdit });
        return {
          result,
          text: describe(`Made ${counted(edits.length, 'edit')} in ${quote(result.path)}.`),
        };
      },
    }),
  ];
}
