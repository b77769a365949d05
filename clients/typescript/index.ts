export { AgentFileStore } from '../../common/contract/agent-file-store.js';
export type {
  Approval,
  CallerTool,
  CallerToolResult,
  ChatAnswer,
  ChatEvent,
  ChatRequest,
  SessionAnswer,
  SessionSummary,
  SessionTurn,
  ToolCall,
} from '../../common/contract/chat.js';
export type { DocumentAnswer, DocumentRequest } from '../../common/contract/documents.js';
export type {
  DraftAnswer,
  DraftConflict,
  DraftSummary,
  MergeAnswer,
  MergeRequest,
} from '../../common/contract/drafts.js';
export type { FileEntry, TreeAnswer, UnzipAnswer, WriteAnswer } from '../../common/contract/files.js';
export type {
  ChangeSet,
  FileChange,
  FileVersion,
  RestoreTreeAnswer,
  UndoAnswer,
} from '../../common/contract/history.js';
export type { LinkInfo, NewLinkAnswer } from '../../common/contract/links.js';
export type { Passage, RetrieveAnswer, RetrieveRequest } from '../../common/contract/retrieve.js';
export type { FileSearchResult, SearchAnswer, SearchRequest } from '../../common/contract/search.js';
export type { QueryColumn, QueryRequest, QueryResult, TableSpec } from '../../common/contract/tables.js';
export type { KeyInfo, TenantAnswer } from '../../common/contract/tenants.js';
export type { ToolAnswer, ToolSetName } from '../../common/contract/tools.js';
export type { TenantUsageAnswer } from '../../common/contract/usage.js';
export type { WebhookEvent } from '../../common/contract/webhooks.js';
export { AfsError, type ErrorCode, type Progress } from '../../common/errors.js';
export type { FileToDelete } from './batch/delete.js';
export type { ReadFile } from './batch/read.js';
export type { FileResult } from './batch/run.js';
export type { FileToWrite, WrittenFile } from './batch/write.js';
export { Client } from './client.js';
export type { ClientOptions } from './connection.js';
export type { FileInfo } from './file-reads.js';
export type { Time } from './time.js';
