import { vi } from 'vitest';
import { Worker } from '../../functions/events/worker.js';
import { READ_EFFORT } from '../../functions/files/views/view.js';
import { withReports } from '../../functions/local/reporting-store.js';
import { delegateTo } from '../../functions/storage/guarded-store.js';
import { MemoryObjectStore } from '../../functions/storage/memory-store.js';
import type { Api } from '../support/api.js';
import { openService } from '../support/service.js';

let count = 0;

/** A service with packs, as on S3, whose notifications and scans wait until the test hands them to its worker. */
export async function openScanRig({ env = {}, turnMs = 30_000 } = {}) {
  // What a read gives must not depend on how busy the machine is.
  vi.spyOn(READ_EFFORT, 'beginMs', 'get').mockReturnValue(100_000);
  vi.spyOn(READ_EFFORT, 'endMs', 'get').mockReturnValue(100_000);
  const time = { offset: 0 };
  const clock = () => Date.now() + time.offset;
  const store = new MemoryObjectStore({ clock });
  const messages: { id: string; body: string; isRetry: boolean }[] = [];
  const errors: string[] = [];
  const logger = { info() {}, error: (message, fields) => errors.push(`${message}: ${fields.error}`) };
  const send = async (_, body) => void messages.push({ id: `${++count}`, body, isRetry: false });
  /** It shares no memory with the others. */
  const newProcess = (more = {}) =>
    openService({
      store: { ...delegateTo(store), keepsPacks: true, isRemote: true, location: `scans ${++count}/` },
      env: { ...env, ...more },
      logger,
      clock,
      wrapStore: (it) => withReports(it, send, clock),
      sendScanMessage: send,
    });
  const { admin } = await newProcess();
  const worker = new Worker((await newProcess()).app.workerHost, undefined, { turnMs, mostMs: 100_000 });
  const takeTurn = (signal?: AbortSignal) => worker.handle(messages.splice(0), { signal });
  const catchUp = async () => {
    for (let turns = 0; messages.length > 0; turns++) {
      if (turns > 50) throw new Error('The worker does not come to an end.');
      await takeTurn();
    }
  };
  /** How many pages OCR has begun today. */
  const countPages = async (tenant = 't') => {
    const record = await store.get(`state/${tenant}/ocr/today.json`);
    return record ? JSON.parse(Buffer.from(record.body).toString()).pages : 0;
  };
  return { store, time, messages, errors, admin, newProcess, takeTurn, catchUp, countPages };
}

export const grep = async (api: Api, pattern: string, headers?) =>
  (await api.post('/v1/search', { pattern }, headers)).json;

/** Where a search found its matches, as `a.pdf: page 2`. */
export const listPlaces = ({ results }): string[] =>
  results.flatMap(({ fileName, matchingLines }) => matchingLines.map(({ location }) => `${fileName}: ${location}`));
