import { LIMITS } from '../../../common/limits.js';
import { ancestorsOf, baseName, isWithin, parentOf } from '../../../common/paths.js';
import type { Client, FileEntry } from '../../typescript/index.js';
import { Observable } from '../ui/observable.js';

export interface Row {
  path: string;
  name: string;
  depth: number;
  isDirectory: boolean;
  /** Among its siblings, from 1. */
  position: number;
  siblings: number;
}

interface TreeState {
  /** Absent until the root has been listed. */
  rows?: Row[];
  error?: unknown;
}

const MAX_ENTRIES = 100_000;
/** A change to thousands of files must not open thousands of directories. */
const MAX_REVEALED = 20;

const { compare } = new Intl.Collator(undefined, { numeric: true });

const inOrder = (entries: FileEntry[]): FileEntry[] =>
  entries.toSorted((a, b) => (a.type === b.type ? compare(a.path, b.path) : a.type === 'directory' ? -1 : 1));

/** The directories that are open, each listed only while it is in view. */
export class Tree {
  readonly state = new Observable<TreeState>({});
  readonly open = new Set(['']);
  /** Changed since they were last looked at. */
  readonly marked = new Set<string>();
  /** Each listing under way, and whether it must be made again when it ends. */
  readonly loading = new Map<string, { again: boolean }>();
  private readonly listings = new Map<string, FileEntry[]>();
  private readonly failures = new Map<string, unknown>();

  constructor(private readonly client: Client) {}

  toggle(directory: string): void {
    if (!this.open.delete(directory)) {
      this.open.add(directory);
      for (const below of this.inView()) if (isWithin(below, directory)) void this.load(below);
    }
    this.publish();
  }

  /** Opens the directories above a file. */
  reveal(path: string): void {
    this.marked.delete(path);
    for (const directory of ancestorsOf(path)) if (!this.open.has(directory)) this.toggle(directory);
    this.publish();
  }

  refresh(changed: string[] = []): void {
    for (const path of changed) this.marked.add(path);
    for (const directory of changed.slice(0, MAX_REVEALED).flatMap(ancestorsOf)) this.open.add(directory);
    for (const directory of this.inView()) void this.load(directory);
  }

  private inView(): string[] {
    return [...this.open].filter((directory) => ancestorsOf(directory).every((above) => this.open.has(above)));
  }

  private async load(directory: string): Promise<void> {
    const running = this.loading.get(directory);
    if (running) {
      running.again = true;
      return;
    }
    const run = { again: false };
    this.loading.set(directory, run);
    try {
      await this.list(directory);
    } catch (error) {
      this.failures.set(directory, error);
    }
    this.loading.delete(directory);
    this.publish();
    if (run.again) void this.load(directory);
  }

  /** A first listing shows page by page. A later one replaces it whole, so that the rows do not jump. */
  private async list(directory: string): Promise<void> {
    const isFirst = !this.listings.has(directory);
    const entries: FileEntry[] = [];
    this.failures.delete(directory);
    for await (const entry of this.client.files.list({ directory })) {
      if (entries.length === MAX_ENTRIES) {
        const limit = MAX_ENTRIES.toLocaleString('en');
        this.failures.set(directory, `Only the first ${limit} entries of a folder are shown. Search finds the rest.`);
        break;
      }
      entries.push(entry);
      if (isFirst && entries.length % LIMITS.listPage === 0) {
        this.listings.set(directory, inOrder(entries));
        this.publish();
      }
    }
    this.listings.set(directory, inOrder(entries));
  }

  private publish(): void {
    const rows: Row[] = [];
    let error: unknown;
    const add = (directory: string, depth: number) => {
      error ??= this.failures.get(directory);
      const entries = this.listings.get(directory) ?? [];
      entries.forEach(({ path, type }, index) => {
        const isDirectory = type === 'directory';
        rows.push({ path, name: baseName(path), depth, isDirectory, position: index + 1, siblings: entries.length });
        if (isDirectory && this.open.has(path)) add(path, depth + 1);
      });
    };
    add('', 0);
    this.state.set({ rows: this.listings.has('') ? rows : undefined, error });
  }
}

/** Where a new or dropped file goes when this row is the target. */
export const directoryOf = (row: Row): string => (row.isDirectory ? row.path : parentOf(row.path));
