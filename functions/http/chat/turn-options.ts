import { AfsError } from '../../../common/errors.js';
import { quote } from '../../../common/quote.js';
import { requireModel } from '../../agent/models/connect.js';
import { checkCallerSchemas } from '../../agent/schemas/schemas.js';
import type { TurnOptions } from '../../agent/sessions/records.js';
import { combinedTools } from '../../tools/tool-sets.js';
import type { RouteContext } from '../route.js';
import { type HostContext, toToolHost } from '../tool-host.js';

export type RequestContext = HostContext & Pick<RouteContext, 'signal'>;

/** In a request, `null` means the same as leaving an option out. */
export type AskedOptions = { [Name in keyof TurnOptions]?: TurnOptions[Name] | null };

function checkToolNames(context: RequestContext, { tools = [], toolset = 'files' }: TurnOptions): void {
  if (tools.length === 0) return;
  const taken = combinedTools(toolset, toToolHost(context)).tools.find(({ name }) =>
    tools.some((tool) => tool.name === name),
  );
  if (!taken) return;
  throw new AfsError(
    'invalid_request',
    `Your tool ${quote(taken.name)} has the name of a file tool, which the service runs itself. Rename yours.`,
  );
}

/** Says why a request may not name this model, if it may not. A service with no model has an error of its own. */
export function refusalOfModel(models: string[], model: string | null | undefined): string | undefined {
  if (!model || models.length === 0 || models.includes(model)) return undefined;
  return `The model ${quote(model)} is not allowed. Choose from ${models.map((name) => quote(name)).join(', ')}.`;
}

/** Checks what a request asks for. It gives the function that fills in the rest from the session's last turn. */
export async function turnOptions(context: RequestContext, asked: AskedOptions) {
  const { services, signal } = context;
  const { models, contextTokens } = services.chat;
  const usualModel = await requireModel(services.chat);
  const refusal = refusalOfModel(models, asked.model);
  if (refusal) throw new AfsError('invalid_request', refusal);
  const responseFormat = asked.responseFormat ?? undefined;
  await checkCallerSchemas({ tools: asked.tools ?? [], responseFormat }, { contextTokens, signal });
  return (previous?: TurnOptions): TurnOptions => {
    const options = {
      model: asked.model || (models.find((name) => name === previous?.model) ?? usualModel),
      toolset: asked.toolset ?? previous?.toolset ?? 'files',
      instructions: asked.instructions ?? previous?.instructions,
      approval: asked.approval ?? previous?.approval ?? 'none',
      memory: asked.memory ?? previous?.memory,
      maxSteps: asked.maxSteps ?? previous?.maxSteps,
      temperature: asked.temperature ?? previous?.temperature,
      reasoningEffort: asked.reasoningEffort ?? previous?.reasoningEffort,
      // The answer of `/memory/chat` has no place for calls.
      tools: asked.memoryChat ? undefined : (asked.tools ?? previous?.tools),
      // The rest hold for one turn.
      responseFormat,
      mustCallTool: asked.mustCallTool ?? undefined,
      oneCallAtATime: asked.oneCallAtATime ?? undefined,
      memoryChat: asked.memoryChat ?? undefined,
    };
    checkToolNames(context, options);
    return options;
  };
}
