import { z } from 'zod';
import type { SearchSummary } from '../../../../common/contract/agent-file-store.js';
import { AfsError, ignoring } from '../../../../common/errors.js';
import { LIMITS } from '../../../../common/limits.js';
import { quote } from '../../../../common/quote.js';
import type { Files } from '../../../file-api/files.js';
import { describeSearch } from '../../search-text.js';
import { defineTool, type Tool, type ToolContext } from '../../tool.js';

const NARROW = 'Narrow it with directory, globPattern, exclude, wholeWord or caseSensitive';
const OTHER_WORDS = 'The text may use other words. To look for the answer to a question, call file_access_search.';

/** Throws if a search looked at no file because what it was to look in does not exist. */
export async function requireTarget(files: Files, path: string, answer: SearchSummary, context: ToolContext) {
  if (answer.searchedFiles > 0 || !answer.complete || (await files.directoryExists(path, context))) return;
  if (await files.stat(path, context).catch(ignoring('forbidden'))) return;
  throw new AfsError(
    'not_found',
    `There is no directory or file ${quote(path)}. Leave directory out to search every file.`,
  );
}

const grepSchema = z.strictObject({
  regexPattern: z.string().describe('Tested against one line at a time.'),
  globPattern: z.string().optional().describe('Picks the files, such as "*.{md,txt}" or "src/**/*.ts".'),
  directory: z.string().optional().describe('A directory or one file. Default: the root.'),
  exclude: z.string().optional().describe('A glob of files or directories to leave out.'),
  caseSensitive: z.boolean().optional(),
  literal: z.boolean().optional().describe('Take the pattern as plain text.'),
  wholeWord: z.boolean().optional(),
  context: z.int().min(0).max(LIMITS.searchContext).optional().describe('Lines to show on each side.'),
  output: z.enum(['lines', 'files', 'count']).optional().describe('"files" gives names alone. Default: "lines".'),
  limit: z.int().min(1).optional().describe('The most files to give.'),
});

export function grepTool(files: Files): Tool {
  return defineTool({
    name: 'file_access_grep',
    description: 'Find the lines that match a regular expression, in files at any depth. Case is ignored by default.',
    effect: 'read',
    schema: grepSchema,
    run: async ({ regexPattern: pattern, globPattern: glob, directory = '', ...options }, context) => {
      const answer = await files.search({ ...options, pattern, glob, directory, signal: context.signal });
      await requireTarget(files, directory, answer, context);
      const { output = 'lines' } = options;
      const advice = output === 'lines' ? `${NARROW}, or set output to "files".` : `${NARROW}.`;
      const text = describeSearch(answer.results, answer, { output, advice, adviceIfNone: OTHER_WORDS });
      return { result: answer, text };
    },
  });
}
