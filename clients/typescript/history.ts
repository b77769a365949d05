import type { WriteAnswer } from '../../common/contract/files.js';
import type {
  ChangeSet,
  ChangeSetQuery,
  ChangeSetsQuery,
  DiffQuery,
  FileChange,
  FileVersion,
  PurgeQuery,
  RestoreRequest,
  RestoreTreeAnswer,
  RestoreTreeRequest,
  UndoAnswer,
  UndoRequest,
  VersionsQuery,
} from '../../common/contract/history.js';
import type { CallOptions } from '../../common/deadline.js';
import { type Connection, encodeId, encodePath, LONG_CALL_MS, type WriteCallOptions } from './connection.js';
import { encodeTime, type Time } from './time.js';

interface DiffOptions extends CallOptions, Pick<DiffQuery, 'directory' | 'diffs'> {
  /** Default: now. */
  until?: Time;
}

export class HistoryClient {
  constructor(private readonly connection: Connection) {}

  /** Newest first. A version from before a move has the `path` that the file had then. */
  async *versions(
    path: string,
    { signal, moves }: CallOptions & Pick<VersionsQuery, 'moves'> = {},
  ): AsyncGenerator<FileVersion> {
    const call = { method: 'GET', path: `/v1/versions/${encodePath(path)}`, query: { moves }, signal } as const;
    yield* this.connection.items(call, 'versions');
  }

  /** Without a version, brings back a deleted file. */
  async restore(
    path: string,
    versionId?: string,
    options: WriteCallOptions & Pick<RestoreRequest, 'from'> = {},
  ): Promise<WriteAnswer> {
    return this.connection.json({
      ...options,
      method: 'POST',
      path: `/v1/versions/${encodePath(path)}`,
      json: { versionId, from: options.from },
      timeoutMs: LONG_CALL_MS,
    });
  }

  /**
   * Puts a directory, or all files, back as they were at a time. The answer's `id` is the change set that `undo` takes:
   * the client's, or else a new one. Files whose action is `conflict` or `gone` were left alone.
   */
  async restoreTree(
    at: Time,
    options: WriteCallOptions & Omit<RestoreTreeRequest, 'at'> = {},
  ): Promise<RestoreTreeAnswer> {
    const json = { at: encodeTime(at, 'at'), directory: options.directory, dryRun: options.dryRun };
    return this.connection.json({ ...options, method: 'POST', path: '/v1/restore', json, timeoutMs: LONG_CALL_MS });
  }

  /** Every file that differs between two times, whichever program wrote it, a page at a time. */
  async *diff(since: Time, { until, directory, diffs, signal }: DiffOptions = {}): AsyncGenerator<FileChange> {
    const query = { since: encodeTime(since, 'since'), until: encodeTime(until, 'until'), directory, diffs };
    yield* this.connection.items({ method: 'GET', path: '/v1/diff', query, signal }, 'files');
  }

  /**
   * Removes the file and all its versions, under earlier names too, for good. `keepCurrent` spares the file as it is.
   */
  async purge(path: string, options: WriteCallOptions & PurgeQuery = {}): Promise<void> {
    const query = { keepCurrent: options.keepCurrent };
    await this.connection.json({ ...options, method: 'DELETE', path: `/v1/versions/${encodePath(path)}`, query });
  }

  /** Erases one user, for good: a directory's files and versions, and its root's sessions, change sets and cached text. */
  async eraseRoot(root: string, { signal }: CallOptions = {}): Promise<void> {
    await this.connection.json({ method: 'DELETE', path: `/v1/roots/${encodePath(root)}`, kind: 'guarded', signal });
  }

  /** Newest first. With `since`, only the sets that began then or later. */
  async *changeSets({
    signal,
    messages,
    since,
  }: CallOptions & Pick<ChangeSetsQuery, 'messages'> & { since?: Time } = {}): AsyncGenerator<ChangeSet> {
    const query = { messages, since: encodeTime(since, 'since') };
    yield* this.connection.items({ method: 'GET', path: '/v1/changes', query, signal }, 'changeSets');
  }

  /** With each file's diff, as far as one answer has room for them. `path`, or `limit` and `cursor`, ask for fewer. */
  async changeSet(id: string, { signal, ...query }: CallOptions & ChangeSetQuery = {}): Promise<ChangeSet> {
    return this.connection.json({ method: 'GET', path: `/v1/changes/${encodeId(id)}`, query, signal });
  }

  async undo(id: string, options: WriteCallOptions & UndoRequest = {}): Promise<UndoAnswer> {
    const { dryRun, force } = options;
    return this.connection.json({
      ...options,
      method: 'POST',
      path: `/v1/changes/${encodeId(id)}/undo`,
      json: { dryRun, force },
      timeoutMs: LONG_CALL_MS,
    });
  }
}
