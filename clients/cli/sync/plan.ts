import type { FileEntry } from '../../../common/contract/files.js';
import { prefixOf, relativeTo } from '../../../common/paths.js';
import type { Client } from '../../typescript/client.js';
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
  /** The key has rules that can keep a file out of a listing. */
  hidesFiles?: boolean;
}

/** `gone` is for what was deleted or renamed in the service and is still in the folder. Both sides are left as they are. */
export type Outcome = 'created' | 'updated' | 'unchanged' | 'gone';

export interface Task {
  /** From the folder, with `/` between names, and after the last if it is an empty directory. */
  path: string;
  size: number;
  run(): Promise<Outcome>;
}

export interface Plan {
  tasks: Task[];
  skipped: { path: string; reason: string }[];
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
