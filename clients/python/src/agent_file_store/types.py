"""The service's answers, generated from its OpenAPI document. Do not edit: see CONTRIBUTING.md."""

from __future__ import annotations

from typing import Any, Literal, NotRequired, TypeAlias, TypedDict


class WriteAnswer(TypedDict):
    path: str
    etag: NotRequired[str]
    versionId: NotRequired[str]
    created: NotRequired[bool]


class PathAnswer(TypedDict):
    path: str


class FileEntry(TypedDict):
    path: str
    type: Literal["file", "directory"]
    size: int
    etag: NotRequired[str]
    modifiedAt: NotRequired[str]
    gone: NotRequired[bool]


class ListAnswer(TypedDict):
    entries: list[FileEntry]
    nextCursor: NotRequired[str]


class DeleteDirectoryAnswer(TypedDict):
    path: str
    files: NotRequired[int]
    skipped: NotRequired[list[str]]


class TreeAnswer(TypedDict):
    files: int
    skipped: NotRequired[list[str]]


class UnzipAnswer(TypedDict):
    files: int
    paths: list[str]
    replaced: NotRequired[list[str]]
    skipped: NotRequired[list[str]]
    notes: NotRequired[list[str]]


class ErrorDetail(TypedDict):
    code: Literal[
        "invalid_request",
        "invalid_path",
        "invalid_pattern",
        "unauthorized",
        "forbidden",
        "not_found",
        "already_exists",
        "conflict",
        "precondition_failed",
        "too_large",
        "no_match",
        "ambiguous_match",
        "unsupported_encoding",
        "pattern_timeout",
        "quota_exceeded",
        "rate_limited",
        "model_error",
        "model_not_configured",
        "unavailable",
        "outcome_unknown",
    ]
    message: str


class BatchWriteResult(TypedDict):
    path: str
    error: NotRequired[ErrorDetail]
    etag: NotRequired[str]
    created: NotRequired[bool]


class BatchWriteAnswer(TypedDict):
    files: list[BatchWriteResult]


class BatchReadResult(TypedDict):
    path: str
    error: NotRequired[ErrorDetail]
    etag: NotRequired[str]
    content: NotRequired[str]
    executable: NotRequired[bool]
    deferred: NotRequired[bool]


class BatchReadAnswer(TypedDict):
    files: list[BatchReadResult]


class BatchDeleteResult(TypedDict):
    path: str
    error: NotRequired[ErrorDetail]


class BatchDeleteAnswer(TypedDict):
    files: list[BatchDeleteResult]


class MatchingLine(TypedDict):
    lineNumber: int
    line: str
    location: NotRequired[str]
    before: NotRequired[list[str]]
    after: NotRequired[list[str]]


class SearchResult(TypedDict):
    fileName: str
    snippet: str
    matchingLines: list[MatchingLine]
    count: int


class SkippedItem(TypedDict):
    fileName: str
    reason: str
    code: Literal["unavailable", "too_large", "unsupported_encoding"]
    isDocument: NotRequired[bool]
    isPartial: NotRequired[bool]


class Stopped(TypedDict):
    reason: Literal["results", "deadline"]
    message: str


class SearchAnswer(TypedDict):
    results: list[SearchResult]
    complete: bool
    skipped: list[SkippedItem]
    stopped: NotRequired[Stopped]
    unreadPages: NotRequired[int]
    searchedFiles: int
    binaryFiles: int
    notes: list[str]


class Passage(TypedDict):
    fileName: str
    startLine: int
    endLine: int
    text: str
    score: float
    location: NotRequired[str]


class RetrieveAnswer(TypedDict):
    passages: list[Passage]
    method: Literal["words", "hybrid"]
    complete: bool
    skipped: list[SkippedItem]
    stopped: NotRequired[Stopped]
    unreadPages: NotRequired[int]
    searchedFiles: int
    binaryFiles: int
    notes: list[str]


class ToolsAnswer(TypedDict):
    instructions: str
    tools: list[dict[str, Any]]


class Image(TypedDict):
    mediaType: Literal["image/png", "image/jpeg", "image/gif", "image/webp"]
    data: str


class ToolAnswer(TypedDict):
    ok: bool
    result: Any
    text: str
    images: NotRequired[list[Image]]
    error: NotRequired[ErrorDetail]


FileChange = TypedDict(
    "FileChange",
    {
        "path": str,
        "kind": Literal["created", "changed", "moved", "deleted"],
        "from": NotRequired[str],
        "diff": NotRequired[str],
    },
)


