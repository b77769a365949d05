import { diffAnswer, diffQuery, restoreTreeAnswer, restoreTreeRequest } from '../../../common/contract/history.js';
import { route, WRITE_HEADERS } from '../route.js';

export const routes = [
  route({
    method: 'GET',
    path: '/v1/diff',
    access: 'tenant',
    honoursDraft: true,
    name: 'diffTimes',
    summary: 'Show what changed between two times, whoever wrote it',
    query: diffQuery,
    answer: diffAnswer,
    handle: ({ caller, query, signal }) => caller.files.history().diff({ ...query, signal }),
  }),
  route({
    method: 'POST',
    path: '/v1/restore',
    access: 'tenant',
    honoursDraft: true,
    name: 'restoreTree',
    summary: 'Put a directory, or all files, back as they were at a time',
    headers: WRITE_HEADERS,
    body: restoreTreeRequest,
    answer: restoreTreeAnswer,
    handle: ({ caller, body, once }) => once((options) => caller.files.history().restoreTree({ ...options, ...body })),
  }),
];
