import type { BatchReadResult } from '../../../common/contract/batch.js';
import type { CallOptions } from '../../../common/deadline.js';
import type { Connection, WriteCallOptions } from '../connection.js';
import { fromBase64 } from './base64.js';
import { groupFiles, postBatch } from './requests.js';
import { BatchRun, type FileResult, type Group, type Numbered } from './run.js';

export interface ReadFile {
  bytes: Uint8Array<ArrayBuffer>;
  etag: string;
  /** Is set if the file has the executable bit. */
  executable?: boolean;
}

export type ReadManyOptions = Pick<WriteCallOptions, 'signal' | 'onProgress'>;

/** Asks again for what did not fit in an answer, and fetches each large file with `readOne`. */
export async function readFiles(
  connection: Connection,
  paths: string[],
  { signal, onProgress }: ReadManyOptions,
  readOne: (path: string, options: CallOptions) => Promise<ReadFile>,
): Promise<FileResult<ReadFile>[]> {
  const run = new BatchRun<ReadFile>(paths.length, onProgress);
  const large: Numbered[] = [];
  const given = paths.map((path) => ({ path }));
  let groups: Group<Numbered>[] = groupFiles(run.admit(given, { once: false }));
  while (groups.length > 0) {
    const again: Group<Numbered>[] = [];
    await run.send(groups, async (group) => {
      const call = { json: { paths: group.map(({ path }) => path) }, signal };
      const deferred: Numbered[] = [];
      for (const [file, answer] of await postBatch<Numbered, BatchReadResult>(connection, 'read', group, call)) {
        const { etag = '', content = '', executable, error } = answer;
        if (answer.deferred && group.length > 1) deferred.push(file);
        else if (error?.code === 'too_large') large.push(file);
        else run.settle(file, { etag, bytes: fromBase64(content), executable }, answer);
      }
      // About as many will fit in each further answer as did in this one.
      again.push(...groupFiles(deferred, { count: group.length - deferred.length }));
    });
    groups = again;
  }
  await run.send(groupFiles(large, { count: 1 }), ([file]) => {
    const reading = readOne(file.path, { signal }).then(({ bytes, etag, executable }) => ({ bytes, etag, executable }));
    return run.settleAlone(file, reading);
  });
  return run.finish();
}
