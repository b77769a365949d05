// Counts the pages that OCR reads for a tenant in a day, which bounds what its uploads can cost.
import type { CallOptions } from '../../../common/deadline.js';
import { dateOf } from '../../core/clock.js';
import { RecordKind } from '../../storage/records.js';
import type { Ocr } from './ocr.js';

interface Count {
  /** In UTC, as in 2027-01-31. */
  day: string;
  pages: number;
}

export const LIMIT_REACHED =
  'OCR has read as many pages today as the setting dailyOcrPages allows. It can go on after midnight UTC.';

const KEY = 'today.json';
/** A page counts once for each of these periods that it begins, so that slow pages cannot raise the day's cost. */
const MS_PER_PAGE = 10_000;

const counts = new RecordKind<Count>('count of recognised pages', 1);

const readDay = ({ clock }: Ocr): string => dateOf(clock());
const readPages = (ocr: Ocr, count: Count | null): number => (count?.day === readDay(ocr) ? count.pages : 0);

export async function isLimitReached(ocr: Ocr, options: CallOptions): Promise<boolean> {
  return ocr.dailyPages !== undefined && readPages(ocr, await counts.read(ocr.store, KEY, options)) >= ocr.dailyPages;
}

/** Counts a page that is about to be read. False if the day's pages are used up. */
export async function takePage(ocr: Ocr, options: CallOptions): Promise<boolean> {
  const { dailyPages } = ocr;
  if (dailyPages === undefined) return true;
  let isTaken = false;
  const take = (count: Count | null) => {
    isTaken = readPages(ocr, count) < dailyPages;
    return isTaken ? { day: readDay(ocr), pages: readPages(ocr, count) + 1 } : undefined;
  };
  await counts.update(ocr.store, KEY, take, options);
  return isTaken;
}

/** Counts the rest of a page that took this long. */
export async function addOvertime(ocr: Ocr, ms: number, options: CallOptions): Promise<void> {
  const pages = Math.floor(ms / MS_PER_PAGE);
  if (ocr.dailyPages === undefined || pages === 0) return;
  await counts.update(
    ocr.store,
    KEY,
    (count) => ({ day: readDay(ocr), pages: readPages(ocr, count) + pages }),
    options,
  );
}
