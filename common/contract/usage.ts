import { z } from 'zod';
import { usage } from './chat.js';

export const tenantUsageQuery = z.strictObject({
  month: z
    .string()
    .regex(/^\d{4}-(0[1-9]|1[0-2])$/, 'must be a month such as 2027-01')
    .optional()
    .describe('The UTC month whose tokens are counted. Default: this one.'),
});

export const tenantUsageAnswer = z.object({
  files: z.int(),
  bytes: z.int().describe('Of the files as they are now, without their older versions.'),
  drafts: z
    .object({ files: z.int(), bytes: z.int() })
    .describe('The files that drafts hold now. They count toward the quota, on top of `bytes`.'),
  oldVersions: z
    .object({
      count: z.int(),
      bytes: z.int(),
      complete: z.boolean().describe('False if there were too many to count, so that the figures are lower bounds.'),
    })
    .describe('Replaced and deleted versions that are still stored. They do not count toward the quota.'),
  storageQuotaBytes: z.int().optional(),
  tokens: usage.extend({ month: z.string() }),
});

export type TenantUsageAnswer = z.infer<typeof tenantUsageAnswer>;
