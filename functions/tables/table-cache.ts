import { type FoundTable, TABLE_READER_VERSION, type TableFile } from '../documents/tables/found-table.js';
import { storeFileEntry } from '../storage/cache/file-entries.js';
import { decodeFrame, encodeFrame } from '../storage/cache/frame.js';
import { type CacheStores, getFileFolder } from '../storage/cache/layout.js';
import { CacheMemory } from '../storage/cache/memory.js';
import { LARGEST_ENTRY, StoredEntries } from '../storage/cache/stored-entries.js';
import { digest } from '../storage/digest.js';
import { RecordKind } from '../storage/records.js';
import { endIdleEngines } from './engine/run-query.js';

/*
 * A file's tables are an entry in its folder of the cache, in memory and in storage. A *variant* is all that they depend
 * on besides the file's bytes. Storage has 16 places for a file's variants, so that trying ranges cannot fill it. The
 * entry's body is the batches of all its tables, one after another.
 */

interface Header extends Omit<TableFile, 'tables'> {
  etag: string;
  variant: string;
  reader: number;
  tables: (Omit<FoundTable, 'batches'> & { batchBytes: number[] })[];
}

interface Entry {
  etag: string;
  variant: string;
  file: TableFile;
}

const headers = new RecordKind<Header>('tables of a file', 1);

const nameStoredEntry = (variant: string): string => `tables-${digest(variant, 1)}`;

/** One task's access to the cached tables of one file. It must be made before the task reads the file. */
export class TableCache {
  private readonly memory: CacheMemory;
  private readonly folder: string;

  constructor(
    private readonly stores: CacheStores,
    private readonly key: string,
  ) {
    this.memory = new CacheMemory(stores);
    this.folder = getFileFolder(key);
  }

  recall(etag: string, variant: string): TableFile | undefined {
    const entry = this.memory.get<Entry>(this.folder + variant);
    return entry?.etag === etag ? entry.file : undefined;
  }

  async readStored(etag: string, variant: string): Promise<TableFile | undefined> {
    const { cache } = this.stores;
    const bytes = cache && (await new StoredEntries(cache, this.folder).read(nameStoredEntry(variant)));
    const entry = bytes && decodeEntry(bytes);
    if (entry?.etag !== etag || entry.variant !== variant) return undefined;
    this.remember(entry);
    return entry.file;
  }

  /** It keeps nothing unless these stores still have the file with this ETag. */
  async save(entry: Entry): Promise<void> {
    const encode = () => (countBytes(entry.file) < LARGEST_ENTRY ? encodeEntry(entry) : undefined);
    const file = { key: this.key, etag: entry.etag };
    if (await storeFileEntry(this.stores, file, nameStoredEntry(entry.variant), encode)) this.remember(entry);
  }

  private remember(entry: Entry): void {
    // An engine may hold the rows too.
    this.memory.set(this.folder + entry.variant, entry, countBytes(entry.file), { onPurge: endIdleEngines });
  }
}

const describeTables = ({ tables }: TableFile): Header['tables'] =>
  tables.map(({ batches, ...table }) => ({ ...table, batchBytes: batches.map(({ length }) => length) }));

const listBatches = ({ tables }: TableFile): Uint8Array[] => tables.flatMap(({ batches }) => batches);

/** Once parsed, a header takes about four times the length of its JSON. */
const countBytes = (file: TableFile): number =>
  listBatches(file).reduce((sum, { length }) => sum + length, JSON.stringify(describeTables(file)).length * 4);

export function encodeEntry({ etag, variant, file }: Entry): Uint8Array {
  const header = { ...file, etag, variant, reader: TABLE_READER_VERSION, tables: describeTables(file) };
  return encodeFrame(headers, header, listBatches(file));
}

/** Gives `undefined` for an entry that is damaged, or of another format or reader. */
export function decodeEntry(bytes: Uint8Array, readerVersion: number = TABLE_READER_VERSION): Entry | undefined {
  const frame = decodeFrame(headers, bytes);
  if (!frame) return undefined;
  const { etag, variant, reader, tables, ...rest } = frame.header;
  if (reader !== readerVersion) return undefined;
  let end = 0;
  const takeBatch = (length: number) => {
    end += length;
    return frame.body.subarray(end - length, end);
  };
  const withBatches = tables.map(({ batchBytes, ...table }) => ({ ...table, batches: batchBytes.map(takeBatch) }));
  return { etag, variant, file: { ...rest, tables: withBatches } };
}
