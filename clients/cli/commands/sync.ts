import { dirname, resolve } from 'node:path';
import { AfsError } from '../../../common/errors.js';
import { formatBytes } from '../../../common/limits.js';
import { normalizeDirectory, prefixOf } from '../../../common/paths.js';
import { escapeInvisible, listNames, quote } from '../../../common/quote.js';
import { localKeysPath } from '../../../functions/local/local-keys.js';
import { findAccess } from '../connection.js';
import { EXIT, EXIT_OF } from '../failure.js';
import { type AfsCommand, changeSetOption, examples, type Invocation, repeated, wholeNumber } from '../invocation.js';
import { exitOnSignals } from '../local-content.js';
import { note, paint } from '../output.js';
import { carryOut, type Report } from '../sync/carry-out.js';
import { compileExclusions, DEFAULT_EXCLUSIONS } from '../sync/exclusions.js';
import { ledgerPath } from '../sync/ledger.js';
import { openLedger } from '../sync/open-ledger.js';
import type { Pairing } from '../sync/plan.js';
import { planPull } from '../sync/pull.js';
import { planPush } from '../sync/push.js';
import { entryAt } from './read.js';

interface SyncOptions {
  dryRun?: boolean;
  verbose?: boolean;
  exclude?: string[];
  defaultExcludes: boolean;
  jobs: number;
  force?: boolean;
  gitignore?: boolean;
}

async function pair(run: Invocation, localPath: string, path: string, options: SyncOptions): Promise<Pairing> {
  const { exclude = [], defaultExcludes, dryRun = false, force = false } = options;
  const [folder, directory] = [resolve(localPath), normalizeDirectory(path)];
  const excluded = compileExclusions([...(defaultExcludes ? DEFAULT_EXCLUSIONS : []), ...exclude]);
  const { tenant, tenantCreatedAt, root = '', read, deny } = await run.client().me();
  const sides = {
    tenant,
    tenantCreatedAt,
    folder,
    directory: normalizeDirectory(prefixOf(root) + directory),
  };
  const former = ledgerPath(process.env, [findAccess(process.env, run.options), folder, directory]);
  const ledger = openLedger(process.env, sides, former);
  exitOnSignals();
  process.once('exit', () => {
    if (!dryRun && !ledger.save()) note('What was copied could not be noted. Set XDG_CACHE_HOME to a writable folder.');
  });
  return {
    client: run.client(),
    folder,
    directory,
    ledger,
    excluded,
    dryRun,
    force,
    hidesFiles: Boolean(read || deny),
  };
}

function conclude(run: Invocation, report: Report, { dryRun = false, verbose }: SyncOptions, changeSet?: string): void {
  const { created, updated, unchanged, gone, skipped, failed, notTried, bytes } = report;
  const listed = [
    ...created.map((path) => paint(`new      ${escapeInvisible(path)}`, 'green')),
    ...updated.map((path) => paint(`changed  ${escapeInvisible(path)}`, 'yellow')),
    ...gone.map((path) => paint(`gone     ${escapeInvisible(path)}`, 'yellow')),
    ...skipped.map(({ path, reason }) => paint(`skipped  ${escapeInvisible(path)} (${reason})`, 'dim')),
  ];
  const names = skipped.map(({ path, reason }) => `${path} (${reason})`);
  const brief = skipped.length > 0 ? [paint(`Skipped ${listNames(names)}.`, 'dim')] : [];
  const goneNote = `Deleted or renamed in the service, so kept here but not pushed: ${listNames(gone)}. To send such files again, push with --force.`;
  const counts = [`${created.length} new`, `${updated.length} changed`, `${unchanged} unchanged`];
  if (gone.length > 0) counts.push(`${gone.length} gone from the service`);
  if (failed.length > 0) counts.push(`${failed.length} failed`);
  if (notTried > 0) counts.push(`${notTried} not tried`);
  const summary = `${counts.join(', ')}; ${formatBytes(bytes)} ${dryRun ? 'to copy. A dry run: nothing was changed' : 'copied'}.`;
  if (!run.options.json) for (const { path, message } of failed) note(`${escapeInvisible(path)}: ${message}`, 'red');
  run.show({ ...report, dryRun, changeSet }, [
    ...(dryRun || verbose ? listed : brief),
    ...(gone.length > 0 ? [paint(goneNote, 'yellow')] : []),
    summary,
    ...(changeSet ? [paint(`To take it back: ${run.undoCommand()}`)] : []),
  ]);
  const [code, other] = new Set(failed.map((failure) => EXIT_OF[failure.code]));
  process.exitCode = other ? EXIT.failed : code;
}

async function push(run: Invocation, folder: string, directory = '', options: SyncOptions) {
  const serverFolder = dirname(localKeysPath(process.env));
  const plan = await planPush(await pair(run, folder, directory, options), {
    serverFolder,
    gitignore: options.gitignore,
  });
  const interrupted = () => note(`\nStopped. Push again to go on, or take it back: ${run.undoCommand()}`);
  if (!options.dryRun) process.once('exit', interrupted);
  const report = await carryOut(plan, options.jobs);
  process.off('exit', interrupted);
  const wrote = !options.dryRun && [...report.created, ...report.updated].some((path) => !path.endsWith('/'));
  if (plan.isFirstCopy && report.updated.length > 0 && !options.force)
    note(
      `No earlier push or pull is on record, so files that differ are replaced: ${listNames(report.updated)}.`,
      'yellow',
    );
  conclude(run, report, options, wrote ? run.changeSet : undefined);
}

async function pull(run: Invocation, directory: string, folder: string, options: SyncOptions) {
  const pairing = await pair(run, folder, directory, options);
  const plan = await planPull(pairing);
  if (plan.tasks.length === 0 && (await entryAt(pairing.client, pairing.directory)).type === 'file') {
    throw new AfsError('invalid_request', `${quote(directory)} is a file. Use "afs cat", or pull its directory.`);
  }
  conclude(run, await carryOut(plan, options.jobs), options);
}

const withSyncOptions = (command: AfsCommand): AfsCommand =>
  command
    .option('-n, --dry-run', 'list what would be copied')
    .option('-v, --verbose', 'list what was copied')
    .option('-x, --exclude <glob>', 'leave out these files or directories; repeatable', repeated)
    .option('--no-default-excludes', `also copy ${DEFAULT_EXCLUSIONS.join(', ')}`)
    .option('-j, --jobs <count>', 'files at a time', wholeNumber(1, 64), 8);

export function addSyncCommands(program: AfsCommand): void {
  withSyncOptions(program.command('push'))
    .description("copy a folder's new and changed files to the service")
    .argument('<folder>', 'on this machine')
    .argument('[directory]', "where the folder's content goes (default: the root)")
    .option('-f, --force', 'replace files that were changed in the service, and send those deleted there')
    .option('--gitignore', 'leave out what .gitignore files name')
    .addOption(changeSetOption())
    .addHelpText('after', examples('afs push ./notes notes', "afs push . project --gitignore -x '*.log' --dry-run"))
    .runs(push);
  withSyncOptions(program.command('pull'))
    .description("copy a directory's new and changed files to a folder")
    .argument('<directory>', 'in the service; . is the root')
    .argument('<folder>', "where the directory's content goes")
    .option('-f, --force', 'replace files that were changed here')
    .addHelpText('after', examples('afs pull notes ./notes', 'afs pull . backup'))
    .runs(pull);
}
