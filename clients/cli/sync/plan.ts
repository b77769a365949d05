import type { FileEntry } from '../../../common/contract/files.js';
import { prefixOf, relativeTo } from '../../../common/paths.js';
import type { Client } from '../../typescript/client.js';
import type { Batch } from './batch.js';
import type { Exclusions } from './exclusions.js';
import type { Ledger } from './ledger.js';

/** A folder on this machine, paired with a directory of the tenant. */
export interface Pairing {
  client: Client;
  /** Absolute. */
  folder: string;
  directory: string;
  ledger: Ledger;
  excluded: Exclusions;
  dryRun: boolean;
  /** Replace a file though it has changes that the other side has not seen, and push one that was deleted there. */
  force: boolean;
  /** Remove what the source no longer has. With `all`, do so even if the source looks empty or wrong. */
  deletes?: 'some' | 'all';
  /** The run is in a draft, by `--draft` or because its key is held to one. */
  isInDraft?: boolean;
  /** The key has rules that can keep a file out of a listing. */
  hidesFiles?: boolean;
  /** The local server's own folder, which holds its keys. */
  serverFolder?: string;
}

/**
 * `gone` is for what was deleted or renamed in the service and is still in the folder. Both sides are left as they are.
 * `kept` gives the reason why something was not removed.
 */
export type Outcome = 'created' | 'updated' | 'unchanged' | 'gone' | 'deleted' | { kept: string };

export interface Task {
  /** From the folder, with `/` between names, and after the last if it is an empty directory. */
  path: string;
  size: number;
  /** It copies a file under a name that has not been synced before, which may be the new name of another. */
  isNew?: boolean;
  run(batch: Batch): Promise<Outcome>;
}

export interface LeftAlone {
  path: string;
  reason: string;
}

/** What `--delete` does. Each list of tasks begins when the one before it has ended. */
export interface Removals {
  /** These are in the way of a copy. */
  before: Task[][];
  after: Task[][];
  kept: LeftAlone[];
}

export interface Plan {
  tasks: Task[];
  skipped: LeftAlone[];
  removals?: Removals;
  /** Nothing has been pushed or pulled between the folder and the directory before. */
  isFirstCopy?: boolean;
}

/** What the directory holds, by the path from it. */
export async function remoteEntries({ client, directory }: Pairing): Promise<Map<string, FileEntry>> {
  const relative = relativeTo(directory);
  const entries = new Map<string, FileEntry>();
  for await (const entry of client.files.list({ directory, recursive: true })) entries.set(relative(entry.path), entry);
  return entries;
}

export const remotePath = ({ directory }: Pairing, path: string): string => prefixOf(directory) + path;

export const isDirectoryPath = (path: string): boolean => path.endsWith('/');

export const withoutSlash = (path: string): string => path.replace(/\/$/, '');
