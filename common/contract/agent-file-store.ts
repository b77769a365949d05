import type { CallOptions } from '../deadline.js';
import { AfsError } from '../errors.js';
import { baseName, relativeTo } from '../paths.js';
import { quote } from '../quote.js';
import type { FileSearchResult, SearchAnswer, SearchOptions, SearchRequest } from './search.js';

export interface WriteFileOptions extends CallOptions {
  /** `false` makes the write an atomic create, which throws `already_exists`. Default true. */
  overwrite?: boolean;
}

export interface DepthOptions extends CallOptions {
  /** Take in the files at any depth, not just those directly inside. Default false. */
  recursive?: boolean;
}

/** Text files for an agent. Subclass it, with these seven methods alone, to keep them anywhere. */
export abstract class AgentFileStore {
  abstract writeFile(path: string, content: string, options?: WriteFileOptions): Promise<void>;
  /** `null` if there is no such file. */
  abstract readFile(path: string, options?: CallOptions): Promise<string | null>;
  /** False if it was not there. */
  abstract deleteFile(path: string, options?: CallOptions): Promise<boolean>;
  /** Names relative to `directory`, which is `""` for the root. */
  abstract listFiles(directory: string, options?: DepthOptions): Promise<string[]>;
  abstract fileExists(path: string, options?: CallOptions): Promise<boolean>;
  /** Matches line by line without regard to case. Names are relative to `directory`. */
  abstract searchFiles(
    directory: string,
    regexPattern: string,
    filePattern?: string | null,
    options?: DepthOptions,
  ): Promise<FileSearchResult[]>;
  abstract createDirectory(path: string, options?: CallOptions): Promise<void>;
  /** What the reading tools are to see, for a store that converts documents itself. It is never written back. */
  readViewText?(path: string, options?: CallOptions): Promise<string | null>;
}

/** What a search did not cover. */
type SearchGaps = Pick<SearchAnswer, 'skipped' | 'stopped'>;

/** All that an answer says besides its results. */
export type SearchSummary = Omit<SearchAnswer, 'results'>;

export interface SearchFilesOptions extends DepthOptions, SearchOptions {
  /** Is told what a partial answer lacks. Without it, a search that was cut short throws. */
  onIncomplete?(gaps: SearchGaps): void;
  /** Is told what every search looked at, with the notes on it. */
  onSummary?(summary: SearchSummary): void;
}

/** Runs `searchFiles` on something that answers as `POST /v1/search` does. */
export async function searchFilesWith(
  search: (request: SearchRequest, options: CallOptions) => Promise<SearchAnswer>,
  target: Pick<SearchRequest, 'pattern' | 'glob'> & { directory: string },
  options: SearchFilesOptions,
): Promise<FileSearchResult[]> {
  const { recursive = false, caseSensitive, literal, wholeWord, context, output, exclude, limit, signal } = options;
  const request = { ...target, recursive, caseSensitive, literal, wholeWord, context, output, exclude, limit };
  const { results, ...summary } = await search(request, { signal });
  options.onSummary?.(summary);
  if (!summary.complete && options.onIncomplete) options.onIncomplete(summary);
  // To stop at the caller's own limit is no failure.
  else refusePartial(results.length === limit ? { skipped: summary.skipped } : summary);
  const relative = relativeTo(target.directory);
  return results.map(({ fileName, count, ...rest }) => ({
    fileName: relative(fileName) || baseName(fileName),
    ...rest,
    ...(output && { count }),
  }));
}

/** A file that is too large or is not text is outside every search, so it alone does not make one fail. */
function refusePartial({ stopped, skipped }: SearchGaps): void {
  if (stopped) throw new AfsError(stopped.reason === 'results' ? 'too_large' : 'unavailable', stopped.message);
  const failed = skipped.find((file) => file.code === 'unavailable');
  if (failed)
    throw new AfsError('unavailable', `The search could not read ${quote(failed.fileName)}. ${failed.reason}`);
}
