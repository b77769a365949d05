import {
  idAnswer,
  isolationAnswer,
  isolationQuery,
  keyRequest,
  keysAnswer,
  newKeyAnswer,
  recordsQuery,
  tenantAnswer,
  tenantPatch,
  tenantRequest,
  tenantsAnswer,
} from '../../../common/contract/tenants.js';
import { WORKER_CHECK_PATH, workerAnswer } from '../../../common/contract/worker.js';
import { Policy } from '../../../common/rules/policy.js';
import { checkRootIsNoFile } from '../../tenants/check-root.js';
import { iso, route } from '../route.js';
import { showKey, showTenants, showWithWarnings } from '../tenant-answers.js';

export const routes = [
  route({
    method: 'POST',
    path: '/v1/tenants',
    access: 'admin',
    name: 'createTenant',
    summary: 'Make a tenant',
    body: tenantRequest,
    status: 201,
    answer: tenantAnswer,
    handle: async ({ services, body, signal }) => {
      const warnings: string[] = [];
      const warn = (warning: string) => void warnings.push(warning);
      const tenant = await services.tenants.create(body.id, body.settings, { signal, warn });
      return {
        ...(await showWithWarnings(tenant, services, { signal }, warnings)),
        webhookSecret: tenant.webhookSecret,
      };
    },
  }),
  route({
    method: 'GET',
    path: '/v1/tenants',
    access: 'admin',
    name: 'listTenants',
    summary: 'List the tenants',
    query: recordsQuery,
    answer: tenantsAnswer,
    handle: async ({ services, query, signal }) => {
      const { records, nextCursor } = await services.tenants.list({ ...query, signal });
      return { tenants: await showTenants(records, services), nextCursor };
    },
  }),
  route({
    method: 'GET',
    path: '/v1/tenants/{id}',
    access: 'admin',
    name: 'getTenant',
    summary: 'Get a tenant and its settings',
    answer: tenantAnswer,
    handle: async ({ services, params, signal }) =>
      showWithWarnings(await services.tenants.get(params.id, { signal }), services, { signal }),
  }),
  route({
    method: 'PATCH',
    path: '/v1/tenants/{id}',
    access: 'admin',
    name: 'updateTenant',
    summary: "Change some of a tenant's settings, or suspend or resume it",
    body: tenantPatch,
    answer: tenantAnswer,
    handle: async ({ services, params, body, signal }) => {
      const tenant = await services.tenants.update(params.id, body, { signal });
      const webhookSecret = body.settings?.webhook ? tenant.webhookSecret : undefined;
      return { ...(await showWithWarnings(tenant, services, { signal })), webhookSecret };
    },
  }),
  route({
    method: 'DELETE',
    path: '/v1/tenants/{id}',
    access: 'admin',
    name: 'eraseTenant',
    summary: 'Erase a tenant with its keys, files and versions. Repeat it until it answers 200',
    answer: idAnswer,
    handle: async ({ services, params, signal }) => {
      await services.tenants.erase(params.id, { signal });
      return { id: params.id };
    },
  }),
  route({
    method: 'GET',
    path: '/v1/tenants/{id}/isolation',
    access: 'admin',
    name: 'checkIsolation',
    summary: "Check that storage itself refuses this tenant a neighbor's file",
    query: isolationQuery,
    answer: isolationAnswer,
    handle: async ({ services, params, query, signal }) => {
      for (const id of [params.id, query.neighbor]) await services.tenants.get(id, { signal });
      return services.probeIsolation(params.id, query.neighbor, { signal });
    },
  }),
  route({
    method: 'GET',
    path: '/v1/tenants/{id}/worker',
    access: 'admin',
    name: 'checkWorker',
    summary: `Tell when the worker last saw a write of this tenant's ${WORKER_CHECK_PATH}`,
    answer: workerAnswer,
    handle: async ({ services, params, signal }) => {
      const seenAt = await services.lastWorkerCheck(await services.tenants.get(params.id, { signal }), { signal });
      return { enabled: services.hasWorker, seenAt: seenAt === undefined ? undefined : iso(seenAt) };
    },
  }),
  route({
    method: 'POST',
    path: '/v1/tenants/{id}/keys',
    access: 'admin',
    name: 'createKey',
    summary: 'Make a key, which is shown once',
    body: keyRequest,
    status: 201,
    answer: newKeyAnswer,
    handle: async ({ services, params, body, signal }) => {
      const tenant = await services.tenants.get(params.id, { signal });
      if (body.root) {
        const { files } = await services.callerFor({ tenant, subject: 'admin', policy: Policy.OPEN });
        await checkRootIsNoFile(files, body.root, { signal });
      }
      const { key, record, warnings } = await services.keys.issue(tenant, body, { signal });
      return { ...showKey(record), key, warnings };
    },
  }),
  route({
    method: 'GET',
    path: '/v1/tenants/{id}/keys',
    access: 'admin',
    name: 'listKeys',
    summary: "List a tenant's keys, without their secrets",
    query: recordsQuery,
    answer: keysAnswer,
    handle: async ({ services: { tenants, keys }, params, query, signal }) => {
      const { records, nextCursor } = await keys.list(await tenants.get(params.id, { signal }), { ...query, signal });
      return { keys: records.map(showKey), nextCursor };
    },
  }),
  route({
    method: 'DELETE',
    path: '/v1/tenants/{id}/keys/{keyId}',
    access: 'admin',
    name: 'revokeKey',
    summary: 'Revoke a key: at once on this instance, and within 30 seconds on others',
    answer: idAnswer,
    handle: async ({ services: { tenants, keys }, params, signal }) => {
      await keys.revoke(await tenants.get(params.id, { signal }), params.keyId, { signal });
      return { id: params.keyId };
    },
  }),
];
