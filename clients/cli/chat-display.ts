import type { Approval, ChatAnswer, ChatEvent, ToolCall } from '../../common/contract/chat.js';
import { escapeInvisible } from '../../common/quote.js';
import { revealDiff } from './change-lines.js';
import { diffStyle } from './output.js';
import type { Terminal } from './terminal.js';

const LINE_LENGTH = 160;

const STOPS: Record<NonNullable<ChatAnswer['stopReason']>, string> = {
  cancelled: 'it was cancelled',
  interrupted: 'it was interrupted',
  step_limit: 'it reached the limit on model calls',
  time_limit: 'it ran out of time',
  size_limit: 'it grew too large',
  output_limit: "the reply reached the model's limit on output",
};

const brief = (text: string): string =>
  escapeInvisible(text.length > LINE_LENGTH ? `${text.slice(0, LINE_LENGTH)}…` : text);

const describeCall = (call: ToolCall): string => brief(`${call.name} ${JSON.stringify(call.arguments)}`);

export function showEvent(terminal: Terminal, event: ChatEvent): void {
  if (event.type === 'text') terminal.write(event.delta);
  else if (event.type === 'retry') terminal.line(`Trying again. ${event.reason}`, 'yellow');
  else if (event.type === 'tool_call') terminal.line(`→ ${describeCall(event.toolCall)}`, 'dim');
  else if (event.type === 'tool_result') {
    const { ok, text = '' } = event.toolCall;
    terminal.line(`← ${brief(text.trim().replace(/\s+/g, ' '))}`, ok ? 'dim' : 'red');
  }
}

export function showApproval(terminal: Terminal, { toolCall, changes, askedAgain }: Approval): void {
  if (askedAgain) terminal.line('The file has changed since you approved this.', 'yellow');
  terminal.line(`Needs approval: ${describeCall(toolCall)}`, 'yellow');
  for (const line of changes.flatMap((change) => revealDiff(change.diff))) {
    terminal.line(`  ${line}`, diffStyle(line));
  }
}

/** The arguments are shown whole, since the user answers by them. */
export function showPendingCall(terminal: Terminal, { name, arguments: args }: ToolCall): void {
  terminal.line(`Needs a result: ${name} ${JSON.stringify(args)}`, 'yellow');
}

export function showOutcome(terminal: Terminal, { stopReason, warnings, changes }: ChatAnswer): void {
  terminal.endLine();
  if (stopReason) terminal.line(`The turn stopped: ${STOPS[stopReason]}.`, 'yellow');
  for (const warning of warnings) terminal.line(warning, 'yellow');
  const files = changes.map(({ kind, path }) => `${kind} ${path}`);
  if (files.length > 0) terminal.line(`Files: ${files.join(', ')}. /undo takes this back.`, 'dim');
}
