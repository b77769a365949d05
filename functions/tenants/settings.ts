import { randomBytes } from 'node:crypto';
import type { MountSetting, SettingsPatch, TenantSettings } from '../../common/contract/tenants.js';
import { workspaceSettings } from '../../common/contract/workspace-settings.js';
import { AfsError } from '../../common/errors.js';
import { normalizeDirectory } from '../../common/paths.js';
import { quote } from '../../common/quote.js';
import { isTimeZone } from '../core/clock.js';
import { logWithinRequest } from '../core/log.js';
import { isLegacyEncoding } from '../text/encoding.js';
import { findGlobFault, findUrlFault } from './webhook-setting.js';

export function withDefaults(settings: TenantSettings) {
  return { approval: 'none' as const, ...settings, ...workspaceSettings(settings) };
}

export function patchSettings(settings: TenantSettings, patch: SettingsPatch): TenantSettings {
  const purposes = patch.purposes && { purposes: { ...settings.purposes, ...patch.purposes } };
  return Object.fromEntries(
    Object.entries({ ...settings, ...patch, ...purposes }).filter(([, value]) => value != null),
  );
}

/**
 * The settings of a new tenant. A default mount is left out of its own source, and while its source does not exist,
 * since otherwise no tenant at all could be made.
 */
export async function withTenantDefaults(
  id: string,
  given: SettingsPatch,
  { mounts = [], ...defaults }: TenantSettings,
  findSource: (mount: MountSetting) => Promise<unknown>,
  warn?: (warning: string) => void,
): Promise<TenantSettings> {
  const usable: MountSetting[] = [];
  for (const mount of given.mounts === undefined ? mounts.filter(({ tenant }) => tenant !== id) : []) {
    if (await findSource(mount)) usable.push(mount);
    else {
      const warning = `The default mount ${quote(mount.path)} was left out, because there is no tenant ${quote(mount.tenant)}.`;
      logWithinRequest('default mount left out', { tenant: id, warning });
      warn?.(warning);
    }
  }
  return patchSettings({ ...defaults, mounts: usable.length > 0 ? usable : undefined }, given);
}

const invalid = (name: string, why: string) =>
  new AfsError('invalid_request', `The setting ${name} is not valid. ${why}`);

/** The part of `checkSettings` that loads nothing, and so can run while a stack is synthesized. */
export function checkPathsAndZone({ writeRoot, purposes, timeZone }: SettingsPatch): void {
  const paths = Object.entries(purposes ?? {}).map(([name, path]) => [`purposes.${name}`, path] as const);
  for (const [name, path] of [['writeRoot', writeRoot] as const, ...paths]) {
    try {
      normalizeDirectory(path ?? '');
    } catch (error) {
      throw invalid(name, (error as Error).message);
    }
  }
  if (timeZone != null && !isTimeZone(timeZone)) {
    throw invalid('timeZone', `${quote(timeZone)} is no IANA time zone. Give one such as "Asia/Shanghai".`);
  }
}

function checkWebhook(webhook: NonNullable<TenantSettings['webhook']>): void {
  const [urlFault, globFault] = [findUrlFault(webhook), findGlobFault(webhook)];
  if (urlFault) throw invalid('webhook', urlFault);
  if (globFault) throw invalid('webhook.glob', globFault);
}

/** The secret that goes with a webhook which is being set, in the form that Standard Webhooks gives. */
export const secretFor = ({ webhook }: SettingsPatch): string | undefined =>
  webhook ? `whsec_${randomBytes(32).toString('base64')}` : undefined;

/** Checks what a schema cannot: that names name something. */
export async function checkSettings(settings: SettingsPatch): Promise<void> {
  checkPathsAndZone(settings);
  const { fallbackEncoding, webhook } = settings;
  if (webhook) checkWebhook(webhook);
  if (fallbackEncoding != null && !(await isLegacyEncoding(fallbackEncoding))) {
    throw invalid(
      'fallbackEncoding',
      `${quote(fallbackEncoding)} is no legacy encoding. Give one such as "gb18030" or "windows-1252".`,
    );
  }
}
