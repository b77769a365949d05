import type { ToolFormat } from '../../common/contract/tools.js';
import { toParameterSchema } from './arguments.js';
import type { Tool } from './tool.js';

/** Each vendor's shape for a tool definition. */
export const toolFormats = {
  openai: (tool: Tool) => ({
    type: 'function' as const,
    function: { name: tool.name, description: tool.description, parameters: toParameterSchema(tool) },
  }),
  // The Responses API is strict unless told otherwise, and strict mode has no optional arguments.
  responses: (tool: Tool) => ({
    type: 'function' as const,
    name: tool.name,
    description: tool.description,
    parameters: toParameterSchema(tool),
    strict: false,
  }),
  anthropic: (tool: Tool) => ({
    name: tool.name,
    description: tool.description,
    input_schema: toParameterSchema(tool),
  }),
  mcp: (tool: Tool) => ({
    name: tool.name,
    description: tool.description,
    inputSchema: toParameterSchema(tool),
    annotations: {
      readOnlyHint: tool.effect === 'read',
      destructiveHint: tool.effect === 'destructive',
      openWorldHint: tool.publishes === true,
    },
  }),
} satisfies Record<ToolFormat, (tool: Tool) => object>;
