import { randomId } from '../../../common/ids.js';
import { escapeInvisible } from '../../../common/quote.js';
import type { Scratch } from './check.js';
import { Connection } from './connection.js';
import { gatewayChecks } from './gateway-checks.js';
import { checkScan } from './scan-check.js';
import { searchChecks } from './search-checks.js';
import { storageChecks } from './storage-checks.js';
import { checkWorker } from './worker-check.js';

const checks = { ...gatewayChecks, ...storageChecks, ...searchChecks, 'the worker': checkWorker, 'a scan': checkScan };

export interface Finding {
  check: string;
  status: 'ok' | 'warning' | 'failed';
  detail?: string;
}

interface DoctorOptions {
  url: string;
  adminKey: string;
  /** Hears of each finding as it is made. */
  report?(finding: Finding): void;
}

const LABELS = { ok: 'ok  ', warning: 'WARN', failed: 'FAIL' };

export const formatFinding = ({ check, status, detail }: Finding): string =>
  escapeInvisible(`${LABELS[status]}  ${check}${detail ? `: ${detail}` : ''}`);

/** Checks a live service in two scratch tenants, which it erases afterwards. It calls no model. */
export async function runDoctor({ url, adminKey, report }: DoctorOptions): Promise<Finding[]> {
  const findings: Finding[] = [];
  const examine = async (check: string, run: () => Promise<unknown>): Promise<void> => {
    const finding = await run().then<Finding, Finding>(
      (detail) => (typeof detail === 'string' ? { check, status: 'warning', detail } : { check, status: 'ok' }),
      (error: Error) => ({ check, status: 'failed', detail: error.message }),
    );
    findings.push(finding);
    report?.(finding);
  };

  const admin = new Connection(url.replace(/\/+$/, ''), adminKey);
  const ids: string[] = [];
  const scratches: Scratch[] = [];
  await examine('the admin key makes tenants and keys', async () => {
    if (!/^https?:\/\//.test(url) || !URL.canParse(url))
      throw new Error('The URL must start with https:// or http://.');
    if (!/^[!-~]+$/.test(adminKey)) throw new Error('The admin key must be ASCII, without spaces.');
    for (const id of [`doctor-${randomId(8)}`, `doctor-${randomId(8)}`]) {
      const { settings } = await admin.json<{ settings: object }>('POST', '/v1/tenants', { id });
      ids.push(id);
      // The operator's defaults, such as a quota, a rate limit or a mount, would get in the way of the checks.
      const cleared = Object.fromEntries(Object.keys(settings).map((name) => [name, null]));
      await admin.json('PATCH', `/v1/tenants/${id}`, { settings: cleared });
      const { key } = await admin.json<{ key: string }>('POST', `/v1/tenants/${id}/keys`, { expiresIn: 3600 });
      scratches.push({ id, api: new Connection(admin.url, key) });
    }
  });

  const [tenant, neighbor] = scratches;
  if (tenant && neighbor) {
    for (const [name, check] of Object.entries(checks)) await examine(name, () => check({ admin, tenant, neighbor }));
  }
  for (const id of ids) await examine(`erasing ${id}`, () => admin.json('DELETE', `/v1/tenants/${id}`));
  return findings;
}
