import type {
  BatchDeleteFile,
  BatchDeleteResult,
  BatchReadResult,
  BatchWriteFile,
  BatchWriteResult,
} from '../../common/contract/batch.js';
import type { TreeAnswer, UnzipAnswer, WriteAnswer } from '../../common/contract/files.js';
import type { RetrieveAnswer } from '../../common/contract/retrieve.js';
import type { SearchAnswer } from '../../common/contract/search.js';
import type { QueryRequest, QueryResult, TableSpec } from '../../common/contract/tables.js';
import type { CallOptions } from '../../common/deadline.js';
import type { AfsError } from '../../common/errors.js';
import { LIMITS } from '../../common/limits.js';
import { normalizePath } from '../../common/paths.js';
import type { Policy, Restriction } from '../../common/rules/policy.js';
import type { Drafts } from '../drafts/drafts.js';
import { readBatch } from '../files/batch-read.js';
import type { Decoding } from '../files/decode-file.js';
import { type DerivedFileOptions, writeDerivedFile } from '../files/derived-file.js';
import { createDirectory, deleteDirectory, directoryExists } from '../files/directories.js';
import type { Location } from '../files/layer.js';
import { type Entry, type EntryPage, type ListQuery, listEntries, listPage } from '../files/listing.js';
import type { MoveOptions } from '../files/move.js';
import { type FileRef, findPresentName } from '../files/moves/whereabouts.js';
import { missingFileError } from '../files/near-names.js';
import { checkPastTime, formatTime } from '../files/past/past-time.js';
import { readBytes, readText, statFile } from '../files/reads.js';
import { type Scope, topLayer } from '../files/scope.js';
import { type PlannedUpload, planUpload, type UploadOptions } from '../files/uploads.js';
import { goneError } from '../files/versioning.js';
import { type FileView, type ViewOptions, viewFile } from '../files/views/view.js';
import type { Conditions, WriteOptions } from '../files/write-options.js';
import {
  appendText,
  deleteFile,
  type Edit,
  type EditOptions,
  editText,
  type PutFileOptions,
  type RewriteOptions,
  writeFile,
} from '../files/writes.js';
import { type History, openHistory } from '../history/history.js';
import { readUnderAnyName } from '../history/versions.js';
import { type BatchOptions, runBatchJob } from '../jobs/batch-job.js';
import { runDirectoryJob } from '../jobs/directory-job.js';
import { deleteTree, type TreeResult, transferTree } from '../jobs/trees.js';
import type { UnzipOptions } from '../jobs/unzip/unzip-job.js';
import { stackLayers } from '../layers/stack.js';
import type { RetrieveQuery, SearchQuery } from '../search/search.js';
import type { GetOptions, HeadOptions, ObjectHead, StoredObject } from '../storage/object-store.js';
import type { QueryOptions, TablesDescription } from '../tables/query.js';
import { checkReplacement, type Replacement, replaceText } from '../text/replace.js';
import { checkLineEdits, type LineEdit, replaceLines } from '../text/replace-lines.js';

/**
 * The file layer: one caller's files, under that caller's policy. Routes, tools and chat all go through it.
 * Each change to one file is atomic and made once; nothing is atomic across files.
 */
export class Files {
  readonly #scope: Scope;

  constructor(scope: Scope) {
    this.#scope = scope;
  }

  get policy(): Policy {
    return this.#scope.policy;
  }

