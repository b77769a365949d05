import { setTimeout } from 'node:timers/promises';
import { MemoryObjectStore } from '../../functions/storage/memory-store.js';
import { filesIn } from '../support/backends.js';
import { treeOf } from '../support/operations.js';

export const inSet = { changeSet: { id: 'set' } };
export const contentsOf = async (files) => Object.fromEntries(await treeOf(files));

export async function withFiles(contents: Record<string, string>) {
  const root = new MemoryObjectStore();
  const files = filesIn(root);
  for (const [path, text] of Object.entries(contents)) await files.write(path, text);
  return { root, files, history: files.history() };
}

/**
 * A time that is later than every write so far, and earlier than every write to come. A file system's clock is coarse.
 */
export async function markMoment(backend = 'memory'): Promise<string> {
  const pause = () => setTimeout(backend === 'disk' ? 12 : 2);
  await pause();
  const moment = new Date().toISOString();
  await pause();
  return moment;
}
