import { useState } from 'preact/hooks';
import { collect } from '../../common/collect.js';
import type { Client } from '../typescript/index.js';
import { Field } from './ui/controls.js';
import { ask } from './ui/dialogs.js';
import { shown } from './ui/format.js';
import { Icon } from './ui/icon.js';
import { useLoaded } from './ui/loading.js';
import { useObserved } from './ui/observable.js';
import { Await } from './ui/states.js';
import { isUsable, MAX_TENANTS } from './visit.js';
import type { Workspace } from './workspace.js';

const STEPS: Record<string, number> = { ArrowDown: 1, ArrowUp: -1 };

function TenantList({ client, current }: { client: Client; current: string }) {
  const tenants = useLoaded((signal) => collect(client.tenants.list({ signal }), MAX_TENANTS), []);
  const [typed, setTyped] = useState('');
  const [picked, setPicked] = useState(current);
  const wanted = typed.trim().toLowerCase();
  const ids = (tenants.value ?? []).filter(isUsable).flatMap(({ id }) => (id.includes(wanted) ? [id] : []));
  const at = Math.max(0, ids.indexOf(picked));
  const step = (event: KeyboardEvent) => {
    const next = ids[at + (STEPS[event.key] ?? Number.NaN)];
    if (!next) return;
    event.preventDefault();
    setPicked(next);
  };
  const type = (text: string) => {
    setTyped(text);
    setPicked(text.trim().toLowerCase());
  };
  return (
    <>
      <Field label="Find a tenant">
        <input autocomplete="off" value={typed} onInput={(event) => type(event.currentTarget.value)} onKeyDown={step} />
      </Field>
      <Await loaded={tenants}>
        {() =>
          ids.length === 0 ? (
            <p class="muted">No tenant's id has that in it.</p>
          ) : (
            <select
              name="tenant"
              aria-label="Tenants"
              size={8}
              value={ids[at]}
              onChange={(event) => setPicked(event.currentTarget.value)}
              onDblClick={(event) => event.currentTarget.form?.requestSubmit()}
            >
              {ids.map((id) => (
                <option key={id}>{id}</option>
              ))}
            </select>
          )
        }
      </Await>
    </>
  );
}

interface Props {
  client: Client;
  current: string;
  onChoose(id: string): void;
}

/** For the admin: the tenant whose files are shown, and the way to another. */
export function TenantPicker({ client, current, onChoose }: Props) {
  const choose = async () => {
    let chosen = '';
    const run = async (field: (name: string) => string) => {
      chosen = field('tenant');
      if (!chosen) throw new Error('Choose a tenant from the list.');
    };
    const body = <TenantList client={client} current={current} />;
    if (await ask({ title: 'Switch tenant', body, choices: [{ label: 'Open', kind: 'primary', run }] }))
      onChoose(chosen);
  };
  return (
    <button type="button" class="scope" aria-label={`Tenant: ${current}`} title="Switch tenant" onClick={choose}>
      <Icon name="users" />
      <span class="clip">{current}</span>
    </button>
  );
}

/** For any other key: the tenant and the root that it is in. */
export function KeyScope({ workspace }: { workspace: Workspace }) {
  const { tenant, root } = workspace.me;
  const isReadOnly = !useObserved(workspace.rights).canWriteIn('');
  const title = `Tenant ${tenant}${root ? `, in the folder ${shown(root)}` : ''}`;
  return (
    <p class="scope row tight muted" title={title}>
      <Icon name={isReadOnly ? 'lock' : 'users'} />
      <span class="clip">
        <strong>{tenant}</strong>
        {root && ` / ${shown(root)}`}
      </span>
      {isReadOnly && <span class="badge wide-only">read-only</span>}
    </p>
  );
}
