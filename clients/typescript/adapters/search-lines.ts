import pMap from 'p-map';
import type { FileSearchMatch, SearchAnswer, SearchRequest, SkippedFile } from '../../../common/contract/search.js';
import { ignoring } from '../../../common/errors.js';
import type { Client } from '../client.js';

interface LineSearch extends Pick<SearchAnswer, 'stopped'> {
  results: { fileName: string; matchingLines: FileSearchMatch[] }[];
  /** Documents that gave no text, and files that are too large. */
  unsearched: SkippedFile[];
}

interface FrameworkRules {
  wantsFile(path: string): boolean;
  /** The same pattern as the request's, for the files that are searched here. */
  matchesLine(line: string): boolean;
}

/**
 * One search by the service. The frameworks also search files that are not valid UTF-8, which the service skips, so
 * those few are fetched and searched here.
 */
export async function searchLines(client: Client, request: SearchRequest, rules: FrameworkRules): Promise<LineSearch> {
  const { results, skipped, stopped } = await client.search(request);
  const isWanted = ({ fileName }: { fileName: string }) => rules.wantsFile(fileName);
  const isBeyondUs = ({ isDocument, code }: SkippedFile) => isDocument || code === 'too_large';
  const searchHere = async ({ fileName }: SkippedFile) => {
    const file = await client.files.read(fileName).catch(ignoring('not_found'));
    return { fileName, matchingLines: matchLines(new TextDecoder().decode(file?.bytes), rules, request.context ?? 0) };
  };
  const toFetch = skipped.filter((file) => isWanted(file) && !isBeyondUs(file));
  const fetched = await pMap(toFetch, searchHere, { concurrency: 8 });
  return {
    results: [...results.filter(isWanted), ...fetched.filter(({ matchingLines }) => matchingLines.length > 0)],
    unsearched: skipped.filter((file) => isWanted(file) && isBeyondUs(file)),
    stopped,
  };
}

function matchLines(text: string, { matchesLine }: FrameworkRules, context: number): FileSearchMatch[] {
  const lines = text.split(/\r?\n/);
  return lines.flatMap((line, at) => {
    if (!matchesLine(line)) return [];
    const [before, after] = [lines.slice(Math.max(0, at - context), at), lines.slice(at + 1, at + 1 + context)];
    return [{ lineNumber: at + 1, line, before, after }];
  });
}
