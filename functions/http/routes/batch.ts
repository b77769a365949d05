import {
  type BatchDeleteResult,
  batchDeleteAnswer,
  batchDeleteRequest,
  batchReadAnswer,
  batchReadRequest,
  batchWriteAnswer,
  batchWriteRequest,
} from '../../../common/contract/batch.js';
import { noteInRequestLog } from '../../core/log.js';
import { JOB, route, WRITE_HEADERS } from '../route.js';

/** The status is 200 whatever became of each file, so the request's line counts those that were left out. */
function logged<Answer extends { files: BatchDeleteResult[] }>(answer: Answer): Answer {
  noteInRequestLog({ files: answer.files.length, filesLeftOut: answer.files.filter(({ error }) => error).length });
  return answer;
}

export const routes = [
  route({
    method: 'POST',
    path: '/v1/batch/write',
    access: 'tenant',
    honoursDraft: true,
    name: 'writeFiles',
    summary: 'Store many small files, each under its own condition',
    headers: WRITE_HEADERS,
    body: batchWriteRequest,
    answer: batchWriteAnswer,
    handle: ({ caller, body, once }) =>
      once(async (options) => ({ files: await caller.files.writeMany(body.files, options) }), JOB).then(logged),
  }),
  route({
    method: 'POST',
    path: '/v1/batch/read',
    access: 'tenant',
    honoursDraft: true,
    name: 'readFiles',
    summary: 'Download many small files',
    body: batchReadRequest,
    answer: batchReadAnswer,
    handle: async ({ caller, body, signal }) => logged({ files: await caller.files.readMany(body.paths, { signal }) }),
  }),
  route({
    method: 'POST',
    path: '/v1/batch/delete',
    access: 'tenant',
    honoursDraft: true,
    name: 'deleteFiles',
    summary: 'Delete many files, each under its own condition, keeping their versions',
    headers: WRITE_HEADERS,
    body: batchDeleteRequest,
    answer: batchDeleteAnswer,
    handle: ({ caller, body, once }) =>
      once(async (options) => ({ files: await caller.files.deleteMany(body.files, options) }), JOB).then(logged),
  }),
];
