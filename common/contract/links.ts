import { z } from 'zod';
import { LIMITS } from '../limits.js';
import { nextCursor, pageQuery, timestamp } from './common.js';

const DAY_SECONDS = 86_400;

export const linkRequest = z
  .strictObject({
    path: z.string(),
    expiresIn: z
      .int()
      .min(1)
      .max(LIMITS.linkDays * DAY_SECONDS)
      .default(LIMITS.defaultLinkDays * DAY_SECONDS)
      .describe('Seconds. A link never outlasts the key that made it.'),
  })
  .meta({ examples: [{ path: 'reports/revenue.xlsx', expiresIn: DAY_SECONDS }] });

export const linkInfo = z.object({
  id: z.string().describe('Lists and ends the link. It does not open it.'),
  path: z.string().describe('The name that the file had when the link was made.'),
  size: z.int(),
  author: z.string().describe('The subject who made the link.'),
  createdAt: timestamp,
  expiresAt: timestamp,
});

export const newLinkAnswer = linkInfo.extend({
  url: z.string().describe('Gives the file to anyone, with no key. Shown this once.'),
});

export const linksQuery = z.strictObject(pageQuery(1000));

export const linksAnswer = z.object({ links: z.array(linkInfo), nextCursor });

export type LinkInfo = z.infer<typeof linkInfo>;
export type NewLinkAnswer = z.infer<typeof newLinkAnswer>;
export type LinksAnswer = z.infer<typeof linksAnswer>;
