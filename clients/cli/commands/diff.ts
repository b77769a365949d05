import { collect } from '../../../common/collect.js';
import type { FileChange } from '../../../common/contract/history.js';
import { AfsError, advising } from '../../../common/errors.js';
import { isWithin, normalizeDirectory, parentOf } from '../../../common/paths.js';
import type { Client } from '../../typescript/client.js';
import { formatChange } from '../change-lines.js';
import { findEarlierName } from '../earlier-name.js';
import { readOptionalTime, readTime, startsWithDate, TIME_HELP } from '../given-time.js';
import { type AfsCommand, examples, type Invocation } from '../invocation.js';
import { note, print, printJson } from '../output.js';
import { findTargetType } from '../past-target.js';

interface DiffOptions {
  path?: string;
  since?: string;
  until?: string;
  nameOnly?: boolean;
}

async function showChangeSet(run: Invocation, given: string | undefined, { path, nameOnly }: DiffOptions) {
  const { history } = run.client();
  const id = given ?? (await collect(history.changeSets(), 1))[0]?.id;
  if (id === undefined)
    throw new AfsError('not_found', 'There is no change set yet. To compare with an earlier time, add --since.');
  const hint = startsWithDate(id) ? ' To compare with a time, put --since before it.' : '';
  const set = await history
    .changeSet(id, { path, diffs: nameOnly ? false : undefined })
    .catch(advising('not_found', (message) => message + hint));
  run.show(set, set.files.flatMap(formatChange));
}

/** The service compares directories, so a file is picked from the smallest one that holds both of its names. */
async function findDirectoryAround(client: Client, path: string, since: Date): Promise<string> {
  const earlier = (await findEarlierName(client, path, since))?.normalize() ?? path;
  let directory = parentOf(path);
  while (directory !== '' && !isWithin(earlier, directory)) directory = parentOf(directory);
  return directory;
}

async function showSince(run: Invocation, target: string, sinceText: string, options: DiffOptions) {
  const client = run.client();
  const path = normalizeDirectory(target);
  const since = await readTime(client, sinceText);
  const until = await readOptionalTime(client, options.until);
  const isFile = (await findTargetType(client, path, since, until)) === 'file';
  const directory = isFile ? await findDirectoryAround(client, path, since) : path;
  const isWanted = (file: FileChange) => !isFile || [file.path, file.from].some((name) => name?.normalize() === path);
  const files: FileChange[] = [];
  let isEmpty = true;
  for await (const file of client.history.diff(since, { until, directory, diffs: !options.nameOnly })) {
    if (!isWanted(file)) continue;
    isEmpty = false;
    if (run.options.json) files.push(file);
    else for (const line of formatChange(file)) print(line);
  }
  if (run.options.json) printJson({ files });
  else if (isEmpty) note('Nothing differs.');
}

async function diff(run: Invocation, given: string | undefined, options: DiffOptions) {
  const { path, since, until } = options;
  if (since === undefined) {
    if (until !== undefined) throw new AfsError('invalid_request', '--until needs --since, the earlier time.');
    return showChangeSet(run, given, options);
  }
  if (given !== undefined && path !== undefined)
    throw new AfsError('invalid_request', 'With --since, give one path: as the argument, or with --path.');
  return showSince(run, given ?? path ?? '', since, options);
}

export function addDiffCommand(program: AfsCommand): void {
  program
    .command('diff')
    .description('show what a change set did, or what changed since a time')
    .argument('[change-set|path]', 'default: the newest set. With --since, a directory or a file (default: the root)')
    .option('--path <path>', 'this file alone')
    .option('--since <time>', 'compare the files of that time with the present ones, whoever wrote them')
    .option('--until <time>', 'with --since: compare with this time, and not with the present')
    .option('--name-only', 'say what happened to each file, with no diff')
    .addHelpText('after', TIME_HELP)
    .addHelpText(
      'after',
      examples(
        'afs diff',
        'afs diff push-3k9x2m7q --path notes/plan.md',
        'afs diff --since 2027-01-31 notes',
        'afs diff --since 2027-01-30 --until 2027-01-31T09:00Z --name-only',
      ),
    )
    .runs(diff);
}
