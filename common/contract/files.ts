import { z } from 'zod';
import { LIMITS } from '../limits.js';
import { givenTime, nextCursor, pageQuery, timestamp } from './common.js';

export const listQuery = z.strictObject({
  directory: z.string().optional().describe('Default: the root.'),
  recursive: z.boolean().optional().describe('Every file at any depth, and each empty directory.'),
  glob: z.string().optional().describe('Tested against the path from the directory; without "/", against the name.'),
  modifiedSince: givenTime
    .optional()
    .describe('Only the files that were written, or with deleted were deleted, at this time or later.'),
  deleted: z
    .boolean()
    .optional()
    .describe('The deleted files that can be brought back, in place of the present ones. modifiedAt is the delete.'),
  at: givenTime.optional().describe('List the files as they were at this time.'),
  ...pageQuery(LIMITS.listPage),
});

export const fileEntry = z.object({
  path: z.string(),
  type: z.enum(['file', 'directory']),
  size: z.int(),
  etag: z.string().optional(),
  modifiedAt: timestamp.optional(),
  gone: z
    .boolean()
    .optional()
    .describe(
      'With at: the versions of that time are gone, so it is not known whether the file was there or what it held.',
    ),
});

export const listAnswer = z.object({ entries: z.array(fileEntry), nextCursor });

export const writeAnswer = z.object({
  path: z.string(),
  etag: z
    .string()
    .optional()
    .describe('Absent if another writer had replaced the file before the write was confirmed.'),
  versionId: z.string().optional(),
  created: z.boolean().optional().describe('There was no such file before.'),
});

export const pathAnswer = z.object({ path: z.string() });

export const directoryRequest = z.strictObject({ path: z.string() }).meta({ examples: [{ path: 'notes/2027' }] });

export const transferRequest = z
  .strictObject({
    from: z.string().describe('A file or a directory.'),
    to: z.string().describe('Its whole new path. A directory that is there already is added to.'),
    overwrite: z.boolean().optional().describe('Replace files that have the new names. Default false.'),
    ifMatch: z.string().optional().describe('For one file: replace the file at `to` only if it has this ETag.'),
  })
  .meta({ examples: [{ from: 'drafts', to: 'archive/drafts' }] });

export const treeAnswer = z.object({
  files: z.int().describe('How many files were moved, copied or deleted.'),
  skipped: z
    .array(z.string())
    .optional()
    .describe('Files that were left alone because somebody changed them meanwhile; the first 1,000.'),
});

export const unzipRequest = z
  .strictObject({
    from: z.string().describe('A ZIP, or an e-mail (.eml, .mbox or .msg) whose attachments are wanted.'),
    to: z.string().describe('The directory that gets the files. One that is there already is added to.'),
    overwrite: z.boolean().optional().describe('Replace files that have the same names. Default false.'),
    encoding: z
      .string()
      .max(40)
      .optional()
      .describe(
        "Of names that are not Unicode, such as gbk or cp866. By default it follows the tenant's fallbackEncoding.",
      ),
  })
  .meta({ examples: [{ from: 'uploads/contracts.zip', to: 'contracts' }] });

export const unzipAnswer = z.object({
  files: z.int().describe('How many files were unpacked.'),
  paths: z.array(z.string()).describe('The first 20 that were written.'),
  replaced: z.array(z.string()).optional().describe('Files that were there before; the first 1,000.'),
  skipped: z
    .array(z.string())
    .optional()
    .describe(
      'Files that were not unpacked because somebody changed them, or removed the ZIP, meanwhile; the first 1,000.',
    ),
  notes: z.array(z.string()).optional().describe('What was left out, and what was assumed about the names.'),
});

export const deleteDirectoryQuery = z.strictObject({
  recursive: z.boolean().optional().describe('Delete all that it holds too.'),
});

export const deleteDirectoryAnswer = pathAnswer.extend(treeAnswer.partial().shape);

export type TreeAnswer = z.infer<typeof treeAnswer>;
export type UnzipAnswer = z.infer<typeof unzipAnswer>;
export type FileEntry = z.infer<typeof fileEntry>;
export type WriteAnswer = z.infer<typeof writeAnswer>;
export type ListRequest = z.infer<typeof listQuery>;

export const textQuery = z.strictObject({
  documents: z
    .enum(['true', 'false'])
    .optional()
    .describe('With false, a document is refused, so the text is safe to change and write back.'),
  version: z.string().optional().describe('The id of an older version to read.'),
  at: givenTime.optional().describe('Read the file as it was at this time.'),
});
