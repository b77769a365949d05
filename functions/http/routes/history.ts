import { pathAnswer, writeAnswer } from '../../../common/contract/files.js';
import {
  changeSet,
  changeSetQuery,
  changeSetsAnswer,
  changeSetsQuery,
  purgeQuery,
  restoreRequest,
  undoAnswer,
  undoRequest,
  versionsAnswer,
  versionsQuery,
} from '../../../common/contract/history.js';
import { AfsError, isAfsError } from '../../../common/errors.js';
import { normalizePath } from '../../../common/paths.js';
import { readTurnMessages } from '../../agent/sessions/turn-messages.js';
import { addUndoNotice } from '../../agent/sessions/undo-notice.js';
import type { ChangeSet } from '../../history/change-sets.js';
import { awaitTurnOfSet, sessionsUnder } from '../chat/running-turn.js';
import { parseConditions } from '../file-response.js';
import { iso, JOB, type RouteContext, route, WRITE_HEADERS } from '../route.js';

type Context = RouteContext<string, { messages?: boolean }, unknown, 'tenant'>;

/**
 * Gives the function that turns each of these sets into its answer. A turn's message is read from its session, and not
 * stored with the set, so that deleting the session removes it.
 */
async function createPresenter(sets: ChangeSet[], { caller, services, query, signal }: Omit<Context, 'params'>) {
  const turnOf = ({ id, original = id }: ChangeSet) => original;
  const turns = sets.flatMap((set) => (set.sessionId ? [{ sessionId: set.sessionId, turnId: turnOf(set) }] : []));
  const sessions = sessionsUnder(caller, services);
  const viewer = { subject: caller.subject, privileged: caller.policy.privileged };
  const messages = query.messages ? await readTurnMessages(sessions, viewer, turns, { signal }) : undefined;
  return (set: ChangeSet) => ({ ...set, createdAt: iso(set.createdAt), message: messages?.get(turnOf(set)) });
}

const retryHeader = { 'Idempotency-Key': WRITE_HEADERS['Idempotency-Key'] };

export const routes = [
  route({
    method: 'GET',
    path: '/v1/versions/{path}',
    access: 'tenant',
    honoursDraft: true,
    name: 'listVersions',
    summary: "List a file's versions, under its earlier names too, newest first",
    query: versionsQuery,
    answer: versionsAnswer,
    handle: async ({ caller, params, query, signal }) => {
      const { versions, nextCursor } = await caller.files.history().versions(params.path, { ...query, signal });
      return { versions: versions.map((version) => ({ ...version, modifiedAt: iso(version.modifiedAt) })), nextCursor };
    },
  }),
  route({
    method: 'POST',
    path: '/v1/versions/{path}',
    access: 'tenant',
    honoursDraft: true,
    name: 'restoreVersion',
    summary: 'Restore a version, or bring back a deleted file',
    headers: { 'If-Match': 'Go ahead only if the file has this ETag.', ...WRITE_HEADERS },
    body: restoreRequest,
    answer: writeAnswer,
    handle: ({ caller, params, body, request, once }) =>
      once(async (options) =>
        caller.files.history().restore(params.path, { ...options, ...body, ...parseConditions(request) }),
      ),
  }),
  route({
    method: 'DELETE',
    path: '/v1/versions/{path}',
    access: 'tenant',
    name: 'purgeFile',
    summary: 'Purge a file, or only its old versions, under all its names and for good',
    headers: { 'If-Match': 'Go ahead only if the file has this ETag.', ...retryHeader },
    query: purgeQuery,
    answer: pathAnswer,
    handle: ({ caller, params, query, request, once }) =>
      once(async (options) => {
        await caller.files.history().purge(params.path, { ...options, ...query, ...parseConditions(request) });
        return { path: normalizePath(params.path) };
      }),
  }),
  route({
    method: 'GET',
    path: '/v1/changes',
    access: 'tenant',
    honoursDraft: true,
    name: 'listChangeSets',
    summary: 'List the change sets, newest first',
    query: changeSetsQuery,
    answer: changeSetsAnswer,
    handle: async (context) => {
      const { caller, query, signal } = context;
      const { changeSets, nextCursor } = await caller.files.history().changeSets({ ...query, signal });
      return { changeSets: changeSets.map(await createPresenter(changeSets, context)), nextCursor };
    },
  }),
  route({
    method: 'GET',
    path: '/v1/changes/{id}',
    access: 'tenant',
    honoursDraft: true,
    name: 'getChangeSet',
    summary: 'Show a change set as unified diffs',
    query: changeSetQuery,
    answer: changeSet,
    handle: async (context) => {
      const { caller, params, query, signal } = context;
      const set = await caller.files.history().changeSet(params.id, { ...query, signal });
      return (await createPresenter([set], context))(set);
    },
  }),
  route({
    method: 'POST',
    path: '/v1/changes/{id}/undo',
    access: 'tenant',
    honoursDraft: true,
    name: 'undoChangeSet',
    summary: "Take a change set back, keeping others' later work",
    headers: retryHeader,
    body: undoRequest,
    answer: undoAnswer,
    handle: ({ caller, services, params, body, once }) =>
      once(async ({ signal, operation }) => {
        await awaitTurnOfSet(caller, services, params.id, { signal });
        const result = await caller.files.history().undo(params.id, { ...body, signal, operation });
        const { sessionId: _, inRoot, ...undone } = result;
        await addUndoNotice(sessionsUnder(caller, services, inRoot?.root), inRoot?.undo ?? result, {}).catch(
          (cause) => {
            if (!isAfsError(cause, 'unavailable')) throw cause;
            const message =
              'The changes are undone, but their chat session could not be told. Send the same request again.';
            throw new AfsError('outcome_unknown', message, { cause });
          },
        );
        return undone;
      }, JOB),
  }),
];
