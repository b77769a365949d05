// How much time one search gives to scans. It never waits long for OCR, and says how many pages it left unread.
import { LRUCache } from 'lru-cache';
import pLimit from 'p-limit';
import type { CallOptions } from '../../../common/deadline.js';
import type { Source } from '../../files/layer.js';
import { type FilledText, fillScans } from '../../files/scans/fill-scans.js';
import { toScannedFile } from '../../files/scans/scanned-file.js';

/** Where there is no worker, a search itself begins pages for this long, and gives up one that takes too long. */
export const RECOGNIZING = { beginMs: 2000, endMs: 10_000 };
/** For this long it asks whether the scans in its packs have been read since. The next search asks of the others. */
const LOOKING_MS = 2000;

/** The files with a page that was given up. For a while they are left to reads, or no search would get past them. */
const tooSlow = new LRUCache<string, true>({ max: 1000, ttl: 10 * 60_000 });

export class ScanBudget {
  private readonly oneAtATime = pLimit(1);
  private firstLookAt?: number;
  private firstPageAt?: number;

  constructor(private readonly source: Source) {}

  mayLookAgain(): boolean {
    this.firstLookAt ??= Date.now();
    return Date.now() - this.firstLookAt < LOOKING_MS;
  }

  /** A view's text with its scanned pages, as far as they are read. */
  async fill(key: string, view: Uint8Array, options: CallOptions): Promise<FilledText> {
    const [file, text] = [toScannedFile(this.source, key), new TextDecoder().decode(view)];
    const known = await fillScans(file, text, options);
    const id = `${this.source.store.location} ${key}`;
    if (known.unreadPages === 0 || this.source.ocr?.askWorker || tooSlow.has(id)) return known;
    return this.oneAtATime(async () => {
      this.firstPageAt ??= Date.now();
      const beginMs = this.firstPageAt + RECOGNIZING.beginMs - Date.now();
      if (beginMs <= 0) return known;
      const filled = await fillScans(file, text, options, { ...RECOGNIZING, beginMs, isInBackground: true });
      if (filled.stoppedBy === 'time' && filled.unreadPages === known.unreadPages) tooSlow.set(id, true);
      return filled;
    });
  }
}
