// Recognises one page at a time, of one stored file.
import { subtle } from 'node:crypto';
import type { CallOptions } from '../../../common/deadline.js';
import { ignoring } from '../../../common/errors.js';
import { logWithinRequest } from '../../core/log.js';
import type { Outcome } from '../../documents/conversion.js';
import { recognizeInThread, runStep, type StepOptions } from '../../documents/converter.js';
import type { Scan } from '../../documents/marks.js';
import { findLanguageData } from '../../documents/ocr/languages.js';
import { cacheCallDeadline } from '../../storage/cache/stored-entries.js';
import { addOvertime, takePage } from './daily-pages.js';
import type { Ocr } from './ocr.js';
import type { PageRecords } from './page-records.js';
import type { ScannedFile } from './scanned-file.js';

/** Why no more pages of the file can be read now. */
export type Obstacle = 'limit' | 'changed';

export class PageReader {
  /** The e-mail's attachment that the last page was in. */
  private attached?: { digest: string; bytes: Uint8Array };
  private stored?: Promise<{ digest: string; bytes: Uint8Array } | undefined>;

  constructor(
    private readonly ocr: Ocr,
    private readonly records: PageRecords,
    private readonly file: ScannedFile,
  ) {}

  /** Reads a page and records the outcome, unless someone else has begun to. */
  async read(scan: Scan, options: CallOptions): Promise<Obstacle | undefined> {
    const { ocr, records } = this;
    const languages = findLanguageData(ocr.languages);
    // Where nothing is counted, a store that cannot be written costs only time, as it does for the rest of the cache.
    const isOurs = await records.claim(scan, options).catch((error) => {
      if (ocr.dailyPages !== undefined || options.signal?.aborted) throw error;
      return true;
    });
    if (!isOurs) return undefined;
    let ending: Parameters<PageRecords['release']>[1] | undefined = 'unused';
    let workMs = 0;
    try {
      if (!(await takePage(ocr, options))) return 'limit';
      const counting = { ...options, onWork: (ms: number) => (workMs += ms) };
      const name = this.file.key;
      const opened = await this.open(scan.file, counting);
      if (!opened.result && !opened.refusal) return 'changed';
      const input = opened.result && { bytes: opened.result, name, page: scan.page, languages };
      const { result = '', refusal } = input ? await recognizeInThread(input, counting) : { refusal: opened.refusal };
      if (refusal) logWithinRequest('page not recognised', { path: name, page: scan.page, error: refusal.message });
      else await records.saveText(scan, result, cacheCallDeadline()).catch(ignoring());
      ending = refusal && (refusal.retryAt ? 'failedForNow' : 'failedForGood');
      return undefined;
    } finally {
      if (ending) await records.release(scan, ending, cacheCallDeadline()).catch(ignoring());
      await addOvertime(ocr, workMs, cacheCallDeadline()).catch(ignoring());
    }
  }

  /** The bytes that have this digest. There are none if the file has changed since its view was made. */
  private async open(digest: string, options: StepOptions): Promise<Outcome<Uint8Array | undefined>> {
    if (this.attached?.digest === digest) return { result: this.attached.bytes };
    this.stored ??= this.fetch(options);
    const stored = await this.stored;
    if (!stored || stored.digest === digest) return { result: stored?.bytes };
    const found = await runStep(
      'findAttachment',
      { bytes: new Uint8Array(stored.bytes), name: this.file.key, digest },
      options,
    );
    this.attached = found.result && { digest, bytes: found.result };
    return found;
  }

  private async fetch(options: CallOptions) {
    const bytes = await this.file.readBytes(options);
    return (
      bytes && {
        bytes,
        digest: Buffer.from(await subtle.digest('SHA-256', bytes as Uint8Array<ArrayBuffer>)).toString('hex'),
      }
    );
  }
}
