import { z } from 'zod';
import { callerTool, chatAnswer, chatRequest, jsonSchema } from './chat.js';

/* OpenAI's Chat Completions API, as far as the service speaks it. Fields that are not named here are passed over. */

const textPart = z.object({ type: z.literal('text'), text: z.string() });
const refusalPart = z.object({ type: z.literal('refusal'), refusal: z.string() });
const imagePart = z.object({
  type: z.literal('image_url'),
  image_url: z.object({ url: z.string().describe('A data URL in base64. No other URL is fetched.') }),
});

const part = z.discriminatedUnion('type', [textPart, refusalPart, imagePart]);

const content = z.union([z.string(), z.array(part)], {
  error: 'it must be a string, or parts of type text or image_url. Upload any other file, and name its path',
});

const toolCall = z.object({
  id: z.string(),
  type: z.literal('function').optional(),
  function: z.object({ name: z.string(), arguments: z.string() }),
});

const message = z.discriminatedUnion('role', [
  z.object({ role: z.enum(['system', 'developer']), content }),
  z.object({ role: z.literal('user'), content }),
  z.object({ role: z.literal('assistant'), content: content.nullish(), tool_calls: z.array(toolCall).nullish() }),
  z.object({ role: z.literal('tool'), tool_call_id: z.string(), content: content.nullish() }),
]);

const tool = z.object({
  type: z.literal('function'),
  function: z.object({
    name: callerTool.shape.name,
    description: z.string().nullish(),
    parameters: jsonSchema.nullish(),
  }),
});

const namedTool = z.object({ type: z.literal('function'), function: z.object({ name: z.string() }) });

const responseFormat = z.discriminatedUnion('type', [
  z.object({ type: z.enum(['text', 'json_object']) }),
  z.object({ type: z.literal('json_schema'), json_schema: z.object({ schema: jsonSchema.nullish() }) }),
]);

const { model, stream, temperature, reasoningEffort, toolset, approval, memory, maxSteps } = chatRequest.shape;

export const completionRequest = z
  .object({
    model,
    messages: z.array(message).min(1),
    tools: z.array(tool).max(128).nullish().describe('Tools that you run. The file tools run in the service.'),
    tool_choice: z.union([z.enum(['none', 'auto', 'required']), namedTool]).nullish(),
    parallel_tool_calls: z.boolean().nullish(),
    response_format: responseFormat.nullish(),
    stop: z
      .union([z.string(), z.array(z.string()).max(16)])
      .nullish()
      .describe('The reply is cut before the first of these.'),
    temperature,
    reasoning_effort: reasoningEffort,
    stream,
    stream_options: z.object({ include_usage: z.boolean().nullish() }).nullish(),
    n: z.literal(1, 'it must be 1, since each choice would change the same files').nullish(),
    functions: z.null('it is not supported. Send tools in its place').optional(),
    audio: z.null('it is not supported').optional(),
    toolset,
    approval,
    memory,
    maxSteps,
  })
  .meta({ examples: [{ messages: [{ role: 'user', content: 'Write "Hello world!" to foo.txt.' }] }] });

const usage = z.object({ prompt_tokens: z.number(), completion_tokens: z.number(), total_tokens: z.number() });
const finishReason = z.enum(['stop', 'tool_calls', 'length']);
const head = { id: z.string(), created: z.int(), model: z.string() };

const turn = chatAnswer
  .pick({
    sessionId: true,
    turnId: true,
    status: true,
    stopReason: true,
    approvals: true,
    changes: true,
    warnings: true,
  })
  .describe("What OpenAI's format has no place for.");

export const completion = z.object({
  ...head,
  object: z.literal('chat.completion'),
  choices: z.array(
    z.object({
      index: z.int(),
      message: z.object({
        role: z.literal('assistant'),
        content: z.string().nullable(),
        refusal: z.null(),
        tool_calls: z.array(toolCall).optional(),
      }),
      logprobs: z.null(),
      finish_reason: finishReason,
    }),
  ),
  usage,
  turn,
});

export const completionChunk = z.object({
  ...head,
  object: z.literal('chat.completion.chunk'),
  choices: z.array(
    z.object({
      index: z.int(),
      delta: z.object({
        role: z.literal('assistant').optional(),
        content: z.string().optional(),
        tool_calls: z.array(toolCall.extend({ index: z.int() })).optional(),
      }),
      finish_reason: finishReason.nullable(),
    }),
  ),
  usage: usage.optional(),
  turn: turn
    .extend({ status: z.enum([...turn.shape.status.options, 'running']) })
    .optional()
    .describe('In the first chunk, as running, and in the one with the finish_reason.'),
});

export const modelList = z.object({
  object: z.literal('list'),
  data: z.array(z.object({ id: z.string(), object: z.literal('model'), created: z.int(), owned_by: z.string() })),
});

export type CompletionRequest = z.infer<typeof completionRequest>;
export type CompletionMessage = z.infer<typeof message>;
export type Completion = z.infer<typeof completion>;
export type CompletionChunk = z.infer<typeof completionChunk>;
export type ModelList = z.infer<typeof modelList>;
