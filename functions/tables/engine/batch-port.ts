// The engine asks the main thread for the rows that it lacks, one batch at a time, so no table is copied whole.
import { once } from 'node:events';
import { MessageChannel, type MessagePort } from 'node:worker_threads';

type Request = [part: string, index: number];

/** On the main thread. `batches` has the rows of each part, by its name. */
export function serveBatches(batches: Map<string, Uint8Array[]>): { rowsPort: MessagePort; close(): void } {
  const { port1, port2 } = new MessageChannel();
  port1.on('message', ([part, index]: Request) => {
    const batch = batches.get(part)?.[index];
    // A copy, since the cache keeps its own.
    const copy = batch && new Uint8Array(batch);
    port1.postMessage(copy, copy ? [copy.buffer] : []);
  });
  return { rowsPort: port2, close: () => port1.close() };
}

/** In the engine's thread. */
export async function* fetchBatches(rowsPort: MessagePort, part: string): AsyncGenerator<Uint8Array> {
  for (let index = 0; ; index++) {
    rowsPort.postMessage([part, index] satisfies Request);
    const [batch] = await once(rowsPort, 'message');
    if (!batch) return;
    yield batch;
  }
}
