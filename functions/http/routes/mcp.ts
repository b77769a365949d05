import { createMcpHandler } from '@modelcontextprotocol/server';
import pLimit from 'p-limit';
import { z } from 'zod';
import { toolsQuery } from '../../../common/contract/tools.js';
import { AfsError } from '../../../common/errors.js';
import { quote } from '../../../common/quote.js';
import { describeError, noteInRequestLog } from '../../core/log.js';
import type { Caller } from '../../tenants/caller.js';
import { toolFormats } from '../../tools/formats.js';
import { mcpServer } from '../../tools/mcp-server.js';
import { type ToolOutcome, toParts } from '../../tools/result.js';
import { executeTool, isReading, runTool, type Tool, unknownToolError } from '../../tools/tool.js';
import { combinedTools, usableTools } from '../../tools/tool-sets.js';
import { runOnce } from '../idempotency.js';
import { chooseReceipt, route, WRITE_HEADERS } from '../route.js';
import type { Platform } from '../services.js';
import { toToolHost } from '../tool-host.js';

const LOOPBACK = /^https?:\/\/(localhost|127\.0\.0\.1|\[::1\])(:\d+)?$/;

/** Only a browser sends Origin. The Host header is no guide to it, since DNS rebinding makes the two agree. */
function checkOrigin(request: Request, allowed: string[]): void {
  const origin = request.headers.get('origin');
  if (origin === null || LOOPBACK.test(origin) || allowed.includes(origin) || allowed.includes('*')) return;
  throw new AfsError(
    'forbidden',
    `Pages from ${quote(origin)} may not use MCP here. The operator can add it to AFS_CORS_ORIGINS.`,
  );
}

/**
 * An MCP client does not repeat a job that has stopped, and a model's next call is a new job, so a job is given time
 * to end within its call. API Gateway drops an answer that has been silent for five minutes.
 */
const JOB_MS = 4 * 60_000;

/**
 * Gives a function that runs the tool calls of one request, in order. Only the request's `Idempotency-Key` joins a call
 * to an earlier one. The JSON-RPC id plays no part: every client counts from the same number, and a retry takes a new one.
 */
function toolRunner(caller: Caller, request: Request, platform: Platform, requestSignal: AbortSignal) {
  let writes = 0;
  let jobSignal: AbortSignal | undefined;
  return async (tool: Tool, args: object): Promise<Pick<ToolOutcome, 'ok' | 'parts'>> => {
    if (isReading(tool, args)) return executeTool(tool, args, { signal: jobSignal ?? requestSignal });
    // The calls that follow a job in a batch share its time, since the request's own may be up.
    if (tool.runsJobs) jobSignal ??= AbortSignal.timeout(JOB_MS);
    const bytes = Buffer.from(JSON.stringify([tool.name, args]));
    const signal = jobSignal ?? requestSignal;
    const answer = await runOnce(
      { caller, request, bytes, signal, platform },
      (options) => runTool(tool, args, options),
      { ...chooseReceipt(tool), position: writes++ },
    );
    return { ok: answer.ok, parts: toParts(answer) };
  };
}

export const routes = [
  route({
    method: 'POST',
    path: '/mcp',
    access: 'tenant',
    honoursDraft: true,
    name: 'mcp',
    summary: 'Use a tool set by the Model Context Protocol, over stateless Streamable HTTP',
    query: toolsQuery.pick({ toolset: true }).extend({
      draft: z.string().optional().describe('As the header X-Draft, for a client that can be given only a URL.'),
    }),
    headers: WRITE_HEADERS,
    body: z
      .unknown()
      .meta({ description: 'A JSON-RPC message.', examples: [{ jsonrpc: '2.0', id: 1, method: 'tools/list' }] }),
    answer: '*/*',
    statuses: { 202: 'A notification was taken.', '4XX': 'An error of this API, or a JSON-RPC error.' },
    handle: async ({ caller, services, request, query, body, platform, signal }) => {
      checkOrigin(request, services.corsOrigins);
      const { instructions, tools: all } = combinedTools(
        query.toolset,
        toToolHost({ caller, services, request, platform }),
      );
      const tools = usableTools(all, caller.policy);
      // A batch may hold a hundred calls, each on a large file, so they run one after another.
      const inTurn = pLimit(1);
      const run = toolRunner(caller, request, platform, signal);
      const call = async (name: string, args: object) => {
        const tool = all.find((candidate) => candidate.name === name);
        if (!tool) throw unknownToolError(name, tools);
        return inTurn(run, tool, args).catch((error) => {
          noteInRequestLog({ error: describeError(error) });
          throw error;
        });
      };
      const handler = createMcpHandler(() => mcpServer({ instructions, tools: tools.map(toolFormats.mcp), call }));
      const response = await handler.fetch(request, { parsedBody: body });
      // Older clients are answered by an event stream. It is read here, so that the call has ended when the answer is sent.
      const answer = await response.arrayBuffer().finally(() => handler.close());
      return new Response(answer.byteLength === 0 ? null : answer, response);
    },
  }),
];
