import { useEffect, useState } from 'preact/hooks';
import { isAfsError } from '../../../common/errors.js';
import type { Client, TenantAnswer } from '../../typescript/index.js';
import { go, linkTo } from '../place.js';
import { Button, Field, IconButton } from '../ui/controls.js';
import { ask } from '../ui/dialogs.js';
import { when } from '../ui/format.js';
import type { Loaded } from '../ui/loading.js';
import { Await, Empty } from '../ui/states.js';
import { useWindowEvent } from '../ui/window-event.js';
import { rewording } from './form-words.js';
import { TenantView } from './tenant-view.js';

interface Props {
  client: Client;
  tenants: Loaded<TenantAnswer[]>;
  id?: string;
  /** Shows the tenant's files. */
  onOpen(id: string): void;
}

export function TenantsView({ client, tenants, id, onOpen }: Props) {
  const selected = tenants.value?.find((tenant) => id === undefined || tenant.id === id);
  const [typed, setTyped] = useState('');
  const wanted = typed.trim().toLowerCase();
  const matches = tenants.value?.filter((tenant) => tenant.id.includes(wanted)) ?? [];
  const openBest = () => {
    const best = matches.find((tenant) => tenant.id === wanted) ?? matches[0];
    if (best) go({ view: 'tenants', id: best.id });
  };
  const [revision, setRevision] = useState(0);
  const refresh = () => {
    tenants.reload();
    setRevision((last) => last + 1);
  };
  useEffect(() => {
    if (tenants.value) tenants.reload();
  }, []);
  useWindowEvent('focus', refresh);
  const create = () => {
    const run = async (field: (name: string) => string) => {
      const made = await client.tenants.create({ id: field('id') }).catch((error) => {
        if (isAfsError(error, 'already_exists')) throw new Error('A tenant has that id. Choose another.');
        return rewording({ id: 'Id' })(error);
      });
      setTyped('');
      tenants.reload();
      go({ view: 'tenants', id: made.id });
    };
    const body = (
      <Field label="Id" hint="Lower-case letters, digits, - and _. It cannot be changed later.">
        <input name="id" required maxLength={64} autocomplete="off" />
      </Field>
    );
    return ask({ title: 'New tenant', body, choices: [{ label: 'Create', kind: 'primary', run }] });
  };
  return (
    <div class={id && selected ? 'split has-detail' : 'split'}>
      <div class="side">
        <div class="bar">
          <h2 class="grow">Tenants</h2>
          <IconButton icon="refresh" label="Refresh" onClick={refresh} />
          <IconButton icon="plus" label="New tenant" onClick={create} />
        </div>
        <input
          type="search"
          class="tenant-filter"
          aria-label="Find a tenant"
          placeholder="Find a tenant"
          value={typed}
          onInput={(event) => setTyped(event.currentTarget.value)}
          onKeyDown={(event) => event.key === 'Enter' && openBest()}
        />
        <Await loaded={tenants}>
          {(all) => (
            <nav class="list scroll" aria-label="Tenants">
              {matches.length === 0 && (
                <p class="muted padded">{all.length === 0 ? 'No tenants yet.' : "No tenant's id has that in it."}</p>
              )}
              {matches.map((tenant) => (
                <a key={tenant.id} href={linkTo({ view: 'tenants', id: tenant.id })} aria-current={tenant === selected}>
                  <strong class="clip">{tenant.id}</strong>
                  <span class="muted small">
                    {tenant.status === 'active' ? `Since ${when(tenant.createdAt)}` : tenant.status}
                  </span>
                </a>
              ))}
            </nav>
          )}
        </Await>
      </div>
      {selected ? (
        <TenantView
          key={selected.id}
          client={client}
          listed={selected}
          revision={revision}
          onChange={tenants.reload}
          onOpen={() => onOpen(selected.id)}
        />
      ) : (
        <div class="detail">
          {tenants.value && (
            <Empty icon="users" title={tenants.value.length === 0 ? 'Create the first tenant' : 'Choose a tenant'}>
              <p>A tenant has its own files, keys, chats and limits, apart from every other.</p>
              <Button kind="primary" onClick={create}>
                Create a tenant
              </Button>
            </Empty>
          )}
        </div>
      )}
    </div>
  );
}
