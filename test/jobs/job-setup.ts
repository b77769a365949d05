import pMap from 'p-map';
import { AfsError, type Progress } from '../../common/errors.js';
import { delegateTo } from '../../functions/storage/guarded-store.js';
import type { ObjectStore } from '../../functions/storage/object-store.js';
import { intercepted, type StoreCall } from '../support/backends.js';

export const namesIn = (directory: string, count: number): string[] =>
  Array.from({ length: count }, (_, index) => `${directory}/${String(index).padStart(5, '0')}`);

/** Stores files of the tenant `t` as another program would. Each holds its own first name. */
export async function fill(root: ObjectStore, paths: string[]): Promise<void> {
  await pMap(paths, (path) => root.put(`files/t/${path}`, Buffer.from(path), { kind: 'create' }), { concurrency: 16 });
}

/** A store that counts its calls, and those that have not yet ended. */
export function counted(root: ObjectStore) {
  const seen = { calls: [] as string[], running: 0 };
  const store = intercepted(root, ({ method, key }, proceed) => {
    seen.calls.push(`${method} ${key}`);
    seen.running++;
    return proceed().finally(() => seen.running--);
  });
  return { store, seen };
}

/** Repeats a call for as long as it stops with progress. */
export async function untilDone<T>(call: () => Promise<T>): Promise<{ result: T; stops: Progress[] }> {
  const stops: Progress[] = [];
  while (stops.length < 100) {
    try {
      return { result: await call(), stops };
    } catch (error) {
      const { progress } = error as { progress?: Progress };
      if (!progress) throw error;
      stops.push(progress);
    }
  }
  throw new Error('The job never ended.');
}

/** Ends the locks of the tenant `t`, as ten seconds without their holders would. */
export const endLocks = (root: ObjectStore): Promise<void> => root.purgeAll('state/t/locks/');

/** A store that stops taking writes to files once `isFatal` has picked one, as if its process had died there. */
export function dyingAtFile(root: ObjectStore, isFatal: (call: StoreCall) => boolean): ObjectStore {
  let isDead = false;
  return intercepted(root, async (call, proceed) => {
    isDead ||= call.key.startsWith('files/') && isFatal(call);
    if (isDead && !call.key.includes('/locks/')) throw new AfsError('unavailable', 'The process is dead.');
    return proceed();
  });
}

/** The same store as another process sees it, whose writes do not queue behind this one's. */
export const elsewhere = (root: ObjectStore): ObjectStore => ({ ...delegateTo(root), location: 'elsewhere:' });
