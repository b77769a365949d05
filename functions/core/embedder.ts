import type { CallOptions } from '../../common/deadline.js';

/** Turns texts into vectors of one length, in order. It fails with an `AfsError` whose message may be shown. */
export interface Embedder {
  model: string;
  embed(texts: string[], options: CallOptions): Promise<number[][]>;
}
