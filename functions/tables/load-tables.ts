import { type CallOptions, untilAborted } from '../../common/deadline.js';
import { AfsError, ignoring } from '../../common/errors.js';
import { kindByName } from '../../common/file-kinds.js';
import { runStep } from '../documents/converter.js';
import { checkFileSize } from '../documents/refusals.js';
import type { TableFile } from '../documents/tables/found-table.js';
import type { TableReading } from '../documents/tables/read-table-file.js';
import type { Source } from '../files/layer.js';
import { missingFileError } from '../files/near-names.js';
import { type Scope, topLayer } from '../files/scope.js';
import { freeEngineMemory } from './engine/run-query.js';
import type { ListedFile } from './find-files.js';
import { QUERY_LIMITS } from './limits.js';
import { TableCache } from './table-cache.js';
import type { SourceFile } from './table-plan.js';

type Choices = Omit<TableReading, 'name' | 'fallbackEncoding'>;

/** Of a larger workbook, only the sheet that is asked for is read. */
const WHOLE_WORKBOOK_BYTES = 8 * 1024 * 1024;
/** The thread that reads keeps its compiled code for this long. */
const READER_IDLE_MS = 5 * 60_000;

/** The readings under way in this process, so that queries which come together share one. */
const underWay = new Map<string, Promise<TableFile | null>>();

/** The tables of a file that the caller may read. They come from the cache if that has them for the file's ETag. */
export async function loadTables(
  scope: Scope,
  file: ListedFile,
  choices: Choices,
  { signal }: CallOptions,
): Promise<SourceFile> {
  const path = file.key;
  const stored = await topLayer(scope).locate(path);
  if (!stored) throw await missingFileError(scope, path, { signal });
  const { source, key } = stored;
  const caches = (source.parts ?? [source]).map((part) => new TableCache(part, key));
  const readings = listReadings(file, choices, scope.fallbackEncoding);
  const variants = readings.map((reading) => JSON.stringify(reading));

  const places = variants.flatMap((variant) => caches.map((cache) => ({ cache, variant })));
  const remembered = places.map(({ cache, variant }) => cache.recall(file.etag, variant)).find(Boolean);
  if (remembered) return { ...remembered, path };

  const load = async () => {
    const saved = await Promise.all(places.map(({ cache, variant }) => cache.readStored(file.etag, variant)));
    const found = saved.find(Boolean);
    if (found) return found;
    if (kindByName(path)) checkFileSize(file.size, path);
    if (file.size > QUERY_LIMITS.besideEngineBytes) freeEngineMemory();
    return readAndSave(source, key, readings[0], caches, { signal });
  };
  const tables = await shareWork(JSON.stringify([source.store.location, key, file.etag, variants[0]]), load, signal);
  if (!tables) throw await missingFileError(scope, path, { signal });
  return { ...tables, path };
}

/** The ways of reading the file that would serve. The first is the one to use if none is cached. */
function listReadings(
  file: ListedFile,
  choices: Choices,
  fallbackEncoding?: string,
): [TableReading, ...TableReading[]] {
  // The fields are named one by one, since their order is part of a variant.
  const { sheet, range, headerRow, dateOrder, decimal, encoding } = choices;
  const whole = { name: file.key, range, headerRow, dateOrder, decimal, encoding, fallbackEncoding };
  const oneSheet = { ...whole, sheet };
  if (range !== undefined || headerRow !== undefined) return [oneSheet];
  return sheet !== undefined && file.size > WHOLE_WORKBOOK_BYTES ? [oneSheet, whole] : [whole];
}

async function shareWork(id: string, begin: () => Promise<TableFile | null>, signal?: AbortSignal) {
  const joined = underWay.get(id);
  // If the caller who began it gives up, this one starts again.
  const shared = joined && (await untilAborted(joined.catch(ignoring('unavailable')), signal));
  if (shared) return shared;
  const work = begin().finally(() => underWay.delete(id));
  underWay.set(id, work);
  return work;
}

async function readAndSave(
  { store }: Source,
  key: string,
  reading: TableReading,
  caches: TableCache[],
  { signal }: CallOptions,
): Promise<TableFile | null> {
  const object = await store.get(key, { maxBytes: QUERY_LIMITS.fileBytes, forCache: true, signal });
  if (!object) return null;
  const limits = { workMs: QUERY_LIMITS.readMs, heapMiB: QUERY_LIMITS.readHeapMiB, idleMs: READER_IDLE_MS };
  const { result, refusal } = await runStep('findTables', { ...reading, bytes: object.body }, { signal }, limits);
  if (refusal) throw new AfsError(refusal.code, refusal.message);
  const entry = { etag: object.etag, variant: JSON.stringify(reading), file: result };
  await Promise.all(caches.map((cache) => cache.save(entry)));
  return result;
}
