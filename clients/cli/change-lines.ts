import type { MergeAnswer } from '../../common/contract/drafts.js';
import type { FileChange, UndoneFile } from '../../common/contract/history.js';
import { escapeAll, escapeInvisible } from '../../common/quote.js';
import { diffLines, diffStyle, paint } from './output.js';

/** Characters that show as nothing. Those of Unicode's tag block can spell a whole sentence that a model reads. */
const HIDDEN = /\p{Default_Ignorable_Code_Point}+/gu;
/** Emoji and some scripts need a selector or a joiner, or both, after a character. */
const SHAPING = /^[^\p{ASCII}][\ufe0e\ufe0f]?[\u200c\u200d]?$/u;

const escapeHidden = (text: string): string =>
  text.replace(HIDDEN, (run, at: number) => (SHAPING.test(`${text[at - 1] ?? ' '}${run}`) ? run : escapeAll(run)));

/** One line, with all that a reader would not see of it written as `\uXXXX`. */
export const revealHidden = (line: string): string => escapeHidden(escapeInvisible(line));

/** A diff's lines, with nothing hidden. A CR at the end is kept where other lines have none: it may be the change. */
export function revealDiff(diff: string): string[] {
  const hasBareEnd = /(^|\n)(?!--- |\+\+\+ )[-+ ][^\n]*(?<!\r)\n(?!\\)/.test(diff);
  return (hasBareEnd ? diff.replace(/\n$/, '').split('\n') : diffLines(diff)).map(escapeHidden);
}

export const describeChange = ({ kind, path, from }: FileChange): string =>
  revealHidden(`${kind} ${from ? `${from} to ` : ''}${path}`);

/** What happened to a file, and then its diff. */
export const formatChange = (file: FileChange): string[] => [
  paint(describeChange(file), 'bold'),
  ...revealDiff(file.diff ?? '').map((line) => paint(line, diffStyle(line))),
];

/** What an undo, a restore or a merge does with a file. */
export const formatAction = ({ action, path }: UndoneFile | MergeAnswer['files'][number]): string =>
  paint(`${action.padEnd(8)}  ${revealHidden(path)}`, action === 'conflict' ? 'red' : undefined);
