import type { CallOptions } from '../../../common/deadline.js';
import { nameSome, quote } from '../../../common/quote.js';
import type { UndoResult } from '../../history/undo.js';
import type { Session } from './records.js';
import type { SessionStore } from './session-store.js';
import { findTurn } from './transcript.js';

const NAMED_FILES = 20;
const KEPT = { notices: 20, undos: 200 };

/**
 * Stores a notice of an undo for the session's next turn. An undo that found nothing left to do is a repeat, and adds a
 * notice only if the first call died before it stored one.
 */
export async function addUndoNotice(store: SessionStore, undo: UndoResult, options: CallOptions): Promise<void> {
  if (undo.dryRun || undo.sessionId === undefined) return;
  const names = nameSome(
    undo.files.map((file) => quote(file.path)),
    NAMED_FILES,
  );
  const isRepeat = undo.files.every((file) => file.action === 'keep');

  const change = async (session: Session | null) => {
    if (!session) return undefined;
    const { notices, toldUndos } = session.inbox;
    const undoesUndo = toldUndos.includes(undo.undoes);
    // The turn's session may have ended, and another user may have begun one under the same id.
    if (!undoesUndo && !(await findTurn(store, session, undo.undoes, 0, options))) return undefined;
    const what = undoesUndo ? 'an earlier undo' : 'the changes of an earlier turn';
    const notice = `The user undid ${what}, in ${names}. Read a file again before you rely on it.`;
    if (toldUndos.includes(undo.id) && (isRepeat || notices.at(-1) === notice)) return undefined;
    session.inbox.notices = [...notices, notice].slice(-KEPT.notices);
    session.inbox.toldUndos = [...new Set([...toldUndos, undo.id])].slice(-KEPT.undos);
    return session;
  };
  await store.update(undo.sessionId, change, options);
}
