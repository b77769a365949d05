import type { TenantSettings } from '../../common/contract/tenants.js';
import { workspaceSettings } from '../../common/contract/workspace-settings.js';
import type { Policy } from '../../common/rules/policy.js';
import type { Clock } from '../core/clock.js';
import { Files } from '../file-api/files.js';
import type { RecentChecks, Scope } from '../files/scope.js';
import { receiptsFolder } from '../layers/draft/layout.js';
import { resolveDraft } from '../layers/draft/resolve.js';
import type { Mount } from '../layers/mount.js';
import { stackLayers } from '../layers/stack.js';
import type { ObjectStore } from '../storage/object-store.js';
import { withPrefix } from '../storage/prefixed-store.js';
import type { AccessCheck, Grant } from './access-check.js';
import type { ApiKey } from './keys.js';
import type { TenantStores } from './layout.js';
import { withoutOthersLogs } from './private-logs.js';
import { describeRights, type RuleHolder } from './rights.js';
import type { Tenant } from './tenants.js';

/** Who is acting, for which tenant, and what they may do. */
export interface Principal extends Grant, RuleHolder {
  policy: Policy;
  /** The tenant's directory that the caller sees as the top. Absent means all of the tenant's files. */
  root?: string;
  /** The credential names a user and the root does not, so other users may have the same root. */
  sharesRoot?: boolean;
  /** The id of the draft that the request is in. */
  draft?: string;
  /** The credential itself names that draft, so none of its requests is outside it. */
  isHeld?: boolean;
  /** Present when the credential was this key itself. */
  key?: ApiKey;
  /** Is set for a token that was given no subject, and is the same for all such tokens of one key with the same rules. */
  tokenFamily?: string;
}

/** All that a tenant's request can reach. */
export interface Caller extends Principal {
  files: Files;
  /** Sessions and other records. Each root and each draft has its own. */
  state: ObjectStore;
  /** Holds the receipts of idempotency keys. Outside a draft it is `state`. */
  receipts: ObjectStore;
  /** The name in storage of the draft that the request is in. */
  draftFolder?: string;
  /** The records that count for the whole tenant, such as its use of tokens. */
  tenantState: ObjectStore;
  settings: TenantSettings;
  clock: Clock;
  access: AccessCheck;
}

/** An instance reads a tenant's record again every 30 seconds, so what is kept by that record lasts no longer. */
const recentChecks = new WeakMap<Tenant, RecentChecks>();

export async function openCaller(
  principal: Principal,
  { files, state, cache, draft: drafts }: TenantStores,
  clock: Clock,
  { mounts, ...parts }: Pick<Scope, 'quota' | 'embedder' | 'ocr' | 'retention'> & { mounts: Mount[] },
): Promise<Omit<Caller, 'access'>> {
  const { subject, tenant, root } = principal;
  const policy = principal.policy.describedBy(() => describeRights(principal, principal.policy));
  const { fallbackEncoding } = tenant.settings;
  const recent = recentChecks.get(tenant) ?? { changeSets: new Set(), directories: new Map() };
  recentChecks.set(tenant, recent);
  const top: Scope = {
    store: files,
    state,
    cache,
    drafts,
    policy,
    fallbackEncoding,
    author: subject,
    clock,
    recent,
    ...parts,
  };
  const draft = principal.draft === undefined ? undefined : await resolveDraft(top, root, principal.draft);
  const scope = stackLayers(top, { root, draft, mounts });
  const all = new Files(scope);
  const rootState = (scope.draft?.below ?? scope).state ?? state;
  const isSharedRoot = root !== undefined && principal.sharesRoot;
  return {
    ...principal,
    // Another user's name may match the root by chance, as with the root `orgs/1` and the user `1`.
    files: isSharedRoot ? withoutOthersLogs(all, workspaceSettings(tenant.settings), { keepsLog: false }) : all,
    state: scope.state ?? state,
    receipts: draft ? withPrefix(rootState, receiptsFolder(draft.folder)) : rootState,
    draftFolder: draft?.folder,
    tenantState: state,
    settings: tenant.settings,
    clock,
  };
}
