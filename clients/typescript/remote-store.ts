import {
  AgentFileStore,
  type DepthOptions,
  type SearchFilesOptions,
  searchFilesWith,
  type WriteFileOptions,
} from '../../common/contract/agent-file-store.js';
import type { FileSearchResult, SearchAnswer, SearchRequest } from '../../common/contract/search.js';
import type { CallOptions } from '../../common/deadline.js';
import { ignoring } from '../../common/errors.js';
import { relativeTo } from '../../common/paths.js';
import { checkText } from '../../common/validate.js';
import type { FilesClient } from './files.js';

/** The parts of a `Client` that the store is built on. */
interface StoreClient {
  files: FilesClient;
  search(request: SearchRequest, options?: CallOptions): Promise<SearchAnswer>;
}

/** A tenant's files in a running service, as an `AgentFileStore`. */
export class RemoteAgentFileStore extends AgentFileStore {
  constructor(private readonly client: StoreClient) {
    super();
  }

  async writeFile(path: string, content: string, { overwrite, signal }: WriteFileOptions = {}): Promise<void> {
    checkText(content, 'content');
    await this.client.files.write(path, content, { overwrite, signal });
  }

  /** The service decodes the text as the tenant's settings say. A document is refused. */
  async readFile(path: string, { signal }: CallOptions = {}): Promise<string | null> {
    return (await this.client.files.text(path, { documents: false, signal }).catch(ignoring('not_found'))) ?? null;
  }

  override async readViewText(path: string, { signal }: CallOptions = {}): Promise<string | null> {
    return (await this.client.files.text(path, { signal }).catch(ignoring('not_found'))) ?? null;
  }

  async deleteFile(path: string, { signal }: CallOptions = {}): Promise<boolean> {
    return (await this.client.files.delete(path, { signal }).then(() => true, ignoring('not_found'))) ?? false;
  }

  async listFiles(directory = '', { recursive, signal }: DepthOptions = {}): Promise<string[]> {
    const names: string[] = [];
    const relative = relativeTo(directory);
    for await (const entry of this.client.files.list({ directory, recursive, signal })) {
      if (entry.type === 'file') names.push(relative(entry.path));
    }
    return names;
  }

  async fileExists(path: string, { signal }: CallOptions = {}): Promise<boolean> {
    return (await this.client.files.stat(path, { signal })) !== null;
  }

  async searchFiles(
    directory: string,
    pattern: string,
    glob?: string | null,
    options: SearchFilesOptions = {},
  ): Promise<FileSearchResult[]> {
    return searchFilesWith((request, call) => this.client.search(request, call), { directory, pattern, glob }, options);
  }

  createDirectory(path: string, { signal }: CallOptions = {}): Promise<void> {
    return this.client.files.createDirectory(path, { signal });
  }
}
