import { retrieveAnswer, retrieveRequest } from '../../../common/contract/retrieve.js';
import { searchAnswer, searchRequest } from '../../../common/contract/search.js';
import { route } from '../route.js';

// In a new process, this loads while the caller's key is being read. If it fails, the search itself will say so.
import('../../search/search.js').catch(() => {});

export const routes = [
  route({
    method: 'POST',
    path: '/v1/search',
    access: 'tenant',
    honoursDraft: true,
    name: 'search',
    summary: 'Find the lines that match a regular expression',
    body: searchRequest,
    answer: searchAnswer,
    handle: ({ caller, body, signal }) => caller.files.search({ ...body, signal }),
  }),
  route({
    method: 'POST',
    path: '/v1/retrieve',
    access: 'tenant',
    honoursDraft: true,
    name: 'retrieve',
    summary: 'Find the passages that best answer a question',
    body: retrieveRequest,
    answer: retrieveAnswer,
    handle: ({ caller, body, signal }) => caller.files.retrieve({ ...body, signal }),
  }),
];
