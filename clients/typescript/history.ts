import type { WriteAnswer } from '../../common/contract/files.js';
import type {
  ChangeSet,
  ChangeSetQuery,
  ChangeSetsQuery,
  FileVersion,
  RestoreRequest,
  UndoAnswer,
  UndoRequest,
  VersionsQuery,
} from '../../common/contract/history.js';
import type { CallOptions } from '../../common/deadline.js';
import { type Connection, encodeId, encodePath, LONG_CALL_MS, type WriteCallOptions } from './connection.js';

export class HistoryClient {
  constructor(private readonly connection: Connection) {}

  /** Newest first. */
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

  /** Removes the file and all its versions, for good. */
  async purge(path: string, options: WriteCallOptions = {}): Promise<void> {
    await this.connection.json({ ...options, method: 'DELETE', path: `/v1/versions/${encodePath(path)}` });
  }

  /** Erases one user, for good: a directory's files and versions, and its root's sessions, change sets and cached text. */
  async eraseRoot(root: string, { signal }: CallOptions = {}): Promise<void> {
    await this.connection.json({ method: 'DELETE', path: `/v1/roots/${encodePath(root)}`, kind: 'guarded', signal });
  }

  /** Newest first. */
  async *changeSets({
    signal,
    messages,
  }: CallOptions & Pick<ChangeSetsQuery, 'messages'> = {}): AsyncGenerator<ChangeSet> {
    yield* this.connection.items({ method: 'GET', path: '/v1/changes', query: { messages }, signal }, 'changeSets');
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
