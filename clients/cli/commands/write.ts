import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { basename } from 'node:path';
import pMap from 'p-map';
import { collect } from '../../../common/collect.js';
import type { TreeAnswer } from '../../../common/contract/files.js';
import { counted } from '../../../common/counted.js';
import { AfsError, advising, ignoring } from '../../../common/errors.js';
import { formatBytes } from '../../../common/limits.js';
import { baseName, normalizeDirectory } from '../../../common/paths.js';
import { quote } from '../../../common/quote.js';
import type { Client } from '../../typescript/client.js';
import { EXIT } from '../failure.js';
import { type AfsCommand, changeSetOption, examples, type Invocation } from '../invocation.js';
import { explainIfChanged, openBlob, withSpooled } from '../local-content.js';
import { note, onProgress, paint } from '../output.js';
import { entryAt } from './read.js';

/** A target that ends in `/`, or is `.`, is a directory to put the file in. */
const resolveTarget = (target: string, name: string): string =>
  /(^\.|\/)$/.test(target) ? `${target}/${name}` : target;

async function put(run: Invocation, source: string, path: string | undefined, options: { clobber: boolean }) {
  const client = run.client();
  if (source === '-' && (path === undefined || resolveTarget(path, '') !== path)) {
    throw new AfsError('invalid_request', 'Standard input has no name. Give one: afs put - notes/today.md');
  }
  const target = resolveTarget(path ?? '.', basename(source));
  const write = async (content: Blob) => {
    const answer = await client.files
      .write(target, content, { overwrite: options.clobber })
      .catch(explainIfChanged(content))
      .catch(advising('already_exists', () => `${quote(target)} exists. Leave out --no-clobber to replace it.`));
    const said = `Saved ${answer.path} (${formatBytes(content.size)}). To take it back: ${run.undoCommand()}`;
    run.show({ ...answer, changeSet: run.changeSet }, [paint(said)]);
  };
  if (source === '-') {
    if (process.stdin.isTTY) note('Type the content, then Ctrl-D.', 'dim');
    return withSpooled(process.stdin, write);
  }
  const stats = await stat(source);
  if (stats.isDirectory()) throw new AfsError('invalid_request', `${quote(source)} is a folder. Use "afs push".`);
  return stats.isFile() ? write(await openBlob(source)) : withSpooled(createReadStream(source), write);
}

/** What `input` names, with the files that it stands for. */
async function findRemovalTarget(client: Client, input: string, recursive?: boolean) {
  const path = normalizeDirectory(input);
  if (path === '') throw new AfsError('invalid_path', 'The root cannot be removed. Name what is in it.');
  if (await client.files.stat(path)) return { path, isDirectory: false, files: [path] };
  await entryAt(client, path);
  if (!recursive) throw new AfsError('invalid_request', `${quote(path)} is a directory. Add -r to remove all of it.`);
  const entries = await collect(client.files.list({ directory: path, recursive: true }));
  return { path, isDirectory: true, files: entries.flatMap((entry) => (entry.type === 'file' ? entry.path : [])) };
}

async function rm(run: Invocation, paths: string[], options: { recursive?: boolean; force?: boolean }) {
  const client = run.client();
  // Every argument is looked up first, so that a mistyped one removes nothing.
  const lookUp = (path: string) => {
    const found = findRemovalTarget(client, path, options.recursive);
    return options.force ? found.catch(ignoring('not_found')) : found;
  };
  const targets = (await pMap(paths, lookUp, { concurrency: 8 })).filter((target) => target !== undefined);
  const deleted = new Set<string>();
  const kept: string[] = [];
  const remove = async ({ path, isDirectory, files }: (typeof targets)[number]) => {
    const answer = isDirectory ? await client.files.deleteTree(path, { onProgress }) : await client.files.delete(path);
    const skipped = new Set(reportSkipped(answer ?? {}));
    kept.push(...skipped);
    for (const file of files) if (!skipped.has(file)) deleted.add(file);
  };
  await pMap(targets, (target) => remove(target).catch(ignoring('not_found')), { concurrency: 8 }).catch((error) => {
    if (deleted.size > 0 || error.progress) note(`Some files were deleted. To take that back: ${run.undoCommand()}`);
    throw error;
  });
  const names = [...deleted].sort();
  const undo = names.length > 0 ? ` To take it back: ${run.undoCommand()}` : '';
  const files = names.length === 1 ? names[0] : counted(names.length, 'file');
  const what =
    names.length + kept.length === 0 && targets.length > 0 ? targets.map(({ path }) => path).join(', ') : files;
  const skipped = kept.length > 0 ? kept.sort() : undefined;
  run.show({ deleted: names, skipped, changeSet: run.changeSet }, [
    paint(`Deleted ${what}${leftAlone(skipped)}.${undo}`),
  ]);
}

