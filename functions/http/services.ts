import type { IsolationReport } from '../../common/contract/tenants.js';
import type { CallOptions } from '../../common/deadline.js';
import type { ChatConfig } from '../agent/config.js';
import type { Clock } from '../core/clock.js';
import type { Logger } from '../core/log.js';
import type { OldVersions } from '../storage/object-store.js';
import type { Authenticator } from '../tenants/authenticator.js';
import type { Caller, Principal } from '../tenants/caller.js';
import type { Keys } from '../tenants/keys.js';
import type { LinkParts } from '../tenants/links/parts.js';
import type { MountStatus } from '../tenants/mount-status.js';
import type { OidcConfig } from '../tenants/oidc-config.js';
import type { RateLimits } from '../tenants/rate-limits.js';
import type { StorageCount } from '../tenants/storage-count.js';
import type { Tenant, Tenants } from '../tenants/tenants.js';
import type { Tokens } from '../tenants/tokens.js';
import type { Transfers } from '../tenants/transfers.js';

/** What the routes are given. A route reaches storage only through its caller, or through a link's token. */
export interface Services {
  authenticator: Authenticator;
  tenants: Tenants;
  mountStatus: MountStatus;
  keys: Keys;
  tokens: Tokens;
  transfers: Transfers;
  /** Is for the functions of `tenants/links/`, which load on first use. */
  linkParts: LinkParts;
  rateLimits: RateLimits;
  /** Other instances may serve the same tenants, and there is no table in which they could count together. */
  countsAlone: boolean;
  /** Counts what a tenant's files hold. */
  countStorage(tenant: Tenant, options: CallOptions): Promise<StorageCount & { oldVersions: OldVersions }>;
  callerFor(principal: Principal): Promise<Caller>;
  hasWorker: boolean;
  /** When the worker last handled a write of the tenant's `WORKER_CHECK_PATH`. */
  lastWorkerCheck(tenant: Tenant, options: CallOptions): Promise<number | undefined>;
  probeIsolation(tenantId: string, neighborId: string, options: CallOptions): Promise<IsolationReport>;
  oidc?: OidcConfig;
  /** The service's address, where a proxy hides it. */
  publicUrl?: string;
  chat: ChatConfig;
  clock: Clock;
  logger: Logger;
  /** The deadline of every request but a chat turn. */
  requestMs: number;
  /** The origins whose pages may call the API, or `*`. */
  corsOrigins: string[];
  /** The origins of presigned URLs. */
  storageOrigins: string[];
}

/** What the platform's adapter knows about a request, beyond the request itself. */
export interface Platform {
  /** The path as it was sent. URL parsing resolves `..` before the app sees it. */
  rawPath?: string;
  /** What the caller's URL has between the host and `rawPath`, such as a stage. */
  basePath?: string;
  requestId?: string;
  /** When the platform will end the invocation, in milliseconds since the epoch. */
  deadline?: number;
  /** When the gateway will drop the client if the answer has not begun. The invocation goes on without it. */
  firstByteDeadline?: number;
  /** The longest body that the platform can send. */
  maxAnswerBytes?: number;
  /** Keeps the invocation alive until the work is done, even if the client has left. */
  waitUntil?(work: Promise<unknown>): void;
  /** Lets work go on after the answer has ended, as far as the platform can. */
  afterAnswer?(work: Promise<unknown>): void;
}
