import {
  AgentFileStore,
  type DepthOptions,
  type SearchFilesOptions,
  searchFilesWith,
  type WriteFileOptions,
} from '../../common/contract/agent-file-store.js';
import type { RetrieveAnswer, RetrieveRequest } from '../../common/contract/retrieve.js';
import type { FileSearchResult } from '../../common/contract/search.js';
import type { CallOptions } from '../../common/deadline.js';
import { relativeTo } from '../../common/paths.js';
import type { Files } from './files.js';

/** An `AgentFileStore` over the file layer. `files` has the rest: bytes, append, edit, move and versions. */
export class LayeredAgentFileStore extends AgentFileStore {
  constructor(readonly files: Files) {
    super();
  }

  async writeFile(path: string, content: string, options: WriteFileOptions = {}): Promise<void> {
    await this.files.write(path, content, options);
  }

  readFile(path: string, options?: CallOptions): Promise<string | null> {
    return this.files.readText(path, options);
  }

  deleteFile(path: string, options?: CallOptions): Promise<boolean> {
    return this.files.delete(path, options);
  }

  async listFiles(directory = '', options: DepthOptions = {}): Promise<string[]> {
    const names: string[] = [];
    const relative = relativeTo(directory);
    for await (const entry of this.files.entries({ ...options, directory })) {
      if (entry.type === 'file') names.push(relative(entry.path));
    }
    return names;
  }

  async fileExists(path: string, options?: CallOptions): Promise<boolean> {
    return (await this.files.stat(path, options)) !== null;
  }

  async searchFiles(
    directory: string,
    pattern: string,
    filePattern?: string | null,
    options: SearchFilesOptions = {},
  ): Promise<FileSearchResult[]> {
    const target = { directory, pattern, glob: filePattern };
    return searchFilesWith((request, call) => this.files.search({ ...request, ...call }), target, options);
  }

  /** The passages that best fit a query, as `POST /v1/retrieve` gives them. */
  retrieve(request: RetrieveRequest, { signal }: CallOptions = {}): Promise<RetrieveAnswer> {
    return this.files.retrieve({ ...request, signal });
  }

  async createDirectory(path: string, options?: CallOptions): Promise<void> {
    await this.files.createDirectory(path, options);
  }
}
