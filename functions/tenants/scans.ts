// Gives each tenant its OCR: its own store of pages, its daily limit, and the way to the worker.
import { LRUCache } from 'lru-cache';
import type { CallOptions } from '../../common/deadline.js';
import { LIMITS } from '../../common/limits.js';
import type { Clock } from '../core/clock.js';
import { OCR_FOLDER, type Ocr } from '../files/scans/ocr.js';
import type { ObjectStore } from '../storage/object-store.js';
import { withPrefix } from '../storage/prefixed-store.js';
import type { Tenant } from './tenants.js';

/** Asks the worker to read whatever scans these files have. */
export interface ScanRequest {
  tenant: string;
  /** Which of the tenant's prefixes the keys lie in. */
  kind: 'files' | 'draft';
  keys: string[];
}

/** Puts a message on the worker's queue of scans. */
export type SendScanMessage = (tenant: string, body: string, options: CallOptions) => Promise<void>;

/** With the longest paths, a message then stays well within the size that SQS takes. */
const KEYS_A_MESSAGE = 100;
/** A search asks for no more files than this. The next one asks for others. */
const MOST_ASKED = 1000;
const ASK_AGAIN_MS = 30_000;

export class Scans {
  private readonly asked = new LRUCache<string, true>({ max: 20 * MOST_ASKED, ttl: ASK_AGAIN_MS });

  constructor(
    private readonly languages: string[],
    private readonly clock: Clock,
    private readonly sendMessage?: SendScanMessage,
  ) {}

  get hasQueue(): boolean {
    return this.sendMessage !== undefined;
  }

  isOnFor({ settings }: Tenant): boolean {
    return this.languages.length > 0 && settings.dailyOcrPages !== 0;
  }

  /** `state` is the tenant's records. It gives nothing if OCR is off. */
  openFor(record: Tenant, state: ObjectStore): Ocr | undefined {
    if (!this.isOnFor(record)) return undefined;
    const { id: tenant, settings } = record;
    const { languages, clock } = this;
    const { dailyOcrPages: dailyPages = LIMITS.dailyOcrPages } = settings;
    const askWorker: Ocr['askWorker'] = async (given, { isInDraft, signal }) => {
      const kind = isInDraft ? 'draft' : 'files';
      const name = (key: string) => `${kind}/${tenant}/${key}`;
      const keys = given.filter((key) => !this.asked.has(name(key))).slice(0, MOST_ASKED);
      await this.send({ tenant, kind, keys }, { signal });
      for (const key of keys) this.asked.set(name(key), true);
    };
    return { languages, clock, dailyPages, store: withPrefix(state, OCR_FOLDER), ...(this.hasQueue && { askWorker }) };
  }

  async send({ keys, ...request }: ScanRequest, options: CallOptions = {}): Promise<void> {
    for (let from = 0; from < keys.length; from += KEYS_A_MESSAGE) {
      const scans = { ...request, keys: keys.slice(from, from + KEYS_A_MESSAGE) };
      await this.sendMessage?.(request.tenant, JSON.stringify({ scans }), options);
    }
  }
}
