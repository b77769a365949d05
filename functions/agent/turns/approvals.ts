import { type ApprovalMode, approvalMode } from '../../../common/contract/chat.js';
import type { PlannedChange } from '../../files/write-options.js';
import type { ToolOutcome } from '../../tools/result.js';
import { executeTool, type ToolContext } from '../../tools/tool.js';
import type { AgentTool } from '../context-provider.js';
import type { ProposedChange } from '../sessions/records.js';

export const stricter = (a: ApprovalMode, b: ApprovalMode = 'none'): ApprovalMode =>
  approvalMode.options.indexOf(a) < approvalMode.options.indexOf(b) ? b : a;

/** Says whether a change of this kind needs approval in this mode. */
export const isGuarded = (mode: ApprovalMode, { kind }: Pick<PlannedChange, 'kind'>): boolean =>
  mode === 'writes' || (mode === 'destructive' && kind !== 'create' && kind !== 'append');

/** Judges a call by the changes that its preview showed. If it showed none, it is judged by its tool's `effect`. */
export function needsApproval(mode: ApprovalMode, tool: AgentTool, changes: ProposedChange[]): boolean {
  if (changes.length > 0) return changes.some((change) => isGuarded(mode, change));
  return isGuarded(mode, { kind: tool.effect === 'destructive' ? 'overwrite' : 'create' });
}

/** Names one change to one state of one file. */
export const fingerprintChange = ({ kind, path, to, etag }: Omit<PlannedChange, 'diff'>): string =>
  JSON.stringify([kind, path, to, etag]);

/** A call that changes several files does so in no fixed order. */
export const sameChanges = (a: ProposedChange[], b: ProposedChange[]): boolean =>
  a.map(fingerprintChange).sort().join() === b.map(fingerprintChange).sort().join();

/** The changes that a call would make, or the failure that it would meet. It changes nothing. */
export async function preview(
  tool: AgentTool,
  args: object,
  context: ToolContext,
): Promise<ProposedChange[] | ToolOutcome> {
  const changes: ProposedChange[] = [];
  if (!tool.previews) return changes;
  const inspect = async ({ kind, path, to, etag, diff }: PlannedChange) => {
    changes.push({ kind, path, to, etag, diff: await diff() });
  };
  const result = await executeTool(tool, args, { ...context, dryRun: true, inspect });
  return result.ok ? changes : result;
}
