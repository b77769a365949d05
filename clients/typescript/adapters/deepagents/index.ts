import {
  applyGrepMaxCount,
  type BackendProtocolV2,
  type DeleteResult,
  type EditResult,
  type FileDownloadResponse,
  type FileInfo,
  type FileOperationError,
  type FileUploadResponse,
  type GlobResult,
  type GrepResult,
  type LsResult,
  type ReadRawResult,
  type ReadResult,
  type WriteResult,
} from 'deepagents';
import pMap from 'p-map';
import type { FileEntry } from '../../../../common/contract/files.js';
import { AfsError, type ErrorCode, isAfsError } from '../../../../common/errors.js';
import type { Client } from '../../client.js';
import { isBinaryOrPdf, orChangeSource, refuseStoredDocument, replaceInSource, writeText } from '../keep-documents.js';
import {
  type AdapterOptions,
  clientFor,
  convertedText,
  deleteAll,
  entryAt,
  failedAsDirectory,
  isBinaryDocumentName,
  listEntries,
  runTool,
  toStorePath,
} from '../store-access.js';
import { binaryTypeOf, decodeBase64, TEXT_TYPE, takePage } from './content.js';
import { globFiles, grepFiles } from './find.js';

const AT_ONCE = { concurrency: 8 };

const TRANSFER_ERRORS: Partial<Record<ErrorCode, FileOperationError>> = {
  not_found: 'file_not_found',
  forbidden: 'permission_denied',
  invalid_path: 'invalid_path',
  conflict: 'invalid_path',
};

const toFileInfo = ({ path, type, size, modifiedAt }: FileEntry): FileInfo =>
  type === 'directory'
    ? { path: `/${path}/`, is_dir: true, size }
    : { path: `/${path}`, is_dir: false, size, modified_at: modifiedAt };

/** A path that is not valid becomes the empty one, which a batch refuses for that file alone. */
function toBatchPath(path: string): string {
  try {
    return toStorePath(path);
  } catch {
    return '';
  }
}

/** Runs an operation on the store's path, and gives a failure as a value. The read tool adds "Error: " by itself. */
async function attempt<T>(path: string, run: (storePath: string) => Promise<T>, prefix = 'Error: ') {
  try {
    return await run(toStorePath(path));
  } catch (error) {
    if (!isAfsError(error)) throw error;
    return { error: prefix + (error.code === 'not_found' ? `File '${path}' not found` : error.message) };
  }
}

/** A deepagents back end over a tenant's files, with `/` as their root. */
export class AgentFileStoreBackend implements BackendProtocolV2 {
  private readonly client: Client;

  constructor(client: Client, options: AdapterOptions = {}) {
    this.client = clientFor(client, options);
  }

  ls(path: string): Promise<LsResult> {
    return attempt(
      path,
      async (directory) => ({ files: (await listEntries(this.client, directory)).map(toFileInfo) }),
      '',
    );
  }

  /** A document is read as its text, and an image, sound or video as its bytes. */
  read(filePath: string, offset = 0, limit = 500): Promise<ReadResult> {
    const read = async (path: string): Promise<ReadResult> => {
      if (isBinaryDocumentName(path)) return takePage(await this.client.files.text(path), offset, limit);
      const { content, mimeType } = await this.load(path);
      return typeof content === 'string' ? takePage(content, offset, limit) : { content, mimeType };
    };
    return attempt(filePath, read, '');
  }

  readRaw(filePath: string): Promise<ReadRawResult> {
    return attempt(filePath, async (path) => ({ data: await this.load(path) }), '');
  }

  /** As in deepagents' own back ends, the content of a binary file is given in base64. */
  write(filePath: string, content: string): Promise<WriteResult> {
    return attempt(filePath, async (path) => {
      const body = binaryTypeOf(path) ? decodeBase64(content) : content;
      if (body === undefined) return { error: `Error: '${filePath}' is a binary file, so its content must be base64.` };
      if (typeof body === 'string') await writeText(this.client, path, body);
      else {
        // A text such as "Done" is valid base64 too.
        if (isBinaryDocumentName(path) && !isBinaryOrPdf(body)) await refuseStoredDocument(this.client, path);
        await this.client.files.write(path, body);
      }
      return { path: filePath, filesUpdate: null };
    });
  }

