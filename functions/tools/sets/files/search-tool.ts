import { z } from 'zod';
import { type RetrieveAnswer, retrieveRequest } from '../../../../common/contract/retrieve.js';
import { LIMITS } from '../../../../common/limits.js';
import type { Files } from '../../../file-api/files.js';
import { fitting } from '../../listing-text.js';
import { describeGaps, TEXT_BYTES } from '../../search-text.js';
import { defineTool, type Tool } from '../../tool.js';
import { requireTarget } from './grep-tool.js';

const searchSchema = z.strictObject({
  query: retrieveRequest.shape.query.describe('A question, or words that the answer is likely to hold.'),
  directory: z.string().optional().describe('A directory or one file. Default: the root.'),
  globPattern: z.string().optional().describe('Picks the files, such as "*.md".'),
  limit: z.int().min(1).max(LIMITS.passages).optional().describe('The most passages to give. Default: 10.'),
});

export function searchTool(files: Files): Tool {
  return defineTool({
    name: 'file_access_search',
    description:
      'Find the passages that best answer a question, in files and documents. Use it when you do not know the exact words.',
    effect: 'read',
    schema: searchSchema,
    run: async ({ query, directory = '', globPattern: glob, limit }, context) => {
      const answer = await files.retrieve({ query, directory, glob, limit, signal: context.signal });
      await requireTarget(files, directory, answer, context);
      return { result: answer, text: describePassages(answer) };
    },
  });
}

/** Each line is numbered, so that a file's text cannot be mistaken for the heading of the next passage. */
function describePassages(answer: RetrieveAnswer): string {
  const { passages, searchedFiles } = answer;
  const blocks = passages.map(({ fileName, startLine, endLine, text, location }) => {
    const source = `${fileName}:${startLine}${endLine > startLine ? `-${endLine}` : ''}${location ? ` (${location})` : ''}`;
    return [source, ...text.split(/\r\n|\n|\r/).map((line, at) => `${startLine + at}\t${line}`)].join('\n');
  });
  const shown = fitting(blocks, TEXT_BYTES);
  const cut =
    shown.length < blocks.length ? [`[These are the best ${shown.length} of ${blocks.length} passages.]`] : [];
  const none = searchedFiles === 0 ? 'No file was searched.' : `No passages. Files searched: ${searchedFiles}.`;
  const gaps = describeGaps(answer, { too_large: 'too large to rank; try grep' });
  return [...gaps, ...cut, shown.join('\n\n') || none].join('\n');
}
