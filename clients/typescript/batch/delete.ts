import type { BatchDeleteFile } from '../../../common/contract/batch.js';
import type { Connection, WriteCallOptions } from '../connection.js';
import { groupFiles, optionsFor, postBatch } from './requests.js';
import { BatchRun, type FileResult } from './run.js';

export type FileToDelete = BatchDeleteFile;

export async function deleteFiles(
  connection: Connection,
  given: FileToDelete[],
  options: WriteCallOptions,
): Promise<FileResult[]> {
  const run = new BatchRun<object>(given.length, options.onProgress);
  await run.send(groupFiles(run.admit(given, { once: true })), async (group) => {
    const json = { files: group.map(({ path, ifMatch }) => ({ path, ifMatch })) };
    const call = { ...optionsFor(group[0], options), json };
    for (const [file, answer] of await postBatch(connection, 'delete', group, call)) run.settle(file, {}, answer);
  });
  return run.finish();
}
