import type { CallOptions } from '../../../common/deadline.js';
import { LIMITS } from '../../../common/limits.js';
import { ancestorsOf, parentOf, prefixOf } from '../../../common/paths.js';
import { remember } from '../../core/remember.js';
import { holdsAnything } from '../../files/name-clashes.js';
import type { Scope } from '../../files/scope.js';
import { keyOf, listAll } from '../../storage/listing.js';
import type { ObjectHead } from '../../storage/object-store.js';

/** How many keys that start with a name are listed to see whether it is free, such as `a.md` and `a2` for `a`. */
const LOOKALIKES = 16;

/** Finds what keeps a file from a name. It remembers which directories are empty, which saves asking for each file. */
export class NameBlockers {
  private readonly emptyPrefixes = new Map<string, Promise<boolean>>();
  private readonly freeNames = new Map<string, Promise<boolean>>();
  private readonly heads = new Map<string, Promise<ObjectHead | null>>();

  /** No file keeps another out of a directory that holds something. It need not ask about `directories`, which do. */
  constructor(
    private readonly scope: Scope,
    private readonly directories: ReadonlySet<string> = new Set(),
  ) {}

  /** A file that has the name of one of the path's directories, and all that lies beneath the path itself. */
  async find(path: string, options: CallOptions): Promise<string[] | undefined> {
    const { store } = this.scope;
    const fileAt = async (key: string) =>
      !(await this.isEmpty(prefixOf(key), options)) || (await this.isEmpty(prefixOf(parentOf(key)), options))
        ? null
        : remember(this.heads, key, () => store.head(key, options));
    const keys = (await Promise.all(ancestorsOf(path).map(fileAt))).flatMap((file) => file?.key ?? []);
    const isFree = this.freeNames.get(path) ?? this.isEmpty(prefixOf(parentOf(path)), options);
    if (!(await isFree)) {
      for await (const entry of listAll(store, { prefix: prefixOf(path), ...options })) {
        if (keys.push(keyOf(entry)) > LIMITS.jobFiles) break;
      }
    }
    return keys.length > 0 ? keys : undefined;
  }

  /** Whether one listing shows that neither a file nor a directory has this name. If not, it may still be free. */
  isFree(path: string, options: CallOptions): Promise<boolean> {
    return remember(this.freeNames, path, async () => {
      if (await this.isEmpty(prefixOf(parentOf(path)), options)) return true;
      const { objects, next } = await this.scope.store.list({
        prefix: path,
        limit: LOOKALIKES,
        signal: options.signal,
      });
      return next === undefined && !objects.some(({ key }) => key === path || key.startsWith(prefixOf(path)));
    });
  }

  /** Whether a directory, given by its prefix, holds nothing. Beneath an empty one, that takes no request. */
  private async isEmpty(prefix: string, options: CallOptions): Promise<boolean> {
    if (prefix === '' || this.directories.has(prefix.slice(0, -1))) return false;
    const parent = prefixOf(parentOf(prefix.slice(0, -1)));
    return remember(
      this.emptyPrefixes,
      prefix,
      async () => (await this.isEmpty(parent, options)) || !(await holdsAnything(this.scope, prefix, options)),
    );
  }
}
