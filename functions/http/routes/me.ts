import { meAnswer } from '../../../common/contract/tenants.js';
import { workspaceSettings } from '../../../common/contract/workspace-settings.js';
import { listReadableMounts, translateKeyRules } from '../../tenants/rights.js';
import { iso, route } from '../route.js';

const joined = (own?: string[], inherited?: string[]) =>
  (own || inherited) && [...new Set([own ?? [], inherited ?? []].flat())];

export const routes = [
  route({
    method: 'GET',
    path: '/v1/me',
    access: 'tenant',
    honoursDraft: true,
    name: 'getMe',
    summary: 'Tell whose credential this is, and what it may do',
    answer: meAnswer,
    handle: async ({ caller }) => {
      const { tenant, subject, root, draft, isHeld, rules, expiresAt } = caller;
      const keyRules = translateKeyRules(caller);
      return {
        tenant: tenant.id,
        tenantCreatedAt: iso(tenant.createdAt),
        subject,
        root,
        draft,
        held: isHeld,
        read: rules?.read ?? keyRules?.read,
        write: rules?.write ?? keyRules?.write,
        deny: joined(rules?.deny, keyRules?.deny),
        readOnly: joined(rules?.readOnly, keyRules?.readOnly),
        keyRules,
        mounts: listReadableMounts(tenant, caller.files.policy).map((path) => ({ path })),
        timeZone: workspaceSettings(tenant.settings).timeZone,
        expiresAt: expiresAt === undefined ? undefined : iso(expiresAt),
      };
    },
  }),
];
