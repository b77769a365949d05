import { type RetrieveAnswer, type RetrieveRequest, retrieveRequest } from '../../common/contract/retrieve.js';
import { type SearchAnswer, type SearchRequest, searchOptions } from '../../common/contract/search.js';
import type { CallOptions } from '../../common/deadline.js';
import { AfsError, ignoring } from '../../common/errors.js';
import { normalizeDirectory } from '../../common/paths.js';
import { validate } from '../../common/validate.js';
import { createSkipTest, skipHidden } from '../files/readable-keys.js';
import { isLimitReached, LIMIT_REACHED } from '../files/scans/daily-pages.js';
import { type Scope, topLayer } from '../files/scope.js';
import { cacheCallDeadline } from '../storage/cache/stored-entries.js';
import { TUNING, type Tuning } from './corpus/corpus.js';
import type { Part } from './corpus/parts.js';
import { openCorpus } from './corpus/searchable.js';
import { grep } from './grep/grep.js';
import { compilePattern } from './grep/pattern.js';
import { SearchSelection, type SelectionQuery } from './selection.js';

export interface SearchQuery extends SearchRequest, CallOptions {}
export interface RetrieveQuery extends RetrieveRequest, CallOptions {}

const DEFAULT_PASSAGES = 10;

/** Searches the files that the caller may read. */
export async function search(scope: Scope, query: SearchQuery, tuning = TUNING): Promise<SearchAnswer> {
  const pattern = compilePattern(query);
  const options = { ...parseOptions(query), tuning, signal: query.signal };
  return searchTarget(scope, query, (parts) => grep(parts, pattern, options));
}

/** Ranks the passages of the files that the caller may read. */
export async function retrieve(scope: Scope, input: RetrieveQuery, tuned?: Partial<Tuning>): Promise<RetrieveAnswer> {
  const { signal, ...request } = input;
  const { query, limit, ...target } = validate(retrieveRequest, request, 'search');
  const tuning = { ...TUNING, ...tuned };
  const options = { query, limit: limit ?? DEFAULT_PASSAGES, tuning, embedder: scope.embedder, signal };
  // It loads a stemmer and ICU's word breaker, for which a grep should not wait.
  const { rankPassages } = await import('./ranked/retrieve.js');
  return searchTarget(scope, { ...target, signal }, (parts) => rankPassages(parts, options));
}

/** Runs a search on the directory or the one file that a query names. If it picks no file, the answer says why. */
async function searchTarget<Answer extends Pick<SearchAnswer, 'stopped' | 'complete' | 'notes'>>(
  scope: Scope,
  query: SelectionQuery,
  run: (parts: Part[]) => Promise<Answer>,
): Promise<Answer> {
  let selection = new SearchSelection(scope, query, 'directory');
  await selection.narrowToGlob();
  let answer = await searchSources(scope, selection, run);
  // Most searches name a directory, so the name is tried as a file's only when nothing was seen under it.
  if (!selection.sawFiles && answer.complete && normalizeDirectory(query.directory ?? undefined) !== '') {
    const file = new SearchSelection(scope, query, 'file');
    answer = await searchSources(scope, file, run);
    if (file.sawFiles) selection = file;
  }
  const note = answer.stopped ? undefined : await selection.whyEmpty();
  return note ? { ...answer, notes: [note, ...answer.notes] } : answer;
}

/**
 * Runs a search on each source that holds some of the selection, and adds to its answer what they left uncovered. The
 * worker is asked for the scans that were found unread, since it may never have heard of them.
 */
async function searchSources<Answer extends Pick<SearchAnswer, 'complete' | 'notes'>>(
  scope: Scope,
  selection: SearchSelection,
  run: (parts: Part[]) => Promise<Answer>,
): Promise<Answer> {
  const gaps = new Set<string>();
  const { wantsAll, isOneFile } = selection;
  const portions = await topLayer(scope).divide(selection, scope.policy, (note) => gaps.add(note));
  const parts = portions.map(({ source, prefix, ...range }) => ({
    ocr: source.ocr,
    prefix,
    corpus: openCorpus({ ...source, store: skipHidden({ store: source.store, policy: scope.policy }, prefix) }),
    selection: { ...range, wantsAll, isOneFile, isSkipped: createSkipTest(scope.policy, prefix) },
  }));
  const answer = await run(parts);
  const handOver = async ({ ocr, corpus: { unread } }: (typeof parts)[0]) => {
    if (!ocr || unread.size === 0) return;
    if (await isLimitReached(ocr, cacheCallDeadline())) gaps.add(LIMIT_REACHED);
    else await ocr.askWorker?.([...unread], cacheCallDeadline());
  };
  await Promise.all(parts.map((part) => handOver(part).catch(ignoring())));
  return gaps.size === 0 ? answer : { ...answer, complete: false, notes: [...gaps, ...answer.notes] };
}

/** The library's callers come here with no route to check what they pass. */
function parseOptions(query: SearchQuery) {
  const { data, error } = searchOptions.safeParse(query);
  if (data) return data;
  const [issue] = error.issues;
  throw new AfsError('invalid_request', `The search option ${issue?.path.join('.')} is not valid. ${issue?.message}.`);
}
