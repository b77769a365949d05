import type { TreeAnswer } from '../../../../common/contract/files.js';
import { AfsError, ignoring } from '../../../../common/errors.js';
import { checkText } from '../../../../common/validate.js';
import type { Files } from '../../../file-api/files.js';
import { insertLines } from '../../../text/replace-lines.js';
import { checkNewName } from '../../new-names.js';
import type { ToolContext } from '../../tool.js';
import { shown } from './memory-paths.js';

export async function insert(
  files: Files,
  path: string,
  afterLine: number,
  text: string,
  context: ToolContext,
): Promise<void> {
  checkText(text, 'text to insert');
  await files.edit(path, (current) => insertLines(current, afterLine, text), context);
}

/** Moves a file or a directory. The file layer's refusal speaks of an `overwrite` argument, which this tool lacks. */
export async function rename(files: Files, from: string, to: string, context: ToolContext): Promise<TreeAnswer> {
  await checkNewName(files, to, context);
  const moved = await files.move(from, to, context).catch(ignoring('already_exists'));
  if (moved) return moved;
  throw new AfsError(
    'already_exists',
    `${shown(to)}, or a file in it, already exists. Delete that first, or choose another name.`,
  );
}
