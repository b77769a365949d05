import { once } from 'node:events';
import { InvalidArgumentError, Option } from 'commander';
import { collect } from '../../../common/collect.js';
import type { FileEntry } from '../../../common/contract/files.js';
import { AfsError } from '../../../common/errors.js';
import { formatBytes } from '../../../common/limits.js';
import { normalizeDirectory, parentOf } from '../../../common/paths.js';
import { quote } from '../../../common/quote.js';
import type { Client } from '../../typescript/client.js';
import type { ListOptions } from '../../typescript/files.js';
import { type AfsCommand, examples, type Invocation } from '../invocation.js';
import { localTime, paint, printable, table } from '../output.js';

/** The entry that `path` names. A listing cannot tell an empty directory from none, but its parent's can. */
export async function entryAt(client: Client, path: string): Promise<FileEntry> {
  if (path === '') return { path, type: 'directory', size: 0 };
  for await (const entry of client.files.list({ directory: parentOf(path) })) {
    if (entry.path.normalize('NFC') === path) return entry;
  }
  throw new AfsError('not_found', `There is no file or directory ${quote(path)}. "afs ls -r" lists what there is.`);
}

const nameOf = ({ path, type }: FileEntry): string => (type === 'directory' ? `${path}/` : path);

/** A time without a zone is local time, and a date alone means local midnight. */
function time(text: string): string {
  const date = new Date(/^\d{4}-\d\d-\d\d$/.test(text) ? `${text}T00:00` : text);
  if (/^\d{4}-\d\d-\d\d/.test(text) && !Number.isNaN(date.getTime())) return date.toISOString();
  throw new InvalidArgumentError('Write it as 2027-01-31, or as 2027-01-31T09:00.');
}

async function ls(run: Invocation, path = '', options: ListOptions & { long?: boolean }) {
  const client = run.client();
  const directory = normalizeDirectory(path);
  const entries = await collect(client.files.list({ ...options, directory }));
  const named = entries.length === 0 && !options.deleted ? await entryAt(client, directory) : undefined;
  if (named?.type === 'file' && (options.glob ?? options.modifiedSince) !== undefined) {
    const flag = options.glob === undefined ? '--modified-since' : '--glob';
    throw new AfsError('invalid_request', `${quote(path)} is a file. With ${flag}, give a directory.`);
  }
  if (named?.type === 'file') entries.push(named);
  const row = (entry: FileEntry) => [
    entry.type === 'file' ? formatBytes(entry.size) : '-',
    localTime(entry.modifiedAt) || '-',
    nameOf(entry),
  ];
  run.show(
    entries,
    options.long
      ? table(['SIZE', options.deleted ? 'DELETED' : 'MODIFIED', 'PATH'], entries.map(row))
      : entries.map((entry) => paint(nameOf(entry), entry.type === 'directory' ? 'blue' : undefined)),
  );
}

async function cat(run: Invocation, paths: string[], { at, text: asText }: { at?: string; text?: boolean }) {
  const client = run.client();
  const { stdout } = process;
  for (const path of paths) {
    const stream = asText
      ? [Buffer.from(await client.files.text(path))]
      : (await client.files.open(path, { version: at })).stream;
    const decoder = new TextDecoder();
    let held = '';
    let endsLine = true;
    for await (const bytes of stream) {
      // A CR at the end of a chunk may be half of a line end.
      const text = stdout.isTTY ? held + decoder.decode(bytes, { stream: true }) : '';
      held = text.endsWith('\r') ? '\r' : '';
      endsLine = bytes.at(-1) === 10;
      if (!stdout.write(stdout.isTTY ? printable(held ? text.slice(0, -1) : text) : bytes)) await once(stdout, 'drain');
    }
    if (stdout.isTTY && !endsLine) stdout.write(`${printable(held + decoder.decode())}\n`);
  }
}

export function addReadCommands(program: AfsCommand): void {
  program
    .command('ls')
    .description('list a directory')
    .argument('[path]', 'default: the root')
    .option('-l, --long', 'with sizes and times')
    .option('-r, --recursive', 'every file at any depth')
    .option('-g, --glob <glob>', 'only the names that match')
    .option('--modified-since <time>', 'only the files that changed then or later', time)
    .option('--deleted', 'the deleted files that "afs restore" can bring back')
    .addHelpText(
      'after',
      examples('afs ls -l notes', "afs ls -r -g '*.md'", 'afs ls -rl --deleted --modified-since 2027-01-31'),
    )
    .runs(ls);
  program
    .command('cat')
    .description('print files')
    .argument('<path...>')
    .option('--at <version>', 'an older version, as "afs log <path>" lists them')
    .addOption(new Option('--text', "what the tools see: a document's text, or a text file as UTF-8").conflicts('at'))
    .addHelpText(
      'after',
      examples('afs cat notes/plan.md', 'afs cat --text contract.pdf', 'afs cat scan.tiff > scan.tiff'),
    )
    .runs(cat);
}
