// How much time one search gives to scans. It never waits long for OCR, and says how many pages it left unread.
import pLimit from 'p-limit';
import type { CallOptions } from '../../../common/deadline.js';
import type { Source } from '../../files/layer.js';
import { type FilledText, fillScans } from '../../files/scans/fill-scans.js';
import { toScannedFile } from '../../files/scans/scanned-file.js';

/** Where there is no worker, a search itself begins pages for this long, and gives up one that takes too long. */
const RECOGNIZING = { beginMs: 2000, endMs: 10_000 };
/** For this long it asks whether the scans in its packs have been read since. The next search asks of the others. */
const LOOKING_MS = 2000;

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
    if (known.unreadPages === 0 || this.source.ocr?.askWorker) return known;
    return this.oneAtATime(() => {
      this.firstPageAt ??= Date.now();
      const beginMs = this.firstPageAt + RECOGNIZING.beginMs - Date.now();
      return beginMs > 0 ? fillScans(file, text, options, { ...RECOGNIZING, beginMs, isInBackground: true }) : known;
    });
  }
}
