import { AfsError } from '../../common/errors.js';
import type { ObjectStore } from '../../functions/storage/object-store.js';
import { intercepted } from './backends.js';
import { SEED } from './random.js';

/** A store as a process sees it that dies just after its nth call: that call lands unheard, and no later one is made. */
export function dyingAt(store: ObjectStore, fatalCall: number): { store: ObjectStore; died(): boolean } {
  let calls = 0;
  const dead = () => new AfsError('unavailable', 'The process is dead.');
  const dying = intercepted(store, async ({ key }, proceed) => {
    // Its locks end at once, which saves each test the ten seconds that they take to run out.
    if (key.startsWith('control/') || key.includes('/locks/')) return proceed();
    const number = ++calls;
    if (number > fatalCall) throw dead();
    const result = await proceed();
    if (number === fatalCall) throw dead();
    return result;
  });
  return { store: dying, died: () => calls >= fatalCall };
}

/**
 * The calls at which to let a process die. In memory that is each one. On slower storage it is every seventh, and
 * `AFS_TEST_SEED` picks which.
 */
export function crashPoints(backend: string, limit: number): number[] {
  const calls = Array.from({ length: limit }, (_, index) => index + 1);
  return backend === 'memory' ? calls : calls.filter((call) => call % 7 === SEED % 7);
}
