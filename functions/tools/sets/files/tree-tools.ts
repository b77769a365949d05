import { z } from 'zod';
import { AfsError, isAfsError } from '../../../../common/errors.js';
import { baseName, normalizeDirectory, normalizePath, prefixOf } from '../../../../common/paths.js';
import { quote } from '../../../../common/quote.js';
import type { Files } from '../../../file-api/files.js';
import { refuseRenamedText } from '../../document-names.js';
import { checkNewName } from '../../new-names.js';
import { defineTool, type Tool, type ToolContext } from '../../tool.js';
import { countNote } from '../../tree-text.js';
import { overwrite } from './write-tools.js';

const fileName = z.string().describe('The path of a file or a directory.');

const transferSchema = z.strictObject({
  fileName,
  newName: z.string().describe('The whole new path, from the root.'),
  overwrite,
});

const deleteSchema = z.strictObject({
  fileName,
  recursive: z.boolean().default(false).describe('Must be true to delete a directory, with all that it holds.'),
});

/** The tools that take a directory as well as a file. */
export function treeTools(files: Files): Tool[] {
  /** A model sends a file to a directory as `mv` and `cp` let it. The refusal then gives the path that it meant. */
  const withWholePath = async (error: unknown, from: string, to: string, { signal }: ToolContext) => {
    if (!isAfsError(error) || !['conflict', 'invalid_path'].includes(error.code)) return error;
    const [file, isDirectory] = await Promise.all([
      files.stat(from, { signal }),
      files.directoryExists(to, { signal }),
    ]).catch(() => []);
    if (!file || !isDirectory) return error;
    const path = prefixOf(normalizeDirectory(to)) + baseName(normalizePath(from));
    const advice = `To put the file inside it, set newName to ${quote(path, 1000)}.`;
    return new AfsError(error.code, `${quote(to)} is a directory. ${advice}`);
  };

  const transferTool = (kind: 'move' | 'copy', description: string, done: string) =>
    defineTool({
      name: `file_access_${kind}`,
      description,
      effect: 'destructive',
      runsJobs: true,
      schema: transferSchema,
      run: async ({ fileName, newName, overwrite }, context) => {
        await checkNewName(files, newName, context);
        await refuseRenamedText(files, fileName, newName, context);
        const result = await files[kind](fileName, newName, { ...context, overwrite }).catch(async (error) => {
          throw await withWholePath(error, fileName, newName, context);
        });
        return { result, text: `${done} ${quote(fileName)} to ${quote(result.path)}.${countNote(result)}` };
      },
    });

  return [
    transferTool('move', 'Move or rename a file or a directory.', 'Moved'),
    transferTool('copy', 'Copy a file or a directory, of any size or kind.', 'Copied'),
    defineTool({
      name: 'file_access_delete',
      description: 'Delete a file or a directory.',
      effect: 'destructive',
      runsJobs: true,
      schema: deleteSchema,
      run: async ({ fileName, recursive }, context) => {
        if (recursive) {
          const result = await files.deleteAll(fileName, context);
          return { result, text: `Deleted ${quote(fileName)}.${countNote(result)}` };
        }
        if (!/[\\/]$/.test(fileName) && (await files.delete(fileName, context))) {
          return { result: { path: normalizePath(fileName) }, text: `Deleted ${quote(fileName)}.` };
        }
        if (!(await files.directoryExists(fileName, context))) throw await files.missing(fileName, context);
        throw new AfsError(
          'not_found',
          `${quote(fileName)} is a directory, not a file. To delete it with all that it holds, set recursive to true.`,
        );
      },
    }),
  ];
}
