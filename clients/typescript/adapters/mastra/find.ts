import type { FilesystemGrepOptions, FilesystemGrepResult, WalkEntry, WalkOptions } from '@mastra/core/workspace';
import type { FileEntry } from '../../../../common/contract/files.js';
import { AfsError } from '../../../../common/errors.js';
import { LIMITS } from '../../../../common/limits.js';
import { ancestorsOf, baseName, relativeTo } from '../../../../common/paths.js';
import type { Client } from '../../client.js';
import { searchLines } from '../search-lines.js';
import { toStorePath } from '../store-access.js';
import { toServicePattern } from './pattern.js';

/**
 * Mastra applies its glob and `.gitignore` to what this gives, and cannot be told that some is missing. So
 * `maxTotalMatches` is left to Mastra, and a search that is not whole throws, which makes Mastra read the files itself.
 */
export async function grepFiles(
  client: Client,
  { pattern, path, caseSensitive, includeHidden, maxCountPerFile, contextLines = 0 }: FilesystemGrepOptions,
  wantsFile: (path: string) => boolean,
): Promise<FilesystemGrepResult[]> {
  if (contextLines > LIMITS.searchContext)
    throw new AfsError('invalid_request', `The service gives at most ${LIMITS.searchContext} lines of context.`);
  const regex = new RegExp(pattern, caseSensitive ? '' : 'i');
  const directory = toStorePath(path);
  const exclude = includeHidden ? '.git' : '.*';
  const { results, unsearched, stopped } = await searchLines(
    client,
    { pattern: toServicePattern(pattern), directory, caseSensitive, exclude, context: contextLines },
    { wantsFile, matchesLine: (line) => regex.test(line) },
  );
  const gap = stopped?.message ?? unsearched.find(({ isDocument }) => !isDocument)?.reason;
  if (gap) throw new AfsError('too_large', gap);
  const relative = relativeTo(directory);
  return results.map(({ fileName, matchingLines }) => ({
    path: relative(fileName) || baseName(fileName),
    matches: matchingLines.slice(0, maxCountPerFile).map(({ lineNumber, line, before, after }) => ({
      line: lineNumber,
      column: Math.max(0, line.search(regex)),
      text: line,
      before,
      after,
    })),
  }));
}

/** A listing as Mastra's entries, with the directories that the paths imply, each ahead of what it holds. */
export function toWalkEntries(directory: string, entries: FileEntry[], options: WalkOptions): WalkEntry[] {
  const { maxDepth = Number.POSITIVE_INFINITY, includeHidden, includeGitignoreFiles } = options;
  const relative = relativeTo(directory);
  const found = new Map<string, WalkEntry>();
  for (const entry of entries) {
    const own = relative(entry.path);
    for (const path of [...ancestorsOf(own), own].slice(0, maxDepth)) {
      const name = baseName(path);
      const isFile = path === own && entry.type === 'file';
      const isShown = includeHidden || !name.startsWith('.') || (includeGitignoreFiles && name === '.gitignore');
      if (!isShown) break;
      found.set(path, isFile ? { name, path, type: 'file', size: entry.size } : { name, path, type: 'directory' });
    }
  }
  return [...found.values()];
}
