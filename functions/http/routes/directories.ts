import {
  deleteDirectoryAnswer,
  deleteDirectoryQuery,
  directoryRequest,
  listAnswer,
  listQuery,
  pathAnswer,
  transferRequest,
  treeAnswer,
  unzipAnswer,
  unzipRequest,
} from '../../../common/contract/files.js';
import { AfsError } from '../../../common/errors.js';
import { normalizeDirectory } from '../../../common/paths.js';
import { quote } from '../../../common/quote.js';
import { explainIfAsked, parseOverwrite } from '../file-response.js';
import { EXPLAIN_HEADER, iso, JOB, route, SHORT_RECEIPT, WRITE_HEADERS } from '../route.js';

const headers = { 'Idempotency-Key': WRITE_HEADERS['Idempotency-Key'] };

export const routes = [
  route({
    method: 'GET',
    path: '/v1/files',
    access: 'tenant',
    honoursDraft: true,
    name: 'listFiles',
    summary: 'List a directory, in path order',
    query: listQuery,
    answer: listAnswer,
    handle: async ({ caller, query, signal }) => {
      const { entries, nextCursor } = await caller.files.list({ ...query, signal });
      return {
        entries: entries.map((entry) => ({ ...entry, modifiedAt: entry.modifiedAt && iso(entry.modifiedAt) })),
        nextCursor,
      };
    },
  }),
  route({
    method: 'POST',
    path: '/v1/directories',
    access: 'tenant',
    honoursDraft: true,
    name: 'createDirectory',
    summary: 'Make a directory that is listed even while it is empty',
    headers,
    body: directoryRequest,
    status: 201,
    answer: pathAnswer,
    handle: ({ caller, body, once }) =>
      once(async (options) => ({ path: await caller.files.createDirectory(body.path, options) })),
  }),
  route({
    method: 'DELETE',
    path: '/v1/directories/{path}',
    access: 'tenant',
    honoursDraft: true,
    name: 'deleteDirectory',
    summary: 'Remove an empty directory, or with recursive one with all that it holds',
    headers: WRITE_HEADERS,
    query: deleteDirectoryQuery,
    answer: deleteDirectoryAnswer,
    handle: ({ caller: { files }, params: { path }, query, once }) =>
      once(
        async (options) => {
          const deleted = query.recursive
            ? await files.deleteDirectoryTree(path, options)
            : (await files.deleteDirectory(path, options)) && {};
          if (deleted) return { path: normalizeDirectory(path), ...deleted };
          throw new AfsError(
            'not_found',
            `There is no directory ${quote(path)}. List its parent to see what there is.`,
          );
        },
        { isJob: query.recursive },
      ),
  }),
  ...(['move', 'copy'] as const).map((name) =>
    route({
      method: 'POST',
      path: `/v1/${name}`,
      access: 'tenant',
      honoursDraft: true,
      name,
      summary: `${name === 'move' ? 'Move' : 'Copy'} a file, or a directory with all that it holds`,
      headers: { ...WRITE_HEADERS, ...EXPLAIN_HEADER },
      body: transferRequest,
      answer: treeAnswer,
      handle: ({ caller, request, body: { from, to, ...asked }, once }) =>
        once(async (options) => {
          const { files, skipped } = await explainIfAsked(caller.files, request)[name](from, to, {
            ...options,
            ...parseOverwrite(asked),
          });
          return { files, skipped };
        }, SHORT_RECEIPT),
    }),
  ),
  route({
    method: 'POST',
    path: '/v1/unzip',
    access: 'tenant',
    honoursDraft: true,
    name: 'unzip',
    summary: "Unpack a ZIP, or an e-mail's attachments, into a directory",
    headers: { ...WRITE_HEADERS, ...EXPLAIN_HEADER },
    body: unzipRequest,
    answer: unzipAnswer,
    handle: ({ caller, request, body: { from, to, ...asked }, once }) =>
      once((options) => explainIfAsked(caller.files, request).unzip(from, to, { ...options, ...asked }), JOB),
  }),
];
