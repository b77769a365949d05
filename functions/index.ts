export { Client, type ClientOptions } from '../clients/typescript/index.js';
export {
  AgentFileStore,
  type DepthOptions,
  type SearchFilesOptions,
  type WriteFileOptions,
} from '../common/contract/agent-file-store.js';
export type { MemoryHandlers } from '../common/contract/memory-handlers.js';
export type { Passage, RetrieveAnswer, RetrieveRequest } from '../common/contract/retrieve.js';
export type { FileSearchMatch, FileSearchResult } from '../common/contract/search.js';
export type { CallOptions } from '../common/deadline.js';
export { AfsError, type ErrorCode } from '../common/errors.js';
export { type AgentTool, type Context, ContextProvider } from './agent/context-provider.js';
export type { Message } from './agent/messages.js';
export type { TurnAnswer } from './agent/sessions/views.js';
export type { TurnEvent } from './agent/turns/run.js';
export {
  Agent,
  type AgentOptions,
  type AgentRunOptions,
  type AgentSession,
  type AgentSettings,
} from './library/agent.js';
export { type FileAccessOptions, FileAccessProvider } from './library/file-access-provider.js';
export { FileTools, type FileToolsOptions } from './library/file-tools.js';
export { memoryHandlers } from './library/memory-handlers.js';
export {
  FileSystemAgentFileStore,
  InMemoryAgentFileStore,
  type PruneOptions,
  S3AgentFileStore,
} from './library/stores.js';
export type { FileOperationResult } from './tools/sets/workspace/index.js';
export { defineTool, runTool, type Tool, type ToolResult } from './tools/tool.js';
