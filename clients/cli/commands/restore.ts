import type { RestoreTreeAnswer } from '../../../common/contract/history.js';
import { counted } from '../../../common/counted.js';
import { AfsError } from '../../../common/errors.js';
import { normalizeDirectory } from '../../../common/paths.js';
import { listNames, quote } from '../../../common/quote.js';
import type { Client } from '../../typescript/client.js';
import { formatAction } from '../change-lines.js';
import { findEarlierName } from '../earlier-name.js';
import { EXIT } from '../failure.js';
import { readTime, TIME_HELP } from '../given-time.js';
import { type AfsCommand, changeSetOption, examples, type Invocation } from '../invocation.js';
import { note, onProgress, paint } from '../output.js';
import { findTargetType } from '../past-target.js';

interface RestoreOptions {
  to?: string;
  dryRun?: boolean;
}

const WHY_LEFT_ALONE = {
  conflict: 'changed meanwhile, or something is in the way',
  gone: 'the versions of that time are gone',
};

const refuse = (message: string): AfsError => new AfsError('invalid_request', message);

async function restoreVersion(run: Invocation, path: string, version: string | undefined) {
  const answer = await run.client().history.restore(path, version);
  run.show({ ...answer, changeSet: run.changeSet }, [
    paint(`Restored ${answer.path}. To take it back: ${run.undoCommand()}`),
  ]);
}

/** The version that a file had at a time, under this name or an earlier one. */
async function findVersionAt(client: Client, path: string, at: Date) {
  const underThisName = await client.files.stat(path, { at });
  const from = underThisName ? undefined : await findEarlierName(client, path, at);
  const versionId = (from === undefined ? underThisName : await client.files.stat(from, { at }))?.versionId;
  if (versionId !== undefined) return { versionId, from };
  throw new AfsError(
    'not_found',
    `No version of ${quote(path)} is kept from ${at.toISOString()}, so nothing was changed. "afs log" lists a file's versions, and "afs rm" deletes one that is new.`,
  );
}

/** Puts back one file's content. It keeps its present name, and is never deleted. */
async function restoreFile(run: Invocation, path: string, at: Date, dryRun: boolean): Promise<RestoreTreeAnswer> {
  const client = run.client();
  const { versionId, from } = await findVersionAt(client, path, at);
  const isCurrent = (await client.files.stat(path))?.versionId === versionId;
  if (!isCurrent && !dryRun) await client.history.restore(path, versionId, { from });
  return { id: run.changeSet, dryRun, files: isCurrent ? [] : [{ path, action: 'restore' }] };
}

function restoreDirectory(run: Invocation, directory: string, at: Date, dryRun: boolean): Promise<RestoreTreeAnswer> {
  return run
    .client()
    .history.restoreTree(at, { directory, dryRun, onProgress })
    .catch((error) => {
      if (error.progress && !dryRun)
        note(
          `Only some files were put back. Run it again to do the rest. To take that part back: ${run.undoCommand()}`,
        );
      throw error;
    });
}

function report(run: Invocation, answer: RestoreTreeAnswer): void {
  const listPaths = (wanted: string) => answer.files.flatMap(({ path, action }) => (action === wanted ? path : []));
  const [restored, deleted] = [listPaths('restore').length, listPaths('delete').length];
  run.show(answer, answer.files.map(formatAction));
  if (restored + deleted < answer.files.length) process.exitCode = EXIT.conflict;
  if (run.options.json) return;
  for (const [action, why] of Object.entries(WHY_LEFT_ALONE)) {
    const paths = listPaths(action);
    if (paths.length > 0) note(`Left alone (${action}: ${why}): ${listNames(paths)}`, 'yellow');
  }
  if (answer.files.length === 0) note('Nothing differs from that time.');
  else if (answer.dryRun) note('A dry run: nothing was changed.');
  else if (restored + deleted === 0) note('Nothing was changed.');
  else {
    const done = `Restored ${counted(restored, 'file')}${deleted > 0 ? ` and deleted ${deleted}` : ''}`;
    note(`${done}, in the change set ${answer.id}. To take it back: ${run.undoCommand(answer.id)}`);
  }
}

async function restore(
  run: Invocation,
  given: string | undefined,
  version: string | undefined,
  options: RestoreOptions,
) {
  const { to, dryRun = false } = options;
  if (to === undefined) {
    if (given === undefined) throw refuse('Name the file to bring back, or give --to a time to go back to.');
    if (dryRun) throw refuse('--dry-run needs --to.');
    return restoreVersion(run, given, version);
  }
  if (version !== undefined) throw refuse('With --to, give one path and no version.');
  // An empty argument is more likely a variable that was not set than a wish to put every file back.
  if (given === '') throw refuse('The path is empty. To restore all files, leave it out.');
  const client = run.client();
  const path = normalizeDirectory(given ?? '');
  const at = await readTime(client, to);
  const restoreTarget = (await findTargetType(client, path, at)) === 'file' ? restoreFile : restoreDirectory;
  report(run, await restoreTarget(run, path, at, dryRun));
}

export function addRestoreCommand(program: AfsCommand): void {
  program
    .command('restore')
    .description('bring back a deleted file or a version, or go back to a time')
    .argument('[path]', 'a file. With --to, a directory or a file (default: the root)')
    .argument('[version]', 'as "afs log <path>" lists them')
    .option('--to <time>', "put the files back as they were then, which deletes a directory's newer files")
    .option('-n, --dry-run', 'with --to: say what would happen')
    .addOption(changeSetOption())
    .addHelpText('after', TIME_HELP)
    .addHelpText(
      'after',
      examples(
        'afs restore notes/plan.md',
        'afs restore --to 2027-01-31T09:00Z notes',
        'afs restore --to 2027-01-31 --tenant acme --dry-run',
      ),
    )
    .runs(restore);
}
