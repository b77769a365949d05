import { pathAnswer } from '../../../common/contract/files.js';
import { route } from '../route.js';

export const routes = [
  route({
    method: 'DELETE',
    path: '/v1/roots/{path}',
    access: 'tenant',
    name: 'eraseRoot',
    summary:
      "Erase one user: a directory's files and versions, and the sessions, change sets and cached text of its root",
    answer: pathAnswer,
    handle: async ({ caller, params, signal }) => ({
      path: await caller.files.history().eraseRoot(params.path, { signal }),
    }),
  }),
];
