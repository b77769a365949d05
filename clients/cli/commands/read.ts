import { once } from 'node:events';
import { InvalidArgumentError } from 'commander';
import { collect } from '../../../common/collect.js';
import type { FileEntry } from '../../../common/contract/files.js';
import { AfsError, advising, isAfsError } from '../../../common/errors.js';
import { formatBytes } from '../../../common/limits.js';
import { normalizeDirectory, parentOf } from '../../../common/paths.js';
import { escapeInvisible, quote } from '../../../common/quote.js';
import type { Client } from '../../typescript/client.js';
import type { ListOptions } from '../../typescript/files.js';
import { findEarlierName } from '../earlier-name.js';
import { readOptionalTime, readTime, startsWithDate, TIME_HELP } from '../given-time.js';
import { type AfsCommand, examples, type Invocation } from '../invocation.js';
import { localTime, note, paint, printable, table } from '../output.js';

/** The entry that `path` names. A listing cannot tell an empty directory from none, but its parent's can. */
export async function entryAt(client: Client, path: string, at?: Date): Promise<FileEntry> {
  if (path === '') return { path, type: 'directory', size: 0 };
  for await (const entry of client.files.list({ directory: parentOf(path), at })) {
    if (entry.path.normalize('NFC') === path) return entry;
  }
  if (at) throw new AfsError('not_found', `There was no file or directory ${quote(path)} at ${at.toISOString()}.`);
  throw new AfsError('not_found', `There is no file or directory ${quote(path)}. "afs ls -r" lists what there is.`);
}

const nameOf = ({ path, type }: FileEntry): string => (type === 'directory' ? `${path}/` : path);

/** A time without a zone is local time, and a date alone means local midnight. */
function time(text: string): string {
  const date = new Date(/^\d{4}-\d\d-\d\d$/.test(text) ? `${text}T00:00` : text);
  if (/^\d{4}-\d\d-\d\d/.test(text) && !Number.isNaN(date.getTime())) return date.toISOString();
  throw new InvalidArgumentError('Write it as 2027-01-31, or as 2027-01-31T09:00.');
}

function formatSize({ type, size, gone }: FileEntry): string {
  if (gone) return 'gone';
  return type === 'file' ? formatBytes(size) : '-';
}

async function ls(run: Invocation, path = '', options: ListOptions & { long?: boolean; at?: string }) {
  const client = run.client();
  const directory = normalizeDirectory(path);
  const at = await readOptionalTime(client, options.at);
  const entries = await collect(client.files.list({ ...options, directory, at }));
  const named = entries.length === 0 && !options.deleted ? await entryAt(client, directory, at) : undefined;
  if (named?.type === 'file' && (options.glob ?? options.modifiedSince) !== undefined) {
    const flag = options.glob === undefined ? '--modified-since' : '--glob';
    throw new AfsError('invalid_request', `${quote(path)} is a file. With ${flag}, give a directory.`);
  }
  if (named?.type === 'file') entries.push(named);
  const row = (entry: FileEntry) => [formatSize(entry), localTime(entry.modifiedAt) || '-', nameOf(entry)];
  run.show(
    entries,
    options.long
      ? table(['SIZE', options.deleted ? 'DELETED' : 'MODIFIED', 'PATH'], entries.map(row))
      : entries.map((entry) => paint(escapeInvisible(nameOf(entry)), entry.type === 'directory' ? 'blue' : undefined)),
  );
  const gone = entries.filter((entry) => entry.gone);
  run.warn(
    gone.map((entry) => `${quote(entry.path)} may not have been there then. Its versions of that time are gone.`),
  );
}

/** What `cat --at` names. */
async function readTimeOrVersion(client: Client, text?: string): Promise<{ at?: Date; version?: string }> {
  return text !== undefined && startsWithDate(text) ? { at: await readTime(client, text) } : { version: text };
}

async function cat(run: Invocation, paths: string[], options: { at?: string; text?: boolean }) {
  const client = run.client();
  const { stdout } = process;
  const { at, version } = await readTimeOrVersion(client, options.at);
  const adviseTime = (message: string) =>
    version === undefined ? message : `${message} To give --at a time, write it as 2027-01-31 or 2027-01-31T09:00Z.`;
  const open = async (path: string) =>
    options.text
      ? [Buffer.from(await client.files.text(path, { at, version }).catch(advising('not_found', adviseTime)))]
      : (await client.files.open(path, { at, version }).catch(advising('not_found', adviseTime))).stream;
  for (const path of paths) {
    const stream = await open(path).catch(async (error) => {
      const earlier = at && isAfsError(error, 'not_found') ? await findEarlierName(client, path, at) : undefined;
      if (earlier === undefined) throw error;
      note(`${quote(path)} was named ${quote(earlier)} then.`, 'dim');
      return open(earlier);
    });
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
    .option('--modified-since <time>', "only the files that changed then or later, by this machine's clock", time)
    .option('--deleted', 'the deleted files that "afs restore" can bring back')
    .option('--at <time>', 'the files as they were then')
    .addHelpText('after', TIME_HELP)
    .addHelpText(
      'after',
      examples(
        'afs ls -l notes',
        "afs ls -r -g '*.md'",
        'afs ls -rl --deleted --modified-since 2027-01-31',
        'afs ls -r --at 2027-01-31T09:00',
      ),
    )
    .runs(ls);
  program
    .command('cat')
    .description('print files')
    .argument('<path...>')
    .option('--at <time|version>', 'the file as it was then, or a version as "afs log <path>" lists them')
    .option('--text', "what the tools see: a document's text, or a text file as UTF-8")
    .addHelpText('after', TIME_HELP)
    .addHelpText(
      'after',
      examples(
        'afs cat notes/plan.md',
        'afs cat --at 2027-01-31T09:00 notes/plan.md',
        'afs cat --text contract.pdf',
        'afs cat scan.tiff > scan.tiff',
      ),
    )
    .runs(cat);
}
