import pMap from 'p-map';
import type { CallOptions } from '../../../common/deadline.js';
import { clip } from '../messages.js';
import { type SessionStore, sees, type Viewer } from './session-store.js';
import { readTurnsNewestFirst } from './transcript.js';

const MESSAGE_BYTES = 200;

/** The start of each turn's message, by the turn's id. A turn in a session that the viewer may not see is left out. */
export async function readTurnMessages(
  store: SessionStore,
  viewer: Viewer,
  turns: { sessionId: string; turnId: string }[],
  options: CallOptions,
): Promise<Map<string, string>> {
  const messages = new Map<string, string>();
  const readSession = async (id: string) => {
    const session = await store.read(id, options);
    if (!session || !sees(viewer, session)) return;
    const wanted = new Set(turns.filter(({ sessionId }) => sessionId === id).map(({ turnId }) => turnId));
    for await (const turn of readTurnsNewestFirst(store, session, () => true, options)) {
      if (wanted.delete(turn.id)) messages.set(turn.id, clip(turn.message.trim().replace(/\s+/g, ' '), MESSAGE_BYTES));
      if (wanted.size === 0) break;
    }
  };
  await pMap(new Set(turns.map(({ sessionId }) => sessionId)), readSession, { concurrency: 8 });
  return messages;
}