class ToolCall(TypedDict):
    id: str
    name: str
    arguments: dict[str, Any] | str
    argumentsText: NotRequired[str]
    ok: NotRequired[bool]
    text: NotRequired[str]
    error: NotRequired[ErrorDetail]


class Change(TypedDict):
    kind: Literal["create", "overwrite", "append", "edit", "delete", "move", "link"]
    path: str
    to: NotRequired[str]
    diff: str


class Approval(TypedDict):
    id: str
    toolCall: ToolCall
    changes: list[Change]
    askedAgain: bool


class Usage(TypedDict):
    inputTokens: float
    outputTokens: float
    totalTokens: float


class ChatAnswer(TypedDict):
    sessionId: str
    status: Literal["completed", "needs_approval", "needs_tool_results", "stopped", "failed"]
    turnId: str
    stopReason: NotRequired[
        Literal[
            "cancelled",
            "interrupted",
            "step_limit",
            "time_limit",
            "size_limit",
            "output_limit",
        ]
    ]
    error: NotRequired[ErrorDetail]
    model: str
    createdAt: str
    reply: str
    output: NotRequired[Any]
    approvals: list[Approval]
    pendingToolCalls: list[ToolCall]
    changes: list[FileChange]
    warnings: list[str]
    usage: Usage
    toolCalls: list[ToolCall]


class ChatEventTurn(TypedDict):
    type: Literal["turn"]
    sessionId: str
    turnId: str


class ChatEventText(TypedDict):
    type: Literal["text"]
    delta: str


class ChatEventRetry(TypedDict):
    type: Literal["retry"]
    reason: str


class ChatEventToolCall(TypedDict):
    type: Literal["tool_call"]
    toolCall: ToolCall


class ChatEventToolResult(TypedDict):
    type: Literal["tool_result"]
    toolCall: ToolCall


class ChatEventApproval(TypedDict):
    type: Literal["approval"]
    approval: Approval


class ChatEventHeartbeat(TypedDict):
    type: Literal["heartbeat"]


class ChatEventDone(TypedDict):
    type: Literal["done"]
    turn: ChatAnswer


class ChatEventError(TypedDict):
    type: Literal["error"]
    error: ErrorDetail


ChatEvent: TypeAlias = (
    ChatEventTurn
    | ChatEventText
    | ChatEventRetry
    | ChatEventToolCall
    | ChatEventToolResult
    | ChatEventApproval
    | ChatEventHeartbeat
    | ChatEventDone
    | ChatEventError
)


class MemoryChatAnswer(TypedDict):
    session_id: str
    content: str
    model: str
    created: int
    status: NotRequired[Literal["completed", "needs_approval", "needs_tool_results", "stopped", "failed"]]
    approvals: NotRequired[list[Approval]]
    warnings: NotRequired[list[str]]


class UsageAnswer(TypedDict):
    inputTokens: float
    outputTokens: float
    totalTokens: float
    date: str
    dailyTokenBudget: NotRequired[float]


class SessionSummary(TypedDict):
    id: str
    title: str
    owner: str
    status: Literal[
        "completed",
        "needs_approval",
        "needs_tool_results",
        "stopped",
        "failed",
        "running",
        "interrupted",
    ]
    turnCount: int
    createdAt: str
    updatedAt: str
    expiresAt: str
    usage: Usage


class SessionsAnswer(TypedDict):
    sessions: list[SessionSummary]
    nextCursor: NotRequired[str]


class Step(TypedDict):
    text: str
    toolCalls: list[ToolCall]


class SessionTurn(TypedDict):
    number: int
    status: Literal[
        "completed",
        "needs_approval",
        "needs_tool_results",
        "stopped",
        "failed",
        "running",
        "interrupted",
    ]
    message: str
    attachments: list[str]
    missingAttachments: NotRequired[list[int]]
    notices: list[str]
    turnId: str
    stopReason: NotRequired[
        Literal[
            "cancelled",
            "interrupted",
            "step_limit",
            "time_limit",
            "size_limit",
            "output_limit",
        ]
    ]
    error: NotRequired[ErrorDetail]
    model: str
    createdAt: str
    reply: str
    output: NotRequired[Any]
    approvals: list[Approval]
    pendingToolCalls: list[ToolCall]
    changes: list[FileChange]
    warnings: list[str]
    usage: Usage
    steps: list[Step]


