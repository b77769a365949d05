import type { CallOptions } from '../../../common/deadline.js';
import { Policy } from '../../../common/rules/policy.js';
import type { SessionStore } from '../../agent/sessions/session-store.js';
import { addUndoNotice } from '../../agent/sessions/undo-notice.js';
import type { TurnUndo } from '../../agent/turns/run.js';
import { undoIdOf } from '../../files/change-sets/records.js';
import type { Caller } from '../../tenants/caller.js';
import type { Services } from '../services.js';

/**
 * The service undoes a failed turn without the key's rules, since a key may write files that it may not read. Only the
 * turn's own writes are taken back, and the caller is shown nothing of the undo. The undo is strict, because a retry
 * follows it, and would repeat any write that lives on in a renamed file.
 */
export function turnUndo(caller: Caller, services: Services, sessions: SessionStore): TurnUndo {
  const openHistory = async () =>
    (await services.callerFor({ ...caller, policy: Policy.OPEN.withoutPrivilege() })).files.history();
  const hasChanges = async (id: string, options: CallOptions) =>
    (await (await openHistory()).filesChanged(id, options)).length > 0;
  return {
    hasChanges,
    hasBegun: (turnId, options) => hasChanges(undoIdOf(turnId), options),
    undo: async (turnId, options) => {
      const undone = await (await openHistory()).undo(turnId, { ...options, isStrict: true });
      await addUndoNotice(sessions, undone, options);
    },
  };
}
