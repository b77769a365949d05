import type { CallOptions } from '../../common/deadline.js';
import { AfsError } from '../../common/errors.js';
import { quote } from '../../common/quote.js';
import type { Tool, ToolSet } from '../tools/tool.js';
import type { Message } from './messages.js';

export interface AgentTool extends Tool {
  /** The tool honours `dryRun` and `inspect`. One that does not is never run before it is approved. */
  previews?: boolean;
}

export interface Context {
  instructions: string;
  tools: AgentTool[];
  /** What earlier providers added, and then the conversation. */
  messages: Message[];
}

/** Adds to what the model is given. Providers run in order before each turn, and each sees what came before it. */
export abstract class ContextProvider {
  /** Gives only what it adds. Its messages go ahead of the conversation, and are not stored with it. */
  abstract provide(
    context: Readonly<Context>,
    options: CallOptions,
  ): Promise<Partial<Context> | undefined> | Partial<Context> | undefined;
}

/** One of this project's tool sets, which can all show a change before they make it. */
export class ToolSetProvider extends ContextProvider {
  constructor(private readonly set: ToolSet) {
    super();
  }

  provide(): Partial<Context> {
    return { instructions: this.set.instructions, tools: this.set.tools.map((tool) => ({ ...tool, previews: true })) };
  }
}

/** What the providers add between them: the start of every prompt of the turn. */
export async function gatherContext(
  providers: ContextProvider[],
  start: Context,
  options: CallOptions,
): Promise<Context> {
  let { instructions, tools } = start;
  let messages: Message[] = [];
  for (const provider of providers) {
    const soFar = { instructions, tools: [...tools], messages: [...messages, ...start.messages] };
    const added = (await provider.provide(soFar, options)) ?? {};
    instructions = [instructions, added.instructions].filter(Boolean).join('\n\n');
    tools = [...tools, ...(added.tools ?? [])];
    messages = [...messages, ...(added.messages ?? [])];
  }
  const twice = tools.find((tool, index) => tools.findIndex(({ name }) => name === tool.name) !== index);
  if (twice) throw new AfsError('invalid_request', `Two tools are named ${quote(twice.name)}. Rename or drop one.`);
  return { instructions, tools, messages };
}
