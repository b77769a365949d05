import { workspaceSettings } from '../../../common/contract/workspace-settings.js';
import { type Context, type ContextProvider, ToolSetProvider } from '../../agent/context-provider.js';
import { SessionImages } from '../../agent/images.js';
import { BYTES_PER_TOKEN } from '../../agent/messages.js';
import { connectModel } from '../../agent/models/connect.js';
import { logExchange } from '../../agent/providers/conversation-log.js';
import { recallPassages } from '../../agent/providers/recalled-passages.js';
import { todayProvider } from '../../agent/providers/today.js';
import { memoryContext, promptContext } from '../../agent/providers/workspace-context.js';
import type { TurnOptions } from '../../agent/sessions/records.js';
import { SessionStore } from '../../agent/sessions/session-store.js';
import { TokenMeter } from '../../agent/token-meter.js';
import type { TurnConfig, TurnHost } from '../../agent/turns/run.js';
import { withoutOthersLogs } from '../../tenants/private-logs.js';
import { searchTools } from '../../tools/sets/search.js';
import { combinedTools, hostedWorkspace } from '../../tools/tool-sets.js';
import { type HostContext, toToolHost } from '../tool-host.js';
import { turnUndo } from './turn-undo.js';

/** The most of the context budget that each may take. */
const SHARES = { memory: 0.15, passages: 0.05, prompts: 0.35 };

/** A provider that loads once. With `prefetch` it starts at once, before the turn needs it. */
function cachedProvider(load: () => Promise<Partial<Context>>, prefetch: boolean | null | undefined): ContextProvider {
  let loaded = prefetch ? load() : undefined;
  loaded?.catch(() => {});
  return { provide: () => (loaded ??= load()) };
}

/** What a caller's turns run on. What `prefetch` names is fetched alongside the session, rather than after it. */
export function turnHost(
  context: HostContext,
  prefetch: { memory?: boolean | null; memoryChat?: boolean } = {},
): TurnHost {
  const { caller, services } = context;
  const { chat, logger, requestMs } = services;
  const { state, clock, settings, files } = caller;
  const sessions = new SessionStore(state, clock, chat.sessionDays);
  const layout = workspaceSettings(settings);
  const { privileged } = caller.policy;
  // The conversation file quotes a session, so it is kept only by a caller whose files are not other users' too.
  const keepsLog = privileged || (caller.root !== undefined && !caller.sharesRoot);
  const remembering = privileged ? caller : { ...caller, files: withoutOthersLogs(files, layout, { keepsLog }) };
  const workspace = hostedWorkspace(remembering);
  const within = (share: number) => ({
    maxBytes: chat.contextTokens * BYTES_PER_TOKEN * share,
    signal: AbortSignal.timeout(requestMs),
  });
  const today = todayProvider(clock, layout.timeZone);
  const memory = cachedProvider(
    () => memoryContext(workspace, { ...within(SHARES.memory), isShared: !keepsLog }),
    prefetch.memory,
  );
  const prompts = cachedProvider(() => promptContext(workspace, within(SHARES.prompts)), prefetch.memoryChat);
  const passages = (message: string) => recallPassages(workspace.files, message, within(SHARES.passages));
  const configure = (options: TurnOptions): TurnConfig => {
    const toolHost = toToolHost({ ...context, caller: options.memory ? remembering : caller });
    const tools = () => new ToolSetProvider(combinedTools(options.toolset ?? 'files', toolHost));
    const remembered = options.memory ? [memory] : [];
    const recall = options.memory ? passages : undefined;
    if (!options.memoryChat) return { providers: () => [tools(), ...remembered, today], recall };
    // A turn of `/memory/chat` also searches the workspace, takes prompts from it, and logs its exchange there.
    return {
      providers: () => [tools(), new ToolSetProvider(searchTools(workspace.files)), prompts, ...remembered, today],
      recall,
      afterTurn: keepsLog ? (turn, writeOptions) => logExchange(workspace, turn, clock(), writeOptions) : undefined,
    };
  };
  return {
    sessions,
    viewer: { subject: caller.subject, privileged },
    logger,
    contextTokens: chat.contextTokens,
    model: (name) => connectModel(chat, name),
    images: new SessionImages(files),
    configure,
    confirmAccess: (options) => caller.access.confirm(options),
    approvalFloor: settings.approval,
    meter: new TokenMeter(caller.tenantState, clock, logger, settings.dailyTokenBudget),
    filesChanged: async (turnId, options) => files.history().filesChanged(turnId, options),
    turnUndo: turnUndo(caller, services, sessions),
  };
}
