import { randomUUID } from 'node:crypto';
import type { FileSearchResult, SearchAnswer } from '../../common/contract/search.js';
import { Policy } from '../../common/rules/policy.js';
import { listEntries } from '../../functions/files/listing.js';
import type { Scope } from '../../functions/files/scope.js';
import { TUNING, type Tuning } from '../../functions/search/corpus/corpus.js';
import { compilePattern } from '../../functions/search/grep/pattern.js';
import type { SearchQuery } from '../../functions/search/search.js';
import { search } from '../../functions/search/search.js';
import { keyOf, listAll } from '../../functions/storage/listing.js';
import { MemoryObjectStore } from '../../functions/storage/memory-store.js';
import type { ObjectStore } from '../../functions/storage/object-store.js';
import { tenantStores } from '../../functions/tenants/layout.js';
import { tryDecode } from '../../functions/text/encoding.js';
import { linesOf } from '../../functions/text/lines.js';
import { intercepted, type StoreCall } from '../support/backends.js';

/** A few files fill a pack, a block and a range. */
export const TINY: Tuning = {
  ...TUNING,
  packBytes: 400,
  entryBytes: 40,
  blockBytes: 60,
  fewFiles: 3,
  rangeKeys: 5,
  pendingFiles: 25,
};

/** One process's view of the tenant `t`. Its location is its own, so it shares no memory with another instance. */
export class Instance {
  readonly scope: Scope;
  calls: StoreCall[] = [];
  /** Runs before each call to storage, and may delay or fail it. */
  before: (call: StoreCall) => unknown = () => {};

  constructor(
    readonly root: ObjectStore = new MemoryObjectStore(),
    readonly tuning = TINY,
    /** By default any store passes for S3. */
    private readonly traits = { keepsPacks: true, isRemote: true },
  ) {
    const watched = intercepted(root, async (call, proceed) => {
      this.calls.push(call);
      await this.before(call);
      return proceed();
    });
    const { files, cache } = tenantStores(watched, 't');
    this.scope = {
      store: { ...files, location: `test:${randomUUID()}/`, ...traits },
      cache,
      policy: Policy.OPEN,
    };
  }

  another(): Instance {
    return new Instance(this.root, this.tuning, this.traits);
  }

  search(query: string | SearchQuery, scope: Partial<Scope> = {}): Promise<SearchAnswer> {
    this.calls = [];
    return search({ ...this.scope, ...scope }, typeof query === 'string' ? { pattern: query } : query, this.tuning);
  }

  /** The keys under `prefix` that the last search made such calls for. */
  called(method: string, prefix: string): string[] {
    return this.calls.filter((call) => call.method === method && call.key.startsWith(prefix)).map((call) => call.key);
  }

  /** Writes as another tool would, behind the file layer's back. */
  async put(files: Record<string, string | Uint8Array>): Promise<this> {
    for (const [path, body] of Object.entries(files)) {
      await this.root.put(`files/t/${path}`, Buffer.from(body), { kind: 'overwrite' });
    }
    return this;
  }

  async keys(prefix: string): Promise<string[]> {
    const keys: string[] = [];
    for await (const entry of listAll(this.root, { prefix })) keys.push(keyOf(entry));
    return keys;
  }
}

export const PACKS = 'cache/t/search/packs/';

export const numbered = (count: number, directory = 'd'): Record<string, string> =>
  Object.fromEntries(
    Array.from({ length: count }, (_, at) => [`${directory}/${String(at).padStart(4, '0')}.txt`, `note ${at}\n`]),
  );

export const namesIn = ({ results }: SearchAnswer): string[] => results.map((result) => result.fileName);

/** The plainest search there could be: read each file, and test each line. */
export async function plainScan(scope: Scope, query: SearchQuery) {
  const { source, flags } = compilePattern(query);
  const regex = new RegExp(source, flags);
  const results: FileSearchResult[] = [];
  const skipped: string[] = [];
  for await (const { path, type } of listEntries(scope, { ...query, recursive: query.recursive ?? true })) {
    const object = type === 'file' && (await scope.store.get(path));
    const file = object ? await tryDecode(object.body, scope.fallbackEncoding) : 'binary';
    if (typeof file === 'string') {
      if (file !== 'binary') skipped.push(path);
      continue;
    }
    const hits = [...linesOf(file.text)].flatMap(({ number, start, end }) => {
      const line = file.text.slice(start, end);
      const match = regex.exec(line) ?? regex.exec(line.normalize('NFC'));
      return match ? { number, line, match, at: start + match.index } : [];
    });
    if (!hits[0]) continue;
    const snippet = file.text.slice(Math.max(0, hits[0].at - 50), hits[0].at + hits[0].match[0].length + 50);
    const matchingLines = hits.map(({ number, line }) => ({ lineNumber: number, line }));
    results.push({ fileName: path, snippet, matchingLines, count: hits.length });
  }
  return { results, skipped };
}
