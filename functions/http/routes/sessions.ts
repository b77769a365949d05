import pMap from 'p-map';
import {
  approvalRequest,
  chatAnswer,
  deletedSession,
  sessionAnswer,
  sessionQuery,
  sessionSummary,
  sessionsAnswer,
  sessionsQuery,
  toolResultsRequest,
} from '../../../common/contract/chat.js';
import { badCursorError } from '../../../common/errors.js';
import { requireModel } from '../../agent/models/connect.js';
import { followAttachments } from '../../agent/sessions/attached-files.js';
import type { Turn } from '../../agent/sessions/records.js';
import { busyError, visibleTo } from '../../agent/sessions/session-store.js';
import { readTurns } from '../../agent/sessions/transcript.js';
import { showSession, showTurn } from '../../agent/sessions/views.js';
import { answerApproval, cancelTurn } from '../../agent/turns/resume.js';
import { LISTED_CHANGES } from '../../agent/turns/run-turn.js';
import { answerToolCalls } from '../../agent/turns/tool-results.js';
import { turnHost } from '../chat/turn-host.js';
import { turnResponse } from '../chat/turn-response.js';
import { route } from '../route.js';

function turnNumberIn(cursor: string | undefined): number | undefined {
  if (cursor === undefined) return undefined;
  if (/^\d{1,9}$/.test(cursor)) return Number(cursor);
  throw badCursorError();
}

export const sessionRoutes = [
  route({
    method: 'GET',
    path: '/v1/sessions',
    access: 'tenant',
    honoursDraft: true,
    name: 'listSessions',
    summary: 'List the chat sessions that the key may see, newest first',
    query: sessionsQuery,
    answer: sessionsAnswer,
    handle: async (context) => {
      const { query, signal } = context;
      const { sessions, viewer } = turnHost(context);
      const page = await sessions.list(viewer, { ...query, signal });
      return { ...page, sessions: page.sessions.map((session) => showSession(sessions, session)) };
    },
  }),
  route({
    method: 'GET',
    path: '/v1/sessions/{id}',
    access: 'tenant',
    honoursDraft: true,
    name: 'getSession',
    summary: "Read a session's transcript",
    query: sessionQuery,
    answer: sessionAnswer,
    handle: async (context) => {
      const { caller, query, signal } = context;
      const { id } = context.params;
      const { sessions, viewer } = turnHost(context);
      const before = turnNumberIn(query.cursor);
      const session = visibleTo(viewer, id, await sessions.read(id, { signal }));
      const { turns, more } = await readTurns(sessions, session, { before, limit: query.limit, signal });
      const show = async (turn: Turn) => ({
        ...showTurn(sessions, session, turn),
        ...(await followAttachments(caller.files, turn, { signal })),
      });
      const shown = await pMap(turns, show, { concurrency: 8 });
      // A turn stores its list of changes when it ends, which an interrupted one has not done.
      const last = shown.at(-1);
      if (last?.status === 'interrupted') {
        last.changes = (await caller.files.history().filesChanged(last.turnId, { signal })).slice(0, LISTED_CHANGES);
      }
      return {
        ...showSession(sessions, session),
        turns: shown,
        nextCursor: more ? String(turns[0]?.number) : undefined,
      };
    },
  }),
  route({
    method: 'DELETE',
    path: '/v1/sessions/{id}',
    access: 'tenant',
    honoursDraft: true,
    name: 'deleteSession',
    summary: 'Delete a session and its transcript for good. Its files and change sets stay',
    answer: deletedSession,
    handle: async (context) => {
      const { signal } = context;
      const { id } = context.params;
      const { sessions, viewer } = turnHost(context);
      if (sessions.isHeld(visibleTo(viewer, id, await sessions.read(id, { signal })))) throw busyError();
      await sessions.purge(id, { signal });
      return { id };
    },
  }),
  route({
    method: 'POST',
    path: '/v1/sessions/{id}/approvals',
    access: 'tenant',
    honoursDraft: true,
    name: 'answerApproval',
    summary: 'Approve or decline the call that a turn waits on, and take the turn on. Safe to repeat',
    body: approvalRequest,
    answer: chatAnswer,
    handle: async (context) => {
      const { services, params, body, signal } = context;
      await requireModel(services.chat);
      const turn = await answerApproval(turnHost(context), params.id, body, { signal });
      return turnResponse(turn, context, body.stream);
    },
  }),
  route({
    method: 'POST',
    path: '/v1/sessions/{id}/tool-results',
    access: 'tenant',
    honoursDraft: true,
    name: 'sendToolResults',
    summary: 'Give a turn the results of your own tools, and take the turn on. Safe to repeat',
    body: toolResultsRequest,
    answer: chatAnswer,
    handle: async (context) => {
      const { services, params, body, signal } = context;
      await requireModel(services.chat);
      const turn = await answerToolCalls(turnHost(context), params.id, { results: body.results }, { signal });
      return turnResponse(turn, context, body.stream);
    },
  }),
  route({
    method: 'POST',
    path: '/v1/sessions/{id}/cancel',
    access: 'tenant',
    honoursDraft: true,
    name: 'cancelTurn',
    summary: 'Stop the turn that is running or waiting. What it has changed stays',
    answer: sessionSummary,
    handle: async (context) => {
      const { params, signal } = context;
      const host = turnHost(context);
      return showSession(host.sessions, await cancelTurn(host, params.id, { signal }));
    },
  }),
];
