import type { CallOptions } from '../../../common/deadline.js';
import type { Clock } from '../../core/clock.js';
import type { ObjectStore } from '../../storage/object-store.js';

/*
 * OCR is late text. A converter leaves a line in the place of each scanned page, and that view is cached as any other
 * is. Each reader then fills in the pages that have been recognised, and may recognise some more (`fill-scans.ts`).
 * Recognised pages are stored by their file's content and not by its name, so no root, move or copy pays for one again.
 */

/** The folder of `Ocr.store`, among a tenant's records or in the cache of one of the library's stores. */
export const OCR_FOLDER = 'ocr/';

interface AskOptions extends CallOptions {
  /** The keys are those of the tenant's `draft/` prefix already. */
  isInDraft?: boolean;
}

/** How one tenant's scans are read. Where there is none, OCR is off. */
export interface Ocr {
  /** Tesseract's codes. There is at least one. */
  languages: string[];
  /** Holds the recognised pages, and the count of the day's. */
  store: ObjectStore;
  clock: Clock;
  /** The most pages that are recognised in a day. */
  dailyPages?: number;
  /** Has the worker read these files of the source. Without it, there is no worker. */
  askWorker?(keys: string[], options: AskOptions): Promise<void>;
}

/** The same for a source that knows its files by other keys. */
export function withKeys(ocr: Ocr | undefined, toKey: (key: string) => string, isInDraft?: boolean): Ocr | undefined {
  const ask = ocr?.askWorker;
  if (!ask) return ocr;
  return {
    ...ocr,
    askWorker: (keys, options) => ask(options.isInDraft ? keys : keys.map(toKey), { isInDraft, ...options }),
  };
}