const leftAlone = (skipped?: string[]): string =>
  skipped ? `, and left ${counted(skipped.length, 'file')} alone` : '';

function reportSkipped({ skipped = [] }: Partial<TreeAnswer>): string[] {
  for (const path of skipped) note(`${path} was changed meanwhile, and was left alone.`, 'yellow');
  if (skipped.length > 0) process.exitCode = EXIT.conflict;
  return skipped;
}

const transfer =
  (kind: 'move' | 'copy') =>
  async (run: Invocation, from: string, to: string, { force = false }: { force?: boolean }) => {
    const path = normalizeDirectory(resolveTarget(to, baseName(normalizeDirectory(from))));
    const answer = await run
      .client()
      .files[kind](from, path, { overwrite: force, onProgress })
      .catch(
        advising('already_exists', (message) =>
          message.replace(/ already exists.*/s, ' exists. Add --force to replace it.'),
        ),
      )
      .catch((error) => {
        if (error.progress) note(`Only some of the files were done. To take that back: ${run.undoCommand()}`);
        throw error;
      });
    reportSkipped(answer);
    const count = answer.files === 1 && !answer.skipped ? '' : ` (${counted(answer.files, 'file')})`;
    const said = `${kind === 'move' ? 'Moved' : 'Copied'} ${from} to ${path}${count}${leftAlone(answer.skipped)}. To take it back: ${run.undoCommand()}`;
    run.show({ from, path, ...answer, changeSet: run.changeSet }, [paint(said)]);
  };

export function addWriteCommands(program: AfsCommand): void {
  program
    .command('put')
    .description('save a file, or standard input')
    .argument('<file>', 'a file on this machine, or - for standard input')
    .argument('[path]', "where to keep it; one that ends in / is a directory (default: the file's name)")
    .option('-n, --no-clobber', 'fail if the path is taken')
    .addOption(changeSetOption())
    .addHelpText('after', examples('afs put plan.md notes/', 'date | afs put - notes/now.txt'))
    .runs(put);
  program
    .command('rm')
    .description('delete files')
    .argument('<path...>')
    .option('-r, --recursive', 'directories too, with all they hold')
    .option('-f, --force', 'pass over a path that names nothing')
    .addOption(changeSetOption())
    .addHelpText('after', examples('afs rm draft.md', 'afs rm -r old'))
    .runs(rm);
  program
    .command('mv')
    .description('move or rename a file or a directory')
    .argument('<from>')
    .argument('<to>', 'one that ends in / is a directory')
    .option('-f, --force', 'replace a file that has the new name')
    .addOption(changeSetOption())
    .addHelpText('after', examples('afs mv draft.md final.md', 'afs mv final.md archive/'))
    .runs(transfer('move'));
  program
    .command('cp')
    .description('copy a file or a directory')
    .argument('<from>')
    .argument('<to>', 'one that ends in / is a directory to put it in')
    .option('-f, --force', 'replace files that have the new names')
    .option('-r, --recursive', 'changes nothing: a directory is always copied whole')
    .addOption(changeSetOption())
    .addHelpText('after', examples('afs cp plan.md plan-2.md', 'afs cp template projects/new'))
    .runs(transfer('copy'));
}
