import type { LimitFunction } from 'p-limit';
import { type CallOptions, untilAborted } from '../../../common/deadline.js';
import { ignoring } from '../../../common/errors.js';
import { type FileKind, kindByName } from '../../../common/file-kinds.js';
import { LIMITS } from '../../../common/limits.js';
import { type Conversion, ranOutOfTime, type ViewName } from '../../documents/conversion.js';
import { convertInThread } from '../../documents/converter.js';
import { detectKind } from '../../documents/kind.js';
import { DOCUMENT_LIMITS } from '../../documents/limits.js';
import { checkFileSize } from '../../documents/refusals.js';
import type { ObjectInfo, StoredObject } from '../../storage/object-store.js';
import type { Source } from '../layer.js';
import { readView, saveView, type View } from './view-cache.js';

/** A file as a reader gets it: converted, or as it is stored if it has no view that the reader wants. */
type Loaded = { etag: string } & ({ conversion: Conversion } | { conversion?: undefined; body: Uint8Array });

type StoredBytes = Pick<StoredObject, 'key' | 'etag' | 'body'>;

interface ConvertOptions extends CallOptions {
  /**
   * Converts a file again that lately ran out of time. Whoever asks for that one file wants this. A search or a diff
   * does not, or one slow file would use up the time of each of them.
   */
  retriesSlow?: boolean;
}

interface LoadOptions extends ConvertOptions {
  /** The view that is wanted of a file of this kind, if any. */
  chooseView(kind: FileKind): ViewName | undefined;
  /** What a listing has just said of the file. It saves asking for its ETag. */
  listed?: ObjectInfo;
  /** An old version to read. It needs `listed`, which must be that version's. */
  versionId?: string;
  /** The caller caches what it gets under the ETag, even if the file has no view. */
  forCache?: boolean;
  /** Bounds how many documents are held in memory while they wait to be converted. */
  limit?: LimitFunction;
}

/** The conversions under way in this process, so that readers who come together share one. */
const underWay = new Map<string, Promise<Conversion>>();

/**
 * Reads the file at a key that the caller may read. If its name says that it has a view, the cache is asked before the
 * file is fetched. Any other file takes one request, and only then may its bytes turn out to be a document's.
 */
export async function loadFile(source: Source, key: string, options: LoadOptions): Promise<Loaded | null> {
  const { chooseView, listed, versionId, limit, retriesSlow, signal } = options;
  const named = kindByName(key);
  const expected = named && chooseView(named);
  const forCache = options.forCache || Boolean(expected);
  const fetchFile = async (maxBytes: number): Promise<Loaded | null> => {
    const object = await source.store.get(key, { maxBytes, versionId, forCache, signal });
    if (!object) return null;
    const { etag, body } = object;
    const kind = detectKind(body, key);
    const view = kind && chooseView(kind);
    if (!view) return { etag, body };
    // The cache has been asked for the expected view already.
    const convert = view === expected ? convertOnce : convertStored;
    return { etag, conversion: await convert(source, object, view, { retriesSlow, signal }) };
  };
  if (!expected) return fetchFile(LIMITS.textFileBytes);

  const [info, views] = await Promise.all([
    listed ?? source.store.head(key, { signal }),
    readViews(source, key, expected),
  ]);
  if (!info) return null;
  const cached = pickView(views, info.etag, retriesSlow);
  if (cached) return { etag: info.etag, conversion: cached };
  checkFileSize(info.size, key);
  return limit ? limit(fetchFile, DOCUMENT_LIMITS.fileBytes) : fetchFile(DOCUMENT_LIMITS.fileBytes);
}

/** A view of bytes that were read from the store, which comes from the cache if that has it for their ETag. */
export async function convertStored(source: Source, object: StoredBytes, view: ViewName, options: ConvertOptions) {
  const cached = pickView(await readViews(source, object.key, view), object.etag, options.retriesSlow);
  return cached ?? convertOnce(source, object, view, options);
}

const listParts = (source: Source): Source[] => source.parts ?? [source];

const readViews = (source: Source, key: string, view: ViewName) =>
  Promise.all(listParts(source).map((part) => readView(part, key, view)));

function pickView(views: (View | undefined)[], etag: string, retriesSlow = false): View | undefined {
  const current = views.filter((it): it is View => it?.etag === etag);
  return current.find((it) => !ranOutOfTime(it)) ?? (retriesSlow ? undefined : current[0]);
}

async function convertOnce(source: Source, object: StoredBytes, view: ViewName, { signal }: CallOptions) {
  const id = JSON.stringify([source.store.location, object.key, object.etag, view]);
  const joined = underWay.get(id);
  // If the reader who began it gives up, this one starts again.
  const shared = joined && (await untilAborted(joined.catch(ignoring()), signal));
  if (shared) return shared;
  const convert = async () => {
    const conversion = await convertInThread({ bytes: object.body, name: object.key, view }, { signal });
    // Another process may have had more luck meanwhile, and its text must not be replaced.
    const other = ranOutOfTime(conversion) && pickView(await readViews(source, object.key, view), object.etag, true);
    if (other) return other;
    // The refusal of a page that the PDF lacks is not cached, or a caller could fill the cache with page numbers.
    const isWrongPage = view.startsWith('page-') && conversion.refusal && !conversion.refusal.retryAt;
    // Only the part whose file has this ETag keeps the view.
    if (!isWrongPage) await Promise.all(listParts(source).map((part) => saveView(part, object, view, conversion)));
    return conversion;
  };
  const work = convert().finally(() => underWay.delete(id));
  underWay.set(id, work);
  return work;
}
