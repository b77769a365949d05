import { z } from 'zod';
import { LIMITS } from '../limits.js';
import { givenTime, nextCursor, pageQuery, timestamp } from './common.js';

export const versionsQuery = z.strictObject({
  moves: z.boolean().optional().describe('Keep to this name, and give movedFrom where a move gave it to a file.'),
  ...pageQuery(1000),
});

export const fileVersion = z.object({
  versionId: z.string(),
  path: z.string().optional().describe('The name that the file had then, if it was another.'),
  deleted: z.boolean().describe('The file was deleted at this point.'),
  size: z.int(),
  modifiedAt: timestamp,
  author: z.string().optional().describe("Absent for another tool's write, and for a delete outside a change set."),
  changeSet: z.string().optional(),
  movedFrom: z
    .object({ path: z.string(), versionId: z.string() })
    .optional()
    .describe('With moves=true: what the file was before a move gave it this name.'),
});

export const versionsAnswer = z.object({ versions: z.array(fileVersion), nextCursor });

export const restoreRequest = z.strictObject({
  versionId: z.string().optional().describe('Without it, a deleted file comes back as it last was.'),
  from: z.string().optional().describe('The path that the version belongs to, if the file had another name then.'),
});

export const purgeQuery = z.strictObject({
  keepCurrent: z.boolean().optional().describe('Keep the file, and purge only its old versions.'),
});

export const fileChange = z.object({
  path: z.string(),
  kind: z.enum(['created', 'changed', 'moved', 'deleted']),
  from: z.string().optional().describe('Where a moved file was.'),
  diff: z.string().optional().describe('A unified diff, or a sentence that says why there is none.'),
});

export const changeSetSummary = z.object({
  id: z.string(),
  createdAt: timestamp,
  author: z.string().optional(),
  sessionId: z.string().optional().describe('The chat session, if the set is a turn or undoes one.'),
  message: z
    .string()
    .optional()
    .describe("With messages=true: the start of that turn's message, if the key may read its session."),
  undoes: z.string().optional(),
  original: z.string().optional().describe('For an undo or a redo: the set that was first undone.'),
  isRedo: z.boolean().optional().describe("It undoes an undo, and so makes the original's changes again."),
  undone: z
    .enum(['all', 'part'])
    .optional()
    .describe('Absent unless it is undone. With "part", some of its changes stand, such as those made after the undo.'),
  toUndo: z.string().optional().describe('The set to undo in order to take back what stands of this one.'),
  toRedo: z.string().optional().describe('The set to undo in order to bring back what is undone of this one.'),
  files: z.array(fileChange),
  truncated: z
    .boolean()
    .optional()
    .describe('It has more files than a list shows, and the list does not say whether it is undone.'),
});

export const changeSet = changeSetSummary.extend({ nextCursor });

const messages = z.boolean().optional().describe("Give each chat turn's message.");

export const changeSetsQuery = z.strictObject({
  since: givenTime.optional().describe('Only the sets that began at this time or later.'),
  messages,
  ...pageQuery(100),
});

export const changeSetsAnswer = z.object({ changeSets: z.array(changeSetSummary), nextCursor });

export const changeSetQuery = z.strictObject({
  path: z.string().optional().describe('Show this file alone.'),
  diffs: z.boolean().optional().describe('With false, the files are listed without their diffs.'),
  messages,
  ...pageQuery(1000),
});

const conflict = z.strictObject({
  path: z.string(),
  etag: z
    .string()
    .nullish()
    .describe('Of the file as it was seen; null if there was none. If absent, any state will do.'),
});

export const undoRequest = z
  .strictObject({
    dryRun: z.boolean().optional().describe('Say what would happen, conflicts included, and change nothing.'),
    force: z
      .union([z.boolean(), z.array(conflict).max(LIMITS.jobFiles)])
      .optional()
      .describe(
        "Put files back even where later work overlaps. That work stays in their versions. Give a dry run's conflicts to allow only those.",
      ),
  })
  .meta({ examples: [{ dryRun: false }] });

export const undoAnswer = z.object({
  id: z.string().describe("The undo's own change set. Undo it to redo."),
  undoes: z.string(),
  dryRun: z.boolean(),
  files: z.array(
    z.object({ path: z.string(), action: z.enum(['restore', 'merge', 'delete', 'keep', 'conflict', 'gone']) }),
  ),
  conflicts: z.array(conflict).optional().describe('The conflicts that a dry run found, as force takes them.'),
});

export const diffQuery = z.strictObject({
  since: givenTime.describe('The earlier of the two times.'),
  until: givenTime.optional().describe('The later one. Default: now.'),
  directory: z.string().optional().describe('Default: the root.'),
  diffs: changeSetQuery.shape.diffs,
  ...pageQuery(1000),
});

export const diffAnswer = z.object({ files: z.array(fileChange), nextCursor });

export const restoreTreeRequest = z
  .strictObject({
    at: givenTime.describe('The time to go back to.'),
    directory: z.string().optional().describe('Default: the root.'),
    dryRun: z.boolean().optional().describe('Say what would happen, and change nothing.'),
  })
  .meta({ examples: [{ at: '2027-01-31T09:00:00Z', directory: 'notes', dryRun: true }] });

export const restoreTreeAnswer = z.object({
  id: z.string().describe("The restore's change set. Undo it to take the restore back."),
  dryRun: z.boolean(),
  files: z
    .array(z.object({ path: z.string(), action: z.enum(['restore', 'delete', 'conflict', 'gone']) }))
    .describe(
      'The files that differ from that time. Two kinds are left alone: conflict, which changed meanwhile or has something in its way, and gone, whose versions of that time are not kept.',
    ),
});

export type FileVersion = z.infer<typeof fileVersion>;
export type FileChange = z.infer<typeof fileChange>;
export type ChangeSet = z.infer<typeof changeSet>;
export type UndoAnswer = z.infer<typeof undoAnswer>;
export type ChangeSetQuery = z.infer<typeof changeSetQuery>;
export type ChangeSetsQuery = z.infer<typeof changeSetsQuery>;
export type VersionsQuery = z.infer<typeof versionsQuery>;
export type RestoreRequest = z.infer<typeof restoreRequest>;
export type PurgeQuery = z.infer<typeof purgeQuery>;
export type DiffQuery = z.infer<typeof diffQuery>;
export type DiffAnswer = z.infer<typeof diffAnswer>;
export type RestoreTreeRequest = z.infer<typeof restoreTreeRequest>;
export type RestoreTreeAnswer = z.infer<typeof restoreTreeAnswer>;
export type Conflict = z.infer<typeof conflict>;
export type UndoRequest = z.infer<typeof undoRequest>;
export type UndoneFile = UndoAnswer['files'][number];
