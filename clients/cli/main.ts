#!/usr/bin/env node
import { CommanderError } from 'commander';
import type { ErrorCode } from '../../common/errors.js';
import { VERSION } from '../../common/version.js';
import { loadDotEnv } from '../../functions/local/dot-env.js';
import { addAgentCommands } from './commands/agents.js';
import { addDraftCommands } from './commands/draft.js';
import { addGrepCommand } from './commands/grep.js';
import { addHistoryCommands } from './commands/history.js';
import { addKeyCommands } from './commands/keys.js';
import { addLinkCommands } from './commands/link.js';
import { addQueryCommand } from './commands/query.js';
import { addReadCommands } from './commands/read.js';
import { addSearchCommand } from './commands/search.js';
import { addServiceCommands } from './commands/service.js';
import { addSyncCommands } from './commands/sync.js';
import { addTenantCommands } from './commands/tenants.js';
import { addUnzipCommand } from './commands/unzip.js';
import { addWriteCommands } from './commands/write.js';
import { EXIT, EXIT_OF, toAfsError } from './failure.js';
import { AfsCommand, notEmpty } from './invocation.js';
import { note } from './output.js';

const FOOTER = `
In the folder where "afs serve" runs, the commands find its address and keys.
Elsewhere set AFS_URL and AFS_KEY; for tenants, keys and doctor, AFS_ADMIN_KEY.

Exit codes: 0 done, 1 failed or no match, 2 bad usage, 3 not found, 4 denied,
5 conflict, 6 past a limit, 7 service unavailable.`;

// Bad usage can stop the parser before it comes to the option.
const wantsJson = process.argv.slice(0, [...process.argv, '--'].indexOf('--')).includes('--json');

function report(code: ErrorCode, message: string): void {
  note(wantsJson ? JSON.stringify({ error: { code, message } }) : message);
}

const program = new AfsCommand('afs')
  .description('Agent File Store: durable files for AI agents.')
  .version(VERSION, '-V, --version', 'print the version')
  .helpOption('-h, --help', 'show help')
  .helpCommand(false)
  .option('--url <url>', 'the service (default: AFS_URL, or the local one)')
  .option('--tenant <id>', 'act for this tenant, with the admin key')
  .option('--draft <id>', 'work in this draft, and leave the real files as they are', notEmpty)
  .option('--storage <place>', "the local server's folder, s3://bucket or memory: (default: AFS_STORAGE, or .data)")
  .option('--json', 'answer in JSON')
  .configureHelp({ showGlobalOptions: true, subcommandTerm: (command) => command.name() })
  .showHelpAfterError(!wantsJson && 'Add --help to see the usage.')
  .configureOutput({ outputError: (text) => report('invalid_request', text.trim()) })
  .addHelpText('after', FOOTER)
  .exitOverride()
  .hook('preAction', async (command) => {
    await loadDotEnv();
    const { storage } = command.opts();
    if (storage !== undefined) process.env.AFS_STORAGE = storage;
  });

addServiceCommands(program.commandsGroup('Service:'));
addTenantCommands(program);
addKeyCommands(program);
addAgentCommands(program.commandsGroup('Agents:'));
addReadCommands(program.commandsGroup('Files:'));
addGrepCommand(program);
addSearchCommand(program);
addQueryCommand(program);
addWriteCommands(program);
addUnzipCommand(program);
addSyncCommands(program);
addLinkCommands(program);
addHistoryCommands(program.commandsGroup('History:'));
addDraftCommands(program);

// A reader that has had enough, as `head` does, ends the command as SIGPIPE would.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') fail(error);
  process.exit(process.exitCode ?? 141);
});

function fail(error: unknown): void {
  const { code, message } = toAfsError(error);
  report(code, message);
  process.exitCode = EXIT_OF[code];
}

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : EXIT.usage;
  else fail(error);
}
