import type { AgentFileStore } from '../../common/contract/agent-file-store.js';
import { type MemoryHandlers, toMemoryHandlers } from '../../common/contract/memory-handlers.js';
import { memoryTools } from '../tools/sets/memory/index.js';
import { runTool, type Tool } from '../tools/tool.js';
import { openFiles } from './custom-store.js';

/** Handlers for the Anthropic SDK's `betaMemoryTool`, over the directory `memories/` of a store. */
export function memoryHandlers(store: AgentFileStore): MemoryHandlers {
  const tool = memoryTools(openFiles(store)).tools[0] as Tool;
  return toMemoryHandlers((args) => runTool(tool, args));
}