  /** One atomic edit by the service, which keeps the file's encoding and line ends. */
  edit(filePath: string, oldString: string, newString: string, replaceAll = false): Promise<EditResult> {
    return attempt(filePath, async (path): Promise<EditResult> => {
      const done = { path: filePath, filesUpdate: null };
      const file = oldString === '' ? await this.client.files.stat(path) : undefined;
      if (file) {
        if (file.size > 0) return { error: 'Error: oldString cannot be empty when file has content' };
        await this.client.files.write(path, newString, { ifMatch: file.etag });
        return { ...done, occurrences: 0 };
      }
      try {
        const args = { fileName: path, oldString, newString, replaceAll };
        const replace = () => replaceInSource(this.client, path, oldString, newString, replaceAll);
        const { count = 1 } = await runTool(this.client, 'file_access_replace', args).catch(
          orChangeSource(this.client, path, replace),
        );
        return { ...done, occurrences: count };
      } catch (error) {
        if (isAfsError(error, 'no_match'))
          return { error: `Error: String not found in file: '${oldString}'\n${error.message}` };
        if (!isAfsError(error, 'ambiguous_match')) throw error;
        const advice = 'Set replace_all to change them all, or add text around it until it is unique.';
        return { error: `Error: String '${oldString}' has multiple occurrences in file. ${advice}` };
      }
    });
  }

  delete(filePath: string): Promise<DeleteResult> {
    return attempt(filePath, async (path) => {
      const entry = await entryAt(this.client, path);
      if (!entry) throw new AfsError('not_found', 'There is no such file or directory.');
      await deleteAll(this.client, entry);
      return { path: filePath, filesUpdate: null };
    });
  }

  grep(pattern: string, path?: string | null, glob?: string | null, maxCount?: number | null): Promise<GrepResult> {
    return attempt(path ?? '/', async (directory) => {
      const result = await grepFiles(this.client, directory, pattern, glob ?? undefined);
      return applyGrepMaxCount({ result, maxCount });
    });
  }

  glob(pattern: string, path = '/'): Promise<GlobResult> {
    return attempt(
      path,
      async (directory) => ({ files: (await globFiles(this.client, directory, pattern)).map(toFileInfo) }),
      '',
    );
  }

  async uploadFiles(files: [string, Uint8Array][]): Promise<FileUploadResponse[]> {
    // A batch takes each path once, and of a path that comes again the last content counts.
    const contents = new Map(files.map(([path, bytes]) => [toBatchPath(path), bytes]));
    const results = await this.client.files.writeMany([...contents].map(([path, content]) => ({ path, content })));
    const errors = new Map(results.map(({ path, error }) => [path, error]));
    const report = async ([path]: [string, Uint8Array]) => ({
      path,
      error: await this.transferError(path, errors.get(toBatchPath(path))),
    });
    return pMap(files, report, AT_ONCE);
  }

  async downloadFiles(paths: string[]): Promise<FileDownloadResponse[]> {
    const results = await this.client.files.readMany(paths.map(toBatchPath));
    const report = async (path: string, at: number) => ({
      path,
      content: results[at]?.bytes ?? null,
      error: await this.transferError(path, results[at]?.error),
    });
    return pMap(paths, report, AT_ONCE);
  }

  private async load(path: string) {
    const { bytes, modifiedAt } = await this.client.files.read(path);
    const times = { created_at: modifiedAt.toISOString(), modified_at: modifiedAt.toISOString() };
    const mimeType = binaryTypeOf(path);
    if (mimeType) return { content: bytes, mimeType, ...times };
    const content = (await convertedText(this.client, path, bytes)) ?? new TextDecoder().decode(bytes);
    return { content, mimeType: TEXT_TYPE, ...times };
  }

  /** deepagents has no code for an outage, and takes a file that it cannot download for missing. So that is thrown. */
  private async transferError(path: string, error: AfsError | undefined): Promise<FileOperationError | null> {
    if (!error) return null;
    const code = TRANSFER_ERRORS[error.code];
    if (!code) throw error;
    if (error.code === 'invalid_path') return code;
    return (await failedAsDirectory(this.client, toStorePath(path), error)) ? 'is_directory' : code;
  }
}
