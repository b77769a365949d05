import { z } from 'zod';
import { counted } from '../../../../common/counted.js';
import { normalizeDirectory } from '../../../../common/paths.js';
import { listNames, quote } from '../../../../common/quote.js';
import type { Files } from '../../../file-api/files.js';
import { checkNewName } from '../../new-names.js';
import { defineTool, type Tool } from '../../tool.js';
import { overwrite } from './write-tools.js';

const schema = z.strictObject({
  fileName: z.string(),
  directory: z.string().describe('Where the files go, best a new directory.'),
  overwrite,
  encoding: z.string().optional().describe('Of the names, if an error asks for it.'),
});

const quoteAll = (paths: string[]): string[] => paths.map((path) => quote(path));

export const unzipTool = (files: Files): Tool =>
  defineTool({
    name: 'file_access_unzip',
    description: "Unpack a ZIP, or save an e-mail's attachments.",
    effect: 'destructive',
    runsJobs: true,
    schema,
    run: async ({ fileName, directory, overwrite, encoding }, context) => {
      const path = normalizeDirectory(directory);
      if (path !== '') await checkNewName(files, path, context);
      const result = await files.unzip(fileName, path, { ...context, overwrite, encoding });
      const { paths, replaced, skipped, notes = [] } = result;
      const lines = [
        `Unpacked ${counted(result.files, 'file')} from ${quote(fileName)} into ${quote(path || '.')}.`,
        ...quoteAll(paths),
        ...(result.files > paths.length ? ['List the directory to see the rest.'] : []),
        ...(replaced ? [`It replaced ${listNames(quoteAll(replaced))}.`] : []),
        ...(skipped
          ? [`Not unpacked, since somebody changed the file or the ZIP meanwhile: ${listNames(quoteAll(skipped))}.`]
          : []),
        ...notes,
      ];
      return { result: { path, ...result }, text: lines.join('\n') };
    },
  });
