import { formatBytes } from '../../../common/limits.js';
import type { Client, TenantAnswer } from '../../typescript/index.js';
import { useLoaded } from '../ui/loading.js';
import { Await } from '../ui/states.js';

const plainly = (number: number) => number.toLocaleString('en');

function Figure({
  label,
  used,
  limit,
  format = plainly,
}: {
  label: string;
  used: number;
  limit?: number;
  format?(number: number): string;
}) {
  return (
    <div class="card figure">
      <span class="muted small">{label}</span>
      <p>
        <strong>{format(used)}</strong> {limit !== undefined && <span class="muted">of {format(limit)}</span>}
      </p>
      {limit !== undefined && <progress aria-label={label} value={used} max={limit || 1} />}
    </div>
  );
}

export function Usage({
  client,
  tenant: { id, settings },
  revision,
}: {
  client: Client;
  tenant: TenantAnswer;
  revision: number;
}) {
  const loaded = useLoaded(
    (signal) =>
      Promise.all([
        client.tenants.usage(id, { signal }),
        client.with({ tenantId: id }).chat.usage(undefined, { signal }),
      ]),
    [revision],
  );
  return (
    <Await loaded={loaded}>
      {([stored, tokens]) => (
        <section class="figures" aria-label="Usage">
          <Figure label="Files" used={stored.files} />
          <Figure
            label="Stored"
            used={stored.bytes + stored.drafts.bytes}
            limit={settings.storageQuotaBytes}
            format={formatBytes}
          />
          {stored.drafts.files > 0 && (
            <>
              <Figure label="Files in drafts" used={stored.drafts.files} />
              <Figure label="Stored in drafts" used={stored.drafts.bytes} format={formatBytes} />
            </>
          )}
          <Figure
            label={stored.oldVersions.complete ? 'Old versions' : 'Old versions, at least'}
            used={stored.oldVersions.bytes}
            format={formatBytes}
          />
          <Figure label="Tokens today (UTC)" used={tokens.totalTokens} limit={settings.dailyTokenBudget} />
          <Figure label="Tokens this month" used={stored.tokens.totalTokens} />
        </section>
      )}
    </Await>
  );
}
