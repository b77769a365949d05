import type { AgentFileStore } from '../../common/contract/agent-file-store.js';
import { ToolSetProvider } from '../agent/context-provider.js';
import { classicTools } from '../tools/sets/classic.js';

export interface FileAccessOptions {
  /** In place of the default instructions. */
  instructions?: string;
}

/** Gives an agent the five `FileAccess_` tools over any store, and instructions for them. */
export class FileAccessProvider extends ToolSetProvider {
  constructor(store: AgentFileStore, options: FileAccessOptions = {}) {
    const { instructions, tools } = classicTools(store);
    super({ instructions: options.instructions ?? instructions, tools });
  }
}
