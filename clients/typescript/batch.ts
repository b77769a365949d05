import type { BatchDeleteResult, BatchReadResult, BatchWriteResult } from '../../common/contract/batch.js';
import { AfsError, isAfsError } from '../../common/errors.js';
import { LIMITS } from '../../common/limits.js';
import { ancestorsOf, normalizePath, repeatedPathError } from '../../common/paths.js';
import { fromBase64, toBase64 } from './base64.js';
import { BatchRun, type FileResult, groupFiles, type Numbered } from './batch-run.js';
import type { Connection, WriteCallOptions } from './connection.js';

export interface FileToDelete {
  path: string;
  /** Go ahead only if the file has this ETag. */
  ifMatch?: string;
}

export interface FileToWrite extends FileToDelete {
  /** A string is stored as UTF-8. A `Blob` is read only when its turn comes. */
  content: string | Uint8Array | Blob;
  /** `false` makes the write an atomic create. Default true. */
  overwrite?: boolean;
}

export type WrittenFile = Omit<BatchWriteResult, 'path' | 'error'>;

export interface ReadFile {
  bytes: Uint8Array<ArrayBuffer>;
  etag: string;
}

export type ReadManyOptions = Pick<WriteCallOptions, 'signal' | 'onProgress'>;

/** The usual way to send or fetch one file, for those that are too large for a batch. */
interface SingleFiles {
  write(path: string, content: FileToWrite['content'], options: WriteCallOptions): Promise<WrittenFile>;
  read(path: string, options: ReadManyOptions): Promise<ReadFile>;
}

/** As many as the service works on together. */
const FILES_PER_REQUEST = 250;
/** In base64, and with the longest paths, this many bytes of files stay within the limit of a request's body. */
const BYTES_PER_REQUEST = 2 * 1024 * 1024;

const sizeOf = ({ content }: Pick<FileToWrite, 'content'>): number =>
  content instanceof Blob ? content.size : content.length;

const isLarge = (file: FileToWrite): boolean => sizeOf(file) > LIMITS.batchFileBytes;

/** The options of the request that begins with this file. Each request needs a key of its own. */
function optionsFor({ index }: Numbered, { signal, changeSet, idempotencyKey }: WriteCallOptions): WriteCallOptions {
  return { signal, changeSet, idempotencyKey: idempotencyKey && `${idempotencyKey}/${index}` };
}

/** Numbers the files, and refuses those with a bad path. With `once`, it also refuses a path that comes again. */
function admit<File extends { path: string }>(files: File[], run: BatchRun<unknown>, once: boolean) {
  const names = new Set<string>();
  return files.flatMap((file, index) => {
    try {
      const name = normalizePath(file.path);
      if (once && names.has(name)) throw repeatedPathError(file.path);
      names.add(name);
      return [{ ...file, index, name }];
    } catch (error) {
      if (!isAfsError(error)) throw error;
      run.fail({ index, path: file.path }, error);
      return [];
    }
  });
}

/** The files whose names clash with an earlier one's, as `a` does with `a/b`. */
function findClashing<File extends { name: string }>(files: File[]): Set<File> {
  const [names, directories, clashing] = [new Set<string>(), new Set<string>(), new Set<File>()];
  for (const file of files) {
    const parents = ancestorsOf(file.name);
    if (directories.has(file.name) || parents.some((parent) => names.has(parent))) clashing.add(file);
    names.add(file.name);
    for (const parent of parents) directories.add(parent);
  }
  return clashing;
}

async function encodeFile({
  path,
  content,
  overwrite,
  ifMatch,
}: Omit<FileToWrite, 'content'> & { content: Uint8Array | Blob }) {
  const read = (blob: Blob) =>
    blob.arrayBuffer().catch((cause) => {
      throw new AfsError('invalid_request', 'The content could not be read. It may have changed.', { cause });
    });
  const bytes = content instanceof Blob ? new Uint8Array(await read(content)) : content;
  return { path, content: toBase64(bytes), overwrite, ifMatch };
}

