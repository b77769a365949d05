import { collect } from '../../../common/collect.js';
import type { ChangeSet, FileVersion } from '../../../common/contract/history.js';
import { counted } from '../../../common/counted.js';
import { advising } from '../../../common/errors.js';
import { formatBytes } from '../../../common/limits.js';
import { describeChange, formatAction } from '../change-lines.js';
import { EXIT } from '../failure.js';
import { readOptionalTime, TIME_HELP } from '../given-time.js';
import { type AfsCommand, examples, type Invocation, wholeNumber } from '../invocation.js';
import { localTime, note, onProgress, table } from '../output.js';
import { explainIfDirectory } from '../past-target.js';
import { Trash } from '../sync/trash.js';
import { addDiffCommand } from './diff.js';
import { addPurgeCommand } from './purge.js';
import { addRestoreCommand } from './restore.js';
import { undoPull } from './undo-pull.js';

function setRow({ id, createdAt, files, truncated }: ChangeSet): string[] {
  const more = files.length - 1;
  const rest = more > 0 ? ` and ${truncated ? 'over ' : ''}${more} more` : '';
  return [id, localTime(createdAt), (files[0] ? describeChange(files[0]) : 'no files') + rest];
}

const versionRow = ({ versionId, modifiedAt, deleted, size, changeSet, author, path }: FileVersion): string[] => [
  versionId,
  localTime(modifiedAt),
  deleted ? 'deleted' : formatBytes(size),
  changeSet ?? '-',
  author ?? '-',
  path ?? '',
];

async function log(run: Invocation, path: string | undefined, options: { limit: number; since?: string }) {
  const client = run.client();
  const since = await readOptionalTime(client, options.since);
  const { limit } = options;
  const noteIfCut = ({ length }: unknown[]) => {
    if (since && length === limit && !run.options.json) note(`These are the newest ${limit}. For more, raise --limit.`);
  };
  if (path === undefined) {
    const sets = await collect(client.history.changeSets({ since }), limit);
    run.show(sets, table(['CHANGE SET', 'BEGUN', 'FILES'], sets.map(setRow)));
    return noteIfCut(sets);
  }
  const newest = await collect(client.history.versions(path), limit).catch(
    explainIfDirectory(client, path, 'Name a file, or no path for the change sets.'),
  );
  const versions = newest.filter(({ modifiedAt }) => !since || new Date(modifiedAt) >= since);
  const nameHeading = versions.some((version) => version.path) ? 'EARLIER NAME' : '';
  run.show(
    versions,
    table(['VERSION', 'SAVED', 'SIZE', 'CHANGE SET', 'AUTHOR', nameHeading], versions.map(versionRow)),
  );
  noteIfCut(versions);
}

async function undo(run: Invocation, id: string, { dryRun, force }: { dryRun?: boolean; force?: boolean }) {
  const trash = Trash.find(process.env, id);
  if (trash) return undoPull(run, trash, dryRun);
  const answer = await run
    .client()
    .history.undo(id, { dryRun, force, onProgress })
    .catch(advising('conflict', (message) => (force ? message : `${message} Here: ${run.undoCommand(id)} --force`)));
  const touched = answer.files.filter(({ action }) => action !== 'keep');
  run.show(answer, touched.map(formatAction));
  if (touched.some(({ action }) => action === 'conflict')) process.exitCode = EXIT.conflict;
  if (run.options.json) return;
  if (touched.length === 0) note('Nothing is left to take back.');
  else if (dryRun) note('A dry run: nothing was changed.');
  else {
    const gone = touched.filter(({ action }) => action === 'gone').length;
    const left = gone > 0 ? `, and left ${gone} whose old versions are gone` : '';
    note(`Took back ${counted(touched.length - gone, 'file')}${left}. To redo: ${run.undoCommand(answer.id)}`);
  }
}

export function addHistoryCommands(program: AfsCommand): void {
  program
    .command('log')
    .description("list change sets, or a file's versions")
    .argument('[path]', 'the file whose versions to list')
    .option('-n, --limit <count>', 'how many, newest first', wholeNumber(1, 1_000_000), 20)
    .option('--since <time>', 'only those of that time or later')
    .addHelpText('after', TIME_HELP)
    .addHelpText('after', examples('afs log', 'afs log --since 2027-01-31', 'afs log notes/plan.md'))
    .runs(log);
  addDiffCommand(program);
  program
    .command('undo')
    .description('take a change set back, keeping later work')
    .argument('<change-set>', 'as "afs log" lists them, or as "afs pull --delete" printed it')
    .option('-n, --dry-run', 'say what would happen')
    .option('-f, --force', 'put files back even where later work overlaps')
    .addHelpText('after', examples('afs undo push-3k9x2m7q --dry-run'))
    .runs(undo);
  addRestoreCommand(program);
  addPurgeCommand(program);
}
