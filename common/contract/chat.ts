import { z } from 'zod';
import { APPROVAL_MODES, REASONING_EFFORTS } from './choices.js';
import { errorDetail, nextCursor, pageQuery, timestamp } from './common.js';
import { fileChange } from './history.js';
import { toolSetList } from './tools.js';

const message = z.string().regex(/\S/, 'it must have some text');
const sessionId = z.string().regex(/^\w[\w.:@-]{0,127}$/, 'it is 1 to 128 letters, digits and "_ . : @ -"');
const model = z.string().max(300).nullish().describe('One that the operator allows.');
const stream = z.boolean().nullish().describe('Answer with server-sent events.');

/** From the least strict to the most. */
export const approvalMode = z.enum(APPROVAL_MODES);

export const reasoningEffort = z.enum(REASONING_EFFORTS);
export type ReasoningEffort = z.infer<typeof reasoningEffort>;

export const jsonSchema = z.record(z.string(), z.unknown());

/** A tool that the caller runs. */
export const callerTool = z.strictObject({
  name: z.string().regex(/^[\w-]{1,64}$/, 'it is 1 to 64 letters, digits, "_" and "-"'),
  description: z.string().optional(),
  parameters: jsonSchema.describe('The JSON Schema of its arguments, which are an object.'),
});

export const chatRequest = z
  .strictObject({
    message,
    sessionId: sessionId.nullish().describe('Go on with this session. Options left out stay as in its last turn.'),
    toolset: toolSetList.nullish().describe('A tool set, or several with commas. Default: files.'),
    instructions: z.string().max(100_000).nullish().describe("Put ahead of the tool set's own."),
    model,
    approval: approvalMode.nullish().describe("Which calls wait for the user. The tenant's setting is the floor."),
    memory: z.boolean().nullish().describe("Show the model the tenant's memory file and an index of its notes."),
    attachments: z.array(z.string()).max(20).nullish().describe('Paths of files to show with this message.'),
    tools: z.array(callerTool).max(128).nullish().describe('Tools that you run. A call ends in needs_tool_results.'),
    responseFormat: jsonSchema.nullish().describe("A JSON Schema for this turn's reply, which comes as output."),
    maxSteps: z.int().min(1).max(100).nullish().describe('The most steps that the turn may take. Default: 25.'),
    temperature: z.number().min(0).max(2).nullish().describe('Is passed on to the model.'),
    reasoningEffort: reasoningEffort.nullish().describe('Is passed on to the model.'),
    stream,
  })
  .meta({ examples: [{ message: 'Write "Hello world!" to foo.txt.' }] });

export const approvalRequest = z.strictObject({
  approvalId: z.string().min(1).max(100),
  approve: z.boolean(),
  reason: z.string().max(2000).optional().describe('Is passed on to the model with a refusal.'),
  stream,
});

export const callerToolResult = z.strictObject({
  id: z.string().min(1).describe('The id of the call.'),
  text: z.string().describe('What the model is told.'),
  ok: z.boolean().optional().describe('False marks the call as failed in the transcript. Default: true.'),
});

export const toolResultsRequest = z
  .strictObject({
    results: z.array(callerToolResult).min(1).describe('One for each of pendingToolCalls.'),
    stream,
  })
  .meta({ examples: [{ results: [{ id: 'call_1', text: 'It is 18 degrees and dry.' }] }] });

export const usage = z.object({ inputTokens: z.number(), outputTokens: z.number(), totalTokens: z.number() });

export const toolCall = z.object({
  id: z.string(),
  name: z.string(),
  arguments: z.union([z.record(z.string(), z.unknown()), z.string()]).describe('A string if they were malformed.'),
  argumentsText: z.string().optional().describe('In pendingToolCalls: the JSON as written, with no number rounded.'),
  ok: z.boolean().optional().describe('Absent until the call has a result.'),
  text: z.string().optional().describe('The result, as the model was given it.'),
  error: errorDetail.optional(),
});

export const approval = z.object({
  id: z.string(),
  toolCall,
  changes: z.array(
    z.object({
      kind: z.enum(['create', 'overwrite', 'append', 'edit', 'delete', 'move', 'link']),
      path: z.string(),
      to: z.string().optional(),
      diff: z.string().describe('A unified diff, or a sentence in its place.'),
    }),
  ),
  askedAgain: z.boolean().describe('The call was approved before, but the file has changed since.'),
});

const endings = ['completed', 'needs_approval', 'needs_tool_results', 'stopped', 'failed'] as const;
const liveStatus = z.enum([...endings, 'running', 'interrupted']);

