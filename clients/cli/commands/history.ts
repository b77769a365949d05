import { collect } from '../../../common/collect.js';
import type { ChangeSet, FileChange, FileVersion, UndoAnswer } from '../../../common/contract/history.js';
import { counted } from '../../../common/counted.js';
import { AfsError, advising, isAfsError } from '../../../common/errors.js';
import { formatBytes } from '../../../common/limits.js';
import { quote } from '../../../common/quote.js';
import { EXIT } from '../failure.js';
import { type AfsCommand, changeSetOption, examples, type Invocation, wholeNumber } from '../invocation.js';
import { diffLines, diffStyle, localTime, note, onProgress, paint, table } from '../output.js';

const describe = ({ kind, path, from }: FileChange): string => `${kind} ${from ? `${from} to ` : ''}${path}`;

function setRow({ id, createdAt, files, truncated }: ChangeSet): string[] {
  const more = files.length - 1;
  const rest = more > 0 ? ` and ${truncated ? 'over ' : ''}${more} more` : '';
  return [id, localTime(createdAt), (files[0] ? describe(files[0]) : 'no files') + rest];
}

const versionRow = ({ versionId, modifiedAt, deleted, size, changeSet, author }: FileVersion): string[] => [
  versionId,
  localTime(modifiedAt),
  deleted ? 'deleted' : formatBytes(size),
  changeSet ?? '-',
  author ?? '-',
];

async function log(run: Invocation, path: string | undefined, { limit }: { limit: number }) {
  const { history, files } = run.client();
  if (path === undefined) {
    const sets = await collect(history.changeSets(), limit);
    return run.show(sets, table(['CHANGE SET', 'BEGUN', 'FILES'], sets.map(setRow)));
  }
  const versions = await collect(history.versions(path), limit).catch(async (error) => {
    if (!isAfsError(error, 'not_found') || (await collect(files.list({ directory: path }), 1)).length === 0)
      throw error;
    throw new AfsError(
      'invalid_request',
      `${quote(path)} is a directory. Name a file, or no path for the change sets.`,
    );
  });
  run.show(versions, table(['VERSION', 'SAVED', 'SIZE', 'CHANGE SET', 'AUTHOR'], versions.map(versionRow)));
}

async function diff(run: Invocation, given: string | undefined, { path }: { path?: string }) {
  const { history } = run.client();
  const id = given ?? (await collect(history.changeSets(), 1))[0]?.id;
  if (id === undefined) throw new AfsError('not_found', 'There is no change set yet.');
  const set = await history.changeSet(id, { path });
  const formatFileChange = (file: FileChange) => [
    paint(describe(file), 'bold'),
    ...diffLines(file.diff ?? '').map((line) => paint(line, diffStyle(line))),
  ];
  run.show(set, set.files.flatMap(formatFileChange));
}

const actionLine = ({ action, path }: UndoAnswer['files'][number]): string =>
  paint(`${action.padEnd(8)}  ${path}`, action === 'conflict' ? 'red' : undefined);

async function undo(run: Invocation, id: string, { dryRun, force }: { dryRun?: boolean; force?: boolean }) {
  const answer = await run
    .client()
    .history.undo(id, { dryRun, force, onProgress })
    .catch(advising('conflict', (message) => (force ? message : `${message} Here: ${run.undoCommand(id)} --force`)));
  const touched = answer.files.filter(({ action }) => action !== 'keep');
  run.show(answer, touched.map(actionLine));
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

async function restore(run: Invocation, path: string, version: string | undefined) {
  const answer = await run.client().history.restore(path, version);
  run.show({ ...answer, changeSet: run.changeSet }, [
    paint(`Restored ${answer.path}. To take it back: ${run.undoCommand()}`),
  ]);
}

export function addHistoryCommands(program: AfsCommand): void {
  program
    .command('log')
    .description("list change sets, or a file's versions")
    .argument('[path]', 'the file whose versions to list')
    .option('-n, --limit <count>', 'how many, newest first', wholeNumber(1, 1_000_000), 20)
    .addHelpText('after', examples('afs log', 'afs log notes/plan.md'))
    .runs(log);
  program
    .command('diff')
    .description('show what a change set did')
    .argument('[change-set]', 'default: the newest')
    .option('--path <path>', 'this file alone')
    .addHelpText('after', examples('afs diff', 'afs diff push-3k9x2m7q --path notes/plan.md'))
    .runs(diff);
  program
    .command('undo')
    .description('take a change set back, keeping later work')
    .argument('<change-set>', 'as "afs log" lists them')
    .option('-n, --dry-run', 'say what would happen')
    .option('-f, --force', 'put files back even where later work overlaps')
    .addHelpText('after', examples('afs undo push-3k9x2m7q --dry-run'))
    .runs(undo);
  program
    .command('restore')
    .description('bring back a deleted file, or a version')
    .argument('<path>')
    .argument('[version]', 'as "afs log <path>" lists them')
    .addOption(changeSetOption())
    .addHelpText('after', examples('afs restore notes/plan.md'))
    .runs(restore);
}
