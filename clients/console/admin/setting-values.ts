import type { MountSetting, SettingsPatch, TenantSettings } from '../../../common/contract/tenants.js';
import { listIn } from './form-words.js';

const MIB = 1024 * 1024;

export const SETTING_LABELS = {
  storageQuotaBytes: 'Storage quota (MiB)',
  dailyTokenBudget: 'Daily token budget',
  dailyOcrPages: 'Scanned pages a day',
  requestsPerMinute: 'Requests a minute',
  approval: 'Ask for approval',
  fallbackEncoding: 'Fallback encoding',
  timeZone: 'Time zone',
  writeRoot: 'Write root',
  excludedDirectories: 'Excluded folders',
  links: 'Allow links',
  mounts: 'Mounts',
  webhook: 'Webhook URL',
  webhookGlob: 'Only for files that match',
};

/** The same by the names that the service's messages use. */
export const MESSAGE_LABELS = { ...SETTING_LABELS, 'webhook.glob': SETTING_LABELS.webhookGlob };

export type TextName = Exclude<keyof typeof SETTING_LABELS, 'links' | 'mounts'>;

/** The settings as the form holds them. */
export type Values = Record<TextName, string> & { links: boolean; mounts: MountSetting[] };

export const toFormValues = (settings: TenantSettings): Values => ({
  approval: settings.approval === 'none' ? '' : (settings.approval ?? ''),
  storageQuotaBytes:
    settings.storageQuotaBytes === undefined ? '' : String(Number((settings.storageQuotaBytes / MIB).toFixed(6))),
  dailyTokenBudget: String(settings.dailyTokenBudget ?? ''),
  dailyOcrPages: String(settings.dailyOcrPages ?? ''),
  requestsPerMinute: String(settings.requestsPerMinute ?? ''),
  timeZone: settings.timeZone ?? '',
  fallbackEncoding: settings.fallbackEncoding ?? '',
  writeRoot: settings.writeRoot === '' ? '.' : (settings.writeRoot ?? ''),
  excludedDirectories: settings.excludedDirectories?.join(', ') ?? '',
  links: settings.links ?? false,
  mounts: settings.mounts ?? [],
  webhook: settings.webhook?.url ?? '',
  webhookGlob: settings.webhook?.glob ?? '',
});

/** An empty field is `null`, which puts the default back. But an empty list is a list of nothing. */
function toSettings(values: Values): SettingsPatch {
  const text = (name: TextName) => values[name].trim() || null;
  const number = (name: TextName, unit = 1) => (text(name) === null ? null : Math.round(Number(values[name]) * unit));
  const url = text('webhook');
  return {
    approval: text('approval') as SettingsPatch['approval'],
    storageQuotaBytes: number('storageQuotaBytes', MIB),
    dailyTokenBudget: number('dailyTokenBudget'),
    dailyOcrPages: number('dailyOcrPages'),
    requestsPerMinute: number('requestsPerMinute'),
    timeZone: text('timeZone'),
    fallbackEncoding: text('fallbackEncoding'),
    writeRoot: text('writeRoot'),
    excludedDirectories: listIn(values.excludedDirectories, ','),
    links: values.links,
    mounts: values.mounts.map(({ path, tenant, directory, closed }) => ({
      path: path.trim(),
      tenant: tenant.trim(),
      directory: directory?.trim() || undefined,
      closed,
    })),
    webhook: url === null ? null : { url, glob: text('webhookGlob') ?? undefined },
  };
}

/** Only what was edited, so that another admin's change to the rest stands, and so does the webhook's secret. */
export function buildPatch(stored: Values, edited: Values): SettingsPatch {
  const before: Record<string, unknown> = toSettings(stored);
  return Object.fromEntries(
    Object.entries(toSettings(edited)).filter(
      ([name, value]) => JSON.stringify(value) !== JSON.stringify(before[name]),
    ),
  );
}
