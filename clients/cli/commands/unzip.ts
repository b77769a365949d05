import { counted } from '../../../common/counted.js';
import { advising } from '../../../common/errors.js';
import { normalizeDirectory, normalizePath } from '../../../common/paths.js';
import { EXIT } from '../failure.js';
import { type AfsCommand, changeSetOption, examples, type Invocation } from '../invocation.js';
import { note, onProgress, paint } from '../output.js';

interface Flags {
  force?: boolean;
  encoding?: string;
}

async function unzip(run: Invocation, from: string, directory: string | undefined, { force, encoding }: Flags) {
  const path = normalizeDirectory(directory ?? normalizePath(from).replace(/(?<=[^/])\.[^./]+$/, ''));
  const answer = await run
    .client()
    .files.unzip(from, path, { overwrite: force, encoding, onProgress })
    .catch(advising('already_exists', (message) => message.replace('set overwrite to true', 'add --force')))
    .catch(advising('unsupported_encoding', (message) => message.replace(/as encoding\.$/, 'with --encoding.')))
    .catch(
      advising('not_found', (message) => `${message} To unpack a file of this machine, first save it with afs put.`),
    )
    .catch((error) => {
      if (error.progress) note(`Only some of the files were unpacked. To take that back: ${run.undoCommand()}`);
      throw error;
    });
  const { files, replaced = [], skipped = [], notes = [] } = answer;
  for (const line of notes) note(line);
  for (const name of skipped) note(`${name} was not unpacked, since it or the ZIP was changed meanwhile.`, 'yellow');
  if (skipped.length > 0) process.exitCode = EXIT.conflict;
  const over = replaced.length > 0 ? ', replacing some that were there' : '';
  const undo = files > 0 ? ` To take it back: ${run.undoCommand()}` : '';
  run.show({ from, path, ...answer, changeSet: run.changeSet }, [
    paint(`Unpacked ${counted(files, 'file')} into ${path || '.'}${over}.${undo}`),
  ]);
}

export function addUnzipCommand(program: AfsCommand): void {
  program
    .command('unzip')
    .description("unpack a stored ZIP, or an e-mail's attachments")
    .argument('<path>', 'a ZIP, or an .eml, .mbox or .msg file')
    .argument('[directory]', 'where the files go (default: the path without its ending)')
    .option('-f, --force', 'replace files that have the same names')
    .option('--encoding <name>', 'of names that are not Unicode, such as gbk, shift_jis or cp866')
    .addOption(changeSetOption())
    .addHelpText('after', examples('afs put contracts.zip && afs unzip contracts.zip', 'afs unzip offer.eml offers'))
    .runs(unzip);
}
