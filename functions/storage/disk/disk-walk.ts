import { type Dirent, readdirSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { setImmediate } from 'node:timers/promises';
import { checkDeadline } from '../../../common/deadline.js';
import { createYielder } from '../../core/yielder.js';
import { compareKeys, isInRange, type Listed, toPage } from '../listing.js';
import { type ListOptions, type ListPage, MAX_PAGE } from '../object-store.js';
import { DiskHistory } from './disk-history.js';
import { ifAbsent, statBlocking } from './disk-io.js';
import { historyFolder, PRIVATE_FOLDER } from './disk-layout.js';
import { type DiskTree, passesThroughLink, resolveKey, toObjectInfo } from './disk-tree.js';

/** A directory of this size has thousands of entries, and to block for them would hold up other requests. */
const LARGE_DIRECTORY_BYTES = 128 * 1024;

/** By `cursor`, the walk that gave a listing's last page. */
const paused = new WeakMap<object, { walk: Walk; next: string }>();

/** One page of a listing. An empty directory is listed as its marker; links and devices are not listed. */
export async function listPage(tree: DiskTree, options: ListOptions): Promise<ListPage> {
  const { prefix, after, cursor, signal } = options;
  const limit = Math.min(options.limit ?? MAX_PAGE, MAX_PAGE);
  // A page may take less than one slice, so other requests also get a turn before each.
  await setImmediate();
  checkDeadline(signal);
  const top = prefix.slice(0, prefix.lastIndexOf('/') + 1);
  await resolveKey(tree.root, top);
  const last = cursor && paused.get(cursor);
  if (cursor) paused.delete(cursor);
  const walk =
    last && last.next === after && last.walk.canGoOn(tree, options) ? last.walk : new Walk(tree, options, top);
  const page = toPage(await walk.take(limit, signal), limit);
  if (cursor && page.next !== undefined) paused.set(cursor, { walk, next: page.next });
  return page;
}

/** Goes through a tree in key order. It reads each directory once, and looks at a file when it reaches it. */
class Walk {
  /** The keys of the files and directories that are still to come, with the next one last. */
  private readonly pending: string[];
  /** The last directory whose entries were made pending. A page that ends at its marker comes back to it. */
  private entered?: string;

  constructor(
    private readonly tree: DiskTree,
    private readonly range: Pick<ListOptions, 'prefix' | 'after' | 'delimited' | 'allMarkers'>,
    private readonly top: string,
  ) {
    this.pending = [top];
  }

  /** Every pending key lies directly in a directory above the next one, and none of those may have become a link. */
  canGoOn(tree: DiskTree, { prefix, delimited }: ListOptions): boolean {
    const isSame = tree === this.tree && prefix === this.range.prefix && delimited === this.range.delimited;
    return isSame && !passesThroughLink(tree.root, this.pending.at(-1) ?? '');
  }

  /** Gives up to `count` entries, and one more if there is one. The next call starts with that one. */
  async take(count: number, signal?: AbortSignal): Promise<Listed[]> {
    const yieldIfDue = createYielder(signal);
    const found: Listed[] = [];
    for (let key = this.pending.pop(); key !== undefined; key = this.pending.pop()) {
      let entry: Listed | undefined = key;
      if (key !== this.top && !key.endsWith('/')) entry = this.describeFile(key);
      else if (key === this.top || !this.range.delimited) entry = await this.enter(key);
      if (entry && found.push(entry) > count) {
        this.pending.push(key);
        break;
      }
      // To await on every round would cost about as much as to look at the file.
      const pause = yieldIfDue();
      if (pause) await pause;
    }
    return found;
  }

  private describeFile(key: string): Listed | undefined {
    const stats = statBlocking(`${this.tree.root}/${key}`);
    return stats?.isFile() ? toObjectInfo(this.tree, key, stats) : undefined;
  }

  /** Makes a directory's entries pending. It gives the directory's marker, if that is to be listed. */
  private async enter(directory: string): Promise<Listed | undefined> {
    const { tree, range } = this;
    // With its closing slash, a path leads through a link. Only the root may be one.
    const path = `${tree.root}/${directory.slice(0, -1)}`;
    const stats = statBlocking(path);
    if (!stats?.isDirectory()) return undefined;
    const keys =
      stats.size > LARGE_DIRECTORY_BYTES ? await listChildren(tree.root, directory) : readChildren(path, directory);
    const holdsStart = (key: string) => !range.delimited && key.endsWith('/') && range.after?.startsWith(key);
    const wanted = keys?.filter((key) => isInRange(key, range) || (key.startsWith(range.prefix) && holdsStart(key)));
    if (this.entered !== directory) for (const key of wanted?.sort(compareKeys).reverse() ?? []) this.pending.push(key);
    if (wanted?.length) this.entered = directory;
    if (!keys || directory === '' || !isInRange(directory, range)) return undefined;
    const wasMadeOnPurpose = () => new DiskHistory(historyFolder(tree.root, directory)).newest();
    const isListed = keys.length === 0 || (range.allMarkers && (await wasMadeOnPurpose()));
    return isListed ? toObjectInfo(tree, directory, stats) : undefined;
  }
}

const toKeys = (directory: string, children: Dirent[]): string[] =>
  children
    .filter((child) => (child.isFile() || child.isDirectory()) && (directory !== '' || child.name !== PRIVATE_FOLDER))
    .map((child) => directory + child.name + (child.isDirectory() ? '/' : ''));

function readChildren(path: string, directory: string): string[] | undefined {
  try {
    return toKeys(directory, readdirSync(path, { withFileTypes: true }));
  } catch (error) {
    return ifAbsent(error);
  }
}

/**
 * The keys of the files and directories in a directory, in no order. It gives nothing if there is no such directory.
 */
export async function listChildren(root: string, directory: string): Promise<string[] | undefined> {
  const children = await readdir(`${root}/${directory}`, { withFileTypes: true }).catch(ifAbsent);
  return children && toKeys(directory, children);
}
