import type { SearchRequest } from '../../common/contract/search.js';
import type { CallOptions } from '../../common/deadline.js';
import { emptyGlobNote } from '../../common/globs/advice.js';
import { compileFilter, type PathTest } from '../../common/globs/compile.js';
import { ancestorsOf, baseName, normalizeDirectory } from '../../common/paths.js';
import { quote } from '../../common/quote.js';
import { directoriesFor } from '../files/glob-directories.js';
import { listEntries, showsAnything } from '../files/listing.js';
import { skipHidden } from '../files/readable-keys.js';
import { isVisible, prefixesFor, type Scope, topLayer } from '../files/scope.js';
import { compareKeys } from '../storage/listing.js';
import type { Selection } from './corpus/corpus.js';

/** How many of a directory's files are listed, to try better globs on. */
const SAMPLE_NAMES = 3000;

export type SelectionQuery = Pick<SearchRequest, 'directory' | 'glob' | 'exclude' | 'recursive'> & CallOptions;

/** The files that one search is about. It counts those that the caller may see, and no others. */
export class SearchSelection implements Selection {
  prefixes: string[];
  readonly recursive: boolean;
  readonly wantsAll: boolean;
  readonly isOneFile: boolean;
  /** The keys of the target: a directory's prefixes, or a file's spellings. */
  private readonly targets: string[];
  private readonly matchesGlob: PathTest;
  private readonly matchesExclude?: PathTest;
  private seen = 0;
  private excluded = 0;
  private picked = 0;

  constructor(
    private readonly scope: Scope,
    private readonly query: SelectionQuery,
    target: 'directory' | 'file',
  ) {
    const { directory, glob, exclude } = query;
    this.isOneFile = target === 'file';
    const prefixes = prefixesFor(directory ?? undefined);
    this.targets = (this.isOneFile ? prefixes.map((prefix) => prefix.slice(0, -1)) : prefixes).sort(compareKeys);
    this.prefixes = this.targets;
    this.recursive = !this.isOneFile && (query.recursive ?? true);
    this.wantsAll = this.recursive && !glob && !exclude && !scope.policy.hidesFiles;
    this.matchesGlob = compileFilter(glob ?? undefined);
    this.matchesExclude = exclude ? compileFilter(exclude) : undefined;
  }

  /** Lists only the directories that the glob's fixed start names. If there is none such, nothing is listed. */
  async narrowToGlob(): Promise<void> {
    if (!this.recursive) return;
    const glob = this.query.glob ?? undefined;
    const below = async (prefix: string) => {
      const found = await directoriesFor(skipHidden(this.scope), glob, prefix, this.query);
      // Another source in which nothing was found may be closed, or cover files. Searching it tells of either.
      const unseen = topLayer(this.scope)
        .findBoundaries({ prefix, glob }, this.scope.policy)
        .map((boundary) => (prefix.startsWith(boundary) ? prefix : boundary))
        .filter((top) => !found.some((it) => it.startsWith(top) || top.startsWith(it)));
      return [...found, ...unseen].sort(compareKeys);
    };
    this.prefixes = (await Promise.all(this.targets.map(below))).flat();
  }

  wants(key: string): boolean {
    if (this.isOneFile ? !this.targets.includes(key) : key.endsWith('/')) return false;
    if (!isVisible(this.scope, key)) return false;
    this.seen++;
    const name = this.nameOf(key);
    if (!this.matchesGlob(name)) return false;
    const isExcluded = this.matchesExclude && [name, ...ancestorsOf(name)].some(this.matchesExclude);
    if (isExcluded) this.excluded++;
    else this.picked++;
    return !isExcluded;
  }

  get sawFiles(): boolean {
    return this.seen > 0;
  }

  /** Once the listing has ended, says why no file was picked. A hidden file or directory counts as a missing one. */
  async whyEmpty(): Promise<string | undefined> {
    if (this.picked > 0) return undefined;
    const { glob, exclude, recursive } = this.query;
    const directory = normalizeDirectory(this.query.directory ?? undefined);
    if (exclude && this.excluded > 0) return `The exclude glob ${quote(exclude)} left out every file.`;
    const names = glob ? await this.sampleNames(directory) : [];
    if (glob && names.length > 0) return emptyGlobNote(glob, directory, names);
    const shows = await Promise.all(this.targets.map((prefix) => showsAnything(this.scope, prefix, this.query)));
    if (!shows.includes(true)) {
      return directory === '' ? 'There are no files.' : `There is no file or directory ${quote(directory)}.`;
    }
    const place = directory === '' ? 'The root' : `The directory ${quote(directory)}`;
    return recursive === false
      ? `${place} has no file directly inside. Set recursive to look deeper.`
      : `${place} holds no file.`;
  }

  /** What the globs are tested against. */
  private nameOf(key: string): string {
    return this.isOneFile ? baseName(key) : key.slice(this.targets.find((it) => key.startsWith(it))?.length);
  }

  private async sampleNames(directory: string): Promise<string[]> {
    if (this.isOneFile) return [baseName(directory)];
    const names: string[] = [];
    const { recursive } = this;
    for await (const { path, type } of listEntries(this.scope, { directory, recursive, signal: this.query.signal })) {
      if (type === 'file' && names.push(this.nameOf(path)) >= SAMPLE_NAMES) break;
    }
    return names;
  }
}
