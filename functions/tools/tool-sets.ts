import { namesIn, type ToolSetName } from '../../common/contract/tools.js';
import { type WorkspaceOverrides, workspaceSettings } from '../../common/contract/workspace-settings.js';
import type { Policy } from '../../common/rules/policy.js';
import { type Clock, systemClock } from '../core/clock.js';
import { LayeredAgentFileStore } from '../file-api/agent-file-store.js';
import type { Files } from '../file-api/files.js';
import { classicTools } from './sets/classic.js';
import { filesTools } from './sets/files/index.js';
import { memoryTools } from './sets/memory/index.js';
import { searchTools } from './sets/search.js';
import { type MakeLink, shareTools } from './sets/share.js';
import { tablesTools } from './sets/tables.js';
import { workspaceTools } from './sets/workspace/index.js';
import { HOSTED_ROOT, Workspace } from './sets/workspace/workspace.js';
import { offerTogether, type Tool, type ToolSet } from './tool.js';

/** What the service's tool sets are built on. */
export interface ToolHost {
  files: Files;
  settings: WorkspaceOverrides;
  clock?: Clock;
  /** The id of the draft that the files show. */
  draft?: string;
  makeLink?: MakeLink;
}

export function hostedWorkspace({ files, settings, clock }: ToolHost): Workspace {
  return new Workspace(files, { ...workspaceSettings(settings), roots: [HOSTED_ROOT], clock });
}

/** A name means the same tool in every set that holds it, so a tool can be called by its name alone. */
export const toolSets: Record<ToolSetName, (host: ToolHost) => ToolSet> = {
  files: ({ files, settings, clock = systemClock }) => filesTools(files, workspaceSettings(settings).timeZone, clock),
  classic: (host) => classicTools(new LayeredAgentFileStore(host.files)),
  workspace: (host) => workspaceTools(hostedWorkspace(host)),
  memory: (host) => memoryTools(host.files),
  search: (host) => searchTools(host.files),
  tables: ({ files, settings }) => tablesTools(files, workspaceSettings(settings).timeZone),
  share: (host) => shareTools(host.files, host.makeLink),
};

const IN_DRAFT = 'Your changes go into a draft, which a person will review before anyone else sees them.';

/** The sets of a list such as `memory,search`, as one. Each tool is offered once, and a set that adds none is left out. */
export function combinedTools(list: string, host: ToolHost): ToolSet {
  const instructions: string[] = [];
  const tools: Tool[] = [];
  for (const name of namesIn(list)) {
    const set = toolSets[name](host);
    const added = set.tools.filter((tool) => !tools.some((earlier) => earlier.name === tool.name));
    if (added.length > 0) instructions.push(set.instructions);
    tools.push(...added);
  }
  const { writing, reading } = host.files.policy.describe();
  if (writing || reading) instructions.push(`${writing} ${reading}`.trim());
  if (host.draft !== undefined) instructions.push(IN_DRAFT);
  return { instructions: instructions.join('\n\n'), tools: offerTogether(tools) };
}

/** Leaves out the tools that could only ever be refused. */
export function usableTools(tools: Tool[], policy: Policy): Tool[] {
  return tools.filter((tool) => !policy.refusesAll(tool.effect === 'read' ? 'read' : 'write'));
}
