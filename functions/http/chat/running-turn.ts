import { type CallOptions, sleep } from '../../../common/deadline.js';
import { AfsError } from '../../../common/errors.js';
import { lastTurn } from '../../agent/sessions/records.js';
import { SessionStore } from '../../agent/sessions/session-store.js';
import { changeKeys, headers } from '../../files/change-sets/records.js';
import { rootFolder } from '../../layers/roots.js';
import { withPrefix } from '../../storage/prefixed-store.js';
import type { Caller } from '../../tenants/caller.js';
import type { Services } from '../services.js';

/** A turn sees a cancel within a second, and then finishes the write that is under way. */
const POLLS = 16;
const POLL_MS = 125;

/** The sessions of a root beneath the caller's, or the caller's own. */
export const sessionsUnder = (caller: Caller, { chat }: Services, root = ''): SessionStore =>
  new SessionStore(withPrefix(caller.state, rootFolder(root)), caller.clock, chat.sessionDays);

/** If a change set is that of a running turn, or undoes one, it waits briefly for the turn's end, and then throws. */
export async function awaitTurnOfSet(caller: Caller, services: Services, id: string, { signal }: CallOptions) {
  const header = await headers.read(caller.state, changeKeys.header(id), { signal });
  if (header?.sessionId === undefined) return;
  const sessions = sessionsUnder(caller, services, header.root);
  for (let poll = 0; poll < POLLS; poll++) {
    const session = await sessions.read(header.sessionId, { signal });
    if (!session || !sessions.isHeld(session) || ![id, header.undoes].includes(lastTurn(session).id)) return;
    await sleep(POLL_MS, signal);
  }
  throw new AfsError(
    'conflict',
    'The chat turn that makes these changes is still running, so nothing was undone. Stop it or wait for its end, and undo it then.',
  );
}
