import type { z } from 'zod';
import type { ToolAnswer } from '../../common/contract/tools.js';
import { AfsError, isAfsError } from '../../common/errors.js';
import { LIMITS } from '../../common/limits.js';
import { quote } from '../../common/quote.js';
import { logWithinRequest, TOOL_CALL_LINE } from '../core/log.js';
import type { WriteOptions } from '../files/write-options.js';
import { parseArguments } from './arguments.js';
import { suggestQuery } from './query-hint.js';
import {
  failedOutcome,
  type SourcedImage,
  type ToolOutcome,
  toAnswer,
  toParts,
  withinLimit,
  wordedForModel,
} from './result.js';

export interface ToolContext extends WriteOptions {
  /** When the call was first made. A repeat passes the same time, so that "today's diary" stays one file. */
  now?: number;
}

/** What a tool returns: a `result` for programs, and `text` and any `images` for the model. */
export type ToolOutput = Pick<ToolAnswer, 'result' | 'text'> & {
  images?: SourcedImage[];
  /** The path of a file of which `text` is only a part. */
  cutFile?: string;
};

/** The library's name for the answer that `POST /v1/tools/{name}` gives. */
export type ToolResult = ToolAnswer;

export interface Tool<Schema extends z.ZodObject = z.ZodObject> {
  name: string;
  description: string;
  /**
   * Gives validation, the type and the definition that the model sees. Tools are made for each request, so make the
   * schema once, outside them: to build and convert it costs more than most calls do.
   */
  schema: Schema;
  /** The most that a call can do. `destructive` may change or remove what is there. */
  effect: 'read' | 'write' | 'destructive';
  /** Picks out the calls of a writing tool that only read. It sees the arguments before they are validated. */
  onlyReads?(args: unknown): boolean;
  /** Is set if a call may work on many files, as a directory's move does, which can outlast the time of one request. */
  runsJobs?: boolean;
  /** Is set if a call lets outsiders reach a file. Its answer holds a secret, which no receipt may store. */
  publishes?: boolean;
  /** The names of the tools that are offered with it, which an error's advice may name. */
  offeredWith?: string[];
  /** Throws an `AfsError` to fail. */
  run(args: z.output<Schema>, context: ToolContext): Promise<ToolOutput>;
  /** The `result` of a failed call. `null` by default. */
  failure?(error: AfsError, args: unknown): unknown;
}

export interface ToolSet {
  instructions: string;
  tools: Tool[];
}

export function offerTogether(tools: Tool[]): Tool[] {
  const offeredWith = tools.map(({ name }) => name);
  return tools.map((tool) => ({ ...tool, offeredWith }));
}

export const isReading = (tool: Tool, args: unknown): boolean =>
  tool.effect === 'read' || tool.onlyReads?.(args) === true;

export function defineTool<Schema extends z.ZodObject>(tool: Tool<Schema>): Tool {
  return tool;
}

/**
 * Validates the arguments and runs the tool. A failure that the model can mend comes back with `ok: false`.
 * A storage failure is thrown, since no other arguments would help.
 */
export async function executeTool(tool: Tool, args: unknown, context: ToolContext): Promise<ToolOutcome> {
  const started = performance.now();
  let outcome = 'ok';
  let parsed: Record<string, unknown> | undefined;
  try {
    parsed = parseArguments(tool, args);
    const { result, text, images, cutFile } = await tool.run(parsed, context);
    const hint = suggestQuery(cutFile, tool.offeredWith);
    return { ok: true, result, parts: toParts({ text: withinLimit(text + hint), images }) };
  } catch (error) {
    outcome = isAfsError(error) ? error.code : 'unavailable';
    if (!isAfsError(error) || isAfsError(error, 'unavailable', 'outcome_unknown')) throw error;
    const told = wordedForModel(error, {
      name: tool.name,
      takes: (argument) => argument in tool.schema.shape,
      isOfferedWith: (name) => tool.offeredWith?.includes(name) ?? false,
    });
    return failedOutcome(told, tool.failure?.(told, args));
  } finally {
    const ms = Math.round(performance.now() - started);
    if (!context.dryRun)
      logWithinRequest(TOOL_CALL_LINE, { tool: tool.name, path: pathIn(parsed ?? args), outcome, ms });
  }
}

/** As `executeTool`, with the outcome in the form that HTTP and the library give. */
export async function runTool(tool: Tool, args: unknown, context: ToolContext = {}): Promise<ToolResult> {
  return toAnswer(await executeTool(tool, args, context));
}

/** The one argument that may be logged. Any other may hold a file's content. */
function pathIn(args: unknown): string | undefined {
  const { fileName, path, old_path, directory } = Object(args);
  return [fileName, path, old_path, directory].find((value) => typeof value === 'string')?.slice(0, LIMITS.pathBytes);
}

export function unknownToolError(name: string, tools: Pick<Tool, 'name'>[]): AfsError {
  const known = tools.map((tool) => tool.name).join(', ');
  return new AfsError('not_found', `There is no tool named ${quote(name, 100)}. The tools are: ${known}.`);
}
