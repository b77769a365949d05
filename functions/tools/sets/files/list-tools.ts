import { z } from 'zod';
import { collect } from '../../../../common/collect.js';
import { AfsError, ignoring } from '../../../../common/errors.js';
import { emptyGlobNote } from '../../../../common/globs/advice.js';
import { formatBytes } from '../../../../common/limits.js';
import { baseName, normalizeDirectory, parentOf, relativeTo } from '../../../../common/paths.js';
import { quote } from '../../../../common/quote.js';
import type { Files } from '../../../file-api/files.js';
import type { Entry } from '../../../files/listing.js';
import { listRows } from '../../listing-text.js';
import { defineTool, type Tool, type ToolContext } from '../../tool.js';

const directory = z.string().optional().describe('Default: the root.');
const offset = z.int().min(0).optional().describe('Rows to skip.');

/** How many names are listed to explain why a glob picked none. */
const SAMPLE_NAMES = 3000;

const DEEPER = 'file_access_find looks at any depth.';

const rest = (shown: number) => `Narrow globPattern, or go on with offset ${shown}.`;

const lsSchema = z.strictObject({
  directory,
  globPattern: z.string().optional().describe('Keeps the names that match, such as "*.md".'),
  offset,
});

const findSchema = z.strictObject({
  globPattern: z.string().describe('Such as "*plan*", "*.{md,txt}" or "src/**/*.ts".'),
  directory,
  offset,
});

export function lsTool(files: Files): Tool {
  return defineTool({
    name: 'file_access_ls',
    description: 'List what is directly inside a directory, with sizes and times.',
    effect: 'read',
    schema: lsSchema,
    run: async ({ directory = '', globPattern, offset }, context) => {
      const found = await collect(files.entries({ directory, glob: globPattern, signal: context.signal }));
      found.sort((a, b) => Number(a.type === 'file') - Number(b.type === 'file'));
      const result = found.map(({ path, type }) => ({ name: baseName(path), type }));
      if (found.length === 0) {
        const all = await listSample(files, directory, false, context);
        if (all.length === 0) return { result, text: 'The directory is empty.' };
        const names = all.map(({ path }) => baseName(path));
        const looked = `No name matches, of ${formatCount(all, all.length)} directly inside ${describeDirectory(directory)}.`;
        const note = emptyGlobNote(globPattern ?? '', normalizeDirectory(directory), names);
        return { result, text: `${looked} ${DEEPER} ${note}` };
      }
      const rows = found.map((entry) => formatRow(baseName(entry.path), entry));
      const depthNote = /\*\*|\/./.test(globPattern ?? '')
        ? `\n[Only the names directly inside were listed. ${DEEPER}]`
        : '';
      return { result, text: listRows(rows, { noun: 'names', offset, rest }) + depthNote };
    },
  });
}

export function findTool(files: Files): Tool {
  return defineTool({
    name: 'file_access_find',
    description: 'Find files by name, at any depth, with sizes and times. Case is ignored.',
    effect: 'read',
    schema: findSchema,
    run: async ({ globPattern, directory = '', offset }, context) => {
      const query = { directory, recursive: true, glob: globPattern, signal: context.signal };
      const found = (await collect(files.entries(query))).filter(isFile);
      const result = found.map(({ path, size, modifiedAt }) => ({ path, size, modifiedAt: modifiedAt?.toISOString() }));
      if (found.length === 0) {
        const sample = await listSample(files, directory, true, context);
        const all = sample.filter(isFile);
        const relative = relativeTo(directory);
        const paths = all.map(({ path }) => relative(path));
        const note = all.length > 0 ? ` ${emptyGlobNote(globPattern, normalizeDirectory(directory), paths)}` : '';
        return {
          result,
          text: `No file matches, of ${formatCount(sample, all.length)} under ${describeDirectory(directory)}.${note}`,
        };
      }
      const rows = found.map((entry) => formatRow(entry.path, entry));
      return { result, text: listRows(rows, { noun: 'files', offset, rest }) };
    },
  });
}

const isFile = ({ type }: Entry): boolean => type === 'file';

/** The first of what a directory holds. A mistyped one must not pass for an empty one, so it is refused. */
async function listSample(files: Files, directory: string, recursive: boolean, { signal }: ToolContext) {
  const entries = await collect(files.entries({ directory, recursive, namesOnly: true, signal }), SAMPLE_NAMES);
  if (entries.length > 0 || (await files.directoryExists(directory, { signal }))) return entries;
  const path = normalizeDirectory(directory);
  const file = await files.stat(path, { signal }).catch(ignoring('forbidden'));
  const cause = file ? `${quote(path)} is a file, not a directory` : `There is no directory ${quote(path)}`;
  throw new AfsError('not_found', `${cause}. Set directory to ${quote(parentOf(path))} to see what there is.`);
}

const formatCount = (sample: Entry[], count: number): string =>
  `${count}${sample.length < SAMPLE_NAMES ? '' : ' or more'}`;

const describeDirectory = (directory: string): string =>
  normalizeDirectory(directory) ? quote(directory) : 'the root';

function formatRow(name: string, { type, size, modifiedAt }: Entry): string {
  if (type === 'directory') return `${name}/`;
  return [name, formatBytes(size), ...(modifiedAt ? [`${modifiedAt.toISOString().slice(0, 16)}Z`] : [])].join('\t');
}
