import { join } from 'node:path';
import type { S3Client } from '@aws-sdk/client-s3';
import { AfsError } from '../../common/errors.js';
import { normalizeDirectory, prefixOf } from '../../common/paths.js';
import { Policy } from '../../common/rules/policy.js';
import { readEmbeddingConfig } from '../agent/config.js';
import { createEmbedder } from '../agent/embedder.js';
import { DAY_MS, systemClock } from '../core/clock.js';
import { consoleLogger } from '../core/log.js';
import { findLanguageData, parseLanguages } from '../documents/ocr/languages.js';
import { LayeredAgentFileStore } from '../file-api/agent-file-store.js';
import { Files } from '../file-api/files.js';
import { OCR_FOLDER } from '../files/scans/ocr.js';
import { PRIVATE_FOLDER } from '../storage/disk/disk-layout.js';
import { DiskObjectStore } from '../storage/disk/disk-store.js';
import { delegateTo } from '../storage/guarded-store.js';
import { MemoryObjectStore } from '../storage/memory-store.js';
import type { ObjectStore } from '../storage/object-store.js';
import { withPrefix } from '../storage/prefixed-store.js';
import { DEFAULT_RETENTION_DAYS, expire } from '../storage/retention.js';
import { openS3StoreLazily } from '../storage/s3/lazy-s3-store.js';
import { openCache } from './folder-cache.js';

interface StoreOptions {
  /** How to read text that is neither UTF-8 nor UTF-16: `gb18030` or `windows-1252`, say. */
  fallbackEncoding?: string;
  /** Tesseract's codes for the languages of scans. Default: `['eng']`. `['none']` switches OCR off. */
  ocrLanguages?: string[];
  /** An OpenAI-compatible server, with which `retrieve` also ranks by meaning. `baseUrl` defaults to OpenAI's. */
  embeddings?: { model: string; baseUrl?: string; apiKey?: string };
}

/** What the scopes of all the stores have in common. */
function scopeWith({ fallbackEncoding, ocrLanguages, embeddings }: StoreOptions, cache?: ObjectStore) {
  const { model, baseUrl, apiKey } = embeddings ?? {};
  const config = readEmbeddingConfig({
    AFS_EMBEDDING_MODEL: model,
    AFS_EMBEDDING_URL: baseUrl,
    AFS_EMBEDDING_KEY: apiKey,
  });
  const languages = parseLanguages(ocrLanguages);
  if (ocrLanguages) findLanguageData(languages);
  const pages = cache ? withPrefix(cache, OCR_FOLDER) : new MemoryObjectStore({ versioned: () => false });
  const ocr = languages.length > 0 ? { languages, store: pages, clock: systemClock } : undefined;
  return { policy: Policy.OPEN, fallbackEncoding, ocr, embedder: createEmbedder(config, { logger: consoleLogger }) };
}

export class InMemoryAgentFileStore extends LayeredAgentFileStore {
  constructor(options: StoreOptions = {}) {
    super(new Files({ store: new MemoryObjectStore(), ...scopeWith(options) }));
  }
}

export interface PruneOptions {
  /** How long a replaced or deleted version is kept. Default 30. */
  retentionDays?: number;
  /** How many of each file's old versions are kept. Default: all. */
  maxOldVersions?: number;
}

interface FileSystemAgentFileStoreOptions extends StoreOptions {
  /**
   * Where to store search packs and word indexes, so that a new process need not read every file. It must lie outside
   * `root` or in `root/.afs`, and any number of roots may share it. Without it, they are kept in memory only.
   */
  cacheFolder?: string;
}

/** Plain files under `root`. It follows no symbolic link, and keeps versions, locks and documents' text in `root/.afs`. */
export class FileSystemAgentFileStore extends LayeredAgentFileStore {
  readonly root: string;
  /** The root may hold a cache from before the store was given a `cacheFolder`. */
  private readonly caches: ObjectStore[];

  constructor(root: string, { cacheFolder, ...options }: FileSystemAgentFileStoreOptions = {}) {
    const store = new DiskObjectStore(root);
    const locks = new DiskObjectStore(join(store.root, PRIVATE_FOLDER, 'moves'), { versioned: () => false });
    const cache = openCache(store.root, cacheFolder);
    // Packs are a copy of all the text, which nobody expects a search to leave in their own folder.
    super(new Files({ store, locks, cache, packsInMemory: cacheFolder === undefined, ...scopeWith(options, cache) }));
    this.root = store.root;
    this.caches = cacheFolder === undefined ? [cache] : [cache, openCache(store.root)];
  }

  /** Removes old versions for good. It never removes a file that is still there. */
  async prune({ retentionDays = DEFAULT_RETENTION_DAYS, maxOldVersions: versions }: PruneOptions = {}): Promise<void> {
    for (const [name, value] of Object.entries({ retentionDays, maxOldVersions: versions ?? 0 })) {
      if (!Number.isInteger(value) || value < 0) {
        throw new AfsError('invalid_request', `${name} must be a whole number, 0 or more. Nothing was removed.`);
      }
    }
    // A version's time may have a fraction of the present millisecond.
    const now = Date.now() + 1;
    const cap = versions === undefined ? undefined : { versions, before: new Date(now) };
    const before = new Date(now - retentionDays * DAY_MS);
    await new DiskObjectStore(this.root).prune(before, cap);
    for (const cache of this.caches) await expire(cache, '', before);
  }
}

interface S3AgentFileStoreOptions extends StoreOptions {
  bucket: string;
  /** Each file is the object `<prefix>/<path>`. */
  prefix?: string;
  /**
   * Where to store search packs and documents' text, so that a new process need not fetch every file. It must lie outside `prefix`, and
   * serve that one prefix alone. Without it, they are kept in memory only.
   */
  cachePrefix?: string;
  client?: S3Client;
}

/** It lies among the files, since that is the only place which every process that shares them can reach. */
const LOCK_FOLDER = '.afs-locks/';

const withoutLocks = (store: ObjectStore): ObjectStore => ({
  ...delegateTo(store),
  put: async (key, ...rest) => {
    if (!`${key}/`.startsWith(LOCK_FOLDER)) return store.put(key, ...rest);
    throw new AfsError('invalid_path', `"${LOCK_FOLDER}" is the store's own folder. Choose another name.`);
  },
  list: async (options) => {
    const { objects, prefixes, next } = await store.list(options);
    const isShown = (key: string) => !key.startsWith(LOCK_FOLDER);
    return { objects: objects.filter(({ key }) => isShown(key)), prefixes: prefixes.filter(isShown), next };
  },
});

export class S3AgentFileStore extends LayeredAgentFileStore {
  constructor({ bucket, prefix = '', cachePrefix, client, ...options }: S3AgentFileStoreOptions) {
    const root = openS3StoreLazily({ bucket, client });
    const under = (directory: string) => withPrefix(root, prefixOf(normalizeDirectory(directory)));
    const store = under(prefix);
    const cache = cachePrefix === undefined ? undefined : under(cachePrefix);
    if (cache && (cache.location.startsWith(store.location) || store.location.startsWith(cache.location))) {
      throw new AfsError(
        'invalid_request',
        'Neither of prefix and cachePrefix may lie inside the other. Use two such as "files" and "cache".',
      );
    }
    const locks = withPrefix(store, LOCK_FOLDER);
    super(new Files({ store: withoutLocks(store), locks, cache, ...scopeWith(options, cache) }));
  }
}
