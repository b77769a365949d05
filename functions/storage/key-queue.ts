import { untilAborted } from '../../common/deadline.js';

/** Runs this process's tasks for one key one after another, in the order they came. */
export class KeyQueue {
  private readonly tails = new Map<string, Promise<unknown>>();

  run<T>(key: string, task: () => Promise<T>, signal?: AbortSignal): Promise<T> {
    const ahead = this.tails.get(key);
    const result = ahead ? untilAborted(ahead, signal).then(task) : task();
    // A task that gave up waiting must not let the next one pass the task that still runs.
    const tail = Promise.allSettled([ahead, result]).then(() => {
      if (this.tails.get(key) === tail) this.tails.delete(key);
    });
    this.tails.set(key, tail);
    return result;
  }
}