/** Any number of files, in few requests. */
export class Batches {
  constructor(
    private readonly connection: Connection,
    private readonly single: SingleFiles,
  ) {}

  async write(given: FileToWrite[], options: WriteCallOptions): Promise<FileResult<WrittenFile>[]> {
    const run = new BatchRun<WrittenFile>(given.length, options.onProgress);
    const files = admit(given, run, true).map(({ content, ...file }) => ({
      ...file,
      content: typeof content === 'string' ? new TextEncoder().encode(content) : content,
    }));
    const send = async (group: typeof files) => {
      const [first] = group as [(typeof files)[0]];
      const call = optionsFor(first, options);
      if (isLarge(first)) {
        const { etag, created } = await this.single.write(first.path, first.content, { ...first, ...call });
        return run.succeed(first, { etag, created });
      }
      const json = { files: await Promise.all(group.map(encodeFile)) };
      for (const [file, answer] of await this.post<typeof first, BatchWriteResult>('write', group, { ...call, json }))
        run.settle(file, answer, { etag: answer.etag, created: answer.created });
    };
    // The service sees a clash only with what is stored or in the same request, so such files go after the others.
    const clashing = findClashing(files);
    const others = files.filter((file) => !clashing.has(file));
    const small = groupFiles(
      others.filter((file) => !isLarge(file)),
      FILES_PER_REQUEST,
      BYTES_PER_REQUEST,
      sizeOf,
    );
    await run.send([...small, ...groupFiles(others.filter(isLarge), 1)], send);
    for (const file of clashing) await run.send([[file]], send);
    return run.results;
  }

  async delete(given: FileToDelete[], options: WriteCallOptions): Promise<FileResult[]> {
    const run = new BatchRun<object>(given.length, options.onProgress);
    await run.send(groupFiles(admit(given, run, true), FILES_PER_REQUEST), async (group) => {
      const json = { files: group.map(({ path, ifMatch }) => ({ path, ifMatch })) };
      const call = { ...optionsFor(group[0] as Numbered, options), json };
      for (const [file, answer] of await this.post('delete', group, call)) run.settle(file, answer, {});
    });
    return run.results;
  }

  async read(paths: string[], { signal, onProgress }: ReadManyOptions): Promise<FileResult<ReadFile>[]> {
    const run = new BatchRun<ReadFile>(paths.length, onProgress);
    const large: Numbered[] = [];
    let groups: Numbered[][] = groupFiles(
      admit(
        paths.map((path) => ({ path })),
        run,
        false,
      ),
      FILES_PER_REQUEST,
    );
    while (groups.length > 0) {
      const again: Numbered[][] = [];
      await run.send(groups, async (group) => {
        const json = { paths: group.map(({ path }) => path) };
        const deferred: Numbered[] = [];
        for (const [file, answer] of await this.post<Numbered, BatchReadResult>('read', group, { json, signal })) {
          if (answer.deferred) deferred.push(file);
          else if (answer.error?.code === 'too_large') large.push(file);
          else run.settle(file, answer, { etag: answer.etag ?? '', bytes: fromBase64(answer.content ?? '') });
        }
        // About as many will fit in each further answer as did in this one.
        again.push(...groupFiles(deferred, group.length - deferred.length));
      });
      groups = again;
    }
    await run.send(groupFiles(large, 1), async ([file]) => {
      const { bytes, etag } = await this.single.read((file as Numbered).path, { signal });
      run.succeed(file as Numbered, { bytes, etag });
    });
    return run.results;
  }

  /** Gives each file with its part of the answer. */
  private async post<File, Answer = BatchDeleteResult>(
    action: 'write' | 'read' | 'delete',
    group: File[],
    call: WriteCallOptions & { json: object },
  ): Promise<[File, Answer][]> {
    const kind = action === 'read' ? 'read' : 'keyed';
    const { files } = await this.connection.json<{ files: Answer[] }>({
      ...call,
      method: 'POST',
      path: `/v1/batch/${action}`,
      kind,
    });
    return group.map((file, at) => [file, files[at] as Answer]);
  }
}
