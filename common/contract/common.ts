import { z } from 'zod';
import type { CallOptions } from '../deadline.js';
import { ERROR_CODES } from '../errors.js';

export const timestamp = z.iso.datetime();

/** A time that a caller gives. */
export const givenTime = z.iso.datetime({
  offset: true,
  error: 'must be a time such as 2027-01-31T09:00:00Z. In a URL, write "+" as %2B',
});

export const errorDetail = z.object({ code: z.enum(ERROR_CODES), message: z.string() });

const progress = z
  .object({ done: z.int(), total: z.int() })
  .describe('Work on many files stopped part way. The same request goes on with it.');

export const errorAnswer = z.object({ error: errorDetail.extend({ progress: progress.optional() }) });

/** The query of a paged list. */
export const pageQuery = (max: number) => ({
  cursor: z.string().max(2000).optional().describe('The nextCursor of the page before.'),
  limit: z.int().min(1).max(max).optional().describe('How many to give at most.'),
});

export const nextCursor = z.string().optional().describe('Absent on the last page.');

export const healthAnswer = z.object({ status: z.literal('ok') });

/** Which page of a list to give. */
export type PageQuery = z.infer<z.ZodObject<ReturnType<typeof pageQuery>>> & CallOptions;
