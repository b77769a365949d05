import type { Turn } from '../../agent/sessions/records.js';
import type { TurnHost } from '../../agent/turns/run.js';
import { settleTurn } from '../../agent/turns/settle.js';
import type { RequestContext } from '../chat/turn-options.js';
import { earlierTry, type TurnReceipt, turnReceipts } from '../chat/turn-request.js';

/**
 * The receipt of the turn that an earlier try with this `Idempotency-Key` began, or nothing if `fresh` is to begin.
 * A turn that was undone cannot go on, so the key passes from it to a new one.
 */
export async function turnOfKey(context: RequestContext, host: TurnHost, fresh: TurnReceipt) {
  const { caller, signal } = context;
  const earlier = await earlierTry(context, fresh);
  if (!earlier) return undefined;
  // An interrupted turn is resumed, unless its undo has begun.
  const abandons = ({ rollback }: Turn) => rollback === 'pending';
  const found = await settleTurn(host, earlier, { abandons, pings: () => true, signal });
  const wasUndone = found ? found.turn.rollback === 'done' : await host.turnUndo?.hasBegun(earlier.turnId, { signal });
  if (!wasUndone) return earlier;
  const passOn = (current: TurnReceipt | null) => (current && current.turnId !== earlier.turnId ? undefined : fresh);
  const receipt = await turnReceipts.update(caller.receipts, earlier.place, passOn, { signal });
  return receipt && receipt.turnId !== fresh.turnId ? receipt : undefined;
}
