import { toolAnswer, toolArguments, toolsAnswer, toolsQuery } from '../../../common/contract/tools.js';
import { toolFormats } from '../../tools/formats.js';
import { isReading, offerTogether, runTool, type Tool, unknownToolError } from '../../tools/tool.js';
import { combinedTools, type ToolHost, toolSets, usableTools } from '../../tools/tool-sets.js';
import { route, SHORT_RECEIPT, WRITE_HEADERS } from '../route.js';

function findTool(host: ToolHost, name: string): Tool {
  const seen = new Map<string, Tool>();
  for (const build of Object.values(toolSets)) {
    for (const tool of offerTogether(build(host).tools)) seen.set(tool.name, tool);
    const tool = seen.get(name);
    if (tool) return tool;
  }
  throw unknownToolError(name, [...seen.values()]);
}

export const routes = [
  route({
    method: 'GET',
    path: '/v1/tools',
    access: 'tenant',
    honoursDraft: true,
    name: 'listTools',
    summary: "Get a tool set's instructions and definitions",
    query: toolsQuery,
    answer: toolsAnswer,
    handle: async ({ caller, query }) => {
      const { instructions, tools } = combinedTools(query.toolset, caller);
      const offered = query.format === 'mcp' ? usableTools(tools, caller.policy) : tools;
      return { instructions, tools: offered.map((tool) => toolFormats[query.format](tool)) };
    },
  }),
  route({
    method: 'POST',
    path: '/v1/tools/{name}',
    access: 'tenant',
    honoursDraft: true,
    name: 'callTool',
    summary: 'Run a tool. A failure that the model can mend is a 200 with ok: false',
    headers: WRITE_HEADERS,
    body: toolArguments,
    answer: toolAnswer,
    handle: ({ caller, params, body, signal, once }) => {
      const tool = findTool(caller, params.name);
      if (isReading(tool, body)) return runTool(tool, body, { signal });
      return once((options) => runTool(tool, body, options), SHORT_RECEIPT);
    },
  }),
];