const outcome = {
  turnId: z.string().describe("Also the id of the turn's change set."),
  stopReason: z.enum(['cancelled', 'interrupted', 'step_limit', 'time_limit', 'size_limit', 'output_limit']).optional(),
  error: errorDetail.optional().describe('Why the turn failed.'),
  model: z.string(),
  createdAt: timestamp,
  reply: z.string(),
  output: z.unknown().optional().describe('With responseFormat: the reply, parsed and checked against the schema.'),
  approvals: z.array(approval).describe('What the turn waits for.'),
  pendingToolCalls: z.array(toolCall).describe('The calls of your own tools whose results the turn waits for.'),
  changes: z.array(fileChange),
  warnings: z.array(z.string()),
  usage,
};

export const chatAnswer = z.object({
  sessionId: z.string(),
  status: z.enum(endings),
  ...outcome,
  toolCalls: z.array(toolCall),
});

/** A stream opens with `turn`, and closes with exactly one `done` or `error`. */
export const chatEvent = z.discriminatedUnion('type', [
  z.object({ type: z.literal('turn'), sessionId: z.string(), turnId: z.string() }),
  z.object({ type: z.literal('text'), delta: z.string() }),
  z.object({ type: z.literal('retry'), reason: z.string() }).describe('Drop the text since the last other event.'),
  z.object({ type: z.literal('tool_call'), toolCall }),
  z.object({ type: z.literal('tool_result'), toolCall }),
  z.object({ type: z.literal('approval'), approval }),
  z.object({ type: z.literal('heartbeat') }),
  z.object({ type: z.literal('done'), turn: chatAnswer }),
  z.object({ type: z.literal('error'), error: errorDetail }).describe("The turn's outcome could not be stored."),
]);

/** For each answer that can come as a stream, the schema of its events. */
export const eventSchemas = new Map<z.ZodType, z.ZodType>([[chatAnswer, chatEvent]]);

export const memoryChatRequest = z
  .strictObject({
    message,
    session_id: sessionId.nullish().describe('Go on with this session, or begin one under this id.'),
    model,
  })
  .meta({ examples: [{ message: "Add to today's diary that the build is green." }] });

export const memoryChatAnswer = z.object({
  session_id: z.string(),
  content: z.string(),
  model: z.string(),
  created: z.int().describe('In seconds since the epoch.'),
  status: z.enum(endings).optional().describe('Absent when the turn completed.'),
  approvals: z.array(approval).optional(),
  warnings: z.array(z.string()).optional(),
});

export const sessionSummary = z.object({
  id: z.string(),
  title: z.string().describe('The start of its first message.'),
  owner: z.string(),
  status: liveStatus.describe('That of its last turn.'),
  turnCount: z.int(),
  createdAt: timestamp,
  updatedAt: timestamp,
  expiresAt: timestamp,
  usage,
});

export const sessionTurn = z.object({
  number: z.int(),
  status: liveStatus,
  message: z.string(),
  attachments: z.array(z.string()).describe('The paths that the attached files have now.'),
  missingAttachments: z
    .array(z.int())
    .optional()
    .describe(
      'The places in attachments, from 0, of files that are gone. Those keep the path that they were attached by.',
    ),
  notices: z.array(z.string()).describe('What the model was told along with the message, such as an undo.'),
  ...outcome,
  steps: z.array(z.object({ text: z.string(), toolCalls: z.array(toolCall) })).describe('One for each model call.'),
});

export const sessionsQuery = z.strictObject(pageQuery(100));
export const sessionsAnswer = z.object({ sessions: z.array(sessionSummary), nextCursor });

export const sessionQuery = z.strictObject(pageQuery(200));
export const sessionAnswer = sessionSummary.extend({
  turns: z.array(sessionTurn).describe('The newest turns, oldest first. The next page has those before them.'),
  nextCursor,
});

export const deletedSession = z.object({ id: z.string() });

export const usageQuery = z.strictObject({ date: z.iso.date().optional().describe('A UTC day. Default: today.') });
export const usageAnswer = usage.extend({ date: z.string(), dailyTokenBudget: z.number().optional() });

export type ApprovalMode = z.infer<typeof approvalMode>;
export type TokenUsage = z.infer<typeof usage>;
export type ChatRequest = z.infer<typeof chatRequest>;
export type ChatAnswer = z.infer<typeof chatAnswer>;
export type ChatEvent = z.infer<typeof chatEvent>;
export type ApprovalRequest = z.infer<typeof approvalRequest>;
export type CallerTool = z.infer<typeof callerTool>;
export type CallerToolResult = z.infer<typeof callerToolResult>;
export type ToolResultsRequest = z.infer<typeof toolResultsRequest>;
export type Approval = z.infer<typeof approval>;
export type ToolCall = z.infer<typeof toolCall>;
export type MemoryChatAnswer = z.infer<typeof memoryChatAnswer>;
export type SessionSummary = z.infer<typeof sessionSummary>;
export type SessionTurn = z.infer<typeof sessionTurn>;
export type SessionAnswer = z.infer<typeof sessionAnswer>;
