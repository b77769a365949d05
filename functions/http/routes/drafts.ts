import {
  discardAnswer,
  discardQuery,
  draftAnswer,
  draftQuery,
  draftsAnswer,
  draftsQuery,
  mergeAnswer,
  mergeRequest,
} from '../../../common/contract/drafts.js';
import type { ToolContext } from '../../tools/tool.js';
import { route, WRITE_HEADERS } from '../route.js';

export const routes = [
  route({
    method: 'GET',
    path: '/v1/drafts',
    access: 'tenant',
    honoursDraft: true,
    name: 'listDrafts',
    summary: 'List the drafts that have changes',
    query: draftsQuery,
    answer: draftsAnswer,
    handle: async ({ caller, query, signal }) => (await caller.files.drafts()).list({ ...query, signal }),
  }),
  route({
    method: 'GET',
    path: '/v1/drafts/{id}',
    access: 'tenant',
    honoursDraft: true,
    name: 'reviewDraft',
    summary: "Show a draft's changes with their diffs, and its conflicts",
    query: draftQuery,
    answer: draftAnswer,
    handle: async ({ caller, params, query, signal }) =>
      (await caller.files.drafts()).review(params.id, { ...query, signal }),
  }),
  route({
    method: 'POST',
    path: '/v1/drafts/{id}/merge',
    access: 'tenant',
    name: 'mergeDraft',
    summary: "Make a draft's changes among the real files, as a change set",
    headers: WRITE_HEADERS,
    body: mergeRequest,
    answer: mergeAnswer,
    handle: ({ caller, params, body, once }) =>
      once(async (options) => (await caller.files.drafts()).merge(params.id, { ...options, ...body })),
  }),
  route({
    method: 'DELETE',
    path: '/v1/drafts/{id}',
    access: 'tenant',
    honoursDraft: true,
    name: 'discardDraft',
    summary: "Remove a draft for good, or one file's change",
    headers: { 'Idempotency-Key': WRITE_HEADERS['Idempotency-Key'] },
    query: discardQuery,
    answer: discardAnswer,
    handle: ({ caller, request, params, once }) => {
      // The parsed query would take an empty path for none, and so discard everything.
      const path = new URL(request.url).searchParams.get('path') ?? undefined;
      const discard = async (options: ToolContext) => {
        await (await caller.files.drafts()).discard(params.id, { ...options, path });
        return { id: params.id };
      };
      return once(discard, { discardsDraft: true });
    },
  }),
];
