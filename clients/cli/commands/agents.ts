import { readFileSync } from 'node:fs';
import { InvalidArgumentError, Option } from 'commander';
import { APPROVAL_MODES, REASONING_EFFORTS, TOOL_SET_LIST, TOOL_SET_NAMES } from '../../../common/contract/choices.js';
import { quote } from '../../../common/quote.js';
import { toParts } from '../../../functions/tools/result.js';
import { Chat, type ChatOptions } from '../chat.js';
import { EXIT } from '../failure.js';
import { type AfsCommand, changeSetOption, examples, type Invocation } from '../invocation.js';
import { note } from '../output.js';
import { Terminal } from '../terminal.js';

/**
 * The choices only fill in the help text. The custom parser replaces their check, so that a list of sets is accepted.
 */
const toolSetOption = (): Option =>
  new Option('--toolset <names>', 'the tools that the model gets; commas join sets')
    .choices(TOOL_SET_NAMES)
    .argParser((list) => {
      if (!TOOL_SET_LIST.pattern.test(list)) throw new InvalidArgumentError(`It ${TOOL_SET_LIST.rule}.`);
      return list;
    });

/** The service checks the range. */
function numberIn(text: string): number {
  if (!/^\d*\.?\d+$/.test(text)) throw new InvalidArgumentError('It must be a number.');
  return Number(text);
}

function jsonFile(file: string): unknown {
  try {
    return JSON.parse(new TextDecoder().decode(readFileSync(file)));
  } catch (error) {
    throw new InvalidArgumentError(`It must be a file of JSON in UTF-8: ${quote((error as Error).message)}.`);
  }
}

async function chat(run: Invocation, options: ChatOptions) {
  // Each turn is a change set of its own.
  const client = run.client().with({ changeSet: undefined });
  const terminal = new Terminal();
  try {
    const talk = new Chat(client, terminal, options, (...words) => run.formatCommand(...words));
    if (!(await talk.run())) process.exitCode = EXIT.failed;
  } finally {
    terminal.close();
  }
}

/** Standard output carries the protocol and nothing else. */
async function mcp(run: Invocation, { toolset }: { toolset?: string }) {
  const client = run.client();
  const [{ serveStdio }, { mcpServer }, { instructions, tools }] = await Promise.all([
    import('@modelcontextprotocol/server/stdio'),
    import('../../../functions/tools/mcp-server.js'),
    client.tools.list({ toolset, format: 'mcp' }),
  ]);
  // The service runs any tool by name, whatever its set, so the chosen set is enforced here.
  const names = tools.map((tool) => tool.name);
  const call = async (name: string, args: object) => {
    const answer = names.includes(name)
      ? await client.tools.call(name, args)
      : { ok: false, text: `Error (not_found): There is no such tool. The tools are: ${names.join(', ')}.` };
    return { ok: answer.ok, parts: toParts(answer) };
  };
  serveStdio(() => mcpServer({ instructions, tools, call }), { onerror: (error) => note(error.message) });
  note(`Serving the tools of ${client.url} over stdio. To take back what they write: ${run.undoCommand()}`);
}

export function addAgentCommands(program: AfsCommand): void {
  program
    .command('chat')
    .description('talk to the agent about your files')
    .option('--session <id>', 'go on with an earlier session')
    .addOption(toolSetOption())
    .addOption(new Option('--approval <mode>', 'which calls wait for your yes').choices(APPROVAL_MODES))
    .option('--model <name>', 'a model that the operator allows')
    .option('--memory', "show the model the tenant's memory file")
    .option('--max-steps <count>', 'the most steps that a turn may take', numberIn)
    .option('--temperature <number>', 'from 0 to 2', numberIn)
    .addOption(new Option('--reasoning-effort <level>', 'how hard the model thinks').choices(REASONING_EFFORTS))
    .option('--response-format <file>', 'a JSON Schema that each reply must fit', jsonFile)
    .option('--tools <file>', 'a JSON list of further tools, whose results you type', jsonFile)
    .addHelpText('after', examples('afs chat --approval destructive', "echo 'Sum up notes/.' | afs chat"))
    .runs(chat);
  program
    .command('mcp')
    .description('serve the tools to an MCP client over stdio')
    .addOption(toolSetOption())
    .addOption(changeSetOption())
    .addHelpText('after', examples('claude mcp add files -- afs mcp --storage "$PWD/.data"'))
    .runs(mcp);
}
