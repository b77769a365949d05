import { type CallToolResult, Server, type Tool } from '@modelcontextprotocol/server';
import { AfsError, isAfsError } from '../../common/errors.js';
import { VERSION } from '../../common/version.js';
import { failedOutcome, type ToolOutcome } from './result.js';

type CallOutcome = Pick<ToolOutcome, 'ok' | 'parts'>;

interface McpToolSource {
  instructions: string;
  /** Definitions in the `mcp` format. */
  tools: object[];
  call(name: string, args: object): Promise<CallOutcome>;
}

/** A tool's result as MCP takes it. */
function toMcpResult({ ok, parts }: CallOutcome): CallToolResult {
  const content = parts.map((part) =>
    part.type === 'text' ? part : { type: part.type, mimeType: part.mediaType, data: part.data },
  );
  return { content, isError: !ok };
}

/** An MCP server over a tool set, for HTTP and for stdio alike. */
export function mcpServer({ instructions, tools, call }: McpToolSource): Server {
  // With `listChanged`, a client would hold a subscription open, and with it a Lambda.
  const server = new Server(
    { name: 'agent-file-store', version: VERSION },
    { capabilities: { tools: { listChanged: false } }, instructions },
  );
  server.setRequestHandler('tools/list', () => ({ tools: tools as Tool[] }));
  server.setRequestHandler('tools/call', async ({ params }) => {
    const outcome = await call(params.name, params.arguments ?? {}).catch((error) =>
      failedOutcome(isAfsError(error) ? error : new AfsError('unavailable', 'The call failed unexpectedly.')),
    );
    return toMcpResult(outcome);
  });
  return server;
}
