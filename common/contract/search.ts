import { z } from 'zod';
import { LIMITS } from '../limits.js';

/** What a search takes besides its pattern and the files to look in. */
export const searchOptions = z.object({
  caseSensitive: z.boolean().nullish().describe('Default false.'),
  literal: z.boolean().nullish().describe('Take the pattern as plain text. Default false.'),
  wholeWord: z.boolean().nullish().describe('A match must not be part of a longer word. Default false.'),
  context: z.int().min(0).max(LIMITS.searchContext).nullish().describe('Lines to give on each side of a match.'),
  output: z.enum(['lines', 'files', 'count']).nullish().describe('Only "lines", the default, gives any text.'),
  exclude: z.string().nullish().describe('A glob of the files or directories to leave out.'),
  limit: z.int().min(1).nullish().describe(`The most files to give. No answer has more than ${LIMITS.searchFiles}.`),
});

export const searchRequest = z
  .strictObject({
    pattern: z.string().describe('A regular expression, tested against each line.'),
    directory: z.string().nullish().describe('A directory, or one file. Default: the root.'),
    glob: z.string().nullish().describe('Tested against the path from the directory; without "/", against the name.'),
    recursive: z.boolean().nullish().describe('Default true.'),
    ...searchOptions.shape,
  })
  .meta({ examples: [{ pattern: 'todo|fixme', glob: '*.md' }] });

const matchingLine = z.object({
  /** Counted from 1. */
  lineNumber: z.int(),
  /** Without its line end. */
  line: z.string(),
  location: z.string().optional().describe('In a document, such as "page 3", "sheet Sales" or "slide 2".'),
  before: z.array(z.string()).optional().describe('With `context`, the lines before this one.'),
  after: z.array(z.string()).optional().describe('With `context`, the lines after this one.'),
});

export const searchResult = z.object({
  fileName: z.string().describe('From the root.'),
  /** The first match, with 50 characters on each side. */
  snippet: z.string(),
  matchingLines: z.array(matchingLine),
  count: z.int().describe('How many lines of the file match.'),
});

export const searchAnswer = z.object({
  results: z.array(searchResult),
  complete: z
    .boolean()
    .describe('False if a file, a scanned page or an attachment was not searched, or the search stopped early.'),
  skipped: z.array(
    z.object({
      fileName: z.string(),
      reason: z.string(),
      code: z.enum(['unavailable', 'too_large', 'unsupported_encoding']),
      isDocument: z.boolean().optional().describe('True for a document that gave no text, or not all of it.'),
      isPartial: z
        .boolean()
        .optional()
        .describe('True if only some pages or attachments were left out. `notes` sums these up.'),
    }),
  ),
  stopped: z.object({ reason: z.enum(['results', 'deadline']), message: z.string() }).optional(),
  unreadPages: z.int().optional().describe('How many scanned pages OCR has yet to read. A later search covers them.'),
  searchedFiles: z.int().describe('How many files had their text searched.'),
  binaryFiles: z.int().describe('How many files were passed over because they are not text.'),
  notes: z.array(z.string()).describe('Sentences on what was not looked at, and on how the pattern was read.'),
});

export type SearchOptions = z.infer<typeof searchOptions>;
export type SearchRequest = z.infer<typeof searchRequest>;
export type SearchAnswer = z.infer<typeof searchAnswer>;
/** A result of `searchFiles`, which a user's own store may give too, and so without `count`. */
export type FileSearchResult = Omit<z.infer<typeof searchResult>, 'count'> & { count?: number };
export type FileSearchMatch = z.infer<typeof matchingLine>;
export type SkippedFile = SearchAnswer['skipped'][number];
