import { setImmediate as nextTurn } from 'node:timers/promises';
import { LIMITS } from '../../../common/limits.js';
import type { FileToDelete } from '../../typescript/batch/delete.js';
import type { ReadFile } from '../../typescript/batch/read.js';
import type { FileResult } from '../../typescript/batch/run.js';
import type { FileToWrite, WrittenFile } from '../../typescript/batch/write.js';
import type { Client } from '../../typescript/client.js';

/** A large file is streamed in a request of its own, and a small one is held in memory. */
export const isLarge = ({ size }: { size: number }): boolean => size > LIMITS.batchFileBytes;

/** Makes a call for one file out of a call for many. Those that come in one turn of the event loop go together. */
function coalesce<Item, Fields>(callMany: (items: Item[]) => Promise<FileResult<Fields>[]>) {
  let pending: { items: Item[]; results: Promise<FileResult<Fields>[]> } | undefined;
  const send = async (items: Item[]) => {
    await nextTurn();
    pending = undefined;
    return callMany(items);
  };
  return async (item: Item): Promise<Fields> => {
    if (!pending) {
      const items: Item[] = [];
      pending = { items, results: send(items) };
    }
    const index = pending.items.push(item) - 1;
    const result = (await pending.results)[index] as FileResult<Fields>;
    if (result.error) throw result.error;
    return result as Fields;
  };
}

/**
 * The calls of a group of tasks that run together. Each task is written for one file. It reads and writes a small
 * file without waiting, so all the tasks of the group come to their calls at once, and share a request.
 */
export interface Batch {
  read(path: string): Promise<ReadFile>;
  write(file: FileToWrite): Promise<WrittenFile>;
  delete(file: FileToDelete): Promise<unknown>;
}

export const openBatch = ({ files }: Client): Batch => ({
  read: coalesce<string, ReadFile>((paths) => files.readMany(paths)),
  write: coalesce<FileToWrite, WrittenFile>((many) => files.writeMany(many)),
  delete: coalesce<FileToDelete, object>((many) => files.deleteMany(many)),
});
