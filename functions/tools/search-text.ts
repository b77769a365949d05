import type { SearchSummary } from '../../common/contract/agent-file-store.js';
import type { FileSearchResult, SearchRequest, SkippedFile } from '../../common/contract/search.js';
import { locatedLine, toRows } from '../../common/contract/search-rows.js';
import { counted } from '../../common/counted.js';
import { kindByName } from '../../common/file-kinds.js';
import { formatBytes, LIMITS } from '../../common/limits.js';
import { nameSome, quote } from '../../common/quote.js';
import { groupBy } from '../core/group-by.js';
import { fitting } from './listing-text.js';

/** The most text that one search shows a model. */
export const TEXT_BYTES = 19_000;
/** When the lines do not fit, this much is kept for naming the files whose lines were left out. */
const REST_BYTES = 6000;

/** The answer's own reasons are long, and name settings and routes, which a model cannot use. */
const WHY_SKIPPED = {
  unavailable: 'storage failed; search again',
  too_large: `over ${formatBytes(LIMITS.textFileBytes)}`,
  unsupported_encoding: 'encoding not known; reading one tells more',
  document: 'no text could be had; reading one tells why',
  zip: 'a search does not look inside a ZIP; unzip it first',
};

interface SearchTextOptions extends Pick<SearchRequest, 'output'> {
  /** How to get the rest, in the terms of the tool that was called. */
  advice: string;
  /** What to try when files were searched and none matched. */
  adviceIfNone?: string;
}

const classifySkip = ({ fileName, code, isDocument }: SkippedFile): keyof typeof WHY_SKIPPED =>
  isDocument ? (kindByName(fileName) === 'zip' ? 'zip' : 'document') : code;

/** A document's own reason names the file and the cause, and no setting or route. Several would be too long. */
const describeSkipped = (files: SkippedFile[], why: string): string =>
  files.length === 1 && files[0]?.isDocument
    ? `A document was not searched. ${files[0].reason}`
    : `Not searched (${why}): ${nameSome(files.map(({ fileName }) => quote(fileName)))}.`;

const countOf = ({ count, matchingLines }: FileSearchResult): number => count ?? matchingLines.length;
const countRow = (result: FileSearchResult): string => `${result.fileName}:${countOf(result)}`;
const countBytes = (rows: string[]): number => rows.reduce((sum, row) => sum + Buffer.byteLength(row) + 1, 0);

/** What a search did not look at, and its notes, a line each. */
export function describeGaps(summary: Partial<SearchSummary>, why?: Partial<typeof WHY_SKIPPED>): string[] {
  const { stopped, notes = [] } = summary;
  const skipped = summary.skipped?.filter(({ isPartial }) => !isPartial) ?? [];
  const gaps = [
    stopped?.message,
    ...[...groupBy(skipped, classifySkip)].map(([cause, files]) =>
      describeSkipped(files, why?.[cause] ?? WHY_SKIPPED[cause]),
    ),
  ];
  return [...gaps.flatMap((gap) => (gap ? `[Incomplete: ${gap}]` : [])), ...notes.map((note) => `[${note}]`)];
}

/** Results as grep prints them, after what was not looked at. A user's own store gives no summary. */
export function describeSearch(
  results: FileSearchResult[],
  summary: Partial<SearchSummary>,
  options: SearchTextOptions,
): string {
  const { stopped, searchedFiles } = summary;
  const head = describeGaps(summary);
  if (results.length > 0) {
    return [...head, ...resultRows(results, TEXT_BYTES - countBytes(head), { ...options, stopped })].join('\n');
  }
  if (searchedFiles === undefined) return [...head, 'No matches.'].join('\n');
  if (searchedFiles === 0) return [...head, 'No file was searched.'].join('\n');
  const advice = options.adviceIfNone ? [`[${options.adviceIfNone}]`] : [];
  return [...head, `No matches in the ${counted(searchedFiles, 'file')} searched.`, ...advice].join('\n');
}

function resultRows(
  results: FileSearchResult[],
  room: number,
  { output, advice, stopped }: SearchTextOptions & Pick<SearchSummary, 'stopped'>,
): string[] {
  const lines = results.reduce((sum, result) => sum + countOf(result), 0);
  const totals = `${stopped ? 'At least ' : ''}${counted(lines, 'matching line')} in ${counted(results.length, 'file')}`;
  if (output === 'files' || output === 'count') {
    const rows = results.map((result) => (output === 'count' ? countRow(result) : result.fileName));
    const shown = fitting(rows, room);
    if (shown.length < rows.length) return [`[${totals}. These are the first ${shown.length}. ${advice}]`, ...shown];
    return output === 'count' ? [`[${totals}.]`, ...rows] : rows;
  }
  const rows = toRows(results);
  const texts = rows.map((row) => [row.fileName, row.lineNumber, locatedLine(row)].join(row.isMatch ? ':' : '-'));
  if (countBytes(texts) <= room) return texts;

  const shown = fitting(texts, room - REST_BYTES);
  const shownMatches = rows.slice(0, shown.length).filter((row) => row.isMatch).length;
  const cutIn = results.findIndex(({ fileName }) => fileName === rows[shown.length]?.fileName);
  const rest = fitting(results.slice(cutIn).map(countRow), REST_BYTES);
  const unnamed = results.length - cutIn - rest.length;
  return [
    `[${totals}. These are the first ${shownMatches}. ${advice}]`,
    ...shown,
    '[Files with more matches, and how many lines of each match:]',
    ...rest,
    ...(unnamed > 0 ? [`[And ${counted(unnamed, 'more file')}.]`] : []),
  ];
}
