import { Option } from 'commander';
import type { SearchAnswer } from '../../../common/contract/search.js';
import { locatedLine, toRows } from '../../../common/contract/search-rows.js';
import { LIMITS } from '../../../common/limits.js';
import { normalizeDirectory } from '../../../common/paths.js';
import { type AfsCommand, examples, type Invocation, repeated, wholeNumber } from '../invocation.js';
import { paint } from '../output.js';
import { concludeSearch } from '../search-outcome.js';
import { entryAt } from './read.js';

interface GrepOptions {
  glob?: string;
  include?: string[];
  exclude?: string[];
  excludeDir?: string[];
  ignoreCase?: boolean;
  fixedStrings?: boolean;
  wordRegexp?: boolean;
  filesWithMatches?: boolean;
  count?: boolean;
  context?: number;
  beforeContext?: number;
  afterContext?: number;
  limit?: number;
}

/** The flags of grep that ask for what this command always does. */
const IMPLIED = [
  '-r, --recursive',
  '-n, --line-number',
  '-H, --with-filename',
  '-E, --extended-regexp',
  '-P, --perl-regexp',
];

/** One glob that matches what any of these does. In a glob with a `/`, a bare name must say "at any depth" itself. */
function joinGlobs(globs: string[]): string | undefined {
  if (globs.length < 2) return globs[0];
  return `{${globs.map((glob) => (glob.includes('/') ? glob : `**/${glob}`)).join(',')}}`;
}

function printedLines({ results }: SearchAnswer, before: number, after: number): string[] {
  const trimmed = results.map((result) => ({
    ...result,
    matchingLines: result.matchingLines.map((match) => ({
      ...match,
      before: before > 0 ? match.before?.slice(-before) : [],
      after: match.after?.slice(0, after),
    })),
  }));
  return toRows(trimmed).flatMap(({ fileName, lineNumber, line, location, isMatch }, at, rows) => {
    const row = [
      paint(fileName, 'magenta'),
      paint(`${lineNumber}`, 'green'),
      paint(locatedLine({ line, location })),
    ].join(isMatch ? ':' : '-');
    const last = rows[at - 1];
    const followsGap = last && (last.fileName !== fileName || last.lineNumber !== lineNumber - 1);
    return followsGap && before + after > 0 ? ['--', row] : row;
  });
}

async function grep(run: Invocation, pattern: string, path = '', options: GrepOptions) {
  const client = run.client();
  const directory = normalizeDirectory(path);
  const { context = 0, beforeContext = context, afterContext = context, limit } = options;
  const { glob, include = [], exclude = [], excludeDir = [] } = options;
  const answer = await client.search({
    pattern,
    directory,
    glob: joinGlobs(glob ? [glob, ...include] : include),
    exclude: joinGlobs([...exclude, ...excludeDir.map((name) => `**/${name.replace(/\/$/, '')}/*`)]),
    caseSensitive: options.ignoreCase === false,
    literal: options.fixedStrings,
    wholeWord: options.wordRegexp,
    context: Math.max(beforeContext, afterContext),
    // Programs read the lines from `-l --json`.
    output: options.count ? 'count' : options.filesWithMatches && !run.options.json ? 'files' : 'lines',
    limit,
  });
  const { results } = answer;
  // This throws for a name that does not exist.
  if (answer.searchedFiles === 0) await entryAt(client, directory);
  const names = results.map(({ fileName }) => paint(fileName));
  const counts = results.map(({ fileName, count }) => `${paint(fileName, 'magenta')}:${count}`);
  run.show(
    answer,
    options.filesWithMatches ? names : options.count ? counts : printedLines(answer, beforeContext, afterContext),
  );
  concludeSearch(answer, results.length, limit);
}

export function addGrepCommand(program: AfsCommand): void {
  const lines = wholeNumber(0, LIMITS.searchContext);
  const command = program
    .command('grep')
    .description('search files by regular expression')
    .argument('<pattern>', 'a regular expression, as for grep -E or -P')
    .argument('[directory]', 'a directory or one file (default: the root)')
    .option('-i, --ignore-case', 'ignore case (the default)')
    .option('--no-ignore-case', 'match case')
    .option('-F, --fixed-strings', 'take the pattern as plain text')
    .option('-w, --word-regexp', 'match whole words only')
    .option('-l, --files-with-matches', "print the files' names alone")
    .option('-c, --count', 'print how many lines match in each file')
    .option('-C, --context <lines>', 'print lines on each side of a match', lines)
    .option('-B, --before-context <lines>', 'print lines before a match', lines)
    .option('-A, --after-context <lines>', 'print lines after a match', lines)
    .option('-g, --glob <glob>', 'only the files that match')
    .option('--include <glob>', 'the same, and may be repeated', repeated)
    .option('--exclude <glob>', 'leave out the files or directories that match', repeated)
    .option('--exclude-dir <glob>', 'leave out the directories that match', repeated)
    .option('--limit <files>', 'stop after this many files', wholeNumber(1, LIMITS.searchFiles))
    .addHelpText('after', examples("afs grep 'todo|fixme' notes -g '*.md'", 'afs grep -w -C 2 milk notes/shop.md'))
    .runs(grep);
  for (const flags of IMPLIED) command.addOption(new Option(flags).hideHelp());
}
