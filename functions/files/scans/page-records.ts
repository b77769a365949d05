// What is known of each scanned page: its text, or who is reading it, or that it cannot be read.
import pMap from 'p-map';
import { type CallOptions, checkDeadline } from '../../../common/deadline.js';
import { ignoring } from '../../../common/errors.js';
import { remember } from '../../core/remember.js';
import { DOCUMENT_LIMITS, OCR_VERSION } from '../../documents/limits.js';
import type { Scan } from '../../documents/marks.js';
import { CacheMemory } from '../../storage/cache/memory.js';
import { swap } from '../../storage/compare-and-swap.js';
import { digest } from '../../storage/digest.js';
import type { StoredObject } from '../../storage/object-store.js';
import { RecordKind } from '../../storage/records.js';
import type { Source } from '../layer.js';
import type { Ocr } from './ocr.js';
import { sealText, unsealText } from './seal.js';

interface PageRecord {
  /** Its text, as `sealText` gives it. */
  sealed?: string;
  /** How often its reading has begun without an end. At `MOST_TRIES` it is given up. */
  tries?: number;
  /** No one else begins to read it until then, in milliseconds since the epoch. */
  heldUntil?: number;
}

/** Neighbouring pages of one file, by their numbers. */
type Group = Record<number, PageRecord>;

/** `reading` means that someone else is at it, and `resting` that its last try failed a short while ago. */
export type PageState = { is: 'read'; text: string } | { is: 'unread' | 'reading' | 'resting' | 'failed' };

/** Larger groups mean fewer requests for a long scan, and more to write for each page. */
const GROUP_PAGES = 25;
const GROUPS_AT_ONCE = 16;
const MOST_TRIES = 3;
const READING_MS = DOCUMENT_LIMITS.workMs + DOCUMENT_LIMITS.scanMs;
/** The machine may have been busy, so the next try waits. */
const RESTING_MS = 10 * 60_000;

const groups = new RecordKind<{ pages: Group }>('recognised pages', 1);

/** A record that is damaged counts as empty, so its pages are read again. */
const decodeGroup = (object: StoredObject | null): Group =>
  (object && groups.tryDecode(object.body, ({ pages }) => pages instanceof Object)?.pages) ?? {};

/** One task's access to the records. It remembers them as it last saw them. */
export class PageRecords {
  private readonly seen = new Map<string, Group>();
  /** By their sealed form. A task asks for a page's state several times, and decrypts it once. */
  private readonly texts = new Map<string, string | undefined>();
  private readonly memory: CacheMemory;

  constructor(
    private readonly ocr: Ocr,
    source: Source,
  ) {
    this.memory = new CacheMemory(source);
  }

  getState(scan: Scan): PageState {
    const key = this.getKey(scan);
    return this.judge(scan, (this.seen.get(key) ?? this.memory.get<Group>(key))?.[scan.page]);
  }

  /** Reads the records of those scans whose text this process does not have. If storage fails, they count as unread. */
  async load(scans: Scan[], options: CallOptions): Promise<void> {
    const keys = new Set(scans.filter((scan) => this.getState(scan).is !== 'read').map((scan) => this.getKey(scan)));
    const read = async (key: string) => {
      const object = await this.ocr.store.get(key, options).catch(ignoring());
      checkDeadline(options.signal);
      if (object !== undefined) this.keepGroup(key, decodeGroup(object));
    };
    await pMap(keys, read, { concurrency: GROUPS_AT_ONCE });
  }

  /** True if the page is unread, and is now the caller's to read. */
  async claim(scan: Scan, options: CallOptions): Promise<boolean> {
    let isOurs = false;
    await this.update(scan, options, (page) => {
      isOurs = this.judge(scan, page).is === 'unread';
      return isOurs ? { tries: (page.tries ?? 0) + 1, heldUntil: this.ocr.clock() + READING_MS } : undefined;
    });
    return isOurs;
  }

  /** It is remembered even if it cannot be stored. */
  async saveText(scan: Scan, text: string, options: CallOptions): Promise<void> {
    const page = { sealed: sealText(text, scan.file) };
    const key = this.getKey(scan);
    this.keepGroup(key, { ...this.seen.get(key), [scan.page]: page });
    await this.update(scan, options, () => page);
  }

  /** Ends a claim that gave no text. A try that was `unused` says nothing of the page, and does not count. */
  release(scan: Scan, how: 'unused' | 'failedForNow' | 'failedForGood', options: CallOptions): Promise<void> {
    return this.update(scan, options, ({ sealed, tries = 1 }) => {
      if (sealed !== undefined) return undefined;
      if (how === 'unused') return { tries: tries - 1 };
      const isLast = how === 'failedForGood' || tries >= MOST_TRIES;
      return isLast ? { tries: MOST_TRIES } : { tries, heldUntil: this.ocr.clock() + RESTING_MS };
    });
  }

  private judge({ file }: Scan, { sealed, tries = 0, heldUntil = 0 }: PageRecord = {}): PageState {
    const text = sealed === undefined ? undefined : remember(this.texts, sealed, () => unsealText(sealed, file));
    if (text !== undefined) return { is: 'read', text };
    const heldMs = heldUntil - this.ocr.clock();
    // The clock of the process that holds it may be a little ahead.
    if (heldMs > 0) return { is: heldMs < 1.5 * READING_MS ? 'reading' : 'resting' };
    return { is: tries >= MOST_TRIES ? 'failed' : 'unread' };
  }

  private async update(scan: Scan, { signal }: CallOptions, change: (page: PageRecord) => PageRecord | undefined) {
    const { store } = this.ocr;
    const key = this.getKey(scan);
    let pages: Group = {};
    await swap(store, key, { read: (signal) => store.get(key, { signal }), signal }, (current) => {
      pages = decodeGroup(current);
      const page = change(pages[scan.page] ?? {});
      if (page) pages[scan.page] = page;
      return page && groups.encode({ pages });
    });
    this.keepGroup(key, pages);
  }

  /** A text is never forgotten for a record that lacks it, since it may be one that could not be stored. */
  private keepGroup(key: string, stored: Group): void {
    const earlier = Object.entries(this.seen.get(key) ?? this.memory.get<Group>(key) ?? {});
    const unstored = earlier.filter(([page, { sealed }]) => sealed && !stored[Number(page)]?.sealed);
    const pages: Group = { ...stored, ...Object.fromEntries(unstored) };
    this.seen.set(key, pages);
    this.memory.set(key, pages, JSON.stringify(pages).length);
  }

  private getKey({ file, page }: Scan): string {
    const name = digest(`name ${file} ${OCR_VERSION} ${this.ocr.languages.toSorted()}`, 40);
    return `pages/${name}-${Math.floor((page - 1) / GROUP_PAGES)}.json`;
  }
}
