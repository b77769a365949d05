import type { KeyInfo, TenantAnswer } from '../../common/contract/tenants.js';
import type { CallOptions } from '../../common/deadline.js';
import { reviewStoredRules } from '../tenants/check-rules.js';
import { pickRules } from '../tenants/credentials.js';
import type { ApiKey } from '../tenants/keys.js';
import { listRootPaths } from '../tenants/meant-rules.js';
import { withDefaults } from '../tenants/settings.js';
import type { Tenant } from '../tenants/tenants.js';
import { findWebhookWarnings } from '../tenants/webhook-setting.js';
import { iso } from './route.js';
import type { Services } from './services.js';

const UNSHARED_COUNT =
  'No table counts requests, so each instance allows requestsPerMinute by itself, and the tenant can make many times ' +
  "as many. Deploy with the construct's rateLimits option, or set AFS_RATE_TABLE.";

const NO_WORKER = 'The worker is switched off, so no webhook is sent. Leave AFS_WORKER and the worker setting unset.';

const unlessEmpty = (warnings: string[]) => (warnings.length > 0 ? warnings : undefined);

export async function showTenants(tenants: Tenant[], { mountStatus }: Services): Promise<TenantAnswer[]> {
  const mounts = await mountStatus.show(tenants);
  return tenants.map(({ id, status, createdAt, settings }, at) => ({
    id,
    status,
    createdAt: iso(createdAt),
    settings: { ...withDefaults(settings), mounts: mounts[at] },
  }));
}

export async function showWithWarnings(
  tenant: Tenant,
  services: Services,
  options: CallOptions,
  earlier: string[] = [],
): Promise<TenantAnswer> {
  const { requestsPerMinute, webhook } = tenant.settings;
  const [shown] = (await showTenants([tenant], services)) as [TenantAnswer];
  const warnings = [
    ...earlier,
    ...(await services.mountStatus.findWarnings(tenant, shown.settings.mounts, options)),
    ...findWebhookWarnings(webhook),
  ];
  if (services.countsAlone && requestsPerMinute !== undefined) warnings.push(UNSHARED_COUNT);
  if (webhook && !services.hasWorker) warnings.push(NO_WORKER);
  return { ...shown, warnings: unlessEmpty(warnings) };
}

export function showKey(key: ApiKey): KeyInfo {
  const { id, name, root, draft, createdAt, expiresAt } = key;
  const rules = pickRules(key);
  return {
    id,
    name,
    root,
    draft,
    ...rules,
    createdAt: iso(createdAt),
    expiresAt: expiresAt === undefined ? undefined : iso(expiresAt),
    warnings: unlessEmpty(reviewStoredRules(rules, listRootPaths(root))),
  };
}
