import { AsyncLocalStorage } from 'node:async_hooks';
import { type Command, type CommandContext, defineCommand } from 'just-bash';
import { collect } from '../../../../common/collect.js';
import { ignoring } from '../../../../common/errors.js';
import { isStoredAsText, kindByName } from '../../../../common/file-kinds.js';
import { relativeTo } from '../../../../common/paths.js';
import type { Client } from '../../client.js';
import { toStorePath } from '../store-access.js';

/** With only these options, a file that does not hold the text adds nothing to the output. */
const PLAIN_OPTION = /^(-[rRnilwxoqhHEF]+|-[ABC]\d+|--include=.+)$/;
const PLAIN_TEXT = /^[^\\.*+?^$|()[\]{}\n]+$/;

/** Is true while a `grep` looks for lines. One that leaves lines out may be making a new source, so it does not count. */
const isSearching = new AsyncLocalStorage<boolean>();
const INVERTS = /^(-[a-zA-Z]*v|--invert-match)/;

/** The source of e-mail and RTF may encode its words. So `grep` gets, after it, the lines that only the text has. */
export async function addDecodedLines(client: Client, path: string, source: string): Promise<string> {
  if (!isSearching.getStore() || !isStoredAsText(kindByName(path))) return source;
  const text = (await client.files.text(path).catch(ignoring('unsupported_encoding', 'too_large'))) ?? '';
  const known = new Set(source.split(/\r?\n/));
  const added = text.split(/\r?\n/).filter((line) => line && !known.has(line));
  return added.length > 0 ? `${source}${source.endsWith('\n') ? '' : '\n'}${added.join('\n')}\n` : source;
}

/** What `stat` gives for a path of the store. It also shows whether the store is mounted at the shell's root. */
export const identityOf = (client: Client, path: string): string => `${client.url}/${path.normalize('NFC')}`;

/** The shell's own `grep`. For plain text in one directory, it is given only the files that the service's search names. */
export function searchingGrep(client: Client): Command {
  return defineCommand('grep', async (args, context) => {
    const grep = context.origCommand;
    if (!grep) throw new Error('This shell has no grep of its own.');
    const narrowed = await narrow(client, args, context).catch(() => args);
    if (!narrowed) return { stdout: '', stderr: '', exitCode: 1 };
    return isSearching.run(!args.some((arg) => INVERTS.test(arg)), () => grep(narrowed));
  });
}

/** The arguments with files in the place of the directory, or as they are. It gives nothing if no file can match. */
async function narrow(client: Client, args: string[], { fs, cwd }: CommandContext): Promise<string[] | undefined> {
  const options = args.filter((arg) => arg.startsWith('-'));
  const [pattern = '', operand, ...more] = args.filter((arg) => !arg.startsWith('-'));
  const has = (letters: RegExp) => options.some((option) => !option.startsWith('--') && letters.test(option));
  const isPlain =
    options.every((option) => PLAIN_OPTION.test(option)) && (has(/F/) ? /^.+$/ : PLAIN_TEXT).test(pattern);
  if (!isPlain || !has(/[rR]/) || operand === undefined || more.length > 0) return args;

  const absolute = fs.resolvePath(cwd, operand);
  const directory = toStorePath(absolute);
  const { isDirectory, identity } = await fs.stat(absolute);
  if (!isDirectory || identity !== identityOf(client, directory)) return args;

  // The shell's grep passes over hidden files too.
  const request = { pattern, directory, literal: true, caseSensitive: !has(/i/), exclude: '.*' };
  const [{ results, skipped, stopped }, sources] = await Promise.all([
    client.search({ ...request, output: 'files' }),
    // The service searches the text of e-mail and RTF, and the shell their source, which has more in it.
    collect(client.files.list({ directory, recursive: true, glob: '*.{eml,emlx,mbox,rtf}' })),
  ]);
  const relative = relativeTo(directory);
  const prefix = operand === '.' ? '' : `${operand}/`;
  const unsure = sources.filter(({ type, path }) => type === 'file' && !/(^|\/)\./.test(relative(path)));
  const paths = new Set([
    ...[...results, ...skipped].map(({ fileName }) => fileName),
    ...unsure.map(({ path }) => path),
  ]);
  const files = [...paths].map((path) => prefix + relative(path));
  // It would take such a name for a glob or an option.
  if (stopped || files.some((file) => /^-|[*?[]/.test(file))) return args;
  return files.length > 0 ? [...options, pattern, ...files.sort(inWalkOrder)] : undefined;
}

const inWalkOrder = (a: string, b: string): number => (a.replaceAll('/', '\0') < b.replaceAll('/', '\0') ? -1 : 1);
