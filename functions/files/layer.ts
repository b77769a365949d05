import type { CallOptions } from '../../common/deadline.js';
import type { Policy } from '../../common/rules/policy.js';
import type { SectionTrimmer } from '../storage/cache/trim.js';
import type { ObjectStore } from '../storage/object-store.js';
import type { PlannedPut } from '../storage/presigner.js';
import type { Ocr } from './scans/ocr.js';

/** Files that are stored together, with the cache that is made from them alone. */
export interface Source {
  /** Each key is a path. */
  store: ObjectStore;
  /** Holds what is derived from the files. Without it, that is kept in this process's memory only. */
  cache?: ObjectStore;
  /** Search packs and word indexes stay in this process's memory, though there is a `cache` for the rest. */
  packsInMemory?: boolean;
  /** How to read text that is not Unicode. */
  fallbackEncoding?: string;
  /** How its scans are read. Without it, OCR is off. */
  ocr?: Ocr;
  /** Is set if the store shows the files of these sources together. Each keeps the views of its own files. */
  parts?: Source[];
  /** Lets a purge keep what searches have cached of other files. */
  loadTrimmers?(): Promise<SectionTrimmer[]>;
}

/** Where a source lies in the service's storage. */
export interface Address {
  /** Is set if the files are another tenant's. */
  tenantId?: string;
  /** Is set if it lies among the tenant's drafts, and not among its files. */
  kind?: 'draft';
  directory: string;
}

/** Where one file is really stored. */
export interface Location {
  source: Source;
  address: Address;
  /** The file's key in that source. */
  key: string;
  /** The id that the version which was asked for has there. */
  versionId?: string;
}

/** Where an upload goes in place of the file's own key. */
export interface Diversion {
  address: Address;
  /** The put that is made there. */
  put: PlannedPut;
  /** As a `SizeChange` names the draft whose room it takes. */
  draft: string;
  /** Goes before the id of the stored version, to give the caller's. */
  versionPrefix: string;
}

/** The part of a directory that a call is about. With neither `glob` nor `whole`, it is the directory's own entries. */
export interface Reach {
  prefix: string;
  /** Only the directories that its fixed start names count. */
  glob?: string;
  whole?: boolean;
}

/** The keys that a search is about. */
export interface KeySelection {
  /** The prefixes to list, in key order. */
  prefixes: string[];
  recursive: boolean;
  /** Whether a key that was listed is to be searched. It is asked once for each. */
  wants(key: string): boolean;
}

/**
 * The part of a range that one source holds, under the keys that it has there. Two may have the empty prefix: the real
 * files, and then a draft's. No key is wanted by both.
 */
export interface Portion extends KeySelection {
  source: Source;
  /** Goes before each of the source's keys, to give the caller's name for it. */
  prefix: string;
}

/**
 * A layer shows the files beneath it in another way, as a root, a draft, a mount or a past time does. Plain reads and
 * writes need only the store that it gives. These are the questions which that store cannot answer. A caller asks the
 * top layer, and each layer passes on to the one below what is not its own. `layers/stack.ts` puts them in order.
 */
export interface Layer {
  /** It gives nothing for a key that no file can have, and throws if the file's source cannot be read now. */
  locate(key: string, versionId?: string): Promise<Location | undefined>;
  /** Readies a put whose bytes will not pass the store. It gives nothing if they go to the file's own key. */
  divertUpload(put: PlannedPut, options: CallOptions): Promise<Diversion | undefined>;
  /** Divides a range among the sources that hold it. `onGap` is given a sentence on anything that is left uncovered. */
  divide(range: KeySelection, policy: Policy, onGap: (note: string) => void): Promise<Portion[]>;
  /** The prefixes within reach that have a source of their own, as far as the caller may know of them. */
  findBoundaries(reach: Reach, policy: Policy): string[];
  /** Throws if a source within reach cannot be read now, since it must not pass for an empty directory. */
  requireOpen(reach: Reach, policy: Policy): Promise<void>;
  /** A sentence on why a file does not show, if a layer is the cause. */
  explainMissing(key: string, options: CallOptions): Promise<string | undefined>;
  /** The files that have versions and change sets, and the rules that apply to those. */
  openHistory(policy: Policy): { store: ObjectStore; policy: Policy; layer: Layer };
}

/** Files that are all stored in one source, under the keys that they show. */
export class PlainLayer implements Layer {
  constructor(
    private readonly source: Source,
    private readonly directory = '',
  ) {}

  async locate(key: string, versionId?: string): Promise<Location> {
    return { source: this.source, address: { directory: this.directory }, key, versionId };
  }

  async divertUpload(_put: PlannedPut, _options: CallOptions): Promise<Diversion | undefined> {
    return undefined;
  }

  async divide(range: KeySelection, _policy: Policy, _onGap: (note: string) => void): Promise<Portion[]> {
    const { prefixes, recursive } = range;
    return [{ source: this.source, prefix: '', prefixes, recursive, wants: (key) => range.wants(key) }];
  }

  findBoundaries(): string[] {
    return [];
  }

  async requireOpen(): Promise<void> {}

  async explainMissing(_key: string, _options: CallOptions): Promise<string | undefined> {
    return undefined;
  }

  openHistory(policy: Policy): ReturnType<Layer['openHistory']> {
    return { store: this.source.store, policy, layer: this };
  }
}
