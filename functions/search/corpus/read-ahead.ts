import { untilAborted } from '../../../common/deadline.js';

/** Bounds the bytes that a scan has begun to load and its reader has not yet finished with. */
export class ReadAhead {
  /** The size of each batch that is held, oldest first. */
  private readonly held: number[] = [];
  private wake?: () => void;

  constructor(private readonly maxBytes: number) {}

  /** Passes each batch on once there is room for it. One alone always fits. */
  async *admit<T>(batches: AsyncIterable<T>, sizeOf: (batch: T) => number, signal: AbortSignal): AsyncGenerator<T> {
    for await (const batch of batches) {
      const size = sizeOf(batch);
      while (this.held.length > 0 && this.held.reduce((sum, bytes) => sum + bytes, size) > this.maxBytes) {
        await untilAborted(new Promise<void>((resolve) => (this.wake = resolve)), signal);
      }
      this.held.push(size);
      yield batch;
    }
  }

  /** The reader has finished with the oldest batch. */
  release(): void {
    this.held.shift();
    this.wake?.();
  }
}
