import { toParameterSchema } from '../../tools/arguments.js';
import type { Tool } from '../../tools/tool.js';
import type { ToolDefinition } from './model.js';

/** This needs zod, so it is kept out of `model.ts`, which every start loads. */
export function toDefinition(tool: Tool | ToolDefinition): ToolDefinition {
  const parameters = 'parameters' in tool ? tool.parameters : toParameterSchema(tool);
  // A tool with no arguments is often given as `{}`, which most servers refuse.
  return {
    name: tool.name,
    description: tool.description || undefined,
    parameters: { type: 'object', properties: {}, ...parameters },
  };
}
