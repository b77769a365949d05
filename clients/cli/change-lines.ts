import type { MergeAnswer } from '../../common/contract/drafts.js';
import type { FileChange, UndoneFile } from '../../common/contract/history.js';
import { escapeInvisible } from '../../common/quote.js';
import { diffLines, diffStyle, paint } from './output.js';

export const describeChange = ({ kind, path, from }: FileChange): string =>
  escapeInvisible(`${kind} ${from ? `${from} to ` : ''}${path}`);

/** What happened to a file, and then its diff. */
export const formatChange = (file: FileChange): string[] => [
  paint(describeChange(file), 'bold'),
  ...diffLines(file.diff ?? '').map((line) => paint(line, diffStyle(line))),
];

/** What an undo, a restore or a merge does with a file. */
export const formatAction = ({ action, path }: UndoneFile | MergeAnswer['files'][number]): string =>
  paint(`${action.padEnd(8)}  ${escapeInvisible(path)}`, action === 'conflict' ? 'red' : undefined);