class SessionAnswer(TypedDict):
    id: str
    title: str
    owner: str
    status: Literal[
        "completed",
        "needs_approval",
        "needs_tool_results",
        "stopped",
        "failed",
        "running",
        "interrupted",
    ]
    turnCount: int
    createdAt: str
    updatedAt: str
    expiresAt: str
    usage: Usage
    turns: list[SessionTurn]
    nextCursor: NotRequired[str]


class DeletedSession(TypedDict):
    id: str


class MovedFrom(TypedDict):
    path: str
    versionId: str


class FileVersion(TypedDict):
    versionId: str
    path: NotRequired[str]
    deleted: bool
    size: int
    modifiedAt: str
    author: NotRequired[str]
    changeSet: NotRequired[str]
    movedFrom: NotRequired[MovedFrom]


class VersionsAnswer(TypedDict):
    versions: list[FileVersion]
    nextCursor: NotRequired[str]


class ChangeSetSummary(TypedDict):
    id: str
    createdAt: str
    author: NotRequired[str]
    sessionId: NotRequired[str]
    message: NotRequired[str]
    undoes: NotRequired[str]
    original: NotRequired[str]
    isRedo: NotRequired[bool]
    undone: NotRequired[Literal["all", "part"]]
    toUndo: NotRequired[str]
    toRedo: NotRequired[str]
    files: list[FileChange]
    truncated: NotRequired[bool]


class ChangeSetsAnswer(TypedDict):
    changeSets: list[ChangeSetSummary]
    nextCursor: NotRequired[str]


class ChangeSet(TypedDict):
    id: str
    createdAt: str
    author: NotRequired[str]
    sessionId: NotRequired[str]
    message: NotRequired[str]
    undoes: NotRequired[str]
    original: NotRequired[str]
    isRedo: NotRequired[bool]
    undone: NotRequired[Literal["all", "part"]]
    toUndo: NotRequired[str]
    toRedo: NotRequired[str]
    files: list[FileChange]
    truncated: NotRequired[bool]
    nextCursor: NotRequired[str]


class File(TypedDict):
    path: str
    action: Literal["restore", "merge", "delete", "keep", "conflict", "gone"]


class Conflict(TypedDict):
    path: str
    etag: NotRequired[str | None]


class UndoAnswer(TypedDict):
    id: str
    undoes: str
    dryRun: bool
    files: list[File]
    conflicts: NotRequired[list[Conflict]]


class DiffAnswer(TypedDict):
    files: list[FileChange]
    nextCursor: NotRequired[str]


class File1(TypedDict):
    path: str
    action: Literal["restore", "delete", "conflict", "gone"]


class RestoreTreeAnswer(TypedDict):
    id: str
    dryRun: bool
    files: list[File1]


class DraftSummary(TypedDict):
    id: str
    root: NotRequired[str]
    author: NotRequired[str]
    createdAt: str
    modifiedAt: str


class DraftsAnswer(TypedDict):
    drafts: list[DraftSummary]
    nextCursor: NotRequired[str]


class DraftConflict(TypedDict):
    path: str
    reason: str
    etag: str | None


class DraftAnswer(TypedDict):
    id: str
    revision: str
    files: list[FileChange]
    conflicts: list[DraftConflict]
    nextCursor: NotRequired[str]


class File2(TypedDict):
    path: str
    action: Literal["write", "merge", "delete", "keep", "conflict"]


class MergeAnswer(TypedDict):
    id: str
    dryRun: bool
    files: list[File2]


class DiscardAnswer(TypedDict):
    id: str


class Mount(TypedDict):
    path: str
    tenant: str
    directory: NotRequired[str]
    closed: NotRequired[bool]


class Webhook(TypedDict):
    url: str
    glob: NotRequired[str]


class Settings(TypedDict):
    writeRoot: NotRequired[str]
    excludedDirectories: NotRequired[list[str]]
    timeZone: NotRequired[str]
    purposes: NotRequired[dict[Literal["memory", "diary", "saved", "prompt", "conversation"], str]]
    fallbackEncoding: NotRequired[str]
    approval: NotRequired[Literal["none", "destructive", "writes"]]
    dailyTokenBudget: NotRequired[int]
    dailyOcrPages: NotRequired[int]
    storageQuotaBytes: NotRequired[int]
    requestsPerMinute: NotRequired[int]
    links: NotRequired[bool]
    mounts: NotRequired[list[Mount]]
    webhook: NotRequired[Webhook]