  /** The same files under a narrower policy. */
  restrict(restriction: Restriction, hidesFiles: boolean): Files {
    return new Files({ ...this.#scope, policy: this.policy.narrow(restriction, hidesFiles) });
  }

  /** The same files for a program, which needs no advice on a file that is missing. */
  withPlainMisses(): Files {
    return new Files({ ...this.#scope, plainMisses: true });
  }

  /**
   * The files as they were at a time, to read and list. It throws if the time is in the future or before what is kept.
   */
  at(time: string | Date): Files {
    return new Files(this.#scopeAt(time));
  }

  async stat(path: string, options: HeadOptions = {}): Promise<ObjectHead | null> {
    return readUnderAnyName(this.#scope, path, options, (name) => statFile(this.#scope, name, options));
  }

  async readBytes(path: string, options: GetOptions = {}): Promise<StoredObject | null> {
    return readUnderAnyName(this.#scope, path, options, (name) => readBytes(this.#scope, name, options));
  }

  /** A text file's own text, which can be changed and written back. It refuses a document or an image. */
  async readText(path: string, options: HeadOptions & Decoding = {}): Promise<string | null> {
    return readUnderAnyName(this.#scope, path, options, (name) => readText(this.#scope, name, options));
  }

  /** What the reading tools see: a text file's text, a document's text, or an image. */
  async view(path: string, options: ViewOptions = {}): Promise<FileView | null> {
    const view = await readUnderAnyName(this.#scope, path, options, (name) => viewFile(this.#scope, name, options));
    if (!view && options.versionId !== undefined) throw goneError(path);
    return view;
  }

  /** Where a file's version is stored, for a URL that goes straight to storage. `stat` gives the key and the id. */
  async locate(key: string, versionId?: string): Promise<Omit<Location, 'source'> | undefined> {
    const stored = await topLayer(this.#scope).locate(key, versionId);
    return stored && { address: stored.address, key: stored.key, versionId: stored.versionId };
  }

  /** The present name of the file that once had this path, if it still exists and the caller may read it. */
  async findPresentName(path: string, known: FileRef | Date, options: CallOptions = {}): Promise<string | undefined> {
    return findPresentName(this.#scope, path, known, options);
  }

  /** The `not_found` error for a path. It says what became of the file, or gives near names that the caller may see. */
  async missing(path: string, options: CallOptions = {}): Promise<AfsError> {
    return missingFileError(this.#scope, normalizePath(path), options);
  }

  async write(path: string, content: string | Uint8Array, options: PutFileOptions = {}): Promise<WriteAnswer> {
    return writeFile(this.#scope, path, content, options);
  }

  /** Writes the bytes that `derive` works out from other files. It is called only if the write is still to be made. */
  async writeDerived(path: string, derive: () => Promise<Uint8Array>, call: DerivedFileOptions): Promise<WriteAnswer> {
    return writeDerivedFile(this.#scope, path, derive, call);
  }

  /** Checks a write whose bytes will go straight to storage, and gives the put that makes it. */
  async planUpload(path: string, size: number, options: UploadOptions): Promise<PlannedUpload> {
    return planUpload(this.#scope, path, size, options);
  }

  async append(path: string, content: string, options: RewriteOptions = {}): Promise<WriteAnswer> {
    return appendText(this.#scope, path, content, options);
  }

  /** `edit` must be pure: it runs again after each conflict. */
  async edit(path: string, edit: Edit, options: EditOptions = {}): Promise<WriteAnswer> {
    return editText(this.#scope, path, edit, options);
  }

  /** `count` may be absent if an earlier run of the operation made the write. */
  async replace(
    path: string,
    replacement: Replacement,
    options: RewriteOptions = {},
  ): Promise<WriteAnswer & { count?: number }> {
    checkReplacement(replacement);
    let count: number | undefined;
    const edit = (text: string) => {
      const replaced = replaceText(text, replacement);
      count = replaced.count;
      return replaced;
    };
    return { ...(await this.edit(path, edit, options)), count };
  }

  async replaceLines(path: string, edits: LineEdit[], options: RewriteOptions = {}): Promise<WriteAnswer> {
    checkLineEdits(edits);
    return this.edit(path, (text) => replaceLines(text, edits), options);
  }

  /** False if there was no such file. */
  async delete(path: string, options: WriteOptions & Conditions = {}): Promise<boolean> {
    return deleteFile(this.#scope, path, options);
  }

  /** Each file is written or refused by itself, as are those of `readMany` and `deleteMany`. */
  async writeMany(files: BatchWriteFile[], options: BatchOptions = {}): Promise<BatchWriteResult[]> {
    return runBatchJob(this.#scope, files, options);
  }

  async readMany(paths: string[], options: CallOptions = {}): Promise<BatchReadResult[]> {
    return readBatch(this.#scope, paths, options);
  }

  async deleteMany(files: BatchDeleteFile[], options: BatchOptions = {}): Promise<BatchDeleteResult[]> {
    return runBatchJob(this.#scope, files, options);
  }

  /** Moves a file, or a directory with all that it holds. */
  async move(from: string, to: string, options: MoveOptions = {}): Promise<TreeResult> {
    return transferTree(this.#scope, 'move', from, to, options);
  }

  /** Copies a file, or a directory with all that it holds. */
  async copy(from: string, to: string, options: MoveOptions = {}): Promise<TreeResult> {
    return transferTree(this.#scope, 'copy', from, to, options);
  }

  /** Unpacks a ZIP, or an e-mail's attachments, into a directory. */
  async unzip(from: string, to: string, options: UnzipOptions = {}): Promise<UnzipAnswer> {
    return (await import('../jobs/unzip/unzip-job.js')).runUnzipJob(this.#scope, from, to, options);
  }

  /** Deletes a file, or a directory with all that it holds. It throws `not_found` if there is neither. */
  async deleteAll(path: string, options: WriteOptions = {}): Promise<TreeResult> {
    return deleteTree(this.#scope, path, options);
  }

  /** Deletes a directory with all that it holds. It gives nothing if there is no such directory. */
  async deleteDirectoryTree(path: string, options: WriteOptions = {}): Promise<TreeAnswer | undefined> {
    return runDirectoryJob(this.#scope, { kind: 'delete', from: path }, options);
  }

  async list(query: ListQuery = {}): Promise<EntryPage> {
    return listPage(this.#scopeAt(query.at), query);
  }

  /** Every entry, fetched as it is needed. */
  entries(query: ListQuery = {}): AsyncGenerator<Entry> {
    return listEntries(this.#scopeAt(query.at), query);
  }

  async createDirectory(path: string, options: CallOptions = {}): Promise<string> {
    return createDirectory(this.#scope, path, options);
  }

  async deleteDirectory(path: string, options: CallOptions = {}): Promise<boolean> {
    return deleteDirectory(this.#scope, path, options);
  }

  async directoryExists(path: string, options: CallOptions = {}): Promise<boolean> {
    return directoryExists(this.#scope, path, options);
  }

  // Search loads on first use, since it needs zod and a parser of regular expressions, which a cold read does not.
  async search(query: SearchQuery): Promise<SearchAnswer> {
    return (await import('../search/search.js')).search(this.#scope, query);
  }

  /** The passages that best fit a query. After `searchMs`, it ranks the files that it has read by then. */
  async retrieve(query: RetrieveQuery, searchMs: number = LIMITS.searchMs): Promise<RetrieveAnswer> {
    return (await import('../search/search.js')).retrieve(this.#scope, query, { searchMs });
  }

  /** Runs one SELECT on the tables of some files. Without `sql`, the rows are the first few of the first table. */
  async query(request: QueryRequest, options: QueryOptions = {}): Promise<QueryResult> {
    return (await import('../tables/query.js')).queryTables(this.#scope, request, options);
  }

  /** The columns, first rows and notes of each table, and what else its file holds. It loads no engine. */
  async describeTables(tables: TableSpec[], options: CallOptions = {}): Promise<TablesDescription> {
    return (await import('../tables/query.js')).describeTables(this.#scope, tables, options);
  }

  history(): History {
    const loadTrimmers = async () => (await import('../search/trimmers.js')).TRIMMERS;
    return openHistory({ ...this.#scope, loadTrimmers });
  }

  async drafts(): Promise<Drafts> {
    return (await import('../drafts/drafts.js')).openDrafts(this.#scope);
  }

  #scopeAt(at: string | Date | undefined): Scope {
    if (at === undefined) return this.#scope;
    const time = checkPastTime(this.#scope, at, 'at');
    const findEarlierName = async (path: string, options: CallOptions) =>
      (await this.history().findVersionAt(path, formatTime(time), options))?.path;
    return stackLayers(this.#scope, { past: { time, findEarlierName } });
  }
}
