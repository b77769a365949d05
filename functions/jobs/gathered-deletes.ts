import { delegateTo } from '../storage/guarded-store.js';
import type { DeleteResult, Deletion, ObjectStore } from '../storage/object-store.js';

/**
 * A request could take 1,000. Several small ones run side by side, and each follows closely on the checks of the
 * writer's lock and access.
 */
export const DELETES_PER_REQUEST = 125;

interface Waiting {
  deletion: Deletion;
  signal?: AbortSignal;
  answer(result: DeleteResult): void;
}

/**
 * A view of a store that sends conditional deletes together, if they are asked for at about the same time. Each caller
 * gets its own key's answer or error, so the compare-and-swap helper settles it as it would a single delete. The
 * callers must share one deadline.
 */
export function withGatheredDeletes(store: ObjectStore): ObjectStore {
  const waiting: Waiting[] = [];
  let requestsUnderWay = 0;

  const send = async (): Promise<void> => {
    const batch = waiting.splice(0);
    const deletions = batch.map(({ deletion }) => deletion);
    requestsUnderWay++;
    const results = await store
      .deleteMany(deletions, { signal: batch[0]?.signal })
      .catch((error: unknown) => deletions.map(() => ({ error })));
    requestsUnderWay--;
    for (const [at, { answer }] of batch.entries()) answer(results[at] as DeleteResult);
    sendRestSoon();
  };
  /** A request that is not full waits for those under way, and gathers more deletes meanwhile. */
  const sendRestSoon = (): void => {
    if (waiting.length > 0) setTimeout(() => waiting.length > 0 && requestsUnderWay === 0 && send());
  };

  return {
    ...delegateTo(store),
    delete: async (key, options = {}) => {
      const { ifMatch, signal } = options;
      if (ifMatch === undefined) return store.delete(key, options);
      const { versionId, error } = await new Promise<DeleteResult>((answer) => {
        waiting.push({ deletion: { key, ifMatch }, signal, answer });
        if (waiting.length === DELETES_PER_REQUEST) void send();
        else if (waiting.length === 1) sendRestSoon();
      });
      if (error) throw error;
      return { versionId };
    },
  };
}
