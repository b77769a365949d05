import { realpathSync } from 'node:fs';
import type { AgentFileStore } from '../../common/contract/agent-file-store.js';
import { type WorkspaceOverrides, workspaceSettings } from '../../common/contract/workspace-settings.js';
import type { CallOptions } from '../../common/deadline.js';
import { AfsError, isAfsError } from '../../common/errors.js';
import type { Clock } from '../core/clock.js';
import { type FileOperationResult, failedOperation, workspaceTools } from '../tools/sets/workspace/index.js';
import { HOSTED_ROOT, type Place, Workspace } from '../tools/sets/workspace/workspace.js';
import { runTool, type Tool } from '../tools/tool.js';
import { openFiles } from './custom-store.js';
import { FileSystemAgentFileStore } from './stores.js';

export type FileToolsOptions = WorkspaceOverrides & { clock?: Clock } & (
    | { store: AgentFileStore; workspace?: undefined }
    | { workspace: string; store?: undefined }
  );

/** The `workspace` tools as methods, over a store or a folder. No method throws. */
export class FileTools {
  /** For an agent: `READ`, `WRITE` and `EDIT`. */
  readonly tools: Tool[];
  readonly instructions: string;

  constructor(options: FileToolsOptions) {
    if ((options.store === undefined) === (options.workspace === undefined)) {
      throw new AfsError('invalid_request', 'FileTools needs either a store or a workspace folder, and not both.');
    }
    const store = options.store ?? new FileSystemAgentFileStore(options.workspace);
    const roots = store instanceof FileSystemAgentFileStore ? [store.root, resolveRealPath(store.root)] : [HOSTED_ROOT];
    const set = workspaceTools(
      new Workspace(openFiles(store), { ...workspaceSettings(options), roots, clock: options.clock }),
    );
    this.tools = set.tools;
    this.instructions = set.instructions;
  }

  read(place: string | (Place & CallOptions)): Promise<FileOperationResult> {
    return this.call('READ', typeof place === 'string' ? { path: place } : { ...place });
  }

  write(content: string, place: string | (Place & CallOptions & { append?: boolean })): Promise<FileOperationResult> {
    return this.call('WRITE', { content, ...(typeof place === 'string' ? { path: place } : place) });
  }

  edit(path: string, oldText: string, newText: string, { signal }: CallOptions = {}): Promise<FileOperationResult> {
    return this.call('EDIT', { path, old_text: oldText, new_text: newText, signal });
  }

  private async call(
    name: string,
    { signal, ...args }: CallOptions & Record<string, unknown>,
  ): Promise<FileOperationResult> {
    try {
      const tool = this.tools.find((candidate) => candidate.name === name) as Tool;
      return (await runTool(tool, args, { signal })).result as FileOperationResult;
    } catch (error) {
      return failedOperation(
        isAfsError(error) ? error : new AfsError('unavailable', `The store failed: ${error}`),
        args,
      );
    }
  }
}

function resolveRealPath(path: string): string {
  try {
    return realpathSync(path);
  } catch {
    return path;
  }
}
