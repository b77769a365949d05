import { toolAnswer, toolArguments, toolsAnswer, toolsQuery } from '../../../common/contract/tools.js';
import { toolFormats } from '../../tools/formats.js';
import { isReading, offerTogether, runTool, type Tool, unknownToolError } from '../../tools/tool.js';
import { combinedTools, type ToolHost, toolSets, usableTools } from '../../tools/tool-sets.js';
import { chooseReceipt, route, WRITE_HEADERS } from '../route.js';
import { toToolHost } from '../tool-host.js';

function findTool(host: ToolHost, name: string): Tool {
  const seen = new Map<string, Tool>();
  for (const build of Object.values(toolSets)) {
    for (const tool of offerTogether(build(host).tools)) seen.set(tool.name, tool);
    const tool = seen.get(name);
    if (tool) return tool;
  }
  // A model may read this list, and must not learn from it that it could publish a file.
  throw unknownToolError(
    name,
    [...seen.values()].filter((tool) => !tool.publishes),
  );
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
    handle: async (context) => {
      const { caller, query } = context;
      const { instructions, tools } = combinedTools(query.toolset, toToolHost(context));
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
    handle: (context) => {
      const { params, body, signal, once } = context;
      const tool = findTool(toToolHost(context), params.name);
      if (isReading(tool, body)) return runTool(tool, body, { signal });
      return once((options) => runTool(tool, body, options), chooseReceipt(tool));
    },
  }),
];
