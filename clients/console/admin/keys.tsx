import { collect } from '../../../common/collect.js';
import type { Client, KeyInfo } from '../../typescript/index.js';
import { Button, Copyable } from '../ui/controls.js';
import { ask } from '../ui/dialogs.js';
import { shown, when } from '../ui/format.js';
import { Icon } from '../ui/icon.js';
import { useLoaded } from '../ui/loading.js';
import { Await } from '../ui/states.js';
import { rewording, Warnings } from './form-words.js';
import { describeRights, KEY_LABELS, KeyFields, readKeyForm } from './key-form.js';

const MAX_KEYS = 1000;

const mcpConfiguration = (url: string, key: string): string => {
  const server = { type: 'http', url: `${url}/mcp`, headers: { Authorization: `Bearer ${key}` } };
  return JSON.stringify({ mcpServers: { files: server } }, null, 2);
};

export function Keys({ client, tenantId, revision }: { client: Client; tenantId: string; revision: number }) {
  const loaded = useLoaded((signal) => collect(client.tenants.keys(tenantId, { signal }), MAX_KEYS), [revision]);
  const issue = async (field: (name: string) => string) => {
    const { key, warnings, ...made } = await client.tenants
      .createKey(tenantId, readKeyForm(field))
      .catch(rewording(KEY_LABELS));
    loaded.reload();
    const body = (
      <>
        <p>Copy it now: it is not shown again.</p>
        <p class="muted">{describeRights(made).join(' ')}</p>
        <Warnings warnings={warnings} labels={KEY_LABELS} />
        <Copyable label="Key" text={key} />
        <Copyable label="MCP configuration" text={mcpConfiguration(client.url, key)} />
      </>
    );
    void ask({ title: 'Your new key', body, choices: [], dismiss: 'Done', wide: true });
  };
  const create = () =>
    ask({
      title: 'New key',
      body: <KeyFields />,
      choices: [{ label: 'Create', kind: 'primary', run: issue }],
      wide: true,
    });
  const revoke = ({ id, name }: KeyInfo) => {
    const run = () => client.tenants.revokeKey(tenantId, id).then(loaded.reload);
    const body = <p>Whatever uses it loses access, and so do the tokens that it made.</p>;
    return ask({ title: `Revoke ${shown(name ?? id)}?`, body, choices: [{ label: 'Revoke', kind: 'danger', run }] });
  };
  return (
    <section class="card stack" aria-label="Keys">
      <div class="row">
        <div class="grow">
          <h3>Keys</h3>
          <p class="muted small">A new key comes with a configuration to paste into an MCP client.</p>
        </div>
        <Button kind="primary" onClick={create}>
          <Icon name="plus" /> New key
        </Button>
      </div>
      <Await loaded={loaded}>
        {(keys) => (
          <ul class="plain">
            {keys.length === 0 && <li class="key muted">No keys yet.</li>}
            {keys.map((key) => (
              <li key={key.id} class="key row">
                <div class="grow">
                  <strong>{shown(key.name ?? 'Unnamed')}</strong> <code>{key.id}</code>
                  <p class="muted small">{describeRights(key).join(' ')}</p>
                  <Warnings warnings={key.warnings} labels={KEY_LABELS} />
                  <p class="muted small">
                    Made {when(key.createdAt)}
                    {key.expiresAt &&
                      ` · ${new Date(key.expiresAt) < new Date() ? 'expired' : 'expires'} ${when(key.expiresAt)}`}
                  </p>
                </div>
                <Button onClick={() => revoke(key)}>Revoke</Button>
              </li>
            ))}
          </ul>
        )}
      </Await>
    </section>
  );
}
