import type { CallOptions } from '../../../common/deadline.js';
import { LIMITS } from '../../../common/limits.js';
import { ancestorsOf, parentOf, prefixOf } from '../../../common/paths.js';
import { remember } from '../../core/remember.js';
import { holdsAnything } from '../../files/name-clashes.js';
import type { Scope } from '../../files/scope.js';
import { keyOf, listAll } from '../../storage/listing.js';
import type { ObjectHead } from '../../storage/object-store.js';

/** Finds what keeps a file from a name. It remembers which directories are empty, which saves asking for each file. */
export class NameBlockers {
  private readonly emptyPrefixes = new Map<string, Promise<boolean>>();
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
    if (this.directories.has(parentOf(path)) || !(await this.isEmpty(path, options))) {
      for await (const entry of listAll(store, { prefix: prefixOf(path), ...options })) {
        if (keys.push(keyOf(entry)) > LIMITS.jobFiles) break;
      }
    }
    return keys.length > 0 ? keys : undefined;
  }

  /** Whether no key starts with `prefix`. Beneath an empty directory, that takes no request. */
  async isEmpty(prefix: string, options: CallOptions): Promise<boolean> {
    if (prefix === '' || (prefix.endsWith('/') && this.directories.has(prefix.slice(0, -1)))) return false;
    const parent = prefixOf(parentOf(prefix.replace(/\/$/, '')));
    return remember(
      this.emptyPrefixes,
      prefix,
      async () => (await this.isEmpty(parent, options)) || !(await holdsAnything(this.scope, prefix, options)),
    );
  }
}
