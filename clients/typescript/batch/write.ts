import type { BatchWriteFile, BatchWriteResult } from '../../../common/contract/batch.js';
import { AfsError } from '../../../common/errors.js';
import { LIMITS } from '../../../common/limits.js';
import { ancestorsOf } from '../../../common/paths.js';
import { quote } from '../../../common/quote.js';
import type { Connection, WriteCallOptions } from '../connection.js';
import { toBase64 } from './base64.js';
import { groupFiles, optionsFor, postBatch } from './requests.js';
import { BatchRun, type FileResult, type Group, type Numbered } from './run.js';

/** The options of a file, which mean what they do in a single write. */
type Terms = Omit<BatchWriteFile, 'path' | 'content'>;

export interface FileToWrite extends Terms {
  path: string;
  /** A string is stored as UTF-8. A `Blob` is read only when its turn comes. */
  content: string | Uint8Array | Blob;
}

export type WrittenFile = Omit<BatchWriteResult, 'path' | 'error'>;

interface Outgoing extends Numbered, Terms {
  /** Its path in the canonical form. */
  name: string;
  content: Uint8Array | Blob;
}

const sizeOf = ({ content }: Outgoing): number => (content instanceof Blob ? content.size : content.length);

const isLarge = (file: Outgoing): boolean => sizeOf(file) > LIMITS.batchFileBytes;

const pickTerms = ({ overwrite, ifMatch, executable }: Terms): Terms => ({ overwrite, ifMatch, executable });

const pickWritten = ({ etag, created }: WrittenFile): WrittenFile => ({ etag, created });

/** It takes every form of bytes, as a single write does. It gives nothing for what is neither bytes nor text. */
function toBytes(content: unknown): Uint8Array | Blob | undefined {
  if (typeof content === 'string') return new TextEncoder().encode(content);
  if (content instanceof ArrayBuffer) return new Uint8Array(content);
  if (ArrayBuffer.isView(content)) return new Uint8Array(content.buffer, content.byteOffset, content.byteLength);
  return content instanceof Blob ? content : undefined;
}

/** Sends small files in batches, and each large one with `writeOne`. */
export async function writeFiles(
  connection: Connection,
  given: FileToWrite[],
  options: WriteCallOptions,
  writeOne: (path: string, content: Uint8Array | Blob, options: WriteCallOptions & Terms) => Promise<WrittenFile>,
): Promise<FileResult<WrittenFile>[]> {
  const run = new BatchRun<WrittenFile>(given.length, options.onProgress);
  const send = async (group: Group<Outgoing>) => {
    const [first] = group;
    const call = optionsFor(first, options);
    if (isLarge(first)) {
      const writing = writeOne(first.path, first.content, { ...pickTerms(first), ...call });
      return run.settleAlone(first, writing.then(pickWritten));
    }
    const encoded = await encodeFiles(group, run);
    const batch = { ...call, json: { files: [...encoded.values()] } };
    const answers = await postBatch<Outgoing, BatchWriteResult>(connection, 'write', [...encoded.keys()], batch);
    for (const [file, answer] of answers) run.settle(file, pickWritten(answer), answer);
  };

  const files = run.admit(given, { once: true }).flatMap((file) => {
    const content = toBytes(file.content);
    if (content) return [{ ...file, content }];
    run.fail(
      file,
      new AfsError('invalid_request', `The content for ${quote(file.path)} must be text, bytes or a Blob.`),
    );
    return [];
  });
  // The service sees a clash only with what is stored or in the same request, so such files go after the others.
  const clashing = findClashing(files);
  const others = files.filter((file) => !clashing.has(file));
  await run.send(planRequests(others), send);
  for (const group of planRequests([...clashing])) await run.send([group], send);
  return run.finish();
}

function planRequests(files: Outgoing[]): Group<Outgoing>[] {
  const small = files.filter((file) => !isLarge(file));
  return [...groupFiles(small, { sizeOf }), ...groupFiles(files.filter(isLarge), { count: 1 })];
}

/** The files whose names clash with an earlier one's, as `a` does with `a/b`. */
function findClashing(files: Outgoing[]): Set<Outgoing> {
  const [names, directories, clashing] = [new Set<string>(), new Set<string>(), new Set<Outgoing>()];
  for (const file of files) {
    const parents = ancestorsOf(file.name);
    if (directories.has(file.name) || parents.some((parent) => names.has(parent))) clashing.add(file);
    names.add(file.name);
    for (const parent of parents) directories.add(parent);
  }
  return clashing;
}

/** A `Blob` may stand for a local file that has changed or gone. That file then fails, and is left out. */
async function encodeFiles(files: Outgoing[], run: BatchRun<WrittenFile>): Promise<Map<Outgoing, BatchWriteFile>> {
  const encoded = new Map<Outgoing, BatchWriteFile>();
  for (const file of files) {
    const { path, content } = file;
    try {
      const bytes = content instanceof Blob ? new Uint8Array(await content.arrayBuffer()) : content;
      encoded.set(file, { path, content: toBase64(bytes), ...pickTerms(file) });
    } catch (cause) {
      const message = `The content for ${quote(path)} could not be read. Its file may have changed.`;
      run.fail(file, new AfsError('invalid_request', message, { cause }));
    }
  }
  return encoded;
}
