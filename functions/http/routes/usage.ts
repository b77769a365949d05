import { tenantUsageAnswer, tenantUsageQuery } from '../../../common/contract/usage.js';
import { AfsError } from '../../../common/errors.js';
import { addUsage } from '../../agent/models/model.js';
import { showUsage } from '../../agent/sessions/views.js';
import { usageOn } from '../../agent/token-meter.js';
import { dateOf } from '../../core/clock.js';
import { route } from '../route.js';

const DAYS = Array.from({ length: 31 }, (_, index) => String(index + 1).padStart(2, '0'));

export const routes = [
  route({
    method: 'GET',
    path: '/v1/usage',
    access: 'tenant',
    name: 'getUsage',
    summary:
      "Count the tenant's files, bytes, drafts, old versions and model tokens. It takes an unrestricted key, or the admin key",
    query: tenantUsageQuery,
    answer: tenantUsageAnswer,
    handle: async ({ services, caller: { policy, tenant, tenantState, clock }, query, signal }) => {
      // The totals would tell a narrower caller of files that it may not see.
      if (!policy.privileged) throw new AfsError('forbidden', 'Usage is shown only to an unrestricted key.');
      const { month = dateOf(clock()).slice(0, 7) } = query;
      const [count, days] = await Promise.all([
        services.countStorage(tenant, { signal }),
        Promise.all(DAYS.map((day) => usageOn(tenantState, `${month}-${day}`, { signal }))),
      ]);
      const tokens = { month, ...showUsage(days.reduce(addUsage)) };
      return { ...count, storageQuotaBytes: tenant.settings.storageQuotaBytes, tokens };
    },
  }),
];
