import { type MemoryHandlers, textAlone, toMemoryHandlers } from '../../common/contract/memory-handlers.js';
import type { ToolAnswer } from '../../common/contract/tools.js';
import type { CallOptions } from '../../common/deadline.js';
import { quote } from '../../common/quote.js';
import { type Connection, encodeId, type WriteCallOptions } from './connection.js';

interface Described {
  name: string;
  description: string;
}

type Parameters = { type: 'object'; [keyword: string]: unknown };

/** A tool's definition in each vendor's format. */
interface ToolDefinitions {
  openai: { type: 'function'; function: Described & { parameters: Parameters } };
  responses: Described & { type: 'function'; parameters: Parameters; strict: boolean };
  anthropic: Described & { input_schema: Parameters };
  mcp: Described & { inputSchema: Parameters; annotations: Record<string, boolean> };
}

interface OpenAiToolCall {
  id: string;
  function?: { name: string; arguments: string };
}

export class ToolsClient {
  constructor(private readonly connection: Connection) {}

  /** `toolset` is a set's name, or several with commas, such as `memory,search`. */
  list<Format extends keyof ToolDefinitions = 'openai'>({
    toolset,
    format,
    signal,
  }: CallOptions & { toolset?: string; format?: Format } = {}): Promise<{
    instructions: string;
    tools: ToolDefinitions[Format][];
  }> {
    return this.connection.json({ method: 'GET', path: '/v1/tools', query: { toolset, format }, signal });
  }

  /** A failure that the model can mend comes back with `ok: false`, and is not thrown. */
  async call(name: string, args: object = {}, options: WriteCallOptions = {}): Promise<ToolAnswer> {
    return this.connection.json({ ...options, method: 'POST', path: `/v1/tools/${encodeId(name)}`, json: args });
  }

  /** A tool set for your own Chat Completions loop: pass `tools` to the model, and each of its calls to `run`. */
  async forOpenAi(toolset?: string, { signal }: CallOptions = {}) {
    const { instructions, tools } = await this.list({ toolset, signal });
    const names = tools.map((tool) => tool.function.name);
    const textFor = async ({ function: called }: OpenAiToolCall, options?: WriteCallOptions): Promise<string> => {
      if (!called || !names.includes(called.name)) {
        return `Error (not_found): There is no tool named ${quote(called?.name ?? '')}. The tools are: ${names.join(', ')}.`;
      }
      const args = parseObject(called.arguments);
      if (!args)
        return 'Error (invalid_request): The arguments are not a whole JSON object. Nothing was done; send them again.';
      return textAlone(await this.call(called.name, args, options));
    };
    const run = async (call: OpenAiToolCall, options?: WriteCallOptions) => ({
      role: 'tool' as const,
      tool_call_id: call.id,
      content: await textFor(call, options),
    });
    return { instructions, tools, run };
  }

  /** For the Anthropic SDK's `betaMemoryTool`. */
  memoryHandlers(): MemoryHandlers {
    return toMemoryHandlers((args) => this.call('memory', args));
  }
}

function parseObject(json: string): object | undefined {
  try {
    const value: unknown = JSON.parse(json.trim() || '{}');
    return typeof value === 'object' && value !== null && !Array.isArray(value) ? value : undefined;
  } catch {
    return undefined;
  }
}
