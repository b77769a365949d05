import { z } from 'zod';
import { LIMITS } from '../limits.js';
import { errorDetail } from './common.js';

const batchOf = <Item extends z.ZodType>(item: Item) => z.array(item).max(LIMITS.batchFiles);

const answerOf = <Item extends z.ZodType>(item: Item) =>
  z.object({ files: z.array(item).describe('One for each file, in the order of the request.') });

/** What each file's part of an answer has. */
const fileOutcome = z.object({
  path: z.string().describe('As it was given.'),
  error: errorDetail.optional().describe('Why this file was left out. The others are not held up by it.'),
});

const ifMatch = z.string().optional().describe('Go ahead only if the file has this ETag.');

const batchWriteFile = z.strictObject({
  path: z.string(),
  content: z.string().describe("The file's bytes, in base64."),
  overwrite: z.boolean().optional().describe('With false, the file is made only if there is none. Default true.'),
  ifMatch,
  executable: z.boolean().optional().describe('Sets or clears the executable bit. By default the file keeps its own.'),
});

export const batchWriteRequest = z
  .strictObject({ files: batchOf(batchWriteFile) })
  .meta({ examples: [{ files: [{ path: 'notes/today.md', content: 'SGVsbG8K' }] }] });

export const batchWriteResult = fileOutcome.extend({
  etag: z
    .string()
    .optional()
    .describe('Absent if another writer had replaced the file before the write was confirmed.'),
  created: z.boolean().optional().describe('There was no such file before.'),
});

export const batchWriteAnswer = answerOf(batchWriteResult);

export const batchReadRequest = z
  .strictObject({ paths: batchOf(z.string()) })
  .meta({ examples: [{ paths: ['notes/today.md'] }] });

export const batchReadResult = fileOutcome.extend({
  etag: z.string().optional(),
  content: z.string().optional().describe("The file's bytes, in base64."),
  executable: z.boolean().optional().describe('Is set if the file has the executable bit.'),
  deferred: z.boolean().optional().describe('With too_large: the answer was full, so ask for this file again.'),
});

export const batchReadAnswer = answerOf(batchReadResult);

const batchDeleteFile = z.strictObject({ path: z.string(), ifMatch });

export const batchDeleteRequest = z
  .strictObject({ files: batchOf(batchDeleteFile) })
  .meta({ examples: [{ files: [{ path: 'notes/today.md' }] }] });

export const batchDeleteResult = fileOutcome.extend({});

export const batchDeleteAnswer = answerOf(batchDeleteResult);

export type FileError = z.infer<typeof errorDetail>;
export type BatchWriteFile = z.infer<typeof batchWriteFile>;
export type BatchDeleteFile = z.infer<typeof batchDeleteFile>;
export type BatchWriteResult = z.infer<typeof batchWriteResult>;
export type BatchReadResult = z.infer<typeof batchReadResult>;
export type BatchDeleteResult = z.infer<typeof batchDeleteResult>;
