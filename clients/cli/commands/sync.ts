import { dirname, resolve } from 'node:path';
import { AfsError, ignoring } from '../../../common/errors.js';
import { normalizeDirectory, prefixOf } from '../../../common/paths.js';
import { listNames, quote } from '../../../common/quote.js';
import { localKeysPath } from '../../../functions/local/local-keys.js';
import { findAccess } from '../connection.js';
import { type AfsCommand, changeSetOption, examples, type Invocation, repeated, wholeNumber } from '../invocation.js';
import { AFS, note } from '../output.js';
import { carryOut } from '../sync/carry-out.js';
import { compileExclusions, DEFAULT_EXCLUSIONS } from '../sync/exclusions.js';
import { ledgerPath } from '../sync/ledger.js';
import { openLedger, saveOnExit } from '../sync/open-ledger.js';
import { isDirectoryPath, type Pairing, type Plan } from '../sync/plan.js';
import { planPull } from '../sync/pull.js';
import { planPush } from '../sync/push.js';
import { showReport } from '../sync/show-report.js';
import { TRASH_DAYS, Trash } from '../sync/trash.js';
import { entryAt } from './read.js';

interface SyncOptions {
  dryRun?: boolean;
  verbose?: boolean;
  exclude?: string[];
  defaultExcludes: boolean;
  jobs: number;
  force?: boolean;
  gitignore?: boolean;
  delete?: boolean;
  deleteAll?: boolean;
}

async function pair(run: Invocation, localPath: string, path: string, options: SyncOptions) {
  const { exclude = [], defaultExcludes, dryRun = false, force = false } = options;
  const [folder, directory] = [resolve(localPath), normalizeDirectory(path)];
  const excluded = compileExclusions([...(defaultExcludes ? DEFAULT_EXCLUSIONS : []), ...exclude]);
  const { tenant, tenantCreatedAt, root = '', draft, read, deny } = await run.client().me();
  const sides = {
    tenant,
    tenantCreatedAt,
    folder,
    directory: normalizeDirectory(prefixOf(root) + directory),
  };
  const former = ledgerPath(process.env, [findAccess(process.env, run.options), folder, directory]);
  const ledger = openLedger(process.env, sides, former);
  if (!dryRun) saveOnExit(ledger);
  const pairing: Pairing = {
    client: run.client(),
    folder,
    directory,
    ledger,
    excluded,
    dryRun,
    force,
    deletes: options.deleteAll ? 'all' : options.delete ? 'some' : undefined,
    isInDraft: draft !== undefined,
    hidesFiles: Boolean(read || deny),
    serverFolder: dirname(localKeysPath(process.env)),
  };
  return { pairing, sides };
}

async function push(run: Invocation, folder: string, directory = '', options: SyncOptions) {
  const { pairing } = await pair(run, folder, directory, options);
  const plan = await planPush(pairing, options);
  const interrupted = () => note(`\nStopped. Push again to go on, or take it back: ${run.undoCommand()}`);
  if (!options.dryRun) process.once('exit', interrupted);
  const report = await carryOut(pairing.client, plan, options.jobs);
  process.off('exit', interrupted);
  const { created, updated, deleted } = report;
  const wrote = !options.dryRun && [...created, ...updated, ...deleted].some((path) => !isDirectoryPath(path));
  if (plan.isFirstCopy && updated.length > 0 && !options.force)
    note(`No earlier push or pull is on record, so files that differ are replaced: ${listNames(updated)}.`, 'yellow');
  const wayBack = { fields: { changeSet: run.changeSet }, line: `To take it back: ${run.undoCommand()}` };
  showReport(run, report, options, wrote ? wayBack : undefined);
}

async function pull(run: Invocation, directory: string, folder: string, options: SyncOptions) {
  const { pairing, sides } = await pair(run, folder, directory, options);
  const id = run.changeSet;
  const trash = pairing.deletes && new Trash(process.env, id, sides);
  const plan = await planPull(pairing, trash);
  if (plan.tasks.length === 0) await requireDirectory(pairing, directory, plan);
  if (trash && !options.dryRun) Trash.prune(process.env);
  const line = `What was deleted is kept for ${TRASH_DAYS} days in ${trash?.files}. To get it back: ${AFS} undo ${id}`;
  const interrupted = () => trash?.isUsed && note(`\nStopped. ${line}`);
  process.once('exit', interrupted);
  const report = await carryOut(pairing.client, plan, options.jobs);
  process.off('exit', interrupted);
  showReport(run, report, options, trash?.isUsed ? { fields: { undo: id, trash: trash.files }, line } : undefined);
}

/** A directory goes with its last file, so one that is missing is no error while there is something to remove. */
async function requireDirectory({ client, directory }: Pairing, given: string, { removals }: Plan): Promise<void> {
  const removes = removals && [...removals.before, ...removals.after].flat().length > 0;
  const finding = entryAt(client, directory);
  if ((await (removes ? finding.catch(ignoring('not_found')) : finding))?.type !== 'file') return;
  throw new AfsError('invalid_request', `${quote(given)} is a file. Use "afs cat", or pull its directory.`);
}

const withSyncOptions = (command: AfsCommand): AfsCommand =>
  command
    .option('-n, --dry-run', 'list what would be copied or deleted')
    .option('-v, --verbose', 'list what was copied, deleted and kept')
    .option('--delete', 'also delete what the source no longer has, if it is unchanged since it was last synced')
    .option('--delete-all', 'as --delete, even if the source has none of the synced files left')
    .option('-x, --exclude <glob>', 'leave out these files or directories; repeatable', repeated)
    .option('--no-default-excludes', `also copy ${DEFAULT_EXCLUSIONS.join(', ')}`)
    .option(
      '-j, --jobs <count>',
      'requests at a time, each for one large file or many small ones',
      wholeNumber(1, 64),
      8,
    );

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
    .addHelpText('after', examples('afs pull notes ./notes', 'afs pull . backup --delete'))
    .runs(pull);
}
