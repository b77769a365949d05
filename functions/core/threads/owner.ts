import { AsyncLocalStorage } from 'node:async_hooks';
import pLimit, { type LimitFunction } from 'p-limit';

/* Threads are shared fairly among owners: the tenants, and the worker. Work in the library has no owner. */

const currentOwner = new AsyncLocalStorage<string>();

/** Counts every task that `work` starts, however late, as this owner's. */
export const runAsOwner = <T>(owner: string, work: () => T): T => currentOwner.run(owner, work);

/** Runs at most `max` tasks of each owner at once, so that an owner's tasks wait behind its own and no one else's. */
export function limitPerOwner(max: number, maxWithoutOwner = max) {
  const queues = new Map<string | undefined, { limit: LimitFunction; tasks: number }>();
  return async <T>(task: () => Promise<T>): Promise<T> => {
    const owner = currentOwner.getStore();
    const queue = queues.get(owner) ?? { limit: pLimit(owner === undefined ? maxWithoutOwner : max), tasks: 0 };
    queues.set(owner, queue);
    queue.tasks++;
    try {
      return await queue.limit(task);
    } finally {
      if (--queue.tasks === 0) queues.delete(owner);
    }
  };
}
