import { z } from 'zod';
import { LIMITS } from '../limits.js';
import { nextCursor, pageQuery, timestamp } from './common.js';
import { changeSetQuery, fileChange } from './history.js';

export const draftSummary = z.object({
  id: z.string(),
  root: z.string().optional().describe('For a caller without a root: the root whose draft it is.'),
  author: z.string().optional().describe('Who made the oldest of its changes.'),
  createdAt: timestamp.describe('When the oldest of its changes was made.'),
  modifiedAt: timestamp.describe('When it was last written to.'),
});

export const draftsQuery = z.strictObject(pageQuery(100));

export const draftsAnswer = z.object({ drafts: z.array(draftSummary), nextCursor });

export const draftQuery = z.strictObject({
  path: z.string().optional().describe('Show only this file, or this directory.'),
  diffs: changeSetQuery.shape.diffs,
  ...pageQuery(1000),
});

const seenEtag = z.string().nullable();

export const draftConflict = z.object({
  path: z.string().describe('As in files.'),
  reason: z.string().describe('A sentence on what stands against the change.'),
  etag: seenEtag.describe('Of the present file that is in conflict, or of two joined by +; null if there is none.'),
});

export const draftAnswer = z.object({
  id: z.string(),
  revision: z.string().describe('Changes whenever the draft does. Give it to the merge, to merge only what was seen.'),
  files: z.array(fileChange).describe('Each change, against the content that it started from.'),
  conflicts: z.array(draftConflict).describe("The whole draft's conflicts with the files as they are now."),
  nextCursor,
});

const resolution = z.strictObject({
  path: z.string(),
  use: z
    .enum(['draft', 'current'])
    .describe("With draft, the draft's file replaces the present one. With current, the draft's change is dropped."),
  etag: seenEtag
    .optional()
    .describe('With draft: as the conflict gave it. If the present file has changed since, the conflict stands.'),
});

export const mergeRequest = z
  .strictObject({
    revision: z.string().optional().describe('Go ahead only if the draft still has this revision.'),
    paths: z
      .array(z.string())
      .min(1)
      .max(LIMITS.listItems)
      .optional()
      .describe('The files or directories to merge. Default: all. The rest stays in the draft.'),
    resolve: z.array(resolution).max(LIMITS.listItems).optional().describe('How to settle conflicts, file by file.'),
    dryRun: z.boolean().optional().describe('Say what would happen, conflicts included, and change nothing.'),
  })
  .meta({ examples: [{ dryRun: false }] });

export const mergeAnswer = z.object({
  id: z.string().describe("The merge's change set. Undo it to take the merge back."),
  dryRun: z.boolean(),
  files: z.array(
    z.object({
      path: z.string().describe('Among the real files. A move gives both of its names.'),
      action: z
        .enum(['write', 'merge', 'delete', 'keep', 'conflict'])
        .describe(
          "With write the file gets the draft's content, and with merge the lines of both sides. With keep it stays as it is. Only a dry run gives conflict.",
        ),
    }),
  ),
});

export const discardQuery = z.strictObject({
  path: z.string().optional().describe("Discard only this file's change, or the changes in this directory."),
});

export const discardAnswer = z.object({ id: z.string() });

export type DraftSummary = z.infer<typeof draftSummary>;
export type DraftsAnswer = z.infer<typeof draftsAnswer>;
export type DraftQuery = z.infer<typeof draftQuery>;
export type DraftConflict = z.infer<typeof draftConflict>;
export type DraftAnswer = z.infer<typeof draftAnswer>;
export type MergeRequest = z.infer<typeof mergeRequest>;
export type MergeAnswer = z.infer<typeof mergeAnswer>;
export type DiscardQuery = z.infer<typeof discardQuery>;
