import { type TenantSettings, tenantDefaults } from '../../common/contract/tenants.js';
import { AfsError } from '../../common/errors.js';
import { validate } from '../../common/validate.js';
import { normalizeMounts } from './mount-settings.js';
import { checkSettings } from './settings.js';

/** Checks the value of `AFS_TENANT_DEFAULTS` as a request's settings are checked. It loads zod, so import it late. */
export async function checkedDefaults(given: object): Promise<TenantSettings> {
  const settings = validate(tenantDefaults, given, 'AFS_TENANT_DEFAULTS');
  try {
    await checkSettings(settings);
    normalizeMounts(settings.mounts ?? []);
  } catch (error) {
    throw new AfsError('invalid_request', `AFS_TENANT_DEFAULTS is not valid. ${(error as Error).message}`);
  }
  return settings;
}
