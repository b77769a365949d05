import type { BatchDeleteResult } from '../../../common/contract/batch.js';
import type { Connection, WriteCallOptions } from '../connection.js';
import type { Group, Numbered } from './run.js';

/** As many as the service works on together. */
const FILES_PER_REQUEST = 250;
/** In base64, and with the longest paths, this many bytes of files stay within the limit of a request's body. */
const BYTES_PER_REQUEST = 2 * 1024 * 1024;

/** Cuts files into requests, in their order. */
export function groupFiles<File>(files: File[], { count = FILES_PER_REQUEST, sizeOf = (_: File): number => 0 } = {}) {
  const groups: Group<File>[] = [];
  let bytes = 0;
  for (const file of files) {
    const last = groups.at(-1);
    bytes += sizeOf(file);
    if (last && last.length < count && bytes <= BYTES_PER_REQUEST) last.push(file);
    else {
      groups.push([file]);
      bytes = sizeOf(file);
    }
  }
  return groups;
}

/** The options of the request that begins with this file. Each request needs a key of its own. */
export function optionsFor({ index }: Numbered, { signal, changeSet, idempotencyKey }: WriteCallOptions) {
  return { signal, changeSet, idempotencyKey: idempotencyKey && `${idempotencyKey}/${index}` };
}

/** Sends one batch, and gives each file with its part of the answer. */
export async function postBatch<File, Answer = BatchDeleteResult>(
  connection: Connection,
  action: 'write' | 'read' | 'delete',
  files: File[],
  call: WriteCallOptions & { json: object },
): Promise<[File, Answer][]> {
  const kind = action === 'read' ? 'read' : 'keyed';
  const answer = await connection.json<{ files: Answer[] }>({
    ...call,
    method: 'POST',
    path: `/v1/batch/${action}`,
    kind,
  });
  return files.map((file, at) => [file, answer.files[at] as Answer]);
}
