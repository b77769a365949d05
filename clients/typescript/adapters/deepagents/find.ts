// deepagents' globs mind case and know `!` and `@(a|b)`, which the service's do not, so they are applied here.
import { posix } from 'node:path';
import type { GrepResult } from 'deepagents';
import picomatch from 'picomatch';
import type { FileEntry } from '../../../../common/contract/files.js';
import { locatedLine } from '../../../../common/contract/search-rows.js';
import { baseName, relativeTo } from '../../../../common/paths.js';
import type { Client } from '../../client.js';
import { searchLines } from '../search-lines.js';
import { listEntries, toStorePath } from '../store-access.js';

/** For a glob of only these characters, the service picks every file that deepagents would. */
const SHARED_SYNTAX = /^[\w*./{},-]+$/;
const NAMED_FILES = 10;

/** The files whose path from `directory` matches. Only the directory that the pattern starts in is listed. */
export async function globFiles(client: Client, directory: string, pattern: string): Promise<FileEntry[]> {
  const relativePattern = pattern.replace(/^\/+/, '');
  if (relativePattern === '') return [];
  const { base, glob, isGlob, negated } = picomatch.scan(relativePattern, { unescape: true });
  const start = negated ? '' : isGlob ? base : posix.dirname(base);
  const entries = await listEntries(client, toStorePath(`${directory}/${start}`), negated || /\/|\*\*/.test(glob));
  const matches = picomatch(relativePattern, { dot: true });
  const relative = relativeTo(directory);
  return entries.filter(({ type, path }) => type === 'file' && matches(relative(path)));
}

/** Finds literal text, minding case, in a directory or in one file. A glob without `/` tests a file's name. */
export async function grepFiles(client: Client, directory: string, pattern: string, filter = ''): Promise<GrepResult> {
  const glob = filter.replace(/^\/+/, '');
  const matchesGlob = glob ? picomatch(glob, { dot: true }) : () => true;
  const relative = relativeTo(directory);
  const { results, unsearched, stopped } = await searchLines(
    client,
    { pattern, directory, literal: true, caseSensitive: true, glob: SHARED_SYNTAX.test(glob) ? glob : undefined },
    {
      wantsFile: (path) => matchesGlob((glob.includes('/') && relative(path)) || baseName(path)),
      matchesLine: (line) => line.includes(pattern),
    },
  );
  const matches = results.flatMap(({ fileName, matchingLines }) =>
    matchingLines.map((match) => ({ path: `/${fileName}`, line: match.lineNumber, text: locatedLine(match) })),
  );
  if (!stopped && unsearched.length === 0) return { matches };
  if (matches.length > 0) return { matches, truncated: true };
  // With no matches the tool ignores `truncated`, and would tell the model that there are none.
  const causes = unsearched.slice(0, NAMED_FILES).map(({ fileName, reason }) => `/${fileName}: ${reason}`);
  if (unsearched.length > NAMED_FILES) causes.push(`${unsearched.length - NAMED_FILES} more files were skipped.`);
  if (stopped) causes.push('The search stopped early. Give a narrower path or a longer pattern.');
  return { error: ['Nothing matched in the files that were searched, but some were not.', ...causes].join('\n') };
}
