import type { Approval, CallerToolResult, ChatAnswer, ToolCall } from '../../common/contract/chat.js';
import { showApproval, showPendingCall } from './chat-display.js';
import type { Terminal } from './terminal.js';

/* What a paused turn asks of the user. Each question gives `undefined` if the input ends before it is answered. */

export type Waiting = Pick<ChatAnswer, 'approvals' | 'pendingToolCalls'>;

export const isWaiting = (turn: Waiting): boolean => turn.approvals.length > 0 || turn.pendingToolCalls.length > 0;

export async function askForApproval(terminal: Terminal, approval: Approval) {
  showApproval(terminal, approval);
  const said = await terminal.ask('Allow it? [y/N, or say why not] ');
  if (said === undefined) return undefined;
  const reason = /^(y|yes|n|no|)$/i.test(said) ? undefined : said.slice(0, 2000);
  return { approvalId: approval.id, approve: /^y(es)?$/i.test(said), reason };
}

export async function askForResults(terminal: Terminal, calls: ToolCall[]): Promise<CallerToolResult[] | undefined> {
  const results: CallerToolResult[] = [];
  for (const call of calls) {
    showPendingCall(terminal, call);
    const text = await terminal.ask('Result: ');
    if (text === undefined) return undefined;
    results.push({ id: call.id, text });
  }
  return results;
}
