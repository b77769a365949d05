// Puts the text of scanned pages into a document's text.
import { type CallOptions, sleep } from '../../../common/deadline.js';
import { isAfsError } from '../../../common/errors.js';
import { describeError, logWithinRequest } from '../../core/log.js';
import { withTimeLimit } from '../../core/time-limit.js';
import { PAGE_NOTES, type Scan, splitAtScans } from '../../documents/marks.js';
import type { Ocr } from './ocr.js';
import { type Obstacle, PageReader } from './page-reader.js';
import { PageRecords, type PageState } from './page-records.js';
import type { ScannedFile } from './scanned-file.js';

/** How much of a text a reader wants from its start. A page that lies beyond both is not recognised for it. */
export interface Extent {
  characters?: number;
  lines?: number;
}

/** How much a reader will spend on pages that are not recognised yet. */
export interface Effort {
  /** No page is begun after this long. The first always is. */
  beginMs: number;
  /** A page that is not done after this long is given up. */
  endMs: number;
  /** Leaves the pages that someone else is reading to them, and does not wait. */
  isInBackground?: boolean;
  extent?: Extent;
}

export interface FilledText {
  text: string;
  /** OCR has found writing on some page. */
  hasWriting: boolean;
  /** The pages that OCR has yet to read. */
  unreadPages: number;
  /** Where the text may still change, because the first of those pages stands there. */
  firstUnreadAt?: number;
  /** Why pages within the reader's extent were left. */
  stoppedBy?: Obstacle | 'time' | 'failure';
}

type PlacedScan = Scan & { before: string };

const POLL_MS = 200;

function writePage(state: PageState | undefined): string {
  if (state?.is === 'read') return state.text ? `${PAGE_NOTES.recognized}\n${state.text}` : `${PAGE_NOTES.noWriting}\n`;
  return `${state ? (state.is === 'failed' ? PAGE_NOTES.failed : PAGE_NOTES.waiting) : PAGE_NOTES.ocrOff}\n`;
}

/** Without `effort`, it takes only the pages that are recognised already. */
export async function fillScans(
  file: ScannedFile,
  view: string,
  options: CallOptions,
  effort?: Effort,
): Promise<FilledText> {
  const { scans, rest } = splitAtScans(view);
  const { ocr } = file.source;
  const records = ocr && scans.length > 0 ? new PageRecords(ocr, file.source) : undefined;
  await records?.load(scans, options);
  const stoppedBy = ocr && records && effort && (await readPages({ ocr, records, file, scans }, effort, options));
  const filled: FilledText = { text: '', hasWriting: false, unreadPages: 0, stoppedBy };
  // An empty line parts a table from what follows, which would otherwise read as one more row.
  const append = (last: string, next: string) => last + (last.endsWith('|\n') && /^[^[\n]/.test(next) ? '\n' : '');
  let page = '';
  for (const scan of scans) {
    filled.text += append(page, scan.before) + scan.before;
    const state = records?.getState(scan);
    page = writePage(state);
    filled.hasWriting ||= state?.is === 'read' && state.text !== '';
    if (!state || state.is === 'read' || state.is === 'failed') continue;
    filled.firstUnreadAt ??= filled.text.length;
    filled.unreadPages++;
  }
  return { ...filled, text: filled.text + append(page, rest) + rest };
}

interface Work {
  ocr: Ocr;
  records: PageRecords;
  file: ScannedFile;
  scans: PlacedScan[];
}

/** Goes through the pages in order, so that the start of the text is the first to be final. */
async function readPages({ ocr, records, file, scans }: Work, effort: Effort, { signal: deadline }: CallOptions) {
  const { beginMs, endMs, isInBackground, extent } = effort;
  const reader = new PageReader(ocr, records, file);
  const [lastBegin, signal] = [Date.now() + beginMs, withTimeLimit(deadline, endMs)];
  const passed = { characters: 0, lines: 0 };
  const pass = (text: string) => {
    passed.characters += text.length;
    passed.lines += text.split('\n').length - 1;
  };
  const elsewhere: Scan[] = [];
  let hasBegun = false;
  /** Reads a page if it is free, and gives the reason to stop if there is one. */
  const tryPage = async (scan: Scan) => {
    if (records.getState(scan).is !== 'unread') return undefined;
    if (hasBegun && Date.now() > lastBegin) return 'time';
    hasBegun = true;
    return reader.read(scan, { signal });
  };
  try {
    for (const scan of scans) {
      pass(scan.before);
      if (extent && passed.characters >= (extent.characters ?? 0) && passed.lines >= (extent.lines ?? 0)) break;
      const stop = await tryPage(scan);
      if (stop) return stop;
      const state = records.getState(scan);
      if (state.is === 'reading' && !isInBackground) elsewhere.push(scan);
      pass(writePage(state));
    }
    for (const scan of elsewhere) {
      while (records.getState(scan).is === 'reading') {
        if (Date.now() > lastBegin) return 'time';
        await sleep(POLL_MS, signal);
        await records.load([scan], { signal });
      }
      const stop = await tryPage(scan);
      if (stop) return stop;
    }
    return undefined;
  } catch (error) {
    if (deadline?.aborted || !isAfsError(error, 'unavailable')) throw error;
    if (signal.aborted) return 'time';
    logWithinRequest('scan not read', { path: file.key, error: describeError(error) });
    return 'failure';
  }
}
