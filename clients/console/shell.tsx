import { useEffect, useState } from 'preact/hooks';
import { collect } from '../../common/collect.js';
import { TenantsView } from './admin/tenants-view.js';
import { ChatPanel } from './chat/chat-panel.js';
import { FilesView } from './files/files-view.js';
import { HistoryView } from './history/history-view.js';
import { go, linkTo, type Place, usePlace } from './place.js';
import { actFor, signOut } from './switching.js';
import { KeyScope, TenantPicker } from './tenant-picker.js';
import { IconButton } from './ui/controls.js';
import { Icon, type IconName } from './ui/icon.js';
import { useLoaded } from './ui/loading.js';
import { useWindowEvent } from './ui/window-event.js';
import { isUsable, MAX_TENANTS, type Visit } from './visit.js';
import { WorkspaceContext } from './workspace.js';

/** As in styles/layout.css: below this width the chat covers the files. */
const isNarrow = () => matchMedia('(max-width: 960px)').matches;

export function Shell({ visit: { client, isAdmin, workspace } }: { visit: Visit }) {
  const place = usePlace();
  const tenants = useLoaded(
    async (signal) => (isAdmin ? collect(client.tenants.list({ signal }), MAX_TENANTS) : []),
    [],
  );
  const tenantId = workspace?.me.tenant;
  const usable = tenants.value?.filter(isUsable).map(({ id }) => id);
  const fitting = isAdmin && usable ? (usable.find((id) => id === tenantId) ?? usable[0]) : tenantId;
  useEffect(() => {
    // The first tenant has been made, or this one erased.
    if (fitting !== tenantId) void actFor(fitting, place.view === 'tenants' ? place : {});
  }, [fitting]);
  useWindowEvent('focus', () => workspace?.refresh());
  const [chatOpen, setChatOpen] = useState(() => !isNarrow());
  useEffect(() => void workspace?.wantedTurn.listeners.add(() => setChatOpen(true)), []);
  useWindowEvent('click', ({ target }) => {
    if (isNarrow() && (target as Element).closest('a[href^="#"]')) setChatOpen(false);
  });

  const openTenant = (id: string, next: Place) => (id === tenantId ? go(next) : actFor(id, next));
  const view =
    isAdmin && (place.view === 'tenants' || !workspace) ? 'tenants' : place.view === 'history' ? 'history' : undefined;
  const tab = (to: Place['view'], icon: IconName, label: string) => (
    <a href={linkTo({ view: to })} aria-current={view === to && 'page'} aria-label={label}>
      <Icon name={icon} />
      <span class="wide-only">{label}</span>
    </a>
  );
  const showsChat = chatOpen && view !== 'tenants';

  return (
    <div class="shell">
      <header class="top row">
        <span class="logo">
          <Icon name="folder" />
        </span>
        <h1>Agent File Store</h1>
        <nav aria-label="Views">
          {workspace && tab(undefined, 'file', 'Files')}
          {workspace && tab('history', 'history', 'History')}
          {isAdmin && tab('tenants', 'users', 'Tenants')}
        </nav>
        {workspace && !isAdmin && <KeyScope workspace={workspace} />}
        {tenantId && isAdmin && view !== 'tenants' && (
          <TenantPicker client={client} current={tenantId} onChoose={(id) => openTenant(id, { view })} />
        )}
        {view !== 'tenants' && (
          <button type="button" class="quiet" aria-pressed={chatOpen} onClick={() => setChatOpen(!chatOpen)}>
            <Icon name="chat" /> Chat
          </button>
        )}
        <IconButton icon="exit" label="Sign out" onClick={signOut} />
      </header>
      <WorkspaceContext.Provider value={workspace}>
        <main class={showsChat ? 'panes with-chat' : 'panes'}>
          <div class="view">
            {view === undefined && <FilesView place={place} />}
            {view === 'history' && <HistoryView id={place.id} />}
            {view === 'tenants' && (
              <TenantsView client={client} tenants={tenants} id={place.id} onOpen={(id) => openTenant(id, {})} />
            )}
          </div>
          {workspace && <ChatPanel hidden={!showsChat} />}
        </main>
      </WorkspaceContext.Provider>
    </div>
  );
}