class TenantAnswer(TypedDict):
    id: str
    status: Literal["active", "suspended", "erasing"]
    createdAt: str
    settings: Settings
    webhookSecret: NotRequired[str]
    warnings: NotRequired[list[str]]


class TenantsAnswer(TypedDict):
    tenants: list[TenantAnswer]
    nextCursor: NotRequired[str]


class IdAnswer(TypedDict):
    id: str


class IsolationAnswer(TypedDict):
    tenantRefused: bool
    serviceRefused: bool


class WorkerAnswer(TypedDict):
    enabled: bool
    seenAt: NotRequired[str]


class NewKeyAnswer(TypedDict):
    id: str
    name: NotRequired[str]
    root: NotRequired[str]
    draft: NotRequired[str]
    read: NotRequired[list[str]]
    write: NotRequired[list[str]]
    deny: NotRequired[list[str]]
    readOnly: NotRequired[list[str]]
    createdAt: str
    expiresAt: NotRequired[str]
    warnings: list[str]
    key: str


class KeyInfo(TypedDict):
    id: str
    name: NotRequired[str]
    root: NotRequired[str]
    draft: NotRequired[str]
    read: NotRequired[list[str]]
    write: NotRequired[list[str]]
    deny: NotRequired[list[str]]
    readOnly: NotRequired[list[str]]
    createdAt: str
    expiresAt: NotRequired[str]
    warnings: NotRequired[list[str]]


class KeysAnswer(TypedDict):
    keys: list[KeyInfo]
    nextCursor: NotRequired[str]


class Drafts(TypedDict):
    files: int
    bytes: int


class OldVersions(TypedDict):
    count: int
    bytes: int
    complete: bool


class Tokens(TypedDict):
    inputTokens: float
    outputTokens: float
    totalTokens: float
    month: str


class TenantUsageAnswer(TypedDict):
    files: int
    bytes: int
    drafts: Drafts
    oldVersions: OldVersions
    storageQuotaBytes: NotRequired[int]
    tokens: Tokens


class KeyRules(TypedDict):
    read: NotRequired[list[str]]
    write: NotRequired[list[str]]
    deny: NotRequired[list[str]]
    readOnly: NotRequired[list[str]]


class Mount1(TypedDict):
    path: str


class MeAnswer(TypedDict):
    tenant: str
    tenantCreatedAt: str
    subject: str
    root: NotRequired[str]
    draft: NotRequired[str]
    held: NotRequired[bool]
    read: NotRequired[list[str]]
    write: NotRequired[list[str]]
    deny: NotRequired[list[str]]
    readOnly: NotRequired[list[str]]
    keyRules: NotRequired[KeyRules]
    mounts: list[Mount1]
    timeZone: str
    expiresAt: NotRequired[str]


class TokenAnswer(TypedDict):
    token: str
    draft: NotRequired[str]
    expiresAt: str
    warnings: list[str]


class UploadAnswer(TypedDict):
    path: str
    method: Literal["PUT"]
    url: str
    headers: dict[str, str]
    expiresAt: str


class DownloadAnswer(TypedDict):
    path: str
    url: str
    size: int
    etag: str
    expiresAt: str


class NewLinkAnswer(TypedDict):
    id: str
    path: str
    size: int
    author: str
    createdAt: str
    expiresAt: str
    url: str


class LinkInfo(TypedDict):
    id: str
    path: str
    size: int
    author: str
    createdAt: str
    expiresAt: str


class LinksAnswer(TypedDict):
    links: list[LinkInfo]
    nextCursor: NotRequired[str]


class HealthAnswer(TypedDict):
    status: Literal["ok"]


class Progress(TypedDict):
    done: int
    total: int


class Error(TypedDict):
    code: Literal[
        "invalid_request",
        "invalid_path",
        "invalid_pattern",
        "unauthorized",
        "forbidden",
        "not_found",
        "already_exists",
        "conflict",
        "precondition_failed",
        "too_large",
        "no_match",
        "ambiguous_match",
        "unsupported_encoding",
        "pattern_timeout",
        "quota_exceeded",
        "rate_limited",
        "model_error",
        "model_not_configured",
        "unavailable",
        "outcome_unknown",
    ]
    message: str
    progress: NotRequired[Progress]


class ErrorAnswer(TypedDict):
    error: Error
