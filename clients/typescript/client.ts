import type { z } from 'zod';
import type { DocumentAnswer, DocumentRequest } from '../../common/contract/documents.js';
import type { RetrieveAnswer, RetrieveRequest } from '../../common/contract/retrieve.js';
import type { SearchAnswer, SearchRequest } from '../../common/contract/search.js';
import type { QueryRequest, QueryResult } from '../../common/contract/tables.js';
import type { MeAnswer, tokenAnswer, tokenRequest } from '../../common/contract/tenants.js';
import type { TenantUsageAnswer } from '../../common/contract/usage.js';
import type { CallOptions } from '../../common/deadline.js';
import { ChatClient, SessionsClient } from './chat.js';
import { type ClientOptions, Connection, type WriteCallOptions } from './connection.js';
import { DraftsClient } from './drafts.js';
import { FilesClient } from './files.js';
import { HistoryClient } from './history.js';
import { LinksClient } from './links.js';
import { RemoteAgentFileStore } from './remote-store.js';
import { TenantsClient } from './tenants.js';
import { takeResult } from './tool-result.js';
import { ToolsClient } from './tools.js';

/** The service's API, on `fetch` alone. A failure throws an `AfsError` with the service's code. */
export class Client {
  readonly files: FilesClient;
  readonly tools: ToolsClient;
  readonly chat: ChatClient;
  readonly sessions: SessionsClient;
  readonly history: HistoryClient;
  readonly drafts: DraftsClient;
  readonly links: LinksClient;
  readonly tenants: TenantsClient;
  /** The tenant's files as an `AgentFileStore`. */
  readonly store: RemoteAgentFileStore;
  readonly #connection: Connection;

  constructor(options: ClientOptions = {}) {
    const connection = new Connection(options);
    this.#connection = connection;
    this.files = new FilesClient(connection);
    this.tools = new ToolsClient(connection);
    this.chat = new ChatClient(connection);
    this.sessions = new SessionsClient(connection);
    this.history = new HistoryClient(connection);
    this.drafts = new DraftsClient(connection);
    this.links = new LinksClient(connection);
    this.tenants = new TenantsClient(connection);
    this.store = new RemoteAgentFileStore(this);
  }

  get url(): string {
    return this.#connection.url;
  }

  /** A client like this one but for the options given: another tenant, change set or draft, say. */
  with(options: ClientOptions): Client {
    return new Client({ ...this.#connection.options, ...options });
  }

  search(request: SearchRequest, { signal }: CallOptions = {}): Promise<SearchAnswer> {
    return this.#connection.json({ method: 'POST', path: '/v1/search', json: request, kind: 'read', signal });
  }

  /** The passages that best answer a question, best first. */
  retrieve(request: RetrieveRequest, { signal }: CallOptions = {}): Promise<RetrieveAnswer> {
    return this.#connection.json({ method: 'POST', path: '/v1/retrieve', json: request, kind: 'read', signal });
  }

  /**
   * Runs read-only SQL over stored tables or, without `sql`, describes them. `rows` holds 1,000 at most, so compare it
   * with `rowCount`. Each table's `notes` say what was decided in reading it.
   */
  async query(request: QueryRequest, { signal }: CallOptions = {}): Promise<QueryResult> {
    const path = '/v1/tools/file_access_query';
    return takeResult(await this.#connection.json({ method: 'POST', path, json: request, kind: 'read', signal }));
  }

  /** Stores a DOCX, XLSX or CSV file that is made from Markdown, or from all the rows of a query. */
  async createDocument(request: DocumentRequest, options: WriteCallOptions = {}): Promise<DocumentAnswer> {
    return takeResult(await this.tools.call('file_access_create_document', request, options));
  }

  /** What this tenant stores, and the tokens it has used. */
  usage({ month, signal }: CallOptions & { month?: string } = {}): Promise<TenantUsageAnswer> {
    return this.#connection.json({ method: 'GET', path: '/v1/usage', query: { month }, signal });
  }

  /** Whose credential this is, and what it may do. */
  me({ signal }: CallOptions = {}): Promise<MeAnswer> {
    return this.#connection.json({ method: 'GET', path: '/v1/me', signal });
  }

  /** A short-lived token with at most this key's rights. */
  createToken(
    request: z.input<typeof tokenRequest> = {},
    { signal }: CallOptions = {},
  ): Promise<z.infer<typeof tokenAnswer>> {
    return this.#connection.json({ method: 'POST', path: '/v1/tokens', json: request, kind: 'read', signal });
  }

  health({ signal }: CallOptions = {}): Promise<{ status: 'ok' }> {
    return this.#connection.json({ method: 'GET', path: '/health', signal });
  }

  openApi({ signal }: CallOptions = {}): Promise<object> {
    return this.#connection.json({ method: 'GET', path: '/openapi.json', signal });
  }
}
