import { z } from 'zod';
import { LIMITS } from '../limits.js';
import { searchAnswer, searchRequest } from './search.js';

export const retrieveRequest = z
  .strictObject({
    query: z
      .string()
      .max(LIMITS.queryLength)
      .regex(/\S/, 'must not be empty. Give a question or some words')
      .describe('A question or some words, in any language.'),
    directory: searchRequest.shape.directory,
    glob: searchRequest.shape.glob,
    limit: z.int().min(1).max(LIMITS.passages).nullish().describe('The most passages to give. Default 10.'),
  })
  .meta({ examples: [{ query: 'When is the rent due?' }] });

const passage = z.object({
  fileName: z.string().describe('From the root.'),
  startLine: z.int().describe('Counted from 1.'),
  endLine: z.int(),
  text: z.string().describe('Those lines, without the last line end. Of a very long line, the part that matched.'),
  score: z.number().describe('Higher is better. It compares the passages of one answer only.'),
  location: z.string().optional().describe('In a document, the part that holds it, such as "page 3".'),
});

export const retrieveAnswer = z.object({
  passages: z.array(passage).describe('Best first.'),
  method: z.enum(['words', 'hybrid']).describe('"hybrid" if embeddings were used too.'),
  ...searchAnswer.omit({ results: true }).shape,
  notes: z.array(z.string()).describe('Sentences on what was not looked at, and on why embeddings were not used.'),
});

export type RetrieveRequest = z.infer<typeof retrieveRequest>;
export type RetrieveAnswer = z.infer<typeof retrieveAnswer>;
export type Passage = z.infer<typeof passage>;
