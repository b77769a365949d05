import { z } from 'zod';
import { TOOL_SET_LIST, TOOL_SET_NAMES } from './choices.js';
import { errorDetail } from './common.js';

export const toolSetName = z.enum(TOOL_SET_NAMES);

export const toolSetList = z.string().regex(TOOL_SET_LIST.pattern, TOOL_SET_LIST.rule);

export const namesIn = (list: string): ToolSetName[] =>
  [...new Set(list.split(/, ?/))].map((name) => toolSetName.parse(name));

export const toolsQuery = z.strictObject({
  toolset: toolSetList.default('files').describe('A tool set, or several with commas.'),
  format: z
    .enum(['openai', 'responses', 'anthropic', 'mcp'])
    .default('openai')
    .describe('With mcp, only the tools that the key can use.'),
});

export const toolsAnswer = z.object({
  instructions: z.string(),
  tools: z.array(z.record(z.string(), z.unknown())).describe("Ready to pass to the vendor's SDK."),
});

export const toolArguments = z
  .record(z.string(), z.unknown())
  .meta({ examples: [{ fileName: 'foo.txt', content: 'Hello world!' }] });

const toolImage = z.object({
  mediaType: z.enum(['image/png', 'image/jpeg', 'image/gif', 'image/webp']),
  data: z.string().describe('In base64.'),
});

export const toolAnswer = z.object({
  ok: z.boolean(),
  result: z.unknown().describe('For programs.'),
  text: z.string().describe('For the model, whether the call worked or not.'),
  images: z.array(toolImage).optional().describe('For the model, beside the text.'),
  error: errorDetail.optional(),
});

export type ToolSetName = z.infer<typeof toolSetName>;
export type ToolFormat = z.infer<typeof toolsQuery>['format'];
export type ToolImage = z.infer<typeof toolImage>;
export type ToolAnswer = z.infer<typeof toolAnswer>;
