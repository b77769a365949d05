import type { Passage } from '../../../common/contract/retrieve.js';
import { LIMITS } from '../../../common/limits.js';
import { normalizeDirectory } from '../../../common/paths.js';
import { type AfsCommand, examples, type Invocation, wholeNumber } from '../invocation.js';
import { paint } from '../output.js';
import { concludeSearch } from '../search-outcome.js';
import { entryAt } from './read.js';

function printedLines({ fileName, startLine, endLine, text, location }: Passage, rank: number): string[] {
  const lines = paint(endLine > startLine ? `${startLine}-${endLine}` : `${startLine}`, 'green');
  const source = `${paint(fileName, 'magenta')}:${lines}${location ? paint(` (${location})`) : ''}`;
  return [...(rank > 0 ? [''] : []), source, ...text.split(/\r\n|\n|\r/).map((line) => `  ${paint(line)}`)];
}

async function search(run: Invocation, query: string, path = '', options: { glob?: string; limit?: number }) {
  const client = run.client();
  const directory = normalizeDirectory(path);
  const answer = await client.retrieve({ query, directory, glob: options.glob, limit: options.limit });
  const { passages } = answer;
  // This throws for a name that does not exist.
  if (answer.searchedFiles === 0) await entryAt(client, directory);
  run.show(answer, passages.flatMap(printedLines));
  concludeSearch(answer, passages.length);
}

export function addSearchCommand(program: AfsCommand): void {
  program
    .command('search')
    .description('find the passages that best answer a question')
    .argument('<query>', 'a question or some words, in quotes')
    .argument('[directory]', 'a directory or one file (default: the root)')
    .option('-g, --glob <glob>', 'only the files that match')
    .option('--limit <passages>', 'the most passages to print (default: 10)', wholeNumber(1, LIMITS.passages))
    .addHelpText(
      'after',
      examples("afs search 'when is the rent due?'", "afs search 'notice period' contracts -g '*.pdf'"),
    )
    .runs(search);
}
