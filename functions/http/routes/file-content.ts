import { AfsError } from '../../../common/errors.js';
import { normalizePath } from '../../../common/paths.js';
import { chooseFiles, explainIfAsked, fileResponse, parseConditions, parseExecutable } from '../file-response.js';
import { EXPLAIN_HEADER, route, SHORT_RECEIPT, WRITE_HEADERS } from '../route.js';

const schemas = () => import('../../../common/contract/files.js');

const CONDITIONS = {
  'If-Match': 'Go ahead only if the file has this ETag.',
  'If-None-Match': 'Go ahead only if the file does not have this ETag; with *, only if there is no file.',
};

const reading = {
  path: '/v1/files/{path}',
  access: 'tenant',
  honoursDraft: true,
  looseQuery: {
    version: 'The id of an older version to read.',
    at: 'Read the file as it was at this time, such as 2027-01-31T09:00:00Z.',
  },
  answer: '*/*',
} as const;

export const routes = [
  route({
    ...reading,
    method: 'GET',
    name: 'readFile',
    summary: "Download a file's bytes",
    headers: { ...CONDITIONS, ...EXPLAIN_HEADER, Range: 'One range of bytes.' },
    statuses: { 206: 'The range asked for.', 304: 'The file still has that ETag.' },
    handle: (context) => fileResponse(chooseFiles(context.caller.files, context.request), context.params.path, context),
  }),
  route({
    ...reading,
    method: 'HEAD',
    name: 'statFile',
    summary: "Get a file's ETag, its size in X-File-Size, and X-Executable if it has that bit",
    headers: CONDITIONS,
    statuses: { 304: 'The file still has that ETag.' },
    handle: (context) => fileResponse(chooseFiles(context.caller.files, context.request), context.params.path, context),
  }),
  route({
    method: 'PUT',
    path: '/v1/files/{path}',
    access: 'tenant',
    honoursDraft: true,
    name: 'writeFile',
    summary: 'Store any bytes as a file',
    headers: { ...CONDITIONS, ...WRITE_HEADERS },
    looseQuery: {
      executable: 'With true or false, sets or clears the executable bit. By default the file keeps its own.',
    },
    body: 'bytes',
    answer: async () => (await schemas()).writeAnswer,
    handle: async ({ caller, params, request, body, once }) => {
      if (request.headers.has('content-range')) {
        throw new AfsError('invalid_request', 'A PUT replaces the whole file, so it takes no Content-Range.');
      }
      const executable = parseExecutable(request);
      const written = await once(
        (options) => caller.files.write(params.path, body, { ...options, ...parseConditions(request), executable }),
        SHORT_RECEIPT,
      );
      return Response.json(written, { headers: written.etag ? { ETag: `"${written.etag}"` } : {} });
    },
  }),
  route({
    method: 'DELETE',
    path: '/v1/files/{path}',
    access: 'tenant',
    honoursDraft: true,
    name: 'deleteFile',
    summary: 'Delete a file, keeping its versions',
    headers: { 'If-Match': CONDITIONS['If-Match'], ...WRITE_HEADERS, ...EXPLAIN_HEADER },
    answer: async () => (await schemas()).pathAnswer,
    handle: ({ caller, params, request, once }) =>
      once(async (options) => {
        const files = explainIfAsked(caller.files, request);
        if (!(await files.delete(params.path, { ...options, ...parseConditions(request) })))
          throw await files.missing(params.path, options);
        return { path: normalizePath(params.path) };
      }, SHORT_RECEIPT),
  }),
];
